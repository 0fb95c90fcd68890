"""Reads finished runs: for Python programs, for `--history` and for `--junit`."""
