"""Files judged on their own, as downloads are."""

from datetime import date

import numpy as np
import pytest

from firehorizon.models.errors import InputError
from firehorizon.warehouse.sources.download.verify import verify
from tests.reader_support import days, noise, write, write_grib, write_regions

CONTINENT = {"time": days(end="2000-03-20"), "lat": np.arange(25, 50, 2), "lon": np.arange(-125, -66, 3)}
PACKED = {"dtype": "int16", "scale_factor": 0.1, "add_offset": 220, "_FillValue": 32767}


def test_a_good_grid_gives_its_whole_months(tmp_path):
    path = write(tmp_path / "tmmx.nc", format="NETCDF3_CLASSIC", air_temperature=noise(290, 9, "K", **CONTINENT))
    assert verify(path, "fire.weather") == [date(2000, 1, 1), date(2000, 2, 1)]


@pytest.mark.parametrize(
    ("where", "value", "message"),
    [
        (np.s_[:], 220, "zero in every cell in 2000-01-01"),
        (np.s_[70:], 220, "zero in every cell in 2000-03-11"),
        (np.s_[70:, 3], 2500, "in 2000-03-11, which is implausible"),
        (np.s_[:], np.nan, "missing from all or much of the map in 2000-01"),
        (np.s_[70:], np.nan, "missing from all or much of the map in 2000-03-11"),
        (np.s_[40, :6], np.nan, "missing from all or much of the map in 2000-02"),
    ],
)
def test_zeroed_scrambled_and_empty_stretches_are_refused(tmp_path, where, value, message):
    values = noise(290, 9, "K", **CONTINENT)
    values[where] = value
    with pytest.raises(InputError, match=message):
        verify(write(tmp_path / "x.nc", encoding={"tmmx": PACKED}, tmmx=values), "fire.weather")


def test_a_continent_may_be_dry_for_a_day_but_not_for_weeks(tmp_path):
    rain = noise(3, 3, "mm", **CONTINENT)
    rain[5] = 0
    assert len(verify(write(tmp_path / "a.nc", pr=rain), "fire.weather")) == 2
    rain[60:] = 0
    with pytest.raises(InputError, match="zero in every cell for 10 days or more from 2000-03-01"):
        verify(write(tmp_path / "b.nc", pr=rain), "fire.weather")


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT", "NETCDF4", "grib"])
def test_a_file_cut_short_is_refused(tmp_path, kind):
    if kind == "grib":
        path = write_grib(tmp_path / "x", [(11, 105, 2, day, np.arange(280, 301)) for day in (20000101, 20000201)])
    else:
        path = write(tmp_path / "x", format=kind, tas=noise(290, 9, "K"))
    assert verify(path, "vpd.atmosphere")
    path.write_bytes(path.read_bytes()[:-16])
    with pytest.raises(InputError, match="cut short"):
        verify(path, "vpd.atmosphere")


def test_a_damaged_chunk_is_refused(tmp_path):
    path = write(tmp_path / "x.nc", encoding={"tas": {"zlib": True}}, tas=noise(290, 9, "K", **CONTINENT))
    data = bytearray(path.read_bytes())
    data[-20_000:-19_000] = bytes(1000)
    path.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        verify(path, "vpd.atmosphere")


@pytest.mark.parametrize("setting", ["vpd.sst", "fire.fires", "fire.regions"])
@pytest.mark.parametrize(
    "content",
    [
        b"",
        bytes(900),
        b"\n<!DOCTYPE html><p>Busy",
        b"Busy",
        b'{"error": {"code": 499}}',
        b"PK\x03\x04cut",
        b"\xff\xd8\xff",
    ],
)
def test_what_is_not_data_is_refused(tmp_path, setting, content):
    (tmp_path / "reply").write_bytes(content)
    with pytest.raises(InputError, match="reply"):
        verify(tmp_path / "reply", setting, "name")


def test_regions_need_their_column(tmp_path):
    write_regions(path := tmp_path / "r.geojson")
    assert verify(path, "vpd.regions", "name") == []
    with pytest.raises(InputError, match="no column `GACCName`"):
        verify(path, "vpd.regions", "GACCName")
