"""The setting that names a public source."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, HttpUrl, TypeAdapter, model_validator

from firehorizon.models.options import Options

type SourceName = Literal[
    "gridmet", "ersst", "cpc_soil", "jra55", "maca", "mtbs", "bailey", "gacc", "ecoregions", "psa", "states"
]

PAPER_MODELS = (
    "bcc-csm1-1-m",
    "BNU-ESM",
    "CanESM2",
    "CCSM4",
    "CNRM-CM5",
    "CSIRO-Mk3-6-0",
    "GFDL-ESM2M",
    "HadGEM2-ES365",
    "inmcm4",
    "IPSL-CM5A-MR",
    "MIROC5",
    "MRI-CGCM3",
    "NorESM1-M",
)
VARIABLES = {
    "gridmet": ("vpd", "tmmx", "tmmn", "pr", "sph", "vs"),
    "jra55": ("tmp", "rh", "soilw"),
    "maca": ("tasmax", "tasmin", "pr", "huss", "was", "uas", "vas"),
}
YEARS = {"gridmet": (1979, 2200), "jra55": (1958, 2023)}
_OWN_KEYS = {
    "gridmet": {"variables", "first_year", "last_year", "stride", "box"},
    "jra55": {"variables", "first_year", "last_year"},
    "maca": {"variables", "models", "scenarios", "stride", "span_years"},
}


def _web_address(address: str) -> str:
    if TypeAdapter(HttpUrl).validate_python(address).username:
        raise ValueError("an address is published with the warehouse, so it may not hold a user name or password")
    return address


def _is_box(box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    west, south, east, north = box
    if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
        raise ValueError("give [west, south, east, north] in degrees, with longitudes from -180 to 180")
    return box


type Box = Annotated[tuple[float, float, float, float], AfterValidator(_is_box)]


class PublicSource(Options):
    """A named public source, downloaded on demand."""

    source: SourceName = Field(description="The source's name.")
    mirrors: tuple[Annotated[str, AfterValidator(_web_address)], ...] | None = Field(
        None, min_length=1, description="Base addresses, tried in order. They replace the source's own."
    )
    variables: tuple[str, ...] = Field((), description="What to download from `gridmet`, `jra55` or `maca`.")
    first_year: int | None = Field(None, description="For `gridmet` and `jra55`; by default the source's first.")
    last_year: int | None = Field(None, description="For `gridmet` and `jra55`; by default the latest.")
    models: tuple[Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")], ...] = Field(
        PAPER_MODELS, min_length=1, description="For `maca`; by default the fire paper's 13."
    )
    scenarios: tuple[Literal["rcp45", "rcp85"], ...] = Field(
        ("rcp45", "rcp85"), min_length=1, description="For `maca`. The historical run always comes too."
    )
    stride: Annotated[int, Field(ge=1, le=64)] | Literal["fit"] | None = Field(
        None,
        description="Keep every nth cell each way. By default 1 for `gridmet` and 8 for `maca`. "
        "In `fire.weather`, `fit` suits the stride and the box to the regions.",
    )
    box: Box | None = Field(None, description="For `gridmet`: [west, south, east, north] of the part to download.")
    span_years: int | None = Field(
        None, ge=1, le=100, description="For `maca`: years in one request. By default 10, or 1 of daily values."
    )
    refresh_hours: float | None = Field(
        None,
        ge=0,
        le=1e6,
        description="How long a file that may still change is kept as it is. By default 24, or two weeks for "
        "a `gridmet` file that holds every month that has ended.",
    )
    attempts: int = Field(5, ge=1, le=20, description="How often each mirror is asked for a file.")

    @model_validator(mode="after")
    def _suits_the_source(self) -> Self:
        others = set().union(*_OWN_KEYS.values()) - _OWN_KEYS.get(self.source, set())
        if stray := sorted(self.model_fields_set & others):
            raise ValueError(f"the source {self.source} takes no `{stray[0]}`: remove it")
        if (known := VARIABLES.get(self.source)) and not (self.variables and set(self.variables) <= set(known)):
            raise ValueError(f"the source {self.source} needs `variables`, a list out of {', '.join(known)}")
        if self.stride == "fit" and (self.source != "gridmet" or self.box):
            raise ValueError('`stride = "fit"` is for gridmet, and chooses the `box` itself: give a number')
        if span := YEARS.get(self.source):
            first, last = self.years
            if not span[0] <= first <= last <= span[1]:
                raise ValueError(f"`first_year` and `last_year` must be in order, from {span[0]} to {span[1]}")
        return self

    @property
    def years(self) -> tuple[int, int]:
        first, last = YEARS[self.source]
        return (
            first if self.first_year is None else self.first_year,
            last if self.last_year is None else self.last_year,
        )
