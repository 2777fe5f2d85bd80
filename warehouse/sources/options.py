"""Settings that say where inputs are and how to read them."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, ValidationInfo, field_validator

from firehorizon.models.options import Options
from firehorizon.warehouse.sources.download.options import Box, PublicSource


def _anchored(path: str, info: ValidationInfo) -> str:
    """Paths are relative to the settings file."""
    folder = (info.context or {}).get("folder", Path.cwd())
    return str(folder / Path(path).expanduser())


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


type Pattern = Annotated[str, AfterValidator(_anchored)]


class FileNotes(Options):
    """What the settings may say about files of the user's own."""

    layer: str | None = Field(None, description="The layer or sheet to read, of several. `*` matches any letters.")
    citation: str | None = Field(None, description="Whom to credit, in `meta_sources` and the report.")
    licence: str | None = Field(None, description="The terms of use, in `meta_sources` and the report.")


class OwnFiles(FileNotes):
    """A path or glob, with more to say about it."""

    path: Pattern = Field(description="The path or glob.")


def _kind_of_location(value: Any) -> str:
    if isinstance(value, dict):
        return "PublicSource" if "source" in value else "OwnFiles"
    return type(value).__name__ if isinstance(value, PublicSource | OwnFiles) else "[path]"


type Location = Annotated[
    Annotated[Pattern, Tag("[path]")]
    | Annotated[OwnFiles, Tag("OwnFiles")]
    | Annotated[PublicSource, Tag("PublicSource")],
    Discriminator(_kind_of_location),
]
type Input = Annotated[tuple[Location, ...], BeforeValidator(_listed), Field(min_length=1)]


class RegionSet(FileNotes):
    """One file of polygons, or of points to draw circles around."""

    path: Location = Field(description="The polygons or points.")
    name: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field(
        min_length=1, description='The column that names each region, or several, as in `["NAME", "STATE_NAME"]`.'
    )
    set: str | None = Field(None, description="The value of `region_set`; by default, `name`.")
    exclude: tuple[str, ...] = Field(("Water",), description="Names that are not regions, in any letter case.")
    radius_km: float | None = Field(
        None,
        gt=0,
        le=2000,
        description="Each region is all land within this distance of its points, lines or polygons.",
    )
    join_distant: bool = Field(False, description="Whether far-apart polygons of one name are meant as one region.")


type RegionSets = Annotated[tuple[RegionSet, ...], BeforeValidator(_listed), Field(min_length=1)]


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

    fires: Input = Field(description="Fire records: MTBS, FPA-FOD, WFIGS, CAL FIRE or your own.")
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


type FireColumn = Literal[
    "id", "name", "type", "date", "year", "month", "day", "acres", "hectares", "lat", "lon", "degrees_west"
]


class FireColumns(Options):
    fire_columns: dict[FireColumn, str] = Field(
        {}, description='Columns of `fires` with unusual names, as in `{ date = "Start", acres = "Size" }`.'
    )
    default_fire_type: str | None = Field(
        None, description="The type of fires that have none in the file, such as `wildfire`."
    )


class FireAssignment(Options):
    nearest_region_km: float | None = Field(
        None,
        ge=0,
        le=500,
        description="A fire outside every polygon goes to the nearest one within this distance. By default 20, "
        "or 0 for circles and for regions whose surroundings burn too.",
    )


class FireRecordTrust(Options):
    fires_complete_from: int | None = Field(
        None, ge=1800, le=2300, description="The first fully recorded fire year. By default, that of the first fire."
    )
    fires_have_no_gaps: bool = Field(
        False, description="Vouches that land and years without fires had none, so that no gap is looked for."
    )


class FireReading(FireRecordTrust, FireAssignment, FireColumns, FireRegionReading, FireVariables):
    """Keys of `[fire]` that shape how its files are read."""


class Replay(Options):
    """The top-level key that turns a run into a replay."""

    as_of: str | None = Field(
        None,
        description="Use only what was observed, and the fires that were mapped, by the end of this month (`2012-04`).",
    )

    @field_validator("as_of")
    @classmethod
    def _is_a_month(cls, month: str | None) -> str | None:
        if month and not re.fullmatch(r"(19|20)\d\d-(0[1-9]|1[0-2])", month):
            raise ValueError("give a year and a month, as in 2012-04")
        return month

    @property
    def last_month(self) -> date | None:
        """The first day of that month, as tables stamp it."""
        return date.fromisoformat(f"{self.as_of}-01") if self.as_of else None
