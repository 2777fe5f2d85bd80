"""The seasonal fire outlook, and the same outlook as it would have been issued in each past month."""

import numpy as np
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.calibrated.ahead import LEADS
from firehorizon.models.fire.calibrated.options import FireOutlookOptions
from firehorizon.models.fire.calibrated.record import climatology, cutoffs_ha, outcomes
from firehorizon.models.fire.calibrated.sets import Fits, summary
from firehorizon.models.fire.hindcast import EVENTS, FEWEST_TRAINING_YEARS
from firehorizon.models.fire.months import calendar_of, years_of
from firehorizon.models.fire.options import SizeOptions
from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.binary import Verifier

_FEWEST_MONTHS = 60
_MONTH = np.timedelta64(1, "M")
_BY_START = ("region", "init_month", "lead_months")
_USUAL = {"fires_expected": "usual_fires", "area_expected_ha": "usual_area_ha"} | {
    f"p_{event}": f"usual_p_{event}" for event in EVENTS
}


def known_record(record: xr.Dataset, weather: xr.Dataset) -> xr.Dataset:
    """The years of `record` that had ended by the last month of `weather`."""
    months = weather["month"].values.astype("datetime64[M]")
    known = record.isel(month=years_of(record) < (months[-1] + _MONTH).item().year if len(months) else [])
    if known.sizes["month"] < _FEWEST_MONTHS:
        raise TooLittleData(
            f"The fire outlook needs {_FEWEST_MONTHS} months of `fire.fires` and `fire.weather` before it starts, and "
            f"has {known.sizes['month']}. It starts when `fire.weather` ends, or `vpd.atmosphere` if that is sooner."
        )
    return known


def issue(record: xr.Dataset, weather: xr.Dataset, sizes: SizeOptions, starts: int = 1) -> xr.Dataset:
    """The outlook from each of the last `starts` months of `weather`, fitted on all of `record`.

    Beside it stand the no-weather baseline, as `usual_*`, and each calendar month's plain frequencies.
    """
    cutoff_ha = cutoffs_ha(record, sizes)
    forecast = summary(Fits(record, weather).ahead(weather, starts), cutoff_ha)
    usual = summary(Fits(record, weather, predictors=()).ahead(weather, starts), cutoff_ha)
    frequencies = climatology(record, cutoff_ha, forecast["month"].values)
    names = {name: f"climatology_{name}" for name in frequencies}
    columns = [*forecast.items(), *usual.rename(_USUAL).items(), *frequencies.rename(names).items()]
    shape = (len(cutoff_ha), starts, len(LEADS))
    has_vpd = np.isfinite(weather["vpd_hpa"].values[:, -starts:]) if "vpd_hpa" in weather else np.zeros(shape[:2], bool)
    return xr.Dataset(
        {name: (_BY_START, values.values.reshape(shape)) for name, values in columns}
        | {
            "cutoff_ha": (_BY_START[:2], np.tile(cutoff_ha[:, None], starts)),
            "has_vpd_outlook": (_BY_START[:2], has_vpd),
        },
        {
            "region": record["region"].values,
            "init_month": weather["month"].values[-starts:],
            "lead_months": LEADS,
            "valid_month": (_BY_START[1:], forecast["month"].values.reshape(shape[1:])),
            "trained_through": ("init_month", np.full(starts, years_of(record)[-1])),
        },
    )


def past_outlooks(
    record: xr.Dataset, weather: xr.Dataset, sizes: SizeOptions, options: FireOutlookOptions
) -> list[xr.Dataset]:
    """The outlooks of each past fit, which knows only the fires that were mapped at its first start.

    They gain what then happened: `fires`, `area_ha` and `had_*`, which are NaN past the record's end.
    """
    recorded, observed = (data["month"].values.astype("datetime64[M]") for data in (record, weather))
    delay, lifetime = np.timedelta64(options.fire_delay_months, "M"), np.timedelta64(options.outlook_refit_years, "Y")
    decembers = recorded[calendar_of(record) == 11][FEWEST_TRAINING_YEARS - 1 :: options.outlook_refit_years]

    def of_fit(december: np.datetime64) -> xr.Dataset:
        is_known = observed < min(december + delay + lifetime, recorded[-1])
        starts = int((observed[is_known] >= december + delay).sum())
        outlook = issue(record.isel(month=recorded <= december), weather.isel(month=is_known), sizes, starts)
        happened = outcomes(record, outlook["cutoff_ha"].values[:, 0])
        place = (outlook["valid_month"].values.astype("datetime64[M]") - recorded[0]).astype(int)
        for name, values in happened.items():
            then = np.where(place < len(recorded), values.values.take(place, axis=-1, mode="clip"), np.nan)
            outlook[name] = (_BY_START, then)
        return outlook

    return thread_map(of_fit, decembers[decembers + delay < recorded[-1]])


def outlook_skill(outlooks: xr.Dataset, verifier: Verifier) -> xr.Dataset:
    """Scores by event, region and lead. The bootstrap resamples the years that were forecast."""
    valid = outlooks["valid_month"].values.astype("datetime64[M]")
    months = np.arange(valid.min(), valid.max() + _MONTH)

    def by_valid_month(prefix: str) -> xr.DataArray:
        values = np.full((len(EVENTS), outlooks.sizes["region"], len(months), len(LEADS)), np.nan)
        values[:, :, (valid - months[0]).astype(int), LEADS - 1] = [outlooks[prefix + e].values for e in EVENTS]
        coords = {"event": list(EVENTS), "region": outlooks["region"].values, "month": months, "lead_months": LEADS}
        return xr.DataArray(values, coords)

    forecast, outcome = by_valid_month("p_"), by_valid_month("had_")
    skill = verifier.skill(forecast, by_valid_month("usual_p_"), outcome)
    usual = by_valid_month("climatology_p_")
    return skill.assign(verifier.gain("brier_skill_over_climatology", forecast, usual, usual, outcome))
