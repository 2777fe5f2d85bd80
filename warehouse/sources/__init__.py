"""Finding, downloading and reading input files."""
