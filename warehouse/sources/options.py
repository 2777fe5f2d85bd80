"""Settings that say where inputs are and how to read them."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from firehorizon.models.options import Options
from firehorizon.warehouse.sources.download.options import PublicSource


def _anchored(path: str, info: ValidationInfo) -> str:
    """Paths are relative to the settings file."""
    folder = (info.context or {}).get("folder", Path.cwd())
    return str(folder / Path(path).expanduser())


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


type Location = Annotated[str, AfterValidator(_anchored)] | PublicSource
type Input = Annotated[tuple[Location, ...], BeforeValidator(_listed), Field(min_length=1)]


class RegionSet(Options):
    """One file of polygons."""

    path: Location = Field(description="The polygons.")
    name: str = Field(description="The column that names each region.")
    set: str | None = Field(None, description="The value of `region_set`; by default, `name`.")
    exclude: tuple[str, ...] = Field(("Water",), description="Names that are not regions, in any letter case.")


type RegionSets = Annotated[tuple[RegionSet, ...], BeforeValidator(_listed), Field(min_length=1)]


def _is_box(box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    west, south, east, north = box
    if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
        raise ValueError("give [west, south, east, north] in degrees, with longitudes from -180 to 180")
    return box


type Box = Annotated[tuple[float, float, float, float], AfterValidator(_is_box)]
CONTIGUOUS_US: Box = (-125.0, 24.0, -66.0, 50.0)
"""The contiguous US and northern Mexico."""


class VpdRegionSets(Options):
    regions: RegionSets = Field(description="Polygons to forecast for.")


class VpdInputs(VpdRegionSets):
    """The files of `[vpd]`."""

    sst: Input = Field(description="Sea surface temperature.")
    soil_moisture: Input | None = Field(None, description="Soil moisture, or a drought index in its place.")
    atmosphere: Input = Field(description="VPD, or temperature with humidity.")


class VpdVariables(Options):
    variable_names: dict[
        str, Literal["vpd", "tas", "hurs", "dew_point", "huss", "ps", "sst", "soil_moisture", "land"]
    ] = Field({}, description='What variables with unusual names hold, as in `{ T2MEAN = "tas" }`.')


class SstReading(Options):
    max_sst_cells: int = Field(
        20_000, ge=50, le=300_000, description="An SST grid with more cells is coarsened. A global 2° grid has 16,200."
    )


class AtmosphereReading(VpdRegionSets):
    region_groups: dict[str, Annotated[tuple[str, ...], Field(min_length=1)]] = Field(
        {}, description="Named unions of regions."
    )
    domain: Box | None = Field(
        None,
        description="[west, south, east, north] of the VPD and soil grids; regions are cut to it. By default, the "
        "contiguous US and northern Mexico ([-125, 24, -66, 50]), with any regions beyond.",
    )
    max_cells: int = Field(
        2_500,
        ge=50,
        le=100_000,
        description="A VPD or soil grid with more cells in its domain is coarsened. The default one has 1,534 at 1°.",
    )
    min_coverage_pct: float = Field(
        25, gt=0, le=100, description="A region with data for less of its area is left out."
    )


class VpdReading(SstReading, AtmosphereReading, VpdVariables):
    """Keys of `[vpd]` that shape how its files are read."""


class FireRegionSets(Options):
    regions: RegionSets = Field(description="Polygons to model fires in.")


class FireInputs(FireRegionSets):
    """The files of `[fire]`."""

    fires: Input = Field(description="MTBS fires.")
    weather: Input = Field(description="Observed weather: grids, or tables of regional means.")
    climate_models: Input | None = Field(
        None, description="Climate-model runs: grids, or tables of regional means. Without them nothing is projected."
    )


class FireVariables(Options):
    variable_names: dict[str, Literal["tas", "tasmin", "tasmax", "pr", "huss", "wind", "uas", "vas"]] = Field(
        {}, description='What variables with unusual names hold, as in `{ RAIN = "pr" }`.'
    )


class FireRegionReading(FireRegionSets):
    domain: Box | None = Field(
        None,
        description="[west, south, east, north] that regions are cut to. By default, a region of the contiguous US "
        "loses only its parts in Alaska, Hawaii and the Caribbean.",
    )
    min_coverage_pct: float = Field(
        25, gt=0, le=100, description="A region with data for less of its area is left out."
    )


class FireAssignment(Options):
    nearest_region_km: float = Field(
        20, ge=0, le=500, description="A fire outside every polygon goes to the nearest one within this distance."
    )


class FireReading(FireAssignment, FireRegionReading, FireVariables):
    """Keys of `[fire]` that shape how its files are read."""


class Replay(Options):
    """The top-level key that turns a run into a replay."""

    as_of: str | None = Field(
        None,
        pattern=r"^\d{4}-(0[1-9]|1[0-2])$",
        description="Use only what was observed, and the fires that were mapped, by the end of this month (`2012-04`).",
    )

    @property
    def last_month(self) -> date | None:
        """The first day of that month, as tables stamp it."""
        return date.fromisoformat(f"{self.as_of}-01") if self.as_of else None
