"""Years simulated from the paper's model."""

from firehorizon.warehouse.catalog.columns import (
    CALENDAR_MONTH,
    CLIMATE_MODEL,
    FIRE_MODEL,
    REGION,
    REGION_SET,
    SCENARIO,
)
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability

_CLIMATE = SCENARIO.but(meaning="`historical` for the historical years, else the scenario of the future years.")
_MODEL = FIRE_MODEL.but(allowed=("pet_bma",), meaning="Always `pet_bma`, the paper's model.")
_LEVEL = (
    "These are the paper's years, whose level can be far from the observed past (see `vlf_spread`). "
    "Plan with `mart_fire_risk`."
)

VLF_SIMULATED_YEARS = Table(
    "vlf_simulated_years",
    "Equally likely, independent years from `pet_bma`. In one year the regions of a set share a climate model, "
    "its weather and part of their luck.",
    (_CLIMATE, count("simulated_year", "Number of the simulated year, from 1."), REGION, CALENDAR_MONTH),
    (
        _MODEL,
        REGION_SET,
        Column("outcome", "VARCHAR", "The month's largest fire.", allowed=("none", "large", "very_large")),
        CLIMATE_MODEL.but(meaning="The climate model whose weather the year has."),
        Column("climate_year", "INTEGER", "The year of that model's run."),
    ),
    warning=f"Sets of regions are simulated apart and may overlap: count within one `region_set`. {_LEVEL}",
    may_be_empty=True,
    purpose="paper",
)
VLF_EXCEEDANCE = Table(
    "vlf_exceedance",
    "Exceedance curves of `pet_bma`: the yearly chance that at least so many regions have a very-large-fire month.",
    (
        REGION_SET,
        _CLIMATE,
        Column(
            "measure",
            "VARCHAR",
            "`at_once` counts regions in the year's worst month; `in_year`, regions at any time of the year.",
            allowed=("at_once", "in_year"),
        ),
        count("regions", "Number of regions."),
    ),
    (
        _MODEL,
        probability("p_at_least", "Share of simulated years that reach this number."),
        count("simulated_years", "How many simulated years reach it. A share from a few is imprecise."),
    ),
    warning=_LEVEL,
    may_be_empty=True,
    purpose="paper",
)


def _moment(name: str, meaning: str, *, nullable: bool = False) -> Column:
    return Column(name, "DOUBLE", meaning, low=0, nullable=nullable)


VLF_SPREAD = Table(
    "vlf_spread",
    "The spread of the count of very-large-fire months over all regions of a set: simulated against observed.",
    (REGION_SET, Column("span", "VARCHAR", "What each count covers.", allowed=("month", "year"))),
    (
        _MODEL,
        probability("latent_correlation", "Correlation of the regions' luck within the span, fitted to the hindcast."),
        _moment("residual_variance_ratio", "Variance of the count about the hindcast, over that of independence."),
        _moment("observed_mean", "Mean count in the tuning years.", nullable=True),
        _moment("observed_variance", "Its variance in the tuning years.", nullable=True),
        _moment("simulated_mean", "Mean count in the simulated historical years."),
        _moment("simulated_variance", "Its variance in those years."),
        _moment("independent_variance", "What that variance would be if regions shared weather but no luck."),
    ),
    warning="Twenty or so observed years fix a yearly variance only to within about a third.",
    may_be_empty=True,
    purpose="paper",
)
