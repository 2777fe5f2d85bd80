"""The seasonal fire outlook: its real-time hindcasts, their skill, and the latest forecast."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError
from firehorizon.models.fire.calibrated.ahead import LEADS, probabilities_ahead
from firehorizon.models.fire.calibrated.fallback import blend, earned_weight
from firehorizon.models.fire.calibrated.model import EVENTS, FEWEST_TRAINING_YEARS, climatology, fit, outcomes_of, up_to
from firehorizon.models.fire.calibrated.options import FireOutlookOptions
from firehorizon.models.fire.months import calendar_of, years_of
from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.binary import Verifier

type RecordAsOf = Callable[[np.datetime64], xr.Dataset]
"""The whole fire record, with the regions and cutoffs that the fires up to a month give."""

_DIMS = ("event", "region", "init_month", "lead_months")
_FEWEST_MONTHS = 60


@dataclass(frozen=True)
class Outlook:
    """`hindcast` and `skill` hold one dataset each, or none if the record is too short to verify anything."""

    latest: xr.Dataset
    hindcast: list[xr.Dataset]
    skill: list[xr.Dataset]


def fire_outlook(
    record_as_of: RecordAsOf,
    weather: xr.Dataset,
    vpd: xr.DataArray,
    regions: list[str],
    options: FireOutlookOptions,
    verifier: Verifier,
) -> Outlook:
    """The outlook for `regions` from the last month of `weather`, with its track record.

    `vpd` is the real-time VPD outlook by `region`, last observed `month` and `lead_months`; it may lack any of them.
    """
    record = _known_record(record_as_of, weather)
    last_known, delay = _months(record)[-1], np.timedelta64(options.fire_delay_months, "M")
    lifetime = np.timedelta64(options.outlook_refit_years, "Y")

    def forecast(december: np.datetime64 | None) -> xr.Dataset:
        """From the starts that a fit on the fires up to `december` serves; or, for None, from the latest month."""
        if december is None:
            return _forecast(record, record, weather, vpd, 1).reindex(region=regions)
        then = record_as_of(december).sel(month=record["month"])
        known = weather.isel(month=_months(weather) < min(december + delay + lifetime, last_known))
        starts = int((_months(known) >= december + delay).sum())
        return _forecast(up_to(then, december.item().year), then, known, vpd, starts).reindex(region=regions)

    decembers = _months(record)[calendar_of(record) == 11][FEWEST_TRAINING_YEARS - 1 :: options.outlook_refit_years]
    origins = [month for month in decembers if month + delay < last_known and record_as_of(month).sizes["region"]]
    forecasts = xr.concat(thread_map(forecast, [*origins, None]), "init_month")
    issued = blend(forecasts, earned_weight(forecasts))
    hindcast, latest = issued.isel(init_month=slice(-1)), issued.isel(init_month=[-1])
    if not origins:
        return Outlook(_by_event(latest), [], [])
    hindcast = hindcast.assign(p=hindcast["p"].where(hindcast["had"].notnull()))
    skill = _skill(hindcast, verifier)
    # Following a past record can lose even where the model itself would have won. That is no skill either.
    has_lost = skill["brier_skill"].sel(region=regions) < 0
    return Outlook(_by_event(blend(latest, latest["weight"].where(~has_lost, 0))), [_by_event(hindcast)], [skill])


def _known_record(record_as_of: RecordAsOf, weather: xr.Dataset) -> xr.Dataset:
    """The fires up to the last month of `weather`."""
    if weather.sizes["month"] >= _FEWEST_MONTHS:
        now = _months(weather)[-1]
        record = record_as_of(now)
        if (_months(record) <= now).sum() >= _FEWEST_MONTHS:
            return record.isel(month=_months(record) <= now)
    raise InputError(
        f"The fire outlook needs {_FEWEST_MONTHS} months of `fire.fires` and `fire.weather` before `vpd.atmosphere` "
        "ends. Give VPD input that ends later, or run the two halves apart."
    )


def _months(data: xr.Dataset) -> np.ndarray:
    return data["month"].values.astype("datetime64[M]")


def _forecast(
    training: xr.Dataset, record: xr.Dataset, weather: xr.Dataset, vpd: xr.DataArray, starts: int
) -> xr.Dataset:
    """What one fit says from the last `starts` months of `weather`, beside what `record` says happened."""
    weather = weather.sel(region=training["region"])
    dryness = vpd.reindex(region=weather["region"], month=weather["month"], lead_months=LEADS)
    modelled = probabilities_ahead(
        fit(training, weather), weather, dryness.transpose("region", "month", ...).values, starts
    )
    inits = _months(weather)[-starts:]
    valid = inits[:, None] + LEADS.astype("timedelta64[M]")
    place = (valid - _months(record)[0]).astype(int)
    outcomes = outcomes_of(record)
    return xr.Dataset(
        {
            "modelled": (_DIMS, modelled),
            "climatology_p": (_DIMS, climatology(training)[..., (calendar_of(weather)[-starts:, None] + LEADS) % 12]),
            "had": (_DIMS, np.where(place < outcomes.shape[-1], outcomes.take(place, -1, mode="clip"), np.nan)),
            "cutoff_ha": (_DIMS[1:3], np.repeat(training["cutoff_ha"].values[:, :1], starts, axis=1)),
            "has_vpd_outlook": (_DIMS[1:], dryness.notnull().transpose("region", "month", ...).values[:, -starts:]),
        },
        {
            "event": list(EVENTS),
            "region": training["region"].values,
            "init_month": inits,
            "lead_months": LEADS,
            "valid_month": (_DIMS[2:], valid),
            "trained_through": ("init_month", np.full(starts, years_of(training)[-1])),
        },
    )


def _skill(hindcast: xr.Dataset, verifier: Verifier) -> xr.Dataset:
    """Scores by lead. Months are those that were forecast, so the bootstrap keeps each fire year whole."""
    leads = [
        hindcast[["p", "climatology_p", "had"]]
        .isel(lead_months=index)
        .swap_dims(init_month="valid_month")
        .drop_vars(["init_month", "trained_through"])
        .rename(valid_month="month")
        for index in range(len(LEADS))
    ]
    aligned = xr.concat(leads, "lead_months", join="outer")
    return verifier.skill(aligned["p"], aligned["climatology_p"], aligned["had"])


def _by_event(forecasts: xr.Dataset) -> xr.Dataset:
    """A column for each event, as the tables have."""
    forecasts = forecasts.assign(is_climatology=forecasts["weight"] == 0)
    names = {name: name + "_{}" for name in ("p", "climatology_p", "had")}
    names |= {"weight": "{}_model_weight", "is_climatology": "is_{}_climatology"}
    columns = {
        name.format(event): forecasts[variable].sel(event=event, drop=True)
        for variable, name in names.items()
        for event in EVENTS
    }
    is_issued = columns["p_large_fire"].notnull()
    return forecasts[["cutoff_ha", "has_vpd_outlook"]].assign(columns).where(is_issued)
