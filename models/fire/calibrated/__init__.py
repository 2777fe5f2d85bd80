"""The calibrated fire model and the seasonal fire outlook."""
