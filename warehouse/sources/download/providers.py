"""Each public source: its hosts, its terms, and the files that a setting asks of it."""

import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import urlencode

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.download import gacc
from firehorizon.warehouse.sources.download.options import PublicSource, SourceName

MB = 1_000_000
ALWAYS_CHANGING = date.max
_CONUS_CELLS = 585 * 1386
_THREDDS = ("https://thredds.northwestknowledge.net/thredds", "https://tds-proxy.nkn.uidaho.edu/thredds")
_PSL = ("https://downloads.psl.noaa.gov/Datasets", "https://psl.noaa.gov/thredds/fileServer/Datasets")
_JRA55_FILES = {"tmp": "anl_surf125.011_tmp", "rh": "anl_surf125.052_rh", "soilw": "anl_land125.225_soilw"}
_NAMES_IN_GRIDMET = {
    "vpd": "daily_mean_vapor_pressure_deficit",
    "tmmx": "daily_maximum_temperature",
    "tmmn": "daily_minimum_temperature",
    "pr": "precipitation_amount",
    "sph": "daily_mean_specific_humidity",
    "vs": "daily_mean_wind_speed",
}
_NAMES_IN_MACA = {
    "tasmax": "air_temperature",
    "tasmin": "air_temperature",
    "pr": "precipitation",
    "huss": "specific_humidity",
    "was": "wind_speed",
    "uas": "eastward_wind",
    "vas": "northward_wind",
}


@dataclass(frozen=True)
class Remote:
    """One file to download."""

    name: str
    """Its path under the source's folder. Readers tell variables, models and scenarios by the producer's file names."""
    suffix: str
    """What follows a mirror's address."""
    bytes: float
    """A rough size, to tell the user."""
    final_on: date = date.min
    """The host may change the file until this day."""
    months: int = 0
    """How many months it holds once it is final, if that is known."""


@dataclass(frozen=True)
class Source:
    mirrors: tuple[str, ...]
    files: Callable[[PublicSource, date], Iterator[Remote]]
    licence: str
    citation: str
    name_column: str = ""
    """For polygons, a column that a sound file has."""


def _one(remote: Remote) -> Callable[[PublicSource, date], Iterator[Remote]]:
    return lambda wanted, today: iter([remote])


def _subset(dataset: str, variable: str, stride: int, years: tuple[int, int] | None) -> str:
    """A request to a THREDDS subset service, for whole years or for all time."""
    period = {"temporal": "all"}
    if years:
        period = {"time_start": f"{years[0]}-01-01T00:00:00Z", "time_end": f"{years[1]}-12-31T00:00:00Z"}
    return f"/ncss/grid/{dataset}?" + urlencode({"var": variable, "horizStride": stride, **period, "accept": "netcdf"})


def _gridmet(wanted: PublicSource, today: date) -> Iterator[Remote]:
    first, last = wanted.years
    # Days arrive about three days late, so a year's file holds no whole month before early February.
    latest = (today - timedelta(days=36)).year
    if first > latest:
        raise InputError(f"gridMET has no whole month of {first} yet. Set an earlier `first_year`.")
    stride = wanted.stride or 1
    for variable in wanted.variables:
        for year in range(first, min(last, latest) + 1):
            name = f"{variable}_{year}.nc"
            suffix, size = f"/fileServer/MET/{variable}/{name}", 95.0 * MB
            if stride > 1:
                dataset = f"agg_met_{variable}_1979_CurrentYear_CONUS.nc"
                suffix = _subset(dataset, _NAMES_IN_GRIDMET[variable], stride, (year, year))
                size = 2 * 365 * _CONUS_CELLS / stride**2
            # Values are provisional for about two months.
            yield Remote(f"stride-{stride}/{name}", suffix, size, date(year + 1, 4, 1), months=12)


def _maca(wanted: PublicSource, today: date) -> Iterator[Remote]:
    stride = wanted.stride or 8
    step_bytes = 4 * _CONUS_CELLS / stride**2
    for model in wanted.models:
        member = "r6i1p1" if model == "CCSM4" else "r1i1p1"
        for scenario in ("historical", *wanted.scenarios):
            first, last = (1950, 2005) if scenario == "historical" else (2006, 2099)
            for variable in wanted.variables:
                # The wind's components are of use only day by day. Long requests have come back faulty.
                is_daily = variable in ("uas", "vas")
                pace, steps, block = ("daily", 365, 10) if is_daily else ("monthly", 12, last - first + 1)
                stem = f"macav2metdata_{variable}_{model}_{member}_{scenario}"
                dataset = f"agg_{stem}_{first}_{last}_CONUS_{pace}.nc"
                for start in range(first, last + 1, block):
                    count = min(block, last - start + 1)
                    years = (start, start + count - 1)
                    yield Remote(
                        f"stride-{stride}/{stem}_{years[0]}_{years[1]}_CONUS_{pace}.nc",
                        _subset(dataset, _NAMES_IN_MACA[variable], stride, years if is_daily else None),
                        step_bytes * steps * count,
                        months=12 * count,
                    )


