"""The seasonal fire outlook, and the same outlook as it would have been issued in each past month."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.ahead import LEADS, forecast_ahead
from firehorizon.models.fire.calibrated.fit import fit
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.options import FireOutlookOptions
from firehorizon.models.fire.calibrated.record import climatology, cutoffs_ha, outcomes
from firehorizon.models.fire.hindcast import EVENTS, FEWEST_TRAINING_YEARS
from firehorizon.models.fire.months import calendar_of, years_of
from firehorizon.models.fire.options import SizeOptions

_BY_START = ("region", "init_month", "lead_months")
_USUAL = {"fires_expected": "usual_fires", "area_expected_ha": "usual_area_ha"} | {
    f"p_{event}": f"usual_p_{event}" for event in EVENTS
}


@dataclass(frozen=True)
class Outlook:
    """What one fit says from some starts: the joint distribution, and its summary by region, start and lead."""

    forecast: Forecast
    rows: xr.Dataset


def issue(record: xr.Dataset, weather: xr.Dataset, sizes: SizeOptions, starts: int = 1) -> Outlook:
    """The outlook from each of the last `starts` months of `weather`, fitted on all of `record`.

    Beside it stand the no-weather baseline, as `usual_*`, and each calendar month's plain frequencies.
    """
    cutoff_ha = cutoffs_ha(record, sizes)
    forecast = forecast_ahead(fit(record, weather), weather, starts)
    usual = forecast_ahead(fit(record, weather, predictors=()), weather, starts)
    frequencies = climatology(record, cutoff_ha, forecast.months)
    columns = {
        **forecast.summary(cutoff_ha),
        **usual.summary(cutoff_ha).rename(_USUAL),
        **{f"climatology_{name}": values for name, values in frequencies.items()},
    }
    shape = (len(cutoff_ha), starts, len(LEADS))
    has_vpd = np.isfinite(weather["vpd_hpa"].values[:, -starts:]) if "vpd_hpa" in weather else np.zeros(shape[:2], bool)
    rows = xr.Dataset(
        {name: (_BY_START, values.values.reshape(shape)) for name, values in columns.items()}
        | {"cutoff_ha": (_BY_START[:2], np.tile(cutoff_ha[:, None], starts)), "has_vpd": (_BY_START[:2], has_vpd)},
        {
            "region": record["region"].values,
            "init_month": weather["month"].values[-starts:],
            "lead_months": LEADS,
            "valid_month": (_BY_START[1:], forecast.months.reshape(shape[1:])),
            "trained_through": ("init_month", np.full(starts, years_of(record)[-1])),
        },
    )
    return Outlook(forecast, rows)


def past_outlooks(
    record: xr.Dataset, weather: xr.Dataset, sizes: SizeOptions, options: FireOutlookOptions
) -> Iterator[Outlook]:
    """The outlooks of each past fit, which knows only the fires that were mapped at its first start.

    Their rows gain what then happened: `fires`, `area_ha` and `had_*`, which are NaN past the record's end.
    """
    recorded, observed = (data["month"].values.astype("datetime64[M]") for data in (record, weather))
    delay, lifetime = np.timedelta64(options.fire_delay_months, "M"), np.timedelta64(options.outlook_refit_years, "Y")
    decembers = recorded[calendar_of(record) == 11][FEWEST_TRAINING_YEARS - 1 :: options.outlook_refit_years]
    for december in decembers[decembers + delay < recorded[-1]]:
        is_known = observed < min(december + delay + lifetime, recorded[-1])
        starts = int((observed[is_known] >= december + delay).sum())
        outlook = issue(record.isel(month=recorded <= december), weather.isel(month=is_known), sizes, starts)
        happened = outcomes(record, outlook.rows["cutoff_ha"].values[:, 0])
        place = (outlook.rows["valid_month"].values.astype("datetime64[M]") - recorded[0]).astype(int)
        for name, values in happened.items():
            then = np.where(place < len(recorded), values.values.take(place, axis=-1, mode="clip"), np.nan)
            outlook.rows[name] = (_BY_START, then)
        yield outlook
