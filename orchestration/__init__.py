"""Settings, the command line and the Dagster graph. It wires, and computes nothing."""
