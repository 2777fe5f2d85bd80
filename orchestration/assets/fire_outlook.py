"""The seasonal fire outlook. Issuing it is quick; its verification moves on only when a year completes."""

import polars as pl
import xarray as xr

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.options import EventOptions, FireBootstrapOptions, FireOutlookOptions
from firehorizon.models.fire.calibrated.outlook import issue, known_record, outlook_skill, past_outlooks
from firehorizon.models.fire.calibrated.sets import Fits
from firehorizon.models.fire.options import SizeOptions
from firehorizon.models.verification.binary import Verifier
from firehorizon.warehouse.adapter import to_dataset, to_frame
from firehorizon.warehouse.catalog.fire_events import FIRE_AREAS, FIRE_OUTLOOK_EVENTS, FIRE_SURROUNDINGS
from firehorizon.warehouse.catalog.fire_inputs import FIRE_PERIODS, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_marts import MART_FIRE_OUTLOOK, MART_FIRE_SEASON
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK, VLF_OUTLOOK_HINDCAST, VLF_OUTLOOK_SKILL
from firehorizon.warehouse.catalog.fire_records import FIRE_RECORD_COVERAGE, FIRE_RECORDS
from firehorizon.warehouse.catalog.staged import (
    FIRE_REGION_CELLS,
    FIRE_REGIONS,
    VPD_GRID,
    WEATHER_MONTHLY,
)
from firehorizon.warehouse.fire_record_sets import (
    RECORD_TABLES,
    SURROUNDINGS_KM,
    Land,
    RecordSet,
    event_rows,
    lands,
)
from firehorizon.warehouse.steps import Outputs, Run, step

MOST_REGIONS = 1_000
"""The shared shocks of a set need memory by the square of its regions, and time by the cube."""
_VPD = (VPD_GRID, FIRE_REGION_CELLS)


@step(
    "fire",
    "outlook",
    reads=[FIRE_RECORDS, LARGE_FIRES, FIRE_PERIODS, FIRE_REGIONS, FIRE_RECORD_COVERAGE],
    writes=[FIRE_AREAS, FIRE_SURROUNDINGS],
    options=[SizeOptions],
)
def choose_fire_areas(run: Run) -> Outputs:
    """Lists the regions that get fire numbers, and the fires around a set that is too small to be fitted alone."""
    areas = run.query("staging/fire_areas")
    if areas.is_empty():
        raise TooLittleData("No region of `fire.regions` is covered by both `fire.weather` and `fire.fires`.")
    if len(areas) > MOST_REGIONS:
        raise InputError(
            f"`fire.regions` has {len(areas):,} regions with weather and a fire record, and the fire model's limit is "
            f"{MOST_REGIONS:,}. Merge them, or run one part of them at a time."
        )
    if "All regions" in areas["region"]:
        raise InputError("`fire.regions` has a region named 'All regions', which is the name of a total. Rename it.")
    filters = run.options(SizeOptions).model_dump(mode="json", include={"fire_types", "large_fire_ha"})
    around = run.query("staging/fire_surroundings", {"fire_areas": areas}, radius_km=SURROUNDINGS_KM, **filters)
    return {FIRE_AREAS: areas, FIRE_SURROUNDINGS: around}


@step(
    "fire",
    "outlook",
    reads=[*RECORD_TABLES, WEATHER_MONTHLY],
    may_read=_VPD,
    writes=[VLF_OUTLOOK],
    options=[SizeOptions],
)
def issue_fire_outlook(run: Run) -> Outputs:
    """Forecasts the number and area of large fires in the next 12 months, from the weather so far."""
    outlooks = []
    for land, weather in _known_at_the_start(run):
        outlook = issue(known_record(land.record, weather), weather, run.options(SizeOptions))
        outlooks.append(_rows(outlook.sel(region=land.regions)))
    return {VLF_OUTLOOK: outlooks}


