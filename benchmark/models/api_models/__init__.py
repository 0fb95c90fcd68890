"""AISBench's import paths of the service classes."""
