"""Vapor pressure deficit from temperature and a measure of humidity. Temperatures are in °C, pressures in hPa.

Saturation is always over water, as relative humidity and dew point are reported. Supersaturated air has no deficit.
"""

import numpy as np

_MOLAR_MASS_RATIO = 0.62198  # water to dry air


def saturation_vapor_pressure(temperature_c: np.ndarray) -> np.ndarray:
    """The Magnus formula with the coefficients of the WMO's guide to instruments (2008)."""
    return 6.112 * np.exp(17.62 * temperature_c / (243.12 + temperature_c))


def vpd_from_relative_humidity(temperature_c: np.ndarray, humidity_pct: np.ndarray) -> np.ndarray:
    return saturation_vapor_pressure(temperature_c) * np.maximum(1 - humidity_pct / 100, 0)


def vpd_from_dew_point(temperature_c: np.ndarray, dew_point_c: np.ndarray) -> np.ndarray:
    return np.maximum(saturation_vapor_pressure(temperature_c) - saturation_vapor_pressure(dew_point_c), 0)


def vpd_from_specific_humidity(
    temperature_c: np.ndarray, humidity_g_per_kg: np.ndarray, pressure_hpa: np.ndarray
) -> np.ndarray:
    share = humidity_g_per_kg / 1000
    vapor_pressure = share * pressure_hpa / (_MOLAR_MASS_RATIO + (1 - _MOLAR_MASS_RATIO) * share)
    return np.maximum(saturation_vapor_pressure(temperature_c) - vapor_pressure, 0)
