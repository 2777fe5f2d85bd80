"""How much synthetic data to make."""

from dataclasses import dataclass
from typing import Literal

type SizeName = Literal["small", "paper"]


@dataclass(frozen=True)
class Size:
    """Scale one thing with `dataclasses.replace`. Dividing a cell's width by 3.16 gives ten times the cells."""

    first_year: int
    last_year: int
    sst_degrees: float
    vpd_degrees: float
    weather_degrees: float
    vpd_regions: int
    fire_regions: int
    """Each region has its own fires, so more regions also mean more fires."""
    climate_models: int
    gridded_models: int
    """How many climate models are written as grids. The rest go in one table of regional means, which loads faster."""
    very_large_logit: float
    """Log odds that a large-fire July of average weather is a very-large-fire month."""
    fire_multiple: int = 1
    """Multiplies the number of fires, and leaves the months in which they burn as they are."""
    is_quick: bool = False
    """Whether the settings cut the papers' numbers of random draws."""


SIZES: dict[SizeName, Size] = {
    "small": Size(
        first_year=1982,
        last_year=2021,
        sst_degrees=12,
        vpd_degrees=3.25,
        weather_degrees=5,
        vpd_regions=5,
        fire_regions=4,
        climate_models=13,
        gridded_models=1,
        very_large_logit=3.5,
        is_quick=True,
    ),
    "paper": Size(
        first_year=1958,
        last_year=2021,
        sst_degrees=2,
        vpd_degrees=1.25,
        weather_degrees=2.5,
        vpd_regions=9,
        fire_regions=16,
        climate_models=13,
        gridded_models=13,
        very_large_logit=0.1,
    ),
}
