"""The change from the historical to the future years, its range, and where the range comes from. Rates are a decade."""

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.projections.regions import ALL_REGIONS, QUANTITIES
from firehorizon.models.fire.calibrated.projections.responses import CENTRAL
from firehorizon.models.fire.options import WindowOptions

_CENTRAL_95 = [0.025, 0.975]
_SOURCES = {"heat_response": "heat", "fuel": "fuel", "climate_model": "climate"}
_IS_MONTHS = xr.DataArray([name == "very_large_fire_months" for name in QUANTITIES], dims="quantity")


def with_total(members: xr.Dataset) -> xr.Dataset:
    """The members' totals, with their sum over the regions as one more region."""
    totals = members[["expected", "historical", "future", "decade", "unguarded"]]
    outside = members["outside_share"]
    summed = totals.sum("region", skipna=False).assign(outside_share=outside.mean("region"))
    return xr.concat([totals.assign(outside_share=outside), summed.expand_dims(region=[ALL_REGIONS])], "region")


def central(values: xr.DataArray) -> xr.DataArray:
    """The central estimate under each climate: the central response to heat, with fuel as likely to last as not."""
    return values.sel(heat=CENTRAL, drop=True).mean("fuel")


def by_year(members: xr.Dataset) -> xr.Dataset:
    """The central estimate of each quantity in each year that a climate holds."""
    mean = central(members["expected"]).where(members["is_known"]).mean("climate")
    return mean.assign_coords(quantity=list(QUANTITIES)).to_dataset("quantity")


def summarise(
    members: xr.Dataset, windows: WindowOptions, random: np.random.Generator
) -> tuple[xr.Dataset, xr.Dataset]:
    """Rows by region and quantity; and by those and source of uncertainty."""

    def mean_in(values: xr.DataArray, years: tuple[int, int]) -> xr.DataArray:
        """Each climate counts alike, and so does each year that it holds."""
        is_inside = members["is_known"] & (members["year"] >= years[0]) & (members["year"] <= years[1])
        return xr.dot(values, is_inside / is_inside.sum("year"), dim="year")

    def change_in(values: xr.DataArray) -> xr.DataArray:
        return 10 * (mean_in(values, windows.future_years) - mean_in(values, windows.historical_years))

    best, drawn = change_in(members["expected"]), 10 * (members["future"] - members["historical"])
    centre, by_model = central(best).mean("climate"), central(best).groupby("climate_model").mean()
    models = by_model.sizes["climate_model"]
    of_mean = drawn - (best - best.mean("climate")) * (1 - 1 / np.sqrt(models))
    historical = 10 * mean_in(central(members["expected"]), windows.historical_years).mean("climate")
    outside = members["outside_share"]
    row = xr.Dataset(
        {
            "historical_per_decade": historical,
            "future_per_decade": historical + centre,
            "change_mean": centre,
            **_interval("change", of_mean, centre),
            **_interval("member_change", drawn, centre),
            **_decade_interval(members["decade"], random),
            "climate_models": models,
            "climate_models_agreeing": (np.sign(by_model) == np.sign(centre)).sum("climate_model"),
            "outside_training_share": mean_in(outside, windows.future_years).mean("climate"),
            "historical_outside_training_share": mean_in(outside, windows.historical_years).mean("climate"),
            "change_unguarded": change_in(members["unguarded"]).mean("climate").where(_IS_MONTHS),
        }
    )
    return row.assign_coords(quantity=list(QUANTITIES)), _sources(best, drawn).assign_coords(quantity=list(QUANTITIES))


def _quantiles(values: xr.DataArray, method: str = "linear") -> tuple[xr.DataArray, xr.DataArray]:
    """The central 95% of each region and quantity."""
    others = [dim for dim in values.dims if dim not in ("region", "quantity")]
    low, high = values.quantile(_CENTRAL_95, others, method=method, skipna=False).drop_vars("quantile")  # type: ignore[arg-type]
    return low, high


def _interval(name: str, draws: xr.DataArray, centre: xr.DataArray) -> dict[str, xr.DataArray]:
    """`<name>_low` and `<name>_high`, which hold `centre` and the central 95% of each response to heat and fuel.

    Pooling the responses would let the wrong ones crowd out the right one. This way it is covered, whichever it is.
    """
    lows, highs = draws.quantile(_CENTRAL_95, ["climate", "draw"], skipna=False).drop_vars("quantile")
    low, high = lows.min(["heat", "fuel"]), highs.max(["heat", "fuel"])
    return {f"{name}_low": xr.ufuncs.minimum(low, centre), f"{name}_high": xr.ufuncs.maximum(high, centre)}


def _decade_interval(decade: xr.DataArray, random: np.random.Generator) -> dict[str, xr.DataArray]:
    """Very-large-fire months in one future decade: a binomial count about each member's mean of ten of its years."""
    mean = decade.isel(quantity=0)
    trials = 120 * xr.where(mean["region"] == ALL_REGIONS, mean.sizes["region"] - 1, 1).broadcast_like(mean)
    counts = mean.copy(data=random.binomial(trials.values, (10 * mean / trials).clip(0, 1).values))
    low, high = _quantiles(counts, "inverted_cdf")
    return {"future_decade_low": low.where(_IS_MONTHS), "future_decade_high": high.where(_IS_MONTHS)}


def _sources(best: xr.DataArray, drawn: xr.DataArray) -> xr.Dataset:
    """How far the central change moves with each source alone, and the source's share of the variance.

    A source's variance is that among its alternatives with the others held fixed, averaged over the others. That
    counts its interactions too, so the variances are scaled to add up to one.
    """
    ensemble, rows = list(_SOURCES.values()), []
    for dim in ensemble:
        others = [other for other in ensemble if other != dim]
        alone = (best if dim == "heat" else best.sel(heat=[CENTRAL])).mean(others)
        rows.append((alone.min(dim), alone.max(dim), best.var(dim).mean(others)))
    error = drawn - best
    rows.append((*_quantiles(central(best).mean("climate") + central(error)), (error**2).mean([*ensemble, "draw"])))
    sources = xr.DataArray([*_SOURCES, "fit"], dims="source")
    low, high, variance = (xr.concat(column, sources) for column in zip(*rows, strict=True))
    return xr.Dataset({"change_low": low, "change_high": high, "variance_share": variance / variance.sum("source")})
