"""Load tests: `plan`, `send/`, `store`, `compute/`, `show/` and `compare`. `run` takes a test through them."""
