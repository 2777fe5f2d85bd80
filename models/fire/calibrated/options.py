"""Settings of the calibrated fire model and the fire outlook."""

from pydantic import Field

from firehorizon.models.fire.options import FireDelay
from firehorizon.models.options import Options


class FireBootstrapOptions(Options):
    """How intervals of skill are found."""

    bootstrap_draws: int = Field(
        10_000, ge=100, le=100_000, description="How often whole years are resampled for intervals of fire skill."
    )


class RollingOptions(Options):
    """The blocks of the rolling-origin validation, which end with the last fully mapped year."""

    rolling_blocks: int = Field(
        5, ge=1, le=30, description="Blocks that are scored. One with under ten years of fires before it is left out."
    )
    rolling_block_years: int = Field(3, ge=1, le=10, description="Years in each block.")


class FireOutlookOptions(FireDelay):
    """What the fire outlook's hindcasts may know."""

    outlook_refit_years: int = Field(1, ge=1, le=10, description="Years between the fits of the outlook's hindcasts.")


class EventOptions(Options):
    """How many joint draws of fires are published."""

    event_draws: int = Field(
        2000, ge=1000, le=10_000, description="Joint draws in `fire_outlook_events` and `fire_hindcast_events`."
    )


class CalibratedOptions(EventOptions, FireOutlookOptions, RollingOptions, FireBootstrapOptions):
    """Keys of `[fire]` that shape them."""
