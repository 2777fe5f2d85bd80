"""Synthetic inputs with a planted truth, in the layouts of the real sources."""
