"""What MTBS, FPA-FOD, WFIGS and CAL FIRE call their columns and their types of fire."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.files import File
from firehorizon.warehouse.sources.options import FireColumn

# As `plain` spells them. The first that a file has is used.
_NAMES = {
    "id": "eventid fodid uniquefireidentifier incidentid fireid mtbsid id",
    "name": "incidname incidentname firename name",
    "type": "incidtype incidenttypecategory incidenttype firetype type",
    "assessment": "asmnttype",
    "date": "igdate ignitiondate discoverydate firediscoverydatetime incidentdateonlycreated incidentdatecreated "
    "alarmdate startdate date",
    "year": "fireyear yearig igyear year",
    "month": "firemon firemonth startmonth monthig igmonth month",
    "day": "fireday startday dayig igday day",
    "acres": "burnbndac racres acres incidentacresburned gisacres areaacres areaac sizeacres",
    "hectares": "areaha hectares sizeha",
    "lat": "burnbndlat latitude initiallatitude incidentlatitude lat y",
    "lon": "burnbndlon longitude initiallongitude incidentlongitude long lon lng x",
}
# WFIGS reports a growing fire's size in several columns, none of them always filled. The largest is taken.
_REPORTED_ACRES = ("incidentsize", "finalacres", "calculatedacres", "dailyacres", "discoveryacres")
_FPA_FOD = {"fodid", "fpaid", "firesizeclass", "discoverydate"}
# FPA-FOD and CAL FIRE's perimeters hold wildfires alone. CAL FIRE's incidents gained their type only in 2019.
_OF_WILDFIRES = {*_FPA_FOD, "alarmdate", "incidentacresburned"}
_KNOWN = {*" ".join(_NAMES.values()).split(), *_REPORTED_ACRES, *_OF_WILDFIRES, "firesize"}
_TYPES = {
    "wf": "wildfire",
    "fire": "wildfire",
    "rx": "prescribed fire",
    "unk": "unknown",
    "wfu": "wildland fire use",
    "cx": "complex",
}


def plain(name: str) -> str:
    """Without case, spaces, underscores, or the prefixes of WFIGS's perimeters."""
    return re.sub(r"^(attr|poly|irwin)_|[\W_]", "", name.casefold())


def is_known(name: str, chosen: Mapping[FireColumn, str]) -> bool:
    return plain(name) in _KNOWN or plain(name) in map(plain, chosen.values())


def find_columns(names: Sequence[str], chosen: Mapping[FireColumn, str], file: File) -> dict[str, list[str]]:
    """The column of each role, such as `date`; several only for WFIGS's acres. Those in `chosen` come first."""
    spelled = {plain(name): name for name in reversed(names)}
    found = {role: [spelled[n] for n in usual.split() if n in spelled][:1] for role, usual in _NAMES.items()}
    found["acres"] += [spelled[name] for name in _REPORTED_ACRES if name in spelled]
    if "firesize" in spelled and spelled.keys() & _FPA_FOD:  # Elsewhere the name does not give the unit.
        found["acres"] = [spelled["firesize"]]
    for role, name in chosen.items():
        if plain(name) in spelled:
            rival = {"hectares": "acres", "acres": "hectares", "degrees_west": "lon"}.get(role, role)
            found |= {rival: [], role: [name if name in names else spelled[plain(name)]]}
    found = {role: columns for role, columns in found.items() if columns}
    for is_there, what, role in (
        ("date" in found or {"year", "month"} <= found.keys(), "ignition date, such as `Ig_Date`", "date"),
        ("acres" in found or "hectares" in found, "size, such as `BurnBndAc`, `Acres` or `area_ha`", "acres"),
    ):
        if not is_there:
            raise InputError(
                f"{file}: it has no column for a fire's {what}. Name it in `fire.fire_columns`, as in "
                f'{{ {role} = "..." }}. Its columns are: {", ".join(names[:40])}.'
            )
    return found


def lists_wildfires(names: Sequence[str]) -> bool:
    """Whether the layout is one in which a fire without a type is a wildfire."""
    return not _OF_WILDFIRES.isdisjoint(map(plain, names))


def fire_type(text: str) -> str:
    """In lower case, with codes spelled out."""
    words = re.sub(r"[\W_]+", " ", unicodedata.normalize("NFKC", text).casefold()).strip()
    return _TYPES.get(words, words)
