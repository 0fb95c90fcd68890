"""A module for each check. Each asks a `Server` what it needs, and returns a `Finding`."""
