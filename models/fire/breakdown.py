"""The projected change, taken apart: by month, year, climate model and component, and by source of variance."""

import numpy as np
import xarray as xr

from models.fire.change import by_calendar_month, change, interval, per_decade, within
from models.fire.options import WindowOptions
from models.fire.posterior import COMPONENTS

# The first draw of `large`, `conditional` and `very_large` below is the estimate; the others give its interval.


def _estimate(name: str, values: xr.DataArray, bounds: str | None = None) -> dict[str, xr.DataArray]:
    return {name: values[0], **interval(bounds or name, values[1:], values[0])}


def _climates(p: xr.DataArray, windows: WindowOptions) -> tuple[xr.DataArray, xr.DataArray]:
    return by_calendar_month(p, windows.historical_years), by_calendar_month(p, windows.future_years)


def by_month(very_large: xr.DataArray, windows: WindowOptions) -> xr.Dataset:
    past, future = _climates(very_large, windows)
    rates = {"historical_months_per_decade": 10 * past[0], "future_months_per_decade": 10 * future[0]}
    return xr.Dataset(rates | _estimate("change_mean", 10 * (future - past), "change"))


def by_year(large: xr.DataArray, very_large: xr.DataArray, windows: WindowOptions) -> xr.Dataset:
    """Expected months in each whole year from the first historical to the last future one."""

    def totals(p: xr.DataArray) -> xr.DataArray:
        span = within(p, (windows.historical_years[0], windows.future_years[1]))
        years, starts, months = np.unique(span["month"].dt.year, return_index=True, return_counts=True)
        sums = np.add.reduceat(span.values, starts, axis=1)
        return xr.DataArray(sums[:, months == 12], {"year": years[months == 12]}, ("draw", "year"))

    expected = _estimate("expected_very_large_fire_months", totals(very_large), "expected")
    return xr.Dataset({"expected_large_fire_months": totals(large[:1])[0], **expected})


def by_climate_model(very_large: xr.DataArray, shares: np.ndarray, windows: WindowOptions) -> xr.Dataset:
    """Here `very_large` lies along `climate_model`, as `shares` does."""
    past, future = per_decade(very_large, windows.historical_years), per_decade(very_large, windows.future_years)
    return xr.Dataset(
        {
            "historical_months_per_decade": past,
            "future_months_per_decade": future,
            "change_mean": future - past,
            "weight": ("climate_model", shares),
        }
    )


def by_component(
    large: xr.DataArray, conditional: xr.DataArray, very_large: xr.DataArray, windows: WindowOptions
) -> list[xr.Dataset]:
    """The change of each probability, and the part of the whole change that it brings.

    In each calendar month, the change in large-fire months is valued at the mean of the past and future shares that
    turn very large. The rest is the conditional part, so the two add up.
    """
    climates = _climates(large, windows), _climates(conditional, windows)
    (past, future), (past_events, future_events) = climates[0], _climates(very_large[:1], windows)
    past, future, past_events, future_events = (p.values[0] for p in (past, future, past_events, future_events))
    of_large = 10 * np.sum((future - past) * (past_events / past + future_events / future) / 2)
    parts = of_large, 10 * np.sum(future_events - past_events) - of_large
    rows = []
    for component, monthly, part in zip(COMPONENTS[:2], climates, parts, strict=True):
        before, after = (p.mean("calendar_month", skipna=False) for p in monthly)
        values = {"historical_probability": before[0], "future_probability": after[0], "change_months_per_decade": part}
        rows.append(xr.Dataset(values | _estimate("probability_change", after - before), {"component": component}))
    return rows


def variance_shares(members: xr.DataArray, windows: WindowOptions) -> xr.Dataset:
    """A two-way analysis of variance of `(tree, climate_model, month)`. Shares are NaN if nothing varies."""
    future = within(members, windows.future_years).values
    quantities = {
        "monthly_probability": future[..., ~np.isnan(future[0]).any(axis=0)],
        "future_months_per_decade": per_decade(members, windows.future_years).values,
        "change": change(members, windows).values,
    }
    rows = []
    for p in quantities.values():
        parts = p.var(axis=(0, 1)).sum(), p.mean(axis=1).var(axis=0).sum(), p.mean(axis=0).var(axis=0).sum()
        total, trees, models = map(float, parts)
        shares = np.array([trees, models, max(total - trees - models, 0)])
        rows.append(shares / shares.sum() if total > 1e-10 else np.full(3, np.nan))
    names = "tree_share", "climate_model_share", "interaction_share"
    columns = {name: ("quantity", column) for name, column in zip(names, np.transpose(rows), strict=True)}
    return xr.Dataset(columns, {"quantity": list(quantities)})
