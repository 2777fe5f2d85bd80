"""Seasonal forecasts of vapor pressure deficit (VPD).

`forecast` defines what a model is, and `registry` lists them. `hindcast` and `skill` verify any model, and `issue`
lays out its latest forecast. `lim` holds the models of Breeden et al. (2025), and `outlook` the one to act on.
"""
