"""Copying published tables to where people work: a workbook, PostgreSQL, a plain folder or S3."""
