"""Settings of the fire paper's method."""

from pydantic import Field

from models.options import Options


class PeriodOptions(Options):
    """Which years play which part."""

    fires_complete_through: int | None = Field(None, description="The last fully mapped fire year.")
    tuning_years: tuple[int, int] = Field((1984, 2005), description="Years that weight the ensemble.")
    training_years: tuple[int, int] = Field((2006, 2015), description="Years that grow the trees.")
    testing_years: tuple[int, int] = Field((2016, 2016), description="Years held out for scoring.")


class FireOptions(PeriodOptions):
    """Keys of `[fire]` that shape the paper's method."""
