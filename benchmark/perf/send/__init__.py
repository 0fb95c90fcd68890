"""Load tests: when requests are due, who sends them, and what is recorded."""
