"""Probabilities of months with large and very large fires."""