@step(
    "fire",
    "outlook",
    reads=[*RECORD_TABLES, WEATHER_MONTHLY],
    may_read=_VPD,
    writes=[FIRE_OUTLOOK_EVENTS],
    options=[SizeOptions, EventOptions],
    is_seeded=True,
)
def simulate_fire_outlook(run: Run) -> Outputs:
    """Draws the single fires of the next 12 months, jointly for all regions of a set."""
    forecasts: list[tuple[RecordSet, Forecast]] = []
    for land, weather in _known_at_the_start(run):
        forecasts += zip(land.sets, Fits(known_record(land.record, weather), weather).ahead(weather), strict=True)
    return {FIRE_OUTLOOK_EVENTS: event_rows(run, forecasts)}


@step(
    "fire",
    "outlook",
    whole_years=[FIRE_AREAS, WEATHER_MONTHLY, VPD_GRID],
    reads=RECORD_TABLES,
    may_read=_VPD,
    writes=[VLF_OUTLOOK_HINDCAST, VLF_OUTLOOK_SKILL],
    options=[SizeOptions, FireOutlookOptions, FireBootstrapOptions],
    is_seeded=True,
)
def verify_fire_outlook(run: Run) -> Outputs:
    """Issues the fire outlook from every past month, with the fires known then, and scores it against no weather."""
    verifier = Verifier(run.options(FireBootstrapOptions).bootstrap_draws, run.seed("fire outlook"))
    hindcast, skill = [], []
    for land, weather in _with_vpd(run):
        if by_fit := past_outlooks(land.record, weather, run.options(SizeOptions), run.options(FireOutlookOptions)):
            outlooks = xr.concat(by_fit, "init_month").sel(region=land.regions)
            hindcast.append(_rows(outlooks).drop_nulls("fires"))
            for one in land.sets:
                scores = outlook_skill(outlooks.sel(region=one.regions), verifier)
                skill.append(scores.assign_coords(region_set=one.name))
    return {VLF_OUTLOOK_HINDCAST: hindcast, VLF_OUTLOOK_SKILL: skill}


@step(
    "fire",
    "marts",
    reads=[VLF_OUTLOOK, FIRE_OUTLOOK_EVENTS, FIRE_AREAS],
    may_read=[VLF_OUTLOOK_SKILL],
    writes=[MART_FIRE_OUTLOOK, MART_FIRE_SEASON],
    options=[EventOptions],
)
def build_fire_outlook_marts(run: Run) -> Outputs:
    """Adds up the outlook's fires by month and by season, with their ranges and the track record."""
    frames = {"fire_spans": run.query("marts/fire_spans", draws=run.options(EventOptions).event_draws)}
    return {
        MART_FIRE_OUTLOOK: run.query("marts/mart_fire_outlook", frames),
        MART_FIRE_SEASON: run.query("marts/mart_fire_season", frames),
    }


def _with_vpd(run: Run) -> list[tuple[Land, xr.Dataset]]:
    """Each land and its weather, with `vpd_hpa` where the VPD half has it."""
    vpd = to_dataset(run.query("staging/fire_region_vpd"), ["region", "month"], ["vpd_hpa"])
    return [
        (land, land.weather.merge(vpd, join="left") if vpd.sizes["region"] else land.weather) for land in lands(run)
    ]


def _known_at_the_start(run: Run) -> list[tuple[Land, xr.Dataset]]:
    """The same, ending no later than the VPD input, so that the outlooks of both halves line up."""
    last = run.read(VPD_GRID)["month"].max()
    return [(land, weather.sel(month=slice(None, last and str(last)))) for land, weather in _with_vpd(run)]


def _rows(outlook: xr.Dataset) -> pl.DataFrame:
    return to_frame(outlook).with_columns(
        is_large_fire_climatology=False,
        is_very_large_fire_climatology=False,
        large_fire_model_weight=1,
        very_large_fire_model_weight=1,
    )
