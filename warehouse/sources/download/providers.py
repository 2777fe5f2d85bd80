"""Each public source: its hosts, its terms, and the files that a setting asks of it."""

import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import product
from urllib.parse import urlencode

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.download import gacc
from firehorizon.warehouse.sources.download.options import Box, PublicSource, SourceName

MB = 1_000_000
ALWAYS_CHANGING = date.max
GRIDMET_CELLS_PER_DEGREE = 24
NATIONAL_STRIDE = 12
"""What `stride = "fit"` comes to for large regions all over the contiguous US."""
GRIDMET_BOX: Box = (-124.8, 25.05, -67.05, 49.425)
_GRIDMET_DELAY = timedelta(days=4)
_NIFC = "https://services3.arcgis.com/T4QMspbfLg3qTGWY/arcgis/rest/services"
_NIFC_QUERY = "/query?where=1%3D1&outFields=*&maxAllowableOffset=0.01&f=geojson"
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
    months_by_now: int | None = None
    """How many it should hold today, if the host cannot say whether it has changed."""
    sample: str | None = None
    """The suffix of a small piece, where the host would have to build the whole reply to send its first bytes."""


@dataclass(frozen=True)
class Source:
    mirrors: tuple[str, ...]
    files: Callable[[PublicSource, date], Iterator[Remote]]
    licence: str
    citation: str
    kind: str = "netcdf"
    """The format of its files, as `kind_of` names it."""
    name_column: str = ""
    """For polygons, a column that a sound file has."""
    layer: str | None = None


def _one(remote: Remote) -> Callable[[PublicSource, date], Iterator[Remote]]:
    return lambda wanted, today: iter([remote])


def cells(box: Box, stride: int) -> float:
    """About how many cells of gridMET or MACA a box keeps."""
    west, south, east, north = box
    return (east - west) * (north - south) * (GRIDMET_CELLS_PER_DEGREE / stride) ** 2


def _subset(dataset: str, variable: str, stride: int, first: date, last: date, box: Box | None = None) -> str:
    """A request to a THREDDS subset service."""
    edges = dict(zip(("west", "south", "east", "north"), box, strict=True)) if box else {}
    period = {"time_start": f"{first}T00:00:00Z", "time_end": f"{last}T00:00:00Z"}
    query = {"var": variable, "horizStride": stride, **edges, **period, "accept": "netcdf"}
    return f"/ncss/grid/{dataset}?{urlencode(query)}"


def _gridmet(wanted: PublicSource, today: date) -> Iterator[Remote]:
    first, last = wanted.years
    # Days arrive about three days late, so a year's file holds no whole month before early February.
    latest, newest_day = (today - timedelta(days=36)).year, today - _GRIDMET_DELAY
    if first > latest:
        raise InputError(f"gridMET has no whole month of {first} yet. Set an earlier `first_year`.")
    stride, box = NATIONAL_STRIDE if wanted.stride == "fit" else wanted.stride or 1, wanted.box
    folder = f"stride-{stride}" + "".join(f"_{edge:g}" for edge in box or ())
    for variable in wanted.variables:
        ask = partial(_subset, f"agg_met_{variable}_1979_CurrentYear_CONUS.nc", _NAMES_IN_GRIDMET[variable], stride)
        for year in range(first, min(last, latest) + 1):
            name, january = f"{variable}_{year}.nc", date(year, 1, 1)
            suffix, size, sample = f"/fileServer/MET/{variable}/{name}", 95.0 * MB, None
            if stride > 1 or box:
                suffix, size = ask(january, date(year, 12, 31), box), 2 * 365 * cells(box or GRIDMET_BOX, stride)
                sample = ask(january, date(year, 1, 2), box)
            ended = 12 if newest_day.year > year else newest_day.month - 1
            # Values are provisional for about two months.
            yield Remote(f"{folder}/{name}", suffix, size, date(year + 1, 4, 1), 12, ended, sample)


