"""The offline report, drawn from published tables alone."""
