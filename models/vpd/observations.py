"""The observed fields that every VPD model learns from."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.verification.folds import OVERLAP, Fold, calendar_index
from firehorizon.models.vpd.anomalies import fit_baseline
from firehorizon.models.vpd.eofs import SETTING, Field, area_shares

MIN_YEARS = 15
SEASONS = tuple("DJFMAMJJASONDJ"[centre : centre + 3] for centre in range(12))


class Observations:
    """Monthly `(month, cell)` fields over the months that they share, and their three-month means.

    `fields` has `vpd`, `sst` and optionally `soil_moisture`. `region_areas` is the `(region, cell)` area of each VPD
    cell in each region. Season `i` is months `i` to `i + 2`. A location is a cell or a region, the cells first.
    """

    def __init__(self, fields: Mapping[str, xr.DataArray], region_areas: xr.DataArray | None = None) -> None:
        self.fields = _common_months(fields)
        self.vpd = self.fields["vpd"]
        self.months: np.ndarray = self.vpd["month"].values
        self.centres = self.months[1:-1]
        self.cells = slice(0, self.vpd.sizes["cell"])
        self.regions = slice(self.vpd.sizes["cell"], None)
        self.area_shares = area_shares(self.vpd)
        if region_areas is None:
            region_areas = xr.DataArray(np.empty((0, self.cells.stop)), {"region": []}, ("region", "cell"))
        self.region_names: np.ndarray = region_areas["region"].values
        self.region_shares = (region_areas.values / region_areas.values.sum(axis=1, keepdims=True)).T
        self.seasonal_vpd = self.with_regions(_three_month_means(self.vpd).values)
        self.fits: dict[Hashable, Any] = {}
        """What `once_per_fold` has computed from these observations."""

    @cached_property
    def monthly(self) -> dict[str, Field]:
        return {name: Field(name, field) for name, field in self.fields.items()}

    @cached_property
    def seasonal(self) -> dict[str, Field]:
        return {name: Field(name, _three_month_means(field)) for name, field in self.fields.items()}

    @property
    def latest(self) -> Fold:
        """The fold that learns from every season, and starts from the last."""
        return Fold(np.array([len(self.centres) - 1]), np.ones(len(self.centres), bool))

    def with_regions(self, values: np.ndarray) -> np.ndarray:
        """`values (..., cell)` followed by their regional means, as `(..., location)`."""
        return np.concatenate([values, values @ self.region_shares.astype(values.dtype)], axis=-1)

    def valid_months(self, starts: np.ndarray, max_lead: int) -> np.ndarray:
        """The centre of the season that each lead reaches from each start, as `(start, lead)`."""
        return months_after(self.centres[starts], np.arange(1, max_lead + 1))

    def climatology(self, fold: Fold, max_lead: int) -> np.ndarray:
        """The training mean of each season that the fold forecasts, as `(start, lead, location)`."""
        means = fit_baseline(self.centres, fold.training).coefficients(self.seasonal_vpd)
        return means[calendar_index(self.valid_months(fold.starts, max_lead))]

    def labels(self, starts: np.ndarray, max_lead: int) -> dict[str, Any]:
        """The coordinates of forecasts from these starts."""
        leads = np.arange(1, max_lead + 1)
        return {
            "init_month": self.centres[starts],
            "lead_months": leads,
            "valid_month": (("init_month", "lead_months"), self.valid_months(starts, max_lead)),
            "overlaps_start": ("lead_months", leads <= OVERLAP),
        }


def months_after(months: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """The month that each lead reaches from each of `months`, as `(..., lead)`."""
    return (months.astype("datetime64[M]")[..., None] + leads.astype("timedelta64[M]")).astype("datetime64[s]")


def _common_months(fields: Mapping[str, xr.DataArray]) -> dict[str, xr.DataArray]:
    spans = {name: field["month"].values[[0, -1]].astype("datetime64[M]") for name, field in fields.items()}
    first = max(span[0] for span in spans.values())
    last = min(span[1] for span in spans.values())
    if (months := max(0, (last - first).astype(int) + 1)) < 12 * MIN_YEARS:
        covered = ", ".join(f"`vpd.{SETTING[name]}` covers {a} to {b}" for name, (a, b) in spans.items())
        raise TooLittleData(
            f"The VPD inputs share {months} months, and the models need {MIN_YEARS} years: {covered}. "
            "Give files that overlap for longer."
        )
    return {name: field.sel(month=slice(first, last)) for name, field in fields.items()}


def _three_month_means(field: xr.DataArray) -> xr.DataArray:
    """Seasons, labelled by their centre month. The first and last month centre none."""
    values = field.values
    return field.isel(month=slice(1, -1)).copy(data=(values[:-2] + values[1:-1] + values[2:]) / 3)
