"""Seasonal forecasts of vapor pressure deficit (VPD)."""
