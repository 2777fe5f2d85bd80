"""Tabular files: fire records, and regional means."""
