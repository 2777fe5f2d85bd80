"""What each source calls each quantity, and which values are plausible. A new source is a few more names here."""

import math
import re
import unicodedata
from dataclasses import dataclass

from firehorizon.warehouse.sources.grids.variables import Variable


@dataclass(frozen=True)
class Quantity:
    """`names` is matched against a variable's whole name, then its standard and long names, in lower case with
    `_` between words. No cell may lie outside `low` to `high`, and some cell must reach `peak`. Air is best measured
    at `height_m`. `flags` are values that mark a cell and measure nothing."""

    name: str
    label: str
    unit: str | None
    low: float
    high: float
    names: str
    peak: float | None = None
    height_m: float | None = None
    flags: tuple[float, ...] = ()


WETTEST_MEAN_MM = 700
"""No region averages more precipitation a month."""
_TALLEST_MAST_M = 300
_TEMPERATURE = ("degC", -95, 70)
QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        Quantity(
            "tasmax",
            "daily maximum temperature",
            *_TEMPERATURE,
            r"tasmax|t_?max|tmmx|mx2t|t2m_?max|max(imum)?_(.*_)?temperature",
            height_m=2,
        ),
        Quantity(
            "tasmin",
            "daily minimum temperature",
            *_TEMPERATURE,
            r"tasmin|t_?min|tmmn|mn2t|t2m_?min|min(imum)?_(.*_)?temperature",
            height_m=2,
        ),
        Quantity(
            "tas",
            "air temperature",
            *_TEMPERATURE,
            r"tas|t|t?air|t2m?|t10m|(var_|avg_)?2t|tmp|temp|t_?mean|t_?avg|trefht|tmp2m(_.*)?|tmp_gds\d_htgl.*"
            r"|(air_)?temperature",
            height_m=2,
        ),
        Quantity(
            "dew_point",
            "dew point",
            *_TEMPERATURE,
            r"d2m|(var_|avg_)?2d|td2m|tdps|dpt|tdmean|t2mdew|dew_?point(_temperature)?",
            height_m=2,
        ),
        Quantity(
            "hurs",
            "relative humidity",
            "percent",
            0,
            120,
            r"hurs|rhum|rh|r2?|(avg_)?2r|rhrefht|rh2m(_.*)?|rh_gds\d_htgl.*|relative_humidity",
            peak=1.5,
            height_m=2,
        ),
        Quantity(
            "huss",
            "specific humidity",
            "g/kg",
            -0.1,
            60,
            r"huss|shum|sph|spfh|q|qair|qv?(2|10)m|qrefht|sh2|(avg_)?2sh|spfh2m(_.*)?|spfh_gds\d_htgl.*"
            r"|(.*daily_(mean_)?)?specific_humidity",
            peak=0.1,
            height_m=2,
        ),
        Quantity(
            "ps",
            "surface pressure",
            "hPa",
            300,
            1120,
            r"ps|(var_|avg_)?sp|pres|psfc|psurf|surface_(air_)?pressure",
        ),
        Quantity(
            "vpd",
            "vapor pressure deficit",
            "hPa",
            -1,
            150,
            r"vpd|vapou?r_pressure_deficit|water_vapor_saturation_deficit_in_air",
            height_m=2,
        ),
        Quantity(
            "pr",
            "precipitation",
            "mm/day",
            -0.01,
            2500,
            r"pr|(var_)?tp|ppt|prcp|prec|precip|prate|prect|prectot(corr)?|apcp|mtpr|avg_tprate"
            r"|(total_|lwe_(thickness_of_)?)?precipitation(_amount|_flux|_rate)?",
        ),
        Quantity(
            "wind", "wind speed", "m/s", -0.5, 90, r"sfcwind|was|vs|ws|wspd|si10|10si|wind|wind_speed", height_m=10
        ),
        Quantity(
            "uas",
            "eastward wind",
            "m/s",
            -90,
            90,
            r"uas|u10|u\d+m|10u|uwnd|u_wind(_component)?|(.*_)?eastward_(component_of_)?wind.*",
            height_m=10,
        ),
        Quantity(
            "vas",
            "northward wind",
            "m/s",
            -90,
            90,
            r"vas|v10|v\d+m|10v|vwnd|v_wind(_component)?|(.*_)?northward_(component_of_)?wind.*",
            height_m=10,
        ),
        Quantity(
            "sst",
            "sea surface temperature",
            "degC",
            -15,
            45,
            r"sstk?|tos|ssta|sst_?anom(aly)?|analysed_sst|sea_surface_(\w+_)?temperature(_anomaly)?",
            flags=(-1000,),  # HadISST's mark for ice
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
            r"soil(w|m|moi)(_?\d.*|_.*)?|(var_)?swvl?_?\d|ussl|vsw|mrsos?|sm|(sc_?)?pdsi|.*soil_(moisture|wetness|water).*",
        ),
        Quantity(
            "land",
            "a land mask",
            None,
            -0.01,
            101,
            r"lsm|land|sft[lo]f|frland|frocean|(ls|land_?sea_?|sea_?land_?)?mask|landsea"
            r"|(land|sea|ocean|water)_?((binary_)?mask|(area_)?frac(tion)?)",
        ),
    )
}