def _jra55(wanted: PublicSource, today: date) -> Iterator[Remote]:
    first, last = wanted.years
    for variable in wanted.variables:
        stem = _JRA55_FILES[variable]
        for year in range(first, last + 1):
            name = f"{stem}.{year}01_{year}12"
            yield Remote(name, f"/{stem.partition('.')[0]}/{year}/{name}", 0.76 * MB, months=12)


SOURCES: dict[SourceName, Source] = {
    "gridmet": Source(_THREDDS, _gridmet, "Public domain", "gridMET: Abatzoglou 2013, doi:10.1002/joc.3413"),
    "maca": Source(_THREDDS, _maca, "CC0 1.0", "MACAv2-METDATA: Abatzoglou and Brown 2012, doi:10.1002/joc.2312"),
    "ersst": Source(
        _PSL,
        _one(Remote("sst.mnmean.nc", "/noaa.ersst.v6/sst.mnmean.nc", 90 * MB, ALWAYS_CHANGING)),
        "Public domain",
        "NOAA ERSST v6 (Huang et al. 2025), provided by NOAA PSL",
    ),
    "cpc_soil": Source(
        _PSL,
        _one(Remote("soilw.mon.mean.v2.nc", "/cpcsoil/soilw.mon.mean.v2.nc", 256 * MB, ALWAYS_CHANGING)),
        "Public domain",
        "NOAA CPC soil moisture v2 (Fan and van den Dool 2004), provided by NOAA PSL",
    ),
    "jra55": Source(
        ("https://osdf-director.osg-htc.org/ncar/gdex/d628001", "https://data.rda.ucar.edu/d628001"),
        _jra55,
        "Believed to be CC BY-NC-SA 4.0, so not for commercial use; check with the provider",
        "JRA-55: Kobayashi et al. 2015, Japan Meteorological Agency; NCAR GDEX d628001",
    ),
    "mtbs": Source(
        ("https://edcintl.cr.usgs.gov/downloads/sciweb1/shared/MTBS_Fire/data/composite_data",),
        _one(Remote("mtbs_fod_pts_data.zip", "/fod_pt_shapefile/mtbs_fod_pts_data.zip", 3.5 * MB, ALWAYS_CHANGING)),
        "Free to use with acknowledgement",
        "Monitoring Trends in Burn Severity, USGS and USDA Forest Service, doi:10.5066/P9IED7RZ",
    ),
    "bailey": Source(
        (
            "https://www.fs.usda.gov/rds/archive/products/RDS-2016-0003/RDS-2016-0003.zip",
            "https://www.fs.fed.us/rm/ecoregions/downloads/ecoregions-united-states/data-sets/eco-us-shp.zip",
        ),
        _one(Remote("eco_us.zip", "", 5 * MB)),
        "No permission needed",
        "Bailey 2016, Bailey's ecoregions and subregions of the United States, doi:10.2737/RDS-2016-0003",
        "DIVISION",
    ),
    "gacc": Source(
        (
            "https://services3.arcgis.com/T4QMspbfLg3qTGWY/arcgis/rest/services"
            "/DMP_NationalGACCBoundaries_Public/FeatureServer/0",
        ),
        _one(Remote("gacc.geojson", "/query?where=1%3D1&outFields=*&maxAllowableOffset=0.01&f=geojson", MB)),
        "None stated",
        "National GACC boundaries, National Interagency Fire Center",
        gacc.NAME_COLUMN,
    ),
}
SOURCES_OF_INPUT: dict[str, tuple[SourceName, ...]] = {
    "sst": ("ersst",),
    "soil_moisture": ("cpc_soil", "jra55"),
    "atmosphere": ("gridmet", "jra55"),
    "regions": ("bailey", "gacc"),
    "fires": ("mtbs",),
    "weather": ("gridmet",),
    "climate_models": ("maca",),
}


def remotes(wanted: PublicSource, today: date) -> list[Remote]:
    """The files that a setting asks for, each once. Raises if they could not be read here."""
    if wanted.source == "jra55" and not importlib.util.find_spec("eccodes"):
        raise InputError("JRA-55 comes as GRIB, which needs the extra `grib`: pip install 'firehorizon[grib]'.")
    return list(dict.fromkeys(SOURCES[wanted.source].files(wanted, today)))
