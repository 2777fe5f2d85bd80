"""Hindcasts on observed weather: each fit sees only the years before those that it is scored on."""

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.model import EVENTS, FEWEST_TRAINING_YEARS, climatology, fit, up_to
from firehorizon.models.fire.calibrated.options import RollingOptions
from firehorizon.models.fire.calibrated.weather import calendar_of, years_of
from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.binary import Verifier


def rolling_blocks(record: xr.Dataset, options: RollingOptions) -> list[tuple[int, int]]:
    """The first and last year of each block."""
    years, length = years_of(record), options.rolling_block_years
    lasts = int(years[-1]) - length * np.arange(options.rolling_blocks)[::-1]
    return [
        (last - length + 1, last) for last in lasts.tolist() if last - length + 1 - years[0] >= FEWEST_TRAINING_YEARS
    ]


def hindcasts(
    record: xr.Dataset, weather: xr.Dataset, before_testing: int, options: RollingOptions
) -> list[xr.Dataset]:
    """Every month from a fit on the years up to `before_testing`, then each block from a fit on the years before it."""
    weather = weather.sel(region=record["region"])
    blocks = rolling_blocks(record, options)
    origins = sorted({before_testing, *(first - 1 for first, _ in blocks)})
    made = dict(zip(origins, thread_map(lambda year: _hindcast(record, weather, year), origins), strict=True))
    return [made[before_testing], *(made[first - 1].sel(month=slice(str(first), str(last))) for first, last in blocks)]


def _hindcast(record: xr.Dataset, weather: xr.Dataset, trained_through: int) -> xr.Dataset:
    """`calibrated` and `climatology` in every month of `record`, beside what happened."""
    training = up_to(record, trained_through)
    calibrated = fit(training, weather).predict(weather).sel(month=record["month"])
    usual = climatology(training)[..., calendar_of(record)]
    frequencies = calibrated.copy(data={f"p_{event}": p for event, p in zip(EVENTS, usual, strict=True)})
    both = xr.concat([calibrated, frequencies], xr.DataArray(["calibrated", "climatology"], dims="model"))
    return both.merge(record[[f"had_{event}" for event in EVENTS]]).assign_coords(trained_through=trained_through)


def score(hindcasts: xr.Dataset, verifier: Verifier) -> tuple[xr.Dataset, xr.Dataset]:
    """The skill over climatology and the reliability of each model, from rows of one set of regions."""
    events = xr.DataArray(list(EVENTS), dims="event")
    forecast, outcome = (xr.concat([hindcasts[f"{kind}_{event}"] for event in EVENTS], events) for kind in ("p", "had"))
    reference = forecast.sel(model="climatology", drop=True)
    rival = forecast.reindex(model=["pet_bma"]).squeeze("model", drop=True)
    skill = verifier.skill(forecast, reference, outcome)
    skill.update(verifier.gain("gain_over_pet_bma", forecast, rival, reference, outcome))
    return skill, verifier.reliability(forecast, outcome)
