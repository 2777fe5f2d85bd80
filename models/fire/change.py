"""From monthly probabilities under one scenario to the change between two climates, for any fire model."""

import numpy as np
import xarray as xr

from models.fire.options import ProjectionOptions, WindowOptions

DECADE_MONTHS = 120
CENTRAL_95 = (0.025, 0.975)


def within(series: xr.DataArray, years: tuple[int, int]) -> xr.DataArray:
    """The months of these years."""
    return series.sel(month=slice(str(years[0]), str(years[1])))


def by_calendar_month(p: xr.DataArray, years: tuple[int, int]) -> xr.DataArray:
    """The mean of each calendar month in these years, skipping NaN."""
    window = within(p, years).transpose(..., "month")
    belongs = (window["month"].dt.month.values[:, None] == np.arange(1, 13)).astype(p.dtype)
    is_known = ~np.isnan(window.values)
    with np.errstate(invalid="ignore"):
        means = (np.where(is_known, window.values, 0) @ belongs) / (is_known @ belongs)
    template = window.isel(month=0, drop=True)
    return xr.DataArray(
        means, {**template.coords, "calendar_month": np.arange(1, 13)}, (*template.dims, "calendar_month")
    )


def per_decade(p: xr.DataArray, years: tuple[int, int]) -> xr.DataArray:
    """Expected months a decade. Calendar months count alike, so a run that lacks a few months is not biased."""
    return 10 * by_calendar_month(p, years).astype(float).sum("calendar_month", skipna=False)


def change(p: xr.DataArray, windows: WindowOptions) -> xr.DataArray:
    """Future less historical months a decade."""
    return per_decade(p, windows.future_years) - per_decade(p, windows.historical_years)


def interval(name: str, draws: xr.DataArray, centre: xr.DataArray) -> dict[str, xr.DataArray]:
    """`<name>_low` and `<name>_high`: the central 95% along `draw`, widened if need be to hold `centre`."""
    low, high = np.quantile(draws.transpose("draw", *centre.dims).values, CENTRAL_95, axis=0)
    return {f"{name}_low": centre.clip(max=low), f"{name}_high": centre.clip(min=high)}


def is_outside(predictors: xr.DataArray, training: xr.DataArray) -> xr.DataArray:
    """1 where any predictor lies outside its range in `training`, else 0; NaN where the predictors are."""
    beyond = (predictors < training.min("month")) | (predictors > training.max("month"))
    return beyond.any("predictor").where(predictors.isel(predictor=0, drop=True).notnull())


def projection(
    mean: xr.DataArray,
    draws: xr.DataArray,
    members: xr.DataArray,
    by_climate_model: xr.DataArray,
    outside: xr.DataArray,
    windows: WindowOptions,
    rng: np.random.Generator,
) -> xr.Dataset:
    """One row of `vlf_projection`, from probabilities of a very large fire along `month`.

    `draws` are plausible values of the ensemble's `mean`, and `members` are single members picked by their weight:
    both lie along `draw`. `by_climate_model` and `outside` lie along `climate_model`.
    """
    historical, future = per_decade(mean, windows.historical_years), per_decade(mean, windows.future_years)
    difference = future - historical
    low, high = np.quantile(_decade_counts(members, windows.future_years, rng), CENTRAL_95, method="inverted_cdf")
    return xr.Dataset(
        {
            "historical_months_per_decade": historical,
            "future_months_per_decade": future,
            "change_mean": difference,
            **interval("change", change(draws, windows), difference),
            **interval("member_change", change(members, windows), difference),
            "future_decade_low": low,
            "future_decade_high": high,
            "climate_models": by_climate_model.sizes["climate_model"],
            "climate_models_agreeing": (np.sign(change(by_climate_model, windows)) == np.sign(difference)).sum(),
            "outside_training_share": within(outside, windows.future_years).mean(),
            "historical_outside_training_share": within(outside, windows.historical_years).mean(),
        }
    )


def _decade_counts(members: xr.DataArray, years: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """What each member burns in one run of ten years. Its own mean for the month fills any that it lacks."""
    months = np.arange(f"{years[0]}-01", f"{years[1] + 1}-01", dtype="datetime64[M]").astype(members["month"].dtype)
    p = members.reindex(month=months).transpose("draw", "month").values
    picked = 12 * rng.integers(years[1] - years[0] - 8, size=(len(p), 1)) + np.arange(DECADE_MONTHS)
    decade, usual = np.take_along_axis(p, picked, axis=1), np.tile(by_calendar_month(members, years).values, 10)
    return (rng.random(decade.shape) < np.where(np.isnan(decade), usual, decade)).sum(axis=1)


def project_members(p: xr.DataArray, outside: xr.DataArray, options: ProjectionOptions, seed: int) -> xr.Dataset:
    """`projection` for equally likely fits: `p` is `(member, climate_model, month)`, NaN where a run has no data.

    Each member is one plausible fit, so a draw of the mean takes one member and a bootstrap of the climate models.
    """
    rng = np.random.default_rng(seed)
    p = p.dropna("climate_model", how="all").dropna("month", how="all").transpose("member", "climate_model", "month")
    outside = outside.sel(climate_model=p["climate_model"])
    (fits, models, _), size = p.shape, options.projection_draws
    fit, weights = np.arange(size) % fits, rng.dirichlet(np.ones(models), size)
    draws = np.empty((size, p.sizes["month"]))
    for index, values in enumerate(p.values):
        shares = weights[fit == index]
        draws[fit == index] = (shares @ np.nan_to_num(values)) / (shares @ ~np.isnan(values))
    members = p.values[fit, rng.integers(models, size=size)]
    along = {"month": p["month"].values}, ("draw", "month")
    by_model = p.mean("member")
    return projection(
        by_model.mean("climate_model"),
        xr.DataArray(draws, *along),
        xr.DataArray(members, *along),
        by_model,
        outside,
        options,
        rng,
    )
