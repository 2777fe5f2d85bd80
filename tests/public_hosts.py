"""Small synthetic files at the paths and in the layouts of the public hosts."""

import hashlib
import io
import re
import zipfile
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import netCDF4
import numpy as np
import polars as pl
import shapely

from firehorizon.warehouse.sources.sample import grid_files, shape_files
from firehorizon.warehouse.sources.sample.fires import draw_fires
from firehorizon.warehouse.sources.sample.geography import Grid
from firehorizon.warehouse.sources.sample.grid_files import GRIDMET, MACA_DAILY, MACA_MONTHLY, PSL, write_grid
from firehorizon.warehouse.sources.sample.size import SIZES
from firehorizon.warehouse.sources.sample.world import RUN_YEARS, WIND_GRID, World
from tests.loopback import Reply

US = Grid.over_us(5)
GLOBE = Grid(np.arange(-87.5, 90, 5), np.arange(2.5, 360, 5), 5)
ALASKA = shapely.box(-165, 56, -141, 70)
# In the order of the sample's nine regions, from west to east.
CENTERS = (
    "Northwest Interagency Coordination Center",
    "Northern California Geographic Area",
    "Great Basin Coordination Center",
    "Southern California Geographic Area Coordination Center",
    "Northern Rockies Coordination Center",
    "Southwest Coordination Center",
    "Rocky Mountain Area Coordination Center",
    "Southern Area Coordination Center",
    "Eastern Area Coordination Center",
)
DIVISIONS = ("Marine Regime Mountains", "Temperate Desert Division", "Prairie Division")
ECOREGIONS = ("Cascades", "Northern Rockies", "Flint Hills")
STATES = ("Oregon", "Kansas", "Georgia")
YEARLY_NAMES = {
    "tmmx": "air_temperature",
    "tmmn": "air_temperature",
    "pr": "precipitation_amount",
    "sph": "specific_humidity",
    "vs": "wind_speed",
    "vpd": "mean_vapor_pressure_deficit",
}
MACA_NAMES = {
    "tasmax": "air_temperature",
    "tasmin": "air_temperature",
    "pr": "precipitation",
    "huss": "specific_humidity",
    "was": "wind_speed",
    "uas": "eastward_wind",
    "vas": "northward_wind",
}


