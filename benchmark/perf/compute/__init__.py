"""The figures of a load, from its saved requests."""
