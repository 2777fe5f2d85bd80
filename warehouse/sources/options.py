"""Settings that say where inputs are and how to read them."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from models.options import Options
from warehouse.sources.public.options import PublicSource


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


type RegionSets = Annotated[tuple[RegionSet, ...], BeforeValidator(_listed), Field(min_length=1)]


class VpdInputs(Options):
    """The files of `[vpd]`."""

    sst: Input = Field(description="Sea surface temperature.")
    soil_moisture: Input | None = Field(None, description="Soil moisture, or a drought index in its place.")
    atmosphere: Input = Field(description="VPD, or temperature with humidity.")
    regions: RegionSets = Field(description="Polygons to forecast for.")


class VpdReading(Options):
    """Keys of `[vpd]` that shape how its files are read."""

    region_groups: dict[str, tuple[str, ...]] = Field({}, description="Named unions of regions.")


class FireInputs(Options):
    """The files of `[fire]`."""

    fires: Input = Field(description="MTBS fires.")
    regions: RegionSets = Field(description="Polygons to model fires in.")
    weather: Input = Field(description="Observed weather: grids, or tables of regional means.")
    climate_models: Input = Field(description="Climate-model runs: grids, or tables of regional means.")


class FireReading(Options):
    """Keys of `[fire]` that shape how its files are read."""


class Machine(Options):
    """Top-level keys that say where work runs. They never change a result."""

    dask_scheduler: str | None = Field(None, description="Address of a Dask scheduler that reduces the grids.")
