"""Driving every response to heat and fuel with the climates of one scenario."""

from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.projections.climates import climates
from firehorizon.models.fire.calibrated.projections.expectation import Expectations, normal_year
from firehorizon.models.fire.calibrated.projections.regions import RegionSet
from firehorizon.models.fire.calibrated.projections.responses import (
    CENTRAL,
    FUEL_FEEDBACKS,
    FittedResponse,
    log_fuel_left,
)
from firehorizon.models.fire.months import calendar_of, years_of
from firehorizon.models.fire.options import ProjectionOptions

_SERIES_AT_ONCE = 200
_MONTHLY = ("region", "climate", "year", "calendar_month")
_YEARLY = ("quantity", "fuel", "region", "climate", "year")
_DRAWN = ("quantity", "fuel", "region", "climate", "draw")
_OF_EVERY_RESPONSE = ["expected", "historical", "future", "decade"]


@dataclass(frozen=True)
class _Draws:
    """What all regions share in each `(climate, draw)`: an error of the fit, and which years count how much."""

    factors: np.ndarray
    """`(factor, climate, draw)`, standard normal, in pairs of opposite sign."""
    weights: np.ndarray
    """`(span, climate, draw, year)`: Bayesian bootstraps of the historical and the future years, then one decade."""


class Ensemble:
    """The responses to heat, fitted to one set of regions."""

    def __init__(self, responses: dict[str, FittedResponse], regions: RegionSet, options: ProjectionOptions) -> None:
        record, weather, cutoff_ha = regions.record, regions.weather, regions.cutoff_ha
        self.options, self.area_ha = options, 100 * record["area_km2"].values
        self.responses = {name: replace(each, fit=regions.shifted(each.fit)) for name, each in responses.items()}
        self.expectations = {name: Expectations(each.fit, cutoff_ha) for name, each in self.responses.items()}
        self.central = self.responses[CENTRAL]
        seen = self.central.fit.predictors(weather)[:, np.isin(weather["month"].values, record["month"].values)]
        self.seen = seen.min(axis=1), seen.max(axis=1)

    def run(self, runs: xr.Dataset, random: np.random.Generator) -> xr.Dataset:
        """The members under bias-corrected `runs`, which are `(region, climate_model, month)`.

        Along `heat`, `expected` holds the yearly `QUANTITIES` with the best fit, and `historical`, `future` and
        `decade` hold their means over those spans with a drawn fit. The rest are of the central response alone.
        `response` and `fuel_effect` add to the log rate, `unguarded` counts very-large-fire months with no limit on
        the weather's effect, and `outside_share` is the share of months with a predictor beyond its training range.
        The coordinate `is_known` marks the years that each climate holds whole.
        """
        first, last = years_of(runs)[[0, -1]]
        years = np.arange(first, last + 1)
        runs = runs.reindex(month=np.arange(f"{first}-01", f"{last + 1}-01", dtype="datetime64[M]").astype("M8[s]"))
        weather = climates(runs, self.options)
        models = np.repeat(weather["climate_model"].values, weather.sizes["copy"])
        is_known = weather["tas_c"].notnull().all("region").values.reshape(len(models), -1, 12).all(axis=-1)
        regions = np.array([list(self.central.fit.regions).index(name) for name in runs["region"].values])
        parts = np.array_split(np.arange(len(regions)), -(-len(regions) * len(models) // _SERIES_AT_ONCE))
        series = [
            (regions[part], self._filled(weather.isel(region=part), regions[part])) for part in parts if len(part)
        ]
        members = []
        for name, response in self.responses.items():
            draws = self._draws(response, years, is_known, random)
            members.append(xr.concat([self._drive(name, *each, years, draws) for each in series], "region"))
        joined = xr.concat([each[_OF_EVERY_RESPONSE] for each in members], "heat")
        central = members[list(self.responses).index(CENTRAL)].drop_vars([*_OF_EVERY_RESPONSE, "heat"])
        return joined.assign(central).assign_coords(
            region=runs["region"].values,
            year=years,
            climate_model=("climate", models),
            is_known=(("climate", "year"), is_known),
        )

    def _filled(self, weather: xr.Dataset, regions: np.ndarray) -> xr.Dataset:
        """One series for each region and climate along `region`, with normal weather in its gaps."""
        variables = {}
        for name, normal in self.central.fit.normals.weather.items():
            values, usual = weather[name].values, normal[regions][:, None, None, calendar_of(weather)]
            variables[name] = (
                ("region", "month"),
                np.where(np.isnan(values), usual, values).reshape(-1, usual.shape[-1]),
            )
        return xr.Dataset(variables, {"month": weather["month"].values})

    def _draws(
        self, response: FittedResponse, years: np.ndarray, is_known: np.ndarray, random: np.random.Generator
    ) -> _Draws:
        members = len(self.responses) * len(FUEL_FEEDBACKS) * len(is_known)
        pairs = -(-self.options.projection_draws // (2 * members))
        factors = random.standard_normal((response.fit.rates.errors.shape[-1], len(is_known), pairs))
        shape = len(is_known), 2 * pairs
        windows = self.options.historical_years, self.options.future_years
        past, future = (is_known[:, None] & (first <= years) & (years <= last) for first, last in windows)
        rank = future.cumsum(axis=-1) - random.integers(future.sum(axis=-1).clip(10) - 9, size=shape)[..., None]
        luck = random.standard_exponential((*shape, len(years)))
        weights = np.array([past * luck, future * luck, future & (rank >= 1) & (rank <= 10)])
        return _Draws(np.concatenate([factors, -factors], axis=-1), weights / weights.sum(axis=-1, keepdims=True))

    def _drive(
        self, name: str, regions: np.ndarray, weather: xr.Dataset, years: np.ndarray, draws: _Draws
    ) -> xr.Dataset:
        """One response to heat in some regions."""
        model, table = self.responses[name], self.expectations[name]
        fit, climate_count = model.fit, draws.factors.shape[1]
        shape = len(regions), climate_count, len(years), 12
        x = model.predictors(weather, np.repeat(regions, climate_count)).astype(np.float32)
        x = x.reshape(*shape[:2], *x.shape[1:])
        slopes = fit.rates.best[regions, : x.shape[-1]]
        unguarded = (x @ slopes[:, None, :, None].astype(np.float32)).reshape(shape)
        response = model.guarded(unguarded, regions)

        # Area must shrink with the fuel. Quieter months also have smaller fires, so the rate need not shrink as far.
        area_ha = table.yearly(response, regions)[2]
        elasticity = np.log(area_ha / table.yearly(response - 1, regions)[2]).clip(min=1)
        share = area_ha / self.area_ha[regions, None, None]
        today = np.clip(fit.trained[1] - years[0], 0, len(years) - 1)
        fuel = np.array([log_fuel_left(share, today, g) / elasticity for g in FUEL_FEEDBACKS.values()], np.float32)
        expected = np.stack([table.yearly(response + left[..., None], regions) for left in fuel], axis=1)

        is_compared = draws.weights.any(axis=(0, 1, 2))
        drawn = _drawn_response(model, regions, x[:, :, is_compared.repeat(12)], draws.factors)
        yearly = np.stack([table.yearly(drawn + left[:, :, None, is_compared, None], regions) for left in fuel], axis=1)
        historical, future, decade = (np.vecdot(yearly, span[..., is_compared]) for span in draws.weights)

        members = xr.Dataset(
            {
                "expected": (_YEARLY, expected),
                "historical": (_DRAWN, historical),
                "future": (_DRAWN, future),
                "decade": (_DRAWN, decade),
            }
        ).expand_dims(heat=[name])
        if model is self.central:
            members["response"], members["fuel_effect"] = (_MONTHLY, response), (_YEARLY[1:], fuel)
            low, high = (limit[regions][:, None, None] for limit in self.seen)
            members["outside_share"] = _MONTHLY[:3], ((x < low) | (x > high)).any(axis=-1).reshape(shape).mean(axis=-1)
            members["unguarded"] = _MONTHLY[:3], table.yearly(unguarded, regions)[0]
        return members


def _drawn_response(model: FittedResponse, regions: np.ndarray, x: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """What the weather and the fit's error add to the log rate, as `(region, climate, draw, year, calendar month)`.

    `x` holds the predictors of whole years, as `(region, climate, month, predictor)`.
    """
    rates, weather_terms = model.fit.rates, slice(x.shape[-1])
    errors = np.einsum("rjf,fcd->rcdj", rates.errors[regions, weather_terms], factors, optimize=True)
    slopes = rates.best[regions, weather_terms][:, None, None] + errors
    response = model.guarded(slopes.astype(np.float32) @ x.mT, regions).reshape(*slopes.shape[:3], -1, 12)
    level = normal_year(model.fit).fit_errors(factors.reshape(len(factors), -1))[regions]
    level -= np.log(np.exp(level).mean(axis=-1, keepdims=True))  # so that the error leaves the mean rate as it is
    return response + level.mT.reshape(*slopes.shape[:3], 1, 12).astype(np.float32)