# Words that descriptions put around a quantity without changing what it is.
_BEFORE = r"daily|monthly|mean|average|of|near_surface|reference_height|\d+_?(m|meters?|metres?)"
_AFTER = r"near_surface|at_surface|at_\d+_?(m|meters?|metres?)|(f_)?(tavg|inst)"
_OTHER_THINGS = {
    r"tas.*": r"soil|sea|ocean|water|skin|dew|wet_?bulb|potential|virtual|anomal\w+|ground_temperature|land_surface",
    r"ps": r"sea_level|vapou?r|tropopause|cloud",
    r"pr": r"(?<!total_)(?<!and_)(convective|large_scale|stratiform)(?!_and)|anomal\w+|probability|error|wave|pressure",
    r"wind|uas|vas": r"gusts?|dir|direction|stress|anomal\w+",
    r"hurs|huss|dew_point|vpd": r"anomal\w+|runoff|discharge",
    r"soil_moisture": r"snow\w*|temperature|uncertainty|error|flags?",
}
"""Words in a description that show a variable to be something else, whatever its name."""
# gridMET and MACA give the day's highest and lowest value the same name, and say which it is elsewhere.
_EXTREME = {
    "max": r"tasmax|tmmx|tmax|rhsmax|rmax|max|maximum",
    "min": r"tasmin|tmmn|tmin|rhsmin|rmin|min|minimum",
}
_SCENARIO = r"historical|(rcp|ssp)[-_ .]?\d[-_.]?\d([-_.]?\d)?(?!\d)"


def words(text: str) -> str:
    """In lower case, with `_` between words."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", text).casefold()).strip("_")


def named(text: str) -> Quantity | None:
    """The quantity that a name or a description such as `Monthly mean 2 m air temperature` stands for."""
    plain = words(text)
    bare = re.sub(rf"^(({_BEFORE})_)+|(_({_AFTER}))+$", "", plain)
    return next((q for name in (plain, bare) for q in QUANTITIES.values() if re.fullmatch(q.names, name)), None)


def is_other_thing(quantity: Quantity, description: str) -> bool:
    pattern = next((found for names, found in _OTHER_THINGS.items() if re.fullmatch(names, quantity.name)), None)
    return bool(pattern and re.search(rf"(^|_)({pattern})(_|$)", words(description)))


def identify(variable: Variable) -> Quantity | None:
    """The quantity that a variable holds, if it is one of ours: by its name, unless its description says otherwise."""
    name = variable.name
    if run_in_name(name)[1]:
        # Downscaled models put the run beside the quantity, as in `BCCA_0-125deg_pr_day_CCSM4_rcp45_r1i1p1`.
        name = re.sub(rf"_[^_]+(_r\d+i\d+p\d+)?_({_SCENARIO}).*", "", name, flags=re.I)
        name = name if named(name) else next((part for part in name.split("_") if named(part)), name)
    standard, long = (variable.attrs.get(key, "") for key in ("standard_name", "long_name"))
    by_name, by_standard = named(name), named(standard)
    # A vague name, such as `temp`, yields to CF's standard name.
    is_vague = by_name is None or (by_name.name == "tas" and by_standard is not None)
    quantity = (by_standard or named(long)) if is_vague else by_name
    if quantity is None or is_other_thing(quantity, f"{standard} {long}"):
        return None
    if quantity.name not in ("tas", "hurs", "huss", "dew_point", "vpd", "wind", "pr"):
        return quantity
    clues = [name, long, variable.attrs.get("description", ""), variable.attrs.get("cell_methods", "")]
    if words(name) in ("air_temperature", "relative_humidity") or re.search(r"daily-m(ax|in)", variable.file_name):
        clues.append(variable.file_name)
    for clue in clues:
        found = [end for end, pattern in _EXTREME.items() if re.search(rf"(^|_)({pattern})(_|$)", words(clue))]
        if len(found) == 1 and not re.search(r"\d ?-?min\b", clue):
            return QUANTITIES.get(quantity.name + found[0])
    return quantity


def height_m(variable: Variable) -> float | None:
    """How far above the ground a variable is, by a coordinate or by its description. Infinite for pressure levels."""
    text = words(" ".join([variable.name, *(variable.attrs.get(key, "") for key in ("long_name", "level_desc"))]))
    if variable.is_aloft or re.search(r"\d\d_?(hpa|mb|mbar)(_|$)", text):
        return math.inf
    found = re.search(r"(\d+)_?(m|meters?|metres?)(_|$)", re.sub(r"(^|_)1_5_?m", "_2m", text))
    is_height = found and int(found[1]) <= _TALLEST_MAST_M  # and not the size of a cell
    return float(found[1]) if found and is_height and variable.height_m is None else variable.height_m


def scenario_name(text: str) -> str:
    """`rcp45` for `RCP4.5`, and `ssp585` for `SSP5-8.5`."""
    plain = words(text).replace("_", "")
    return "historical" if plain == "hist" else plain if re.fullmatch(_SCENARIO, plain) else text.strip().lower()


def run_in_name(name: str) -> tuple[str | None, str | None]:
    """The model and scenario in a name such as `..._CCSM4_r6i1p1_rcp45_...` or `....ACCESS-CM2.ssp370....`."""
    for gap in ("_", "."):
        member = rf"(?:[{gap}]r\d+i\d+p\d+(?:f\d+)?)?"
        if found := re.search(rf"(?:^|[_{gap}])([^_{gap}]+){member}[{gap}]({_SCENARIO})(?=[_.]|$)", name, re.I):
            return found[1], scenario_name(found[2])
    return None, None
