"""Settings of the linear inverse models."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from firehorizon.models.options import Options

type Validation = Literal["cross_validated", "real_time", "paper"]


class LeadOptions(Options):
    """How far every VPD model forecasts, and what it calls normal."""

    max_lead_months: int = Field(18, ge=6, le=36, description="The longest lead.")
    tercile_base_years: tuple[int, int] = Field(
        (1991, 2020),
        description="First and last year of the normal and its terciles. "
        "A record that lacks them uses the nearest period of the same length.",
    )

    @field_validator("tercile_base_years")
    @classmethod
    def _is_long_enough(cls, years: tuple[int, int]) -> tuple[int, int]:
        if not 9 <= years[1] - years[0] < 200:
            raise ValueError("give the first year, then the last, of a period of 10 to 200 years")
        return years


class ValidationOptions(LeadOptions):
    """How hindcasts are made and scored."""

    validations: tuple[Validation, ...] = Field(
        ("cross_validated", "real_time", "paper"),
        min_length=1,
        description="The validations to run. Skill maps and forecasts of opportunity use the first.",
    )
    fold_years: int = Field(4, ge=1, le=10, description="Years of starts that each fold holds out.")
    real_time_training_years: int = Field(
        20,
        ge=10,
        le=200,
        description="Years of record before the first `real_time` start; never over two thirds of the record.",
    )
    bootstrap_draws: int = Field(10_000, ge=100, le=100_000, description="How often whole years are resampled.")
    confidence: float = Field(0.95, ge=0.5, le=0.999, description="Coverage of the bootstrap bounds.")

    @field_validator("validations")
    @classmethod
    def _once_each(cls, validations: tuple[Validation, ...]) -> tuple[Validation, ...]:
        return tuple(dict.fromkeys(validations))


class LimOptions(Options):
    """How the two linear inverse models are fitted."""

    lag_months: int = Field(3, ge=1, le=12, description="The lag that the operator is fitted at.")
    vpd_variance_share: float = Field(0.78, gt=0, le=1, description="Share of VPD variance that its EOFs keep.")
    sst_variance_share: float = Field(0.7, gt=0, le=1, description="Share of SST variance that its EOFs keep.")
    soil_moisture_variance_share: float = Field(
        0.5, gt=0, le=1, description="Share of soil moisture variance that its EOFs keep."
    )
    years_per_component: float = Field(
        2.0, ge=0.5, le=20, description="The state has at most one EOF for this many training years."
    )
    detrending: Literal["mode", "linear"] = Field(
        "mode", description="Take the trend from the least-damped real mode, or as a straight line."
    )
    trend_smoothing_months: int = Field(
        12, ge=1, le=120, description="Length of the trailing mean that turns the mode's amplitude into the trend."
    )
    trend_min_correlation: float = Field(
        0.5,
        ge=0,
        le=1,
        description="A mode that correlates less with time is no trend, and a straight line takes its place.",
    )
    coupled_sst_share: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="Modes with more of their squared amplitude in SST are SST-coupled. By default the split leaves "
        "as many VPD-only modes as there are VPD EOFs.",
    )


class SfoOptions(Options):
    """Which forecasts are opportunities."""

    sfo_top_pct: int = Field(15, ge=1, le=50, description="Share of starts, by signal-to-noise, that are SFOs.")
    sfo_sensitivity_pct: tuple[Annotated[int, Field(ge=1, le=50)], ...] = Field(
        (10, 20, 25, 30), description="Other shares to score SFOs at."
    )
    sfo_map_leads: tuple[Annotated[int, Field(ge=1, le=36)], ...] = Field(
        (3, 6), description="Leads at which SFO skill is mapped, and SFO starts are set against the optimal patterns."
    )


class VpdOptions(SfoOptions, LimOptions, ValidationOptions):
    """Keys of `[vpd]` that shape the paper's models."""
