"""The projected change, taken apart: by month, year, climate model and component, and by source of variance.

Probabilities are `(draw, month)` unless said otherwise. The first draw is the estimate; the others give its interval.
"""

import numpy as np
import xarray as xr

from firehorizon.models.fire.forests.change import along, by_calendar_month, interval, per_decade, rates
from firehorizon.models.fire.forests.posterior import COMPONENTS
from firehorizon.models.fire.months import in_years
from firehorizon.models.fire.options import WindowOptions


def _climates(p: xr.DataArray, windows: WindowOptions) -> np.ndarray:
    """Mean probabilities as `(historical or future, draw, calendar month)`."""
    return np.array([by_calendar_month(p, years) for years in (windows.historical_years, windows.future_years)])


def by_month(very_large: xr.DataArray, windows: WindowOptions) -> xr.Dataset:
    """The rates and their change in each calendar month (the paper's Figure 5)."""
    past, future = 10 * _climates(very_large, windows)
    bounds = interval("change", future[1:] - past[1:], future[0] - past[0])
    return along("calendar_month", {"calendar_month": np.arange(1, 13), **rates(past[0], future[0]), **bounds})


def by_year(large: xr.DataArray, very_large: xr.DataArray, windows: WindowOptions) -> xr.Dataset:
    """Expected months in each year from the first historical to the last future one; NaN for an incomplete year."""
    first, last = windows.historical_years[0], windows.future_years[1]
    expected = in_years(very_large, (first, last)).sum(axis=2)
    columns = {
        "year": np.arange(first, last + 1),
        "expected_large_fire_months": in_years(large[0], (first, last)).sum(axis=1),
        "expected_very_large_fire_months": expected[0],
    }
    return along("year", columns | interval("expected", expected[1:], expected[0]))


def by_climate_model(very_large: xr.DataArray, shares: np.ndarray, windows: WindowOptions) -> xr.Dataset:
    """The rates under each climate model alone, from `(climate_model, month)`, beside its weight in `shares`."""
    columns = {"climate_model": very_large["climate_model"].values, "weight": shares}
    return along("climate_model", columns | rates(*per_decade(very_large, windows)))


def by_component(
    large: xr.DataArray, conditional: xr.DataArray, very_large: xr.DataArray, windows: WindowOptions
) -> xr.Dataset:
    """The change of each probability, and the part of the whole change that it brings (the paper's Figure 6).

    In each calendar month, the change in large-fire months is valued at the mean of the past and future shares that
    turn very large. The rest is the conditional part, so the two add up.
    """
    monthly = np.stack([_climates(large, windows), _climates(conditional, windows)], axis=-1)
    fires, events = monthly[:, 0, :, 0], _climates(very_large[0], windows)
    of_large = 10 * (fires[1] - fires[0]) @ (events / fires).mean(axis=0)
    past, future = monthly.mean(axis=2)
    columns = {
        "component": list(COMPONENTS[:2]),
        "historical_probability": past[0],
        "future_probability": future[0],
        "probability_change": future[0] - past[0],
        **interval("probability_change", future[1:] - past[1:], future[0] - past[0]),
        "change_months_per_decade": [of_large, 10 * (events[1] - events[0]).sum() - of_large],
    }
    return along("component", columns)


def variance_shares(members: xr.DataArray, windows: WindowOptions) -> xr.Dataset:
    """A two-way analysis of variance of `(tree, climate_model, month)`. Shares are NaN if nothing varies."""
    monthly, (past, future) = in_years(members, windows.future_years), per_decade(members, windows)
    quantities = {
        "monthly_probability": monthly[:, :, ~np.isnan(monthly[0]).any(axis=0)].astype(float),
        "future_months_per_decade": future,
        "change": future - past,
    }
    rows = []
    for p in quantities.values():
        total = p.var(axis=(0, 1)).sum()
        trees, models = (p.mean(axis=other).var(axis=0).sum() for other in (1, 0))
        shares = np.array([trees, models, max(total - trees - models, 0)])
        rows.append(shares / shares.sum() if total > 1e-12 else np.full(3, np.nan))
    names = "tree_share", "climate_model_share", "interaction_share"
    return along("quantity", {"quantity": list(quantities), **dict(zip(names, np.transpose(rows), strict=True))})
