"""The science: labelled arrays in, labelled arrays out. No files, SQL or Dagster."""
