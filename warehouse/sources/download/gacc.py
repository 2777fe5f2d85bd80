"""Steady names for the Geographic Area Coordination Centers, which settings can list whatever the host's wording."""

import json
from pathlib import Path

from firehorizon.models.errors import InputError

NAME_COLUMN = "short_name"
_NAMES = {
    "AICC": "Alaska",
    "EACC": "Eastern Area",
    "GBCC": "Great Basin",
    "ONCC": "Northern California",
    "NRCC": "Northern Rockies",
    "NWCC": "Northwest",
    "RMCC": "Rocky Mountain",
    "SACC": "Southern Area",
    "OSCC": "Southern California",
    "SWCC": "Southwest",
}


def add_names(path: Path) -> None:
    """Add `NAME_COLUMN` to the GeoJSON, from each centre's code or else its long name. All of CONUS must be there."""
    try:
        layer = json.loads(path.read_bytes())
        features = [feature["properties"] for feature in layer["features"]]
    except (ValueError, KeyError, TypeError):
        raise InputError("it is not a GeoJSON layer") from None
    for fields in features:
        lowered = {key.lower(): str(value).strip() for key, value in fields.items()}
        code, long_name = lowered.get("gaccabbreviation", ""), lowered.get("gaccname", "")
        spelled_out = next((name for name in _NAMES.values() if name.lower() in long_name.lower()), long_name)
        fields[NAME_COLUMN] = _NAMES.get(code.upper(), spelled_out)
    if missing := sorted(set(_NAMES.values()) - {"Alaska"} - {fields[NAME_COLUMN] for fields in features}):
        raise InputError(f"it lacks the coordination centers {', '.join(missing)}")
    path.write_text(json.dumps(layer))
