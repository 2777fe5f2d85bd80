"""How numbers, dates and codes are written, in the briefing and in the terminal. A missing value is a dash."""

import math
import re
from datetime import date

MISSING = "\N{EN DASH}"
_ACRES_PER_HECTARE = 1 / 0.40468564224
_TERMS = {
    "calibrated": "Calibrated (the one to act on)",
    "no_weather": "The same without weather",
    "pet_bma": "The paper's weighted trees",
    "pet_unweighted": "The paper's trees, unweighted",
    "large_fire": "a large fire",
    "very_large_fire": "a very large fire",
    "testing": "the testing years",
    "rolling_origin": "blocks of years, each fitted on earlier ones",
    "heat_response": "how fire responds to heat",
    "fuel": "whether fuel runs short",
    "climate_model": "the choice of climate model",
    "fit": "the fit to a short record",
    "vpd": "dryness",
}
# By the radiative forcing in 2100 that ends a scenario's name, in tenths of W/m².
_EMISSIONS = {"19": "very low", "26": "low", "45": "intermediate", "60": "high", "70": "high", "85": "very high"}


def percent(share: float | None) -> str:
    """A chance. Only a certainty is written as 0% or 100%."""
    if share is None:
        return MISSING
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def points(change: float | None) -> str:
    """A change in a chance, in percentage points."""
    return MISSING if change is None else signed(100 * change, 0)


def number(value: float | None, decimals: int = 1) -> str:
    return MISSING if value is None else f"{value:z,.{decimals}f}"


def signed(value: float | None, decimals: int = 1) -> str:
    """With its sign, unless it rounds to nothing."""
    return f"{value:+,.{decimals}f}" if value and round(value, decimals) else number(value, decimals)


def fires(count: float | None) -> str:
    """An expected number of fires, which may be far below one."""
    if count is None:
        return MISSING
    return "<0.01" if 0 < count < 0.005 else number(count, 2 if count < 0.995 else 1 if count < 99.95 else 0)


def acres(hectares: float | None) -> str:
    """Hectares as acres, to three significant figures."""
    if not hectares:
        return number(hectares, 0)
    if (value := in_acres(hectares)) <= 0.5:
        return "<1"
    return number(round(value, min(0, 2 - math.floor(math.log10(value)))), 0)


def in_acres(hectares: float) -> float:
    return hectares * _ACRES_PER_HECTARE


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def listed(items: list[str]) -> str:
    """Such as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def month(day: date) -> str:
    return f"{day:%B %Y}"


def short_month(day: date) -> str:
    return f"{day:%b %Y}"


def span(first: date, last: date) -> str:
    """Such as `Dec 2019 to Feb 2020`."""
    if first == last:
        return short_month(first)
    return f"{first:%b} to {last:%b %Y}" if first.year == last.year else f"{first:%b %Y} to {last:%b %Y}"


def term(code: str) -> str:
    """One of the tables' codes in plain words."""
    return _TERMS.get(code, code.replace("_", " "))


def scenario(code: str) -> str:
    """`rcp45` as `intermediate emissions (RCP 4.5)`. A name of the user's own stays as it is."""
    match = re.fullmatch(r"(?:rcp|ssp(\d))(\d\d)", code)
    if not match or match[2] not in _EMISSIONS:
        return code
    family = f"SSP{match[1]}-" if match[1] else "RCP\N{NO-BREAK SPACE}"
    return f"{_EMISSIONS[match[2]]} emissions ({family}{int(match[2]) / 10})"


def sentence(text: str) -> str:
    """With a capital and a full stop. A setting's name, in backquotes, keeps its case."""
    return (text[:1].upper() + text[1:].removesuffix(".") + ".").replace("`", "")


FILTERS = {
    writer.__name__: writer
    for writer in (percent, points, number, signed, fires, acres, counted, month, short_month, term, scenario, sentence)
}
