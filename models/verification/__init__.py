"""Scores, folds and the bootstrap, shared by both halves."""
