"""The observed fields as three-month means over the months that they share."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError

MIN_YEARS = 15
SETTING = {"sst": "sst", "soil_moisture": "soil_moisture", "vpd": "atmosphere"}
"""The setting that names each field's files."""


def common_months(fields: Mapping[str, xr.DataArray]) -> dict[str, xr.DataArray]:
    """Monthly `(month, cell)` fields, cut to the months that all of them cover."""
    spans = {name: field["month"].values[[0, -1]].astype("datetime64[M]") for name, field in fields.items()}
    first, last = max(span[0] for span in spans.values()), min(span[1] for span in spans.values())
    if (months := max(0, (last - first).astype(int) + 1)) < 12 * MIN_YEARS:
        covered = ", ".join(f"`vpd.{SETTING[name]}` covers {a} to {b}" for name, (a, b) in spans.items())
        raise InputError(
            f"The VPD inputs share {months} months, and the models need {MIN_YEARS} years: {covered}. "
            "Give files that overlap for longer."
        )
    return {name: field.sel(month=slice(first, last)) for name, field in fields.items()}


def three_month_means(field: xr.DataArray) -> xr.DataArray:
    """Seasons, labelled by their centre month. The first and last month centre none."""
    values = field.values
    return field.isel(month=slice(1, -1)).copy(data=(values[:-2] + values[1:-1] + values[2:]) / 3)


def area_shares(field: xr.DataArray) -> np.ndarray:
    """Each cell's share of the field's area, on a regular grid."""
    area = np.cos(np.deg2rad(field["lat"].values))
    return area / area.sum()


def region_shares(weights: xr.DataArray) -> np.ndarray:
    """`(cell, region)` weights that turn cells into regional means."""
    return (weights / weights.sum("cell")).transpose("cell", "region").values


def with_regions(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """`values (..., cell)` followed by their regional means."""
    return np.concatenate([values, values @ shares], axis=-1)


def months_after(months: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """The month that each lead reaches from each start, as `(..., lead)`."""
    return (months.astype("datetime64[M]")[..., None] + leads.astype("timedelta64[M]")).astype("datetime64[s]")
