"""The model beside the record: its rates in the observed years, a backtest, and the effect of each predictor."""

import numpy as np
import xarray as xr
from scipy.special import logit

from firehorizon.models.fire.calibrated.fit import Fit
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.projections.expectation import todays_forecast
from firehorizon.models.fire.calibrated.projections.regions import QUANTITIES, RegionSet
from firehorizon.models.fire.calibrated.projections.responses import fit_responses
from firehorizon.models.fire.hindcast import EVENTS, FEWEST_TRAINING_YEARS
from firehorizon.models.fire.months import years_of

_BACKTEST_DRAWS = 200
_Z_95 = 1.96


def _observed(record: xr.Dataset, cutoff_ha: np.ndarray) -> np.ndarray:
    """The `QUANTITIES` a decade, as `(quantity, region)`."""
    sizes = record["area_ha"].values
    return 120 * np.mean([sizes.max(axis=-1) > cutoff_ha[:, None], record["fires"].values, sizes.sum(axis=-1)], axis=-1)


def _expected(forecast: Forecast, cutoff_ha: np.ndarray) -> np.ndarray:
    summary = forecast.summary(cutoff_ha)
    return 120 * np.array([summary[name].values.mean(axis=-1) for name in QUANTITIES.values()])


def observed_and_modelled(fit: Fit, regions: RegionSet) -> xr.Dataset:
    """The whole record's rates: as observed, and as the fit expects from the weather and level of the time."""
    record, weather, cutoff_ha = regions.record, regions.weather, regions.cutoff_ha
    modelled = _expected(Forecast.given(fit, weather, record["month"].values), cutoff_ha)
    return xr.Dataset(
        {
            "observed_per_decade": regions.labelled(_observed(record, cutoff_ha)),
            "modelled_per_decade": regions.labelled(modelled),
            "cutoff_ha": xr.DataArray(cutoff_ha[: len(regions.names)], {"region": regions.names}),
        },
        {"observed_first_year": fit.trained[0], "observed_last_year": fit.trained[1]},
    )


def backtest(regions: RegionSet, random: np.random.Generator) -> list[xr.Dataset]:
    """For each response to heat, what a fit on the first half of the record says of the second, given its weather.

    The list is empty if the first half is too short to fit.
    """
    record, weather, cutoff_ha = regions.record, regions.weather, regions.cutoff_ha
    years = years_of(record)
    middle = int(years[0] + years[-1]) // 2
    if middle - years[0] + 1 < FEWEST_TRAINING_YEARS:
        return []
    before, after = record.isel(month=years <= middle), record.isel(month=years > middle)
    months, every = after["month"].values, np.arange(record.sizes["region"])
    observed = {
        "before_per_decade": regions.labelled(_observed(before, cutoff_ha)),
        "observed_per_decade": regions.labelled(_observed(after, cutoff_ha)),
    }
    rows = []
    for name, model in fit_responses(before, weather).items():
        x = model.predictors(weather, every)[:, np.isin(weather["month"].values, months)]
        forecast = Forecast(model.fit, months, x, model.fit.response(x, model.heat.headroom))
        simulated = regions.labelled(_simulated(forecast, cutoff_ha, random), "draw")
        low, high = simulated.quantile([0.025, 0.975], "draw", skipna=False).drop_vars("quantile")
        expected = regions.labelled(_expected(forecast, cutoff_ha))
        labels = {"heat_response": name, "trained_through": middle, "first_year": middle + 1, "last_year": years[-1]}
        rows.append(
            xr.Dataset(observed | {"expected_per_decade": expected, "expected_low": low, "expected_high": high}, labels)
        )
    return rows


def _simulated(forecast: Forecast, cutoff_ha: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The `QUANTITIES` a decade in joint draws of the forecast's months, as `(quantity, region, draw)`."""
    regions, months = forecast.response.shape
    totals = np.zeros((len(QUANTITIES), regions * _BACKTEST_DRAWS))
    for fires in forecast.simulate(_BACKTEST_DRAWS, random):
        cell = fires.region.astype(int) * _BACKTEST_DRAWS + fires.draw
        very_large = np.unique((cell * months + fires.month)[fires.area_ha > cutoff_ha[fires.region]]) // months
        for total, cells, weights in zip(totals, (very_large, cell, cell), (None, None, fires.area_ha), strict=True):
            total += np.bincount(cells, weights, len(total))
    return 120 * totals.reshape(len(QUANTITIES), regions, -1) / months


def effects(fit: Fit, cutoff_ha: np.ndarray) -> xr.Dataset:
    """What one standard deviation of each predictor adds to the log rate, and to the log odds of a month with fire.

    The odds are those of the mean month of the year, against normal weather.
    """
    count = len(fit.normals.names)
    slopes, error = fit.rates.best[:, :count], np.linalg.norm(fit.rates.errors[:, :count], axis=-1)
    cases = np.hstack([np.zeros((len(slopes), 1)), slopes, slopes - _Z_95 * error, slopes + _Z_95 * error])
    summary = todays_forecast(fit, cases[..., None].repeat(12, axis=-1)).summary(cutoff_ha)
    log_odds = logit([summary[f"p_{event}"].values.reshape(*cases.shape, 12).mean(axis=-1) for event in EVENTS])
    best, low, high = np.split(log_odds[..., 1:] - log_odds[..., :1], 3, axis=-1)
    dims = "event", "region", "predictor"
    variables = {"log_odds": (dims, best), "log_odds_low": (dims, low), "log_odds_high": (dims, high)}
    coords = {"event": list(EVENTS), "region": fit.regions, "predictor": list(fit.normals.names)}
    return xr.Dataset(variables | {"log_rate": (dims[1:], slopes)}, coords | {"trained_through": fit.trained[1]})