class PublicHosts:
    """Call it with a path under `/<source>`. It serves what the hosts would hold on `today`."""

    def __init__(self, scratch, today: date):
        size = replace(SIZES["small"], first_year=1958, last_year=today.year, vpd_regions=9, fire_regions=3)
        self.world, self.file, self.today = World(size), scratch / "reply", today
        self.weather = self.world.observed
        self.gridmet_field = cache(lambda variable: grid_files.gridmet_field(self.weather, US, variable))
        self.run, self.jra55_field = cache(self.run), cache(self.jra55_field)
        self.routes = {
            r"/gridmet/fileServer/MET/(\w+)/\1_(\d{4})\.nc": self.gridmet_year,
            r"/gridmet/ncss/grid/agg_met_(\w+)_1979_CurrentYear_CONUS\.nc": self.gridmet_subset,
            r"/ersst/noaa\.ersst\.v6/sst\.mnmean\.nc": self.ersst,
            r"/cpc_soil/cpcsoil/soilw\.mon\.mean\.v2\.nc": self.cpc_soil,
            r"/jra55/(anl_\w+125)/(\d{4})/\1\.(\d{3})_\w+\.(?:\2)01_(?:\2)12": self.jra55,
            r"/maca/ncss/grid/agg_macav2metdata_([a-z]+)_([\w-]+)_(r\di1p1)_"
            r"(historical(?=_1950_2005)|rcp[48]5(?=_2006_2099))_\d+_\d+_CONUS_(daily|monthly)\.nc": self.maca,
            r"/mtbs/fod_pt_shapefile/mtbs_fod_pts_data\.zip": self.mtbs,
            r"/bailey": self.bailey,
            r"/gacc/query": self.gacc,
            r"/psa/query": self.psa,
            r"/ecoregions/Ecoregions/us/us_eco_l3\.zip": lambda: self.zipped("US_L3NAME", ECOREGIONS),
            r"/states/GENZ2025/shp/cb_2025_us_state_5m\.zip": lambda: self.zipped("NAME", STATES),
        }

    def __call__(self, path):
        address = urlsplit(path)
        for pattern, write in self.routes.items():
            if match := re.fullmatch(pattern, address.path):
                self.file.unlink(missing_ok=True)
                write(*match.groups(), **dict(parse_qsl(address.query)))
                if self.file.exists():
                    body = self.file.read_bytes()
                    is_thredds = path.startswith(("/gridmet", "/maca"))  # which sends no validators
                    return Reply(body, headers={} if is_thredds else {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'})
        return Reply(status=404)

    def zeroed(self, reply):
        """The same NetCDF file, with zeros in its later steps."""
        self.file.write_bytes(reply.body)
        with netCDF4.Dataset(self.file, "r+") as file:
            (variable,) = (variable for variable in file.variables.values() if variable.ndim == 3)
            variable.set_auto_maskandscale(False)
            variable[len(variable) // 2 :] = 0
        return Reply(self.file.read_bytes())

    def _part(self, layout, grid, times, field, first, last, **how):
        kept = (times >= np.datetime64(first)) & (times <= np.datetime64(last))
        if kept.any():
            write_grid(self.file, layout, grid, times[kept], [field._replace(values=field.values[kept])], **how)

    def gridmet_year(self, variable, year):
        field = self.gridmet_field(variable)._replace(name=YEARLY_NAMES[variable])
        last = min(date(int(year), 12, 31), self.today - timedelta(days=3))
        self._part(GRIDMET, US, self.weather.days, field, f"{year}-01-01", last)

    def gridmet_subset(self, variable, var, horizStride, time_start, time_end, accept):
        field = self.gridmet_field(variable)
        if var == field.name and accept == "netcdf":
            self._part(
                GRIDMET, US, self.weather.days, field, time_start[:10], time_end[:10], file_format="NETCDF3_CLASSIC"
            )

    @property
    def _last_psl_month(self):
        return np.datetime64(self.today - timedelta(days=35), "M")

    def ersst(self):
        sea = Grid.over_globe(12)
        self._part(PSL, sea, self.weather.months, grid_files.sst_field(self.weather, sea), "1958", self._last_psl_month)

    def cpc_soil(self):
        field = grid_files.soil_field(self.weather, US)
        field = field._replace(values=on_globe(field.values, sea=np.nan))
        self._part(PSL, GLOBE, self.weather.months, field, "1958", self._last_psl_month)

    def run(self, model, scenario):
        return self.world.run(replace(self.world.climate_models[0], name=model), scenario)

    def maca(self, variable, model, member, scenario, pace, var, horizStride, accept, **period):
        if var != MACA_NAMES[variable] or (member == "r6i1p1") != (model == "CCSM4") or accept != "netcdf":
            return
        run = self.run(model, scenario)
        if pace == "daily":  # Three, four, five: the components give back the speed.
            speed = grid_files.gridmet_field(run, WIND_GRID, "vs").values
            field = grid_files.Field(var, "m s-1", var, speed * {"uas": -0.6, "vas": 0.8}[variable])
            where = (MACA_DAILY, WIND_GRID, run.days)
        else:
            wind = grid_files.on_land(grid_files.Field("was", "m s-1", "Wind Speed", run.wind_m_per_s(US)), US)
            field = next(f for f in [wind, *grid_files.model_fields(run, US)] if f.name == variable)._replace(name=var)
            where = (MACA_MONTHLY, US, run.months)
        first, last = RUN_YEARS[scenario]
        span = period.get("time_start", f"{first}-01-01")[:10], period.get("time_end", f"{last}-12-31")[:10]
        self._part(*where, field, *span, file_format="NETCDF3_CLASSIC")

    def jra55_field(self, parameter):
        if parameter == 225:
            return on_globe(self.weather.soil_mm(US) / 700, sea=np.nan)
        kelvin = self.weather.temperature_c(US) + grid_files.KELVIN
        return on_globe(kelvin if parameter == 11 else self.weather.relative_humidity_pct(US))

    def jra55(self, group, year, parameter):
        import eccodes

        fields = self.jra55_field(int(parameter)).reshape(-1, 12, len(GLOBE.lat), len(GLOBE.lon))[int(year) - 1958]
        level_type, levels = (213, (1, 2, 3)) if group == "anl_land125" else (105, (2,))
        message = eccodes.codes_grib_new_from_samples("regular_ll_sfc_grib1")
        keys = {"deleteLocalDefinition": 1, "centre": 34, "table2Version": 200, "indicatorOfParameter": int(parameter)}
        keys |= {"indicatorOfTypeOfLevel": level_type, "timeRangeIndicator": 123, "P1": 0, "P2": 6, "dataTime": 0}
        keys |= {"Ni": len(GLOBE.lon), "Nj": len(GLOBE.lat), "bitsPerValue": 12, "bitmapPresent": 1}
        keys |= {"latitudeOfFirstGridPointInDegrees": 87.5, "latitudeOfLastGridPointInDegrees": -87.5}
        keys |= {"longitudeOfFirstGridPointInDegrees": 2.5, "longitudeOfLastGridPointInDegrees": 357.5}
        keys |= {"iDirectionIncrementInDegrees": 5.0, "jDirectionIncrementInDegrees": 5.0}
        for key, value in keys.items():
            eccodes.codes_set(message, key, value)
        with self.file.open("wb") as file:
            for month, field in enumerate(fields, 1):
                for level in levels:
                    eccodes.codes_set(message, "dataDate", int(f"{year}{month:02}01"))
                    eccodes.codes_set(message, "level", level)
                    eccodes.codes_set_values(message, np.nan_to_num(field[::-1].ravel(), nan=9999))
                    eccodes.codes_write(message, file)
        eccodes.codes_release(message)

    def mtbs(self):
        """The newest fires are a year old, and some lie in Alaska."""
        fires = draw_fires(self.world).filter(pl.col("ignition_date") < self.today - timedelta(days=365))
        alaskan = fires.sample(40, seed=0).with_columns(lat=64.0, lon=pl.linear_space(-160, -145, pl.len()).round(3))
        shape_files.write_mtbs(self.file, pl.concat([fires, alaskan]))

    def bailey(self):
        """The first division reaches into Alaska, and the shapefile lies in a folder of the zip."""
        divisions = dict(zip(DIVISIONS, self.world.fire_regions.values(), strict=True))
        divisions[DIVISIONS[0]] |= ALASKA
        shape_files.write_divisions(self.file, divisions)
        with zipfile.ZipFile(io.BytesIO(self.file.read_bytes())) as flat, zipfile.ZipFile(self.file, "w") as nested:
            for name in flat.namelist():
                nested.writestr(zipfile.ZipInfo(f"Data/eco_us{name[-4:]}"), flat.read(name))

    def zipped(self, column, names):
        shape_files.write_divisions(self.file, dict(zip(names, self.world.fire_regions.values(), strict=True)), column)

    def psa(self, **query):
        areas = dict(zip(("NW01", "RM01", "SA01"), self.world.fire_regions.values(), strict=True))
        shape_files.write_geojson(self.file, areas, "PSANationalCode")

    def gacc(self, where, outFields, f, maxAllowableOffset):
        centers = dict(zip(CENTERS, self.world.vpd_regions.values(), strict=True))
        shape_files.write_geojson(self.file, centers | {"Alaska Interagency Coordination Center": ALASKA}, "GACCName")


def on_globe(values, sea=None):
    """A field of the US laid into a global grid, whose other cells follow its mean. `sea` fills the Pacific."""
    globe = np.repeat(np.nanmean(values, axis=1, keepdims=True), len(GLOBE.cells[0]), axis=1).astype(np.float32)
    lat, lon = GLOBE.cells
    if sea is not None:
        globe[:, (lon > 140) & (lon < 235)] = sea
    globe[:, np.isin(lat, US.lat) & np.isin(lon, US.lon % 360)] = values
    return globe
