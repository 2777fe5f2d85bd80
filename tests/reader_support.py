"""Small input files with known values, and the staged tables that they load to."""

import json
import tempfile

import numpy as np
import shapely
import xarray as xr

from firehorizon.orchestration.settings import Settings
from tests.support import build

LAT, LON = np.arange(35.5, 47), np.arange(-119.5, -108)
REGIONS = {"West": shapely.box(-120, 36, -115, 46), "East": shapely.box(-115, 36, -110, 46)}


def months(start="2000-01", count=24, calendar="standard"):
    return xr.date_range(start, periods=count, freq="MS", calendar=calendar)


def days(start="2000-01-01", end="2000-03-31", calendar="standard"):
    return xr.date_range(start, end, calendar=calendar)


def field(value, units, time=None, lat=LAT, lon=LON, **attrs):
    """`value` is broadcast to (time, lat, lon)."""
    time = months() if time is None else time
    values = np.broadcast_to(value, (len(time), len(lat), len(lon))).astype(float)
    attrs |= {"units": units} if units else {}
    return xr.DataArray(values, {"time": time, "lat": lat, "lon": lon}, attrs=attrs)


def noise(mean, spread, units, time=None, lat=LAT, lon=LON, **attrs):
    shape = len(months() if time is None else time), len(lat), len(lon)
    return field(
        np.random.default_rng(int(mean)).uniform(mean - spread, mean + spread, shape), units, time, lat, lon, **attrs
    )


def by_step(values):
    return np.asarray(values, float)[:, None, None]


def write(path, attrs=None, encoding=None, format=None, **variables):
    xr.Dataset(variables, attrs=attrs).to_netcdf(path, encoding=encoding, format=format)
    return path


def write_regions(path, regions=REGIONS):
    pairs = regions.items() if isinstance(regions, dict) else regions
    features = [{"type": "Feature", "properties": {"name": n}, "geometry": s.__geo_interface__} for n, s in pairs]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return {"path": str(path), "name": "name"}


def _plain(value):
    return json.loads(json.dumps(value, default=str))


def load(folder, half, table, settings, work=None, say=lambda message: None, as_of=None):
    settings.setdefault("regions", write_regions(folder / "regions.geojson"))
    unused = ("sst", "atmosphere") if half == "vpd" else ("fires", "weather", "climate_models")
    raw = {half: dict.fromkeys(unused, "unused") | _plain(settings), "as_of": as_of}
    return build(Settings.model_validate(raw), work or tempfile.mkdtemp(dir=folder), table, say=say)


def load_weather(folder, *files, **settings):
    return load(folder, "fire", "weather_monthly", {"weather": files, **settings})


def observed(folder):
    return write(folder / "observed.nc", tas=field(10, "degC"), pr=field(50, "mm"))


def load_climate(folder, *files, **how):
    return load(folder, "fire", "climate_monthly", {"weather": observed(folder), "climate_models": files}, **how)


def load_fires(folder, *files, **settings):
    return load(folder, "fire", "fire_record_regions", {"fires": files, **settings})


def load_vpd(folder, *files, **settings):
    settings.setdefault("sst", write(folder / "sea.nc", sst=field(20, "degC")))
    return load(folder, "vpd", "vpd_grid", {"atmosphere": files, **settings})


def load_sst(folder, *files, **settings):
    return load(folder, "vpd", "sst_grid", {"sst": files, **settings})


def left_out(tables):
    """Counts by reason."""
    return dict(tables["left_out"].select("reason", "count").rows())


def write_grib(path, messages, lat=(50, 30), lon=(235, 260), step=1.25, **other_keys):
    """GRIB1 in JMA's parameter table. Each message is (parameter, level type, level, YYYYMMDD, values)."""
    import eccodes

    with path.open("wb") as file:
        for parameter, level_type, level, date, values in messages:
            values = np.broadcast_to(values, (round((lat[0] - lat[1]) / step) + 1, round((lon[1] - lon[0]) / step) + 1))
            message = eccodes.codes_grib_new_from_samples("GRIB1")
            keys = {
                "centre": 34,
                "table2Version": 200,
                "indicatorOfParameter": parameter,
                "indicatorOfTypeOfLevel": level_type,
                "level": level,
                "dataDate": date,
                "dataTime": 0,
                "Nj": values.shape[0],
                "Ni": values.shape[1],
                "latitudeOfFirstGridPointInDegrees": lat[0],
                "latitudeOfLastGridPointInDegrees": lat[1],
                "longitudeOfFirstGridPointInDegrees": lon[0],
                "longitudeOfLastGridPointInDegrees": lon[1],
                "iDirectionIncrementInDegrees": step,
                "jDirectionIncrementInDegrees": step,
                "bitsPerValue": 16,
                "bitmapPresent": 1,
            }
            for key, value in (keys | other_keys).items():
                eccodes.codes_set(message, key, value)
            eccodes.codes_set_values(message, np.nan_to_num(values, nan=9999).ravel())
            eccodes.codes_write(message, file)
            eccodes.codes_release(message)
    return path