def _maca(wanted: PublicSource, today: date) -> Iterator[Remote]:
    """Short spans, because the host inflates every cell whatever the stride, and long replies have come back faulty."""
    stride = int(wanted.stride or 8)
    for model, scenario, variable in product(wanted.models, ("historical", *wanted.scenarios), wanted.variables):
        member = "r6i1p1" if model == "CCSM4" else "r1i1p1"
        first, last = (1950, 2005) if scenario == "historical" else (2006, 2099)
        # The wind's components are of use only day by day. Months are stamped on the 15th, and the host takes the
        # step nearest to each end of a span, so a span of months that ran to 31 December would take in January.
        pace, steps, span, last_day = ("daily", 365, 1, 31) if variable in ("uas", "vas") else ("monthly", 12, 10, 20)
        stem = f"macav2metdata_{variable}_{model}_{member}_{scenario}"
        ask = partial(_subset, f"agg_{stem}_{first}_{last}_CONUS_{pace}.nc", _NAMES_IN_MACA[variable], stride)
        for start in range(first, last + 1, span := wanted.span_years or span):
            end = min(start + span - 1, last)
            yield Remote(
                f"stride-{stride}/{stem}_{start}_{end}_CONUS_{pace}.nc",
                ask(date(start, 1, 1), date(end, 12, last_day)),
                4 * cells(GRIDMET_BOX, stride) * steps * (end - start + 1),
                months=12 * (end - start + 1),
                sample=ask(date(start, 1, 1), date(start, 1, 20)),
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
        "grib",
    ),
    "mtbs": Source(
        ("https://edcintl.cr.usgs.gov/downloads/sciweb1/shared/MTBS_Fire/data/composite_data",),
        _one(Remote("mtbs_fod_pts_data.zip", "/fod_pt_shapefile/mtbs_fod_pts_data.zip", 3.5 * MB, ALWAYS_CHANGING)),
        "Free to use with acknowledgement",
        "Monitoring Trends in Burn Severity, USGS and USDA Forest Service, doi:10.5066/P9IED7RZ",
        "zip",
    ),
    "bailey": Source(
        (
            "https://www.fs.usda.gov/rds/archive/products/RDS-2016-0003/RDS-2016-0003.zip",
            "https://www.fs.fed.us/rm/ecoregions/downloads/ecoregions-united-states/data-sets/eco-us-shp.zip",
        ),
        _one(Remote("eco_us.zip", "", 5 * MB)),
        "No permission needed",
        "Bailey 2016, Bailey's ecoregions and subregions of the United States, doi:10.2737/RDS-2016-0003",
        "zip",
        "DIVISION",
        layer="*",
    ),
    "gacc": Source(
        (f"{_NIFC}/DMP_NationalGACCBoundaries_Public/FeatureServer/0",),
        _one(Remote("gacc.geojson", _NIFC_QUERY, MB)),
        "None stated",
        "National GACC boundaries, National Interagency Fire Center",
        "vector",
        gacc.NAME_COLUMN,
    ),
    "psa": Source(
        (f"{_NIFC}/DMP_Predictive_Service_Area__PSA_Boundaries_Public/FeatureServer/0",),
        _one(Remote("psa.geojson", _NIFC_QUERY, 3 * MB)),
        "None stated",
        "Predictive Service Area boundaries, National Interagency Fire Center",
        "vector",
        "PSANationalCode",
    ),
    "ecoregions": Source(
        ("https://dmap-prod-oms-edc.s3.us-east-1.amazonaws.com/ORD", "https://gaftp.epa.gov/EPADataCommons/ORD"),
        _one(Remote("us_eco_l3.zip", "/Ecoregions/us/us_eco_l3.zip", 28 * MB)),
        "Public domain",
        "Level III ecoregions of the conterminous United States, US Environmental Protection Agency",
        "zip",
        "US_L3NAME",
    ),
    "states": Source(
        ("https://www2.census.gov/geo/tiger",),
        _one(Remote("cb_2025_us_state_5m.zip", "/GENZ2025/shp/cb_2025_us_state_5m.zip", MB)),
        "Public domain",
        "Cartographic boundary files, US Census Bureau",
        "zip",
        "NAME",
    ),
}
SOURCES_OF_INPUT: dict[str, tuple[SourceName, ...]] = {
    "sst": ("ersst",),
    "soil_moisture": ("cpc_soil", "jra55"),
    "atmosphere": ("gridmet", "jra55"),
    "regions": ("ecoregions", "gacc", "psa", "states", "bailey"),
    "fires": ("mtbs",),
    "weather": ("gridmet",),
    "climate_models": ("maca",),
}


def remotes(wanted: PublicSource, today: date) -> list[Remote]:
    """The files that a setting asks for, each once. Raises if they could not be read here."""
    if wanted.source == "jra55" and not importlib.util.find_spec("eccodes"):
        raise InputError("JRA-55 comes as GRIB, which needs the extra `grib`: pip install 'firehorizon[grib]'.")
    return list(dict.fromkeys(SOURCES[wanted.source].files(wanted, today)))
