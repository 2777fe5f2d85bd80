"""The calibrated VPD outlook and its baseline."""
