"""Data in and out: sources, the table catalogue, the step store and publishing."""
