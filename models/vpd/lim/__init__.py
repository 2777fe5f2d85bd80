"""The linear inverse models (LIMs) of Breeden et al. (2025). Equation, section and figure numbers are the paper's.

Seasonal predictability of vapor pressure deficit in the western United States. doi:10.5194/wcd-6-1443-2025
"""
