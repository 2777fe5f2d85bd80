"""Units as files spell them, converted by pint."""

import re
import threading
import unicodedata
from functools import cache
from typing import Any

from firehorizon.warehouse.sources.quantities import Quantity

_LOCK = threading.Lock()
# Spellings that are common in climate files but mean something else, or nothing, to a units library.
_SPELLINGS = {
    r"(°|deg(ree)?s?)?[ _.]*(c|celsius|centigrade)": "degC",
    r"(°|deg(ree)?s?)?[ _.]*(f|fahrenheit)": "degF",
    r"(°|deg(ree)?s?)?[ _.]*(k|kelvins?)": "K",
    r"%( ?rh)?|pct|per ?cent(age)?": "percent",
    r"\(?0 ?- ?1\)?|fraction|proportion|unitless|1": "dimensionless",
    r"mb|millibars?|hpa": "hPa",
    r"kpa": "kPa",
    r"pa|pascals": "Pa",
    r"m of water( equivalent)?": "m",
    r"mm ?/ ?m": "mm/month",
    r"ms\W*-1|mps": "m/s",
    r"kph|kmh": "km/h",
    r"kts?|kn": "knot",
    r"kg ?/ ?\(?m\W*2[ .*]?s\)?": "kg/m**2/s",
}
_WORDS = {r"mon|mo|mth": "month", r"hrs": "hour", r"secs": "s", r"per": "/", r"water|air": ""}


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _spelled(text: str) -> str:
    """As pint reads it. Letter case means nothing in these units, and files get it wrong, as in `Kg`."""
    text = unicodedata.normalize("NFKC", text.replace("\u00ba", "°")).replace("\u2212", "-").lower().strip()
    if unit := next((unit for spelling, unit in _SPELLINGS.items() if re.fullmatch(spelling, text)), None):
        return unit
    text = re.sub(r"[._]", " ", text)
    for spelling, word in _WORDS.items():
        text = re.sub(rf"\b({spelling})\b", word, text)
    # CF writes powers bare, as in `kg m-2 s-1`.
    return re.sub(r"(?<=[a-z])(-?\d)", r"**\1", text)


@cache
def _affine(source: str, target: str) -> tuple[float, float] | None:
    with _LOCK:
        try:
            zero, one = (_registry().Quantity(x, _spelled(source)).to(target).magnitude for x in (0.0, 1.0))
        except Exception:  # pint's parser raises errors of many unrelated types
            return None
    return float(f"{one - zero:.12g}"), zero


def conversion(units: str, quantity: Quantity) -> tuple[float, float]:
    """The scale and offset that lead to the quantity's unit. Raises `ValueError` with the cause."""
    if quantity.unit is None:
        return 1.0, 0.0
    if not units:
        raise ValueError(f"has no units. Give them, such as `{quantity.unit}`")
    if (found := _affine(units, quantity.unit)) is None:
        raise ValueError(f"has the units `{units}`, which are not units of {quantity.label}. Correct them")
    return found


def precipitation(units: str) -> tuple[float, str]:
    """The scale that leads to millimetres, and what they are for: a `day`, a `month`, or each `step`."""
    if not units:
        raise ValueError("has no units. Give them, such as `mm` or `mm/day`")
    # A rate may be for several hours or days, as in `mm/6h`.
    several = re.fullmatch(r"(.+/) ?\(?([1-9]\d*) ?-?([a-z]+)\)?", units, re.I)
    rate, count = (several[1] + several[3], int(several[2])) if several else (units, 1)
    per = "month" if "month" in _spelled(rate) else "day"
    # A kilogram of water on a square metre is a millimetre deep.
    for depth in ("mm", "kg/m**2"):
        for period, target in (("step", depth), (per, f"{depth}/{per}")):
            if found := _affine(rate, target):
                return found[0] / count, period
    raise ValueError(f"has the units `{units}`, which are not units of precipitation. Correct them")


def fit(units: str, quantity: Quantity) -> bool:
    """Whether these can be the units of the quantity."""
    try:
        precipitation(units) if quantity.name == "pr" else conversion(units, quantity)
    except ValueError:
        return False
    return True


def are_known(units: str) -> bool:
    return _affine(units, _spelled(units)) is not None
