"""Results of the very-large-fire method: hindcasts and projections."""

from warehouse.catalog.columns import FIRE_MODEL, MONTH, P_LARGE_FIRE, P_VERY_LARGE_FIRE, REGION, REGION_SET
from warehouse.catalog.fire_inputs import FUTURE_SCENARIO, HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE, PERIOD
from warehouse.catalog.schema import Column, Table, count, probability

MONTHS_NOT_FIRES = "These are months with at least one very large fire, not numbers of fires."


def _rate(name: str, meaning: str) -> Column:
    return Column(name, "DOUBLE", meaning, "months a decade", 0, 120)


def _change(name: str, meaning: str) -> Column:
    return _rate(name, meaning).but(low=-120)


_RATES = (
    _rate("historical_months_per_decade", "Expected very-large-fire months in the historical years."),
    _rate("future_months_per_decade", "Expected very-large-fire months in the future years."),
    _change("change_mean", "Future less historical months."),
)
_CHANGE_INTERVAL = (
    _change("change_low", "Lower end of the 95% interval of the ensemble's mean change."),
    _change("change_high", "Upper end of the 95% interval of the ensemble's mean change."),
)

VLF_HINDCAST = Table(
    "vlf_hindcast",
    "Each model's probabilities given the observed weather, beside what happened.",
    (FIRE_MODEL, REGION, MONTH),
    (REGION_SET, PERIOD, P_LARGE_FIRE, P_VERY_LARGE_FIRE, HAD_LARGE_FIRE, HAD_VERY_LARGE_FIRE),
    warning="Only the `testing` period is held out: the other months helped to fit the models.",
)
VLF_PROJECTION = Table(
    "vlf_projection",
    "The change in very-large-fire months from the historical to the future years (by default 1956-2005 to 2050-2099).",
    (FIRE_MODEL, REGION, FUTURE_SCENARIO),
    (
        REGION_SET,
        *_RATES,
        *_CHANGE_INTERVAL,
        _change("member_change_low", "The 2.5th percentile of the change across single members."),
        _change("member_change_high", "The 97.5th percentile of the change across single members."),
        count("future_decade_low", "Lower end of the 95% predictive interval for one future decade's months."),
        count("future_decade_high", "Upper end of the 95% predictive interval for one future decade's months."),
        count("climate_models", "Number of climate models that have this scenario."),
        count("climate_models_agreeing", "How many of them give a change of the same sign as `change_mean`."),
        probability("outside_training_share", "Share of future months with a predictor outside its training range."),
        probability("historical_outside_training_share", "The same share in the historical years, for comparison."),
    ),
    warning=f"{MONTHS_NOT_FIRES} `change_low` and `change_high` bound only the ensemble's mean: plan with the "
    "member spread and the decade interval, which are far wider.",
)
