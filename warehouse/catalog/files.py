"""The files behind each input. Loaders read these tables, so a changed checksum makes them stale."""

from firehorizon.warehouse.catalog.schema import Column, Table

PATH = Column("path", "VARCHAR", "Where the file was when it was read.")
FILE_VALUES = (
    Column("sha256", "VARCHAR", "SHA-256 of the file's bytes."),
    Column("bytes", "BIGINT", "Size of the file.", "bytes", low=0),
    Column("source", "VARCHAR", "Name of the public source; null for the user's own files.", nullable=True),
    Column("url", "VARCHAR", "Where the file was downloaded from.", nullable=True),
    Column("licence", "VARCHAR", "The terms of use, from the public source or the settings.", nullable=True),
    Column("citation", "VARCHAR", "Whom to credit, from the public source or the settings.", nullable=True),
    Column("layer", "VARCHAR", "The layer or sheet that the settings choose.", nullable=True),
    Column("stale_reason", "VARCHAR", "Why this copy may be out of date: a download failed.", nullable=True),
)
_ENTRY = Column("entry", "INTEGER", "Which item of the setting's list names the file, from 0.", low=0)


def _files(half: str, setting: str) -> Table:
    meaning = f"The files that `{half}.{setting}` names."
    return Table(f"{half}_{setting}_files", meaning, (_ENTRY, PATH), FILE_VALUES, None, True, False)


INPUT_FILES = {
    (half, setting): _files(half, setting)
    for half, settings in {
        "vpd": ("sst", "soil_moisture", "atmosphere", "regions"),
        "fire": ("fires", "regions", "weather", "climate_models"),
    }.items()
    for setting in settings
}
