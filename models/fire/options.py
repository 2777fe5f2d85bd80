"""Settings of the fire paper's method."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from firehorizon.models.options import Options


def _in_order(years: tuple[int, int]) -> tuple[int, int]:
    if years[0] > years[1]:
        raise ValueError("give the first year, then the last")
    return years


type Year = Annotated[int, Field(ge=1800, le=2300)]
type Years = Annotated[tuple[Year, Year], AfterValidator(_in_order)]
type FireType = Annotated[str, StringConstraints(to_lower=True, strip_whitespace=True)]


class PeriodOptions(Options):
    """Which years play which part."""

    fires_complete_through: Year | None = Field(
        None, description="The last fully mapped fire year. By default, two years before that of the last fire."
    )
    tuning_years: Years = Field((1984, 2005), description="Years that weight the ensemble.")
    training_years: Years = Field((2006, 2015), description="Years that grow the trees.")
    testing_years: Years = Field((2016, 2016), description="Years held out for scoring.")

    @model_validator(mode="after")
    def _are_apart(self) -> Self:
        earlier, later = sorted([self.tuning_years, self.training_years])
        if earlier[1] >= later[0] or later[1] >= self.testing_years[0]:
            raise ValueError(
                "`tuning_years`, `training_years` and `testing_years` must not overlap, and testing comes last"
            )
        return self


class FireDelay(Options):
    """How long fires take to be mapped."""

    fire_delay_months: int = Field(
        24,
        ge=0,
        le=120,
        description="Months after its end at which a year's fires become known, in hindcasts and replays.",
    )


class SizeOptions(Options):
    """Which fires count, and which of them are very large."""

    fire_types: tuple[FireType, ...] = Field(("wildfire",), min_length=1, description="The types of fire that count.")
    large_fire_ha: float = Field(404, ge=0, le=1e6, description="A large fire is larger than this, in hectares.")
    cutoff_percentile: float = Field(
        95, ge=50, lt=100, description="A very large fire exceeds this percentile of its region's large fires."
    )
    cutoff_ha: float | None = Field(
        None, gt=0, le=1e7, description="One cutoff in hectares for every region, in place of the percentile."
    )

    @model_validator(mode="after")
    def _is_larger(self) -> Self:
        if self.cutoff_ha is not None and self.cutoff_ha <= self.large_fire_ha:
            raise ValueError("`cutoff_ha` must be above `large_fire_ha`")
        return self


class WindowOptions(Options):
    """The two climates that are compared."""

    historical_years: Years = Field((1956, 2005), description="The climate that change is measured from.")
    future_years: Years = Field((2050, 2099), description="The climate that is projected.")

    @model_validator(mode="after")
    def _hold_a_decade(self) -> Self:
        if any(last - first < 9 for first, last in (self.historical_years, self.future_years)):
            raise ValueError("`historical_years` and `future_years` must each span at least ten years")
        if self.historical_years[1] >= self.future_years[0]:
            raise ValueError("`historical_years` must end before `future_years` begin")
        return self


class PredictorOptions(Options):
    """How weather becomes predictors."""

    base_years: Years = Field((1986, 2015), description="Observed years that normalise temperature.")
    bias_correction: bool = Field(
        True, description="Whether to match each climate model's monthly climatology to the observed one."
    )


class ForestOptions(Options):
    """How the trees are grown."""

    trees: int = Field(100, ge=1, le=1000, description="Trees in each of a region's two forests.")
    min_leaf_cases: int = Field(2, ge=1, le=100, description="The fewest cases of its bag that a leaf may hold.")
    leaf_smoothing: float = Field(
        1, ge=0.01, le=100, description="Months at the forest's overall frequency that are added to each leaf."
    )


class SamplerOptions(Options):
    """How the posterior of the weights is sampled."""

    engine: Literal["builtin", "jags"] = Field(
        "builtin", description="The sampler. `jags` needs the extra `jags`, and hours a region at the paper's size."
    )
    chains: int = Field(3, ge=2, le=16, description="Markov chains.")
    scale_reduction_limit: float = Field(
        1.01, gt=1, le=1.2, description="Sampling goes on until every weight's scale reduction factor is below this."
    )
    batch_draws: int = Field(1000, ge=100, le=100_000, description="Draws added to each chain until it converges.")
    max_draws: int = Field(100_000, ge=100, le=1_000_000, description="Draws a chain at which sampling gives up.")
    jags_adapt: int = Field(10_000, ge=0, le=1_000_000, description="Steps in which JAGS tunes its samplers.")
    jags_burn_in: int = Field(10_000, ge=0, le=1_000_000, description="Steps that JAGS discards after that.")
    jags_thin: int = Field(100, ge=1, le=10_000, description="JAGS keeps one step in this many.")
    jags_draws: int = Field(10_000, ge=100, le=100_000, description="Draws a chain before JAGS is first checked.")


class ProjectionOptions(WindowOptions):
    """How projections are summarised."""

    projection_draws: int = Field(
        1000, ge=100, le=20_000, description="Draws of the weights, and of members, behind each interval."
    )


class EnsembleOptions(ProjectionOptions, SamplerOptions):
    """How the paper's ensemble is weighted, projected and assessed."""

    simulations: int = Field(100_000, ge=100, le=100_000_000, description="Simulated counts for each period.")


class RiskOptions(ProjectionOptions):
    """How return periods are found."""

    risk_years: int = Field(
        3000, ge=400, le=50_000, description="Simulated years in each future window. `present` gets four times as many."
    )


class SimulationOptions(WindowOptions):
    """How many years are simulated for risk models."""

    simulated_years: int = Field(2000, ge=100, le=50_000, description="Simulated years for each scenario.")


class FireOptions(
    RiskOptions, SimulationOptions, EnsembleOptions, ForestOptions, PredictorOptions, SizeOptions, PeriodOptions
):
    """Keys of `[fire]` that shape the paper's method and the projections."""
