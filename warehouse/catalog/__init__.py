"""Every table and column, declared once. One module a subject."""
