"""The scenarios of `real_servers.py`, and their helpers: `lab` and `servers`."""
