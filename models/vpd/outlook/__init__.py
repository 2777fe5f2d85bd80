"""The calibrated VPD outlook and its baselines."""
