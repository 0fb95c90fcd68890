"""Adapters for AISBench's and OpenCompass's classes, hooks, imports and prediction files."""
