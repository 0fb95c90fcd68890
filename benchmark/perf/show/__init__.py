"""The reports of load tests: figures, notes, tables and pages. They need NumPy, so nothing is imported here."""
