"""What each source calls each quantity, and which values are plausible. A new source is a few more names here."""

import re
import unicodedata
from dataclasses import dataclass

from firehorizon.warehouse.sources.grids.variables import Variable


@dataclass(frozen=True)
class Quantity:
    """`names` is matched against a variable's whole name, then its standard and long names, in lower case with
    `_` between words. No cell may lie outside `low` to `high`, and some cell must reach `peak`."""

    name: str
    label: str
    unit: str | None
    low: float
    high: float
    names: str
    peak: float | None = None


_TEMPERATURE = ("degC", -95, 70)
_NEAR_SURFACE = r"(_near_surface|_at_surface)?"
QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        Quantity(
            "tasmax",
            "daily maximum temperature",
            *_TEMPERATURE,
            rf"tasmax|tmax|tmmx|mx2t|(daily_|monthly_)?max(imum)?_(.*_)?temperature{_NEAR_SURFACE}",
        ),
        Quantity(
            "tasmin",
            "daily minimum temperature",
            *_TEMPERATURE,
            rf"tasmin|tmin|tmmn|mn2t|(daily_|monthly_)?min(imum)?_(.*_)?temperature{_NEAR_SURFACE}",
        ),
        Quantity(
            "tas",
            "air temperature",
            *_TEMPERATURE,
            r"tas|t|air|t2m?|(var_|avg_)?2t|tmp|temp|tmean|tavg|tmp2m(_.*)?|tmp_gds\d_htgl.*"
            r"|(daily_|monthly_)?(mean_|2_?m_|2_metre_|near_surface_)?(air_)?temperature",
        ),
        Quantity(
            "dew_point",
            "dew point",
            *_TEMPERATURE,
            r"d2m|(var_|avg_)?2d|td2m|tdps|dpt|tdmean|(2_?m_|2_metre_)?dew_?point(_temperature)?",
        ),
        Quantity(
            "hurs",
            "relative humidity",
            "percent",
            0,
            120,
            r"hurs|rhum|rh|r2?|(avg_)?2r|rh2m(_.*)?|rh_gds\d_htgl.*|(2_metre_)?relative_humidity",
            peak=1.5,
        ),
        Quantity(
            "huss",
            "specific humidity",
            "g/kg",
            -0.1,
            60,
            r"huss|shum|sph|spfh|q|q2m|sh2|(avg_)?2sh|spfh2m(_.*)?|spfh_gds\d_htgl.*"
            rf"|(.*daily_(mean_)?|2_metre_)?specific_humidity{_NEAR_SURFACE}",
            peak=0.1,
        ),
        Quantity("ps", "surface pressure", "hPa", 300, 1120, r"ps|(var_|avg_)?sp|pres|psfc|surface_(air_)?pressure"),
        Quantity(
            "vpd",
            "vapor pressure deficit",
            "hPa",
            -1,
            150,
            r"vpd|(daily_)?(mean_)?vapou?r_pressure_deficit|water_vapor_saturation_deficit_in_air",
        ),
        Quantity(
            "pr",
            "precipitation",
            "mm/day",
            -0.01,
            2500,
            r"pr|tp|ppt|prcp|prec|precip|prate|lwe_(thickness_of_)?precipitation_(amount|rate)"
            rf"|(total_|average_daily_)?precipitation(_amount|_flux|_rate)?{_NEAR_SURFACE}",
        ),
        Quantity("wind", "wind speed", "m/s", -0.5, 90, r"sfcwind|was|vs|wspd|si10|10si|wind|(daily_mean_)?wind_speed"),
        Quantity("uas", "eastward wind", "m/s", -90, 90, r"uas|u10|10u|uwnd|(.*_)?eastward_(component_of_)?wind.*"),
        Quantity("vas", "northward wind", "m/s", -90, 90, r"vas|v10|10v|vwnd|(.*_)?northward_(component_of_)?wind.*"),
        Quantity(
            "sst",
            "sea surface temperature",
            "degC",
            -15,
            45,
            r"sstk?|tos|ssta|sst_?anom(aly)?|analysed_sst|sea_surface_(\w+_)?temperature(_anomaly)?",
        ),
        Quantity(
            "skin",
            "surface temperature",
            "degC",
            -100,
            75,
            r"skt|ts|btmp|brtmp(_.*)?|(skin|surface|brightness)_temperature",
        ),
        Quantity(
            "soil_moisture",
            "soil moisture",
            None,
            -50,
            10_000,
            r"soilw(_.*)?|(var_)?swvl?_?\d|ussl|vsw|mrsos?|sm|(sc_?)?pdsi|.*soil_(moisture|wetness|water).*",
        ),
        Quantity("land", "land mask", None, -0.01, 101, r"lsm|land|sftlf|land_(sea_|binary_)?mask|land_area_fraction"),
    )
}

# gridMET and MACA give the day's highest and lowest value the same name, and say which it is elsewhere.
_EXTREME = {
    "max": r"tasmax|tmmx|tmax|rhsmax|rmax|maximum",
    "min": r"tasmin|tmmn|tmin|rhsmin|rmin|minimum",
}
_SCENARIO = r"historical|(rcp|ssp)[-_ .]?\d[-_.]?\d([-_.]?\d)?(?!\d)"


def words(text: str) -> str:
    """In lower case, with `_` between words."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", text).casefold()).strip("_")


def named(text: str) -> Quantity | None:
    plain = words(text)
    return next((q for q in QUANTITIES.values() if re.fullmatch(q.names, plain)), None)


def identify(variable: Variable) -> Quantity | None:
    """The quantity that a variable holds, if it is one of ours."""
    name = re.sub(rf"_[^_]+_r\d+i\d+p\d+_({_SCENARIO})$", "", variable.name)
    standard, long = (variable.attrs.get(key, "") for key in ("standard_name", "long_name"))
    by_name, by_standard = named(name), named(standard)
    # A vague name, such as `temp`, yields to CF's standard name.
    is_vague = by_name is None or (by_name.name == "tas" and by_standard is not None)
    quantity = (by_standard or named(long)) if is_vague else by_name
    if quantity is None or quantity.name not in ("tas", "hurs"):
        return quantity
    clues = [name, long, variable.attrs.get("description", ""), variable.attrs.get("cell_methods", "")]
    if words(name) in ("air_temperature", "relative_humidity"):
        clues.append(variable.file_name)
    for clue in clues:
        found = [end for end, pattern in _EXTREME.items() if re.search(rf"(^|_)({pattern})(_|$)", words(clue))]
        if len(found) == 1:
            return QUANTITIES.get(quantity.name + found[0])
    return quantity


def scenario_name(text: str) -> str:
    """`rcp45` for `RCP4.5`, and `ssp585` for `SSP5-8.5`."""
    plain = words(text).replace("_", "")
    return "historical" if plain == "hist" else plain if re.fullmatch(_SCENARIO, plain) else text.strip().lower()


def run_in_name(name: str) -> tuple[str | None, str | None]:
    """The model and scenario in a name such as `..._CCSM4_r6i1p1_rcp45_...` or `..._CCSM4_ssp245_...`."""
    found = re.search(rf"(?:^|_)([^_]+)(?:_r\d+i\d+p\d+(?:f\d+)?)?_({_SCENARIO})(?=[_.]|$)", name, re.I)
    return (found[1], scenario_name(found[2])) if found else (None, None)
