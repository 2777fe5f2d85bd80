"""The change in expected very-large-fire months between two climates (the end of the paper's Section 2.4)."""

from collections.abc import Mapping

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from firehorizon.models.fire.months import in_years
from firehorizon.models.fire.options import WindowOptions

CENTRAL_95 = (0.025, 0.975)


def by_calendar_month(p: xr.DataArray, years: tuple[int, int]) -> np.ndarray:
    """The mean of each calendar month in these years, skipping NaN."""
    folded = in_years(p, years)
    means = (np.ones(folded.shape[-2], np.float32) @ folded).astype(float) / folded.shape[-2]  # quicker than `mean`
    return np.nanmean(folded, axis=-2, dtype=float) if np.isnan(means).any() else means


def per_decade(p: xr.DataArray, windows: WindowOptions) -> tuple[np.ndarray, np.ndarray]:
    """Expected historical and future months a decade. Calendar months count alike, even if a run lacks a few."""
    past, future = (by_calendar_month(p, years) for years in (windows.historical_years, windows.future_years))
    return 10 * past.sum(axis=-1), 10 * future.sum(axis=-1)


def change(p: xr.DataArray, windows: WindowOptions) -> np.ndarray:
    """Future less historical months a decade."""
    past, future = per_decade(p, windows)
    return future - past


def rates(past: np.ndarray, future: np.ndarray) -> dict[str, np.ndarray]:
    """The columns for the historical rate, the future rate and their difference."""
    return {"historical_months_per_decade": past, "future_months_per_decade": future, "change_mean": future - past}


def interval(name: str, draws: np.ndarray, centre: np.ndarray) -> dict[str, np.ndarray]:
    """`<name>_low` and `<name>_high`: the central 95% along the first axis, widened if need be to hold `centre`."""
    low, high = np.quantile(draws, CENTRAL_95, axis=0)
    return {f"{name}_low": np.minimum(low, centre), f"{name}_high": np.maximum(high, centre)}


def along(dim: str, columns: Mapping[str, ArrayLike]) -> xr.Dataset:
    """Columns of equal length as a dataset. The one named `dim`, if any, is its coordinate."""
    return xr.Dataset({name: (dim, values) for name, values in columns.items()})


def projection(
    mean: xr.DataArray,
    draws: xr.DataArray,
    members: xr.DataArray,
    by_climate_model: xr.DataArray,
    outside: xr.DataArray,
    windows: WindowOptions,
    rng: np.random.Generator,
) -> xr.Dataset:
    """One row of `vlf_projection`, from probabilities of a very large fire whose last axis is `month`.

    `draws` are plausible values of the ensemble's `mean`, and `members` are single members picked by their weight:
    both lie along `draw`. `by_climate_model` and `outside` lie along `climate_model`.
    """
    row = rates(*per_decade(mean, windows))
    centre = row["change_mean"]
    low, high = np.quantile(_decade_counts(members, windows.future_years, rng), CENTRAL_95, method="inverted_cdf")
    return xr.Dataset(
        {
            **row,
            **interval("change", change(draws, windows), centre),
            **interval("member_change", change(members, windows), centre),
            "future_decade_low": low,
            "future_decade_high": high,
            "climate_models": len(by_climate_model),
            "climate_models_agreeing": (np.sign(change(by_climate_model, windows)) == np.sign(centre)).sum(),
            "outside_training_share": np.nanmean(in_years(outside, windows.future_years), dtype=float),
            "historical_outside_training_share": np.nanmean(in_years(outside, windows.historical_years), dtype=float),
        }
    )


def _decade_counts(members: xr.DataArray, years: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """What each member burns in one run of ten years. Its own mean for the month fills any that it lacks."""
    p = in_years(members, years)
    picked = rng.integers(p.shape[1] - 9, size=(len(p), 1)) + np.arange(10)
    decade = np.take_along_axis(p, picked[:, :, None], axis=1)
    filled = np.where(np.isnan(decade), by_calendar_month(members, years)[:, None], decade)
    return (rng.random(filled.shape) < filled).sum(axis=(1, 2))
