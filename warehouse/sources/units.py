"""Units as files spell them, converted by pint."""

import re
import threading
from functools import cache
from typing import Any

from firehorizon.warehouse.sources.quantities import Quantity

_LOCK = threading.Lock()
# Spellings that are common in climate files but mean something else, or nothing, to a units library.
_SPELLINGS = {
    r"(°|deg(ree)?s?)?[ _]?(c|celsius|centigrade)": "degC",
    r"(°|deg(ree)?s?)?[ _]?(f|fahrenheit)": "degF",
    r"(°|deg(ree)?s?)?[ _]?(k|kelvins?)": "K",
    r"%|pct|percent(age)?": "percent",
    r"\(?0 ?- ?1\)?|fraction|proportion|1": "dimensionless",
    r"mb|millibars?|hpa": "hPa",
    r"kpa": "kPa",
    r"pa|pascals": "Pa",
    r"m of water equivalent": "m",
}


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _parse(text: str) -> Any:
    text = next((unit for spelling, unit in _SPELLINGS.items() if re.fullmatch(spelling, text, re.I)), text)
    text = re.sub(r"\bmon\b", "month", text)
    # CF writes powers bare, as in `kg m-2 s-1`.
    return _registry().parse_units(re.sub(r"(?<=[A-Za-z])(-?\d)", r"**\1", text.replace(".", " ")))


@cache
def _affine(source: str, target: str) -> tuple[float, float] | None:
    with _LOCK:
        try:
            zero, one = (_registry().Quantity(x, _parse(source)).to(_parse(target)).magnitude for x in (0.0, 1.0))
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
    per = "month" if re.search(r"\bmon(th)?\b", units) else "day"
    # A kilogram of water on a square metre is a millimetre deep.
    for depth in ("mm", "kg/m**2"):
        for period, target in (("step", depth), (per, f"{depth}/{per}")):
            if found := _affine(units, target):
                return found[0], period
    raise ValueError(f"has the units `{units}`, which are not units of precipitation. Correct them")
