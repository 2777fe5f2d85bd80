"""The seasonal fire outlook, which joins the two halves."""

from functools import cache, partial

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.ahead import LEADS
from firehorizon.models.fire.calibrated.options import FireBootstrapOptions, FireOutlookOptions
from firehorizon.models.fire.calibrated.outlook import fire_outlook
from firehorizon.models.fire.options import SizeOptions
from firehorizon.models.verification.binary import Verifier
from firehorizon.warehouse import fire_series
from firehorizon.warehouse.adapter import to_dataset
from firehorizon.warehouse.catalog.fire_inputs import FIRE_PERIODS, FIRE_REGION_STATUS, LARGE_FIRES
from firehorizon.warehouse.catalog.fire_outlook import VLF_OUTLOOK, VLF_OUTLOOK_HINDCAST, VLF_OUTLOOK_SKILL
from firehorizon.warehouse.catalog.staged import FIRE_REGION_CELLS, VPD_GRID, WEATHER_MONTHLY
from firehorizon.warehouse.catalog.vpd_outlook import VPD_OUTLOOK_REAL_TIME_GRID
from firehorizon.warehouse.fire_sets import FireSet, fire_sets
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "joint",
    "outlook",
    reads=[
        *(LARGE_FIRES, FIRE_PERIODS, FIRE_REGION_STATUS, WEATHER_MONTHLY),
        *(VPD_GRID, VPD_OUTLOOK_REAL_TIME_GRID, FIRE_REGION_CELLS),
    ],
    writes=[VLF_OUTLOOK, VLF_OUTLOOK_HINDCAST, VLF_OUTLOOK_SKILL],
    options=[SizeOptions, FireOutlookOptions, FireBootstrapOptions],
    is_seeded=True,
)
def issue_fire_outlook(run: Run) -> Outputs:
    """Forecasts fire months from the weather so far and the VPD outlook, and verifies that in real time."""
    regional = run.query("staging/fire_region_vpd_outlook", leads=LEADS.tolist())
    vpd = to_dataset(regional, ["region", "month", "lead_months"], ["anomaly_hpa"])["anomaly_hpa"]
    last_vpd = str(run.read(VPD_GRID)["month"][-1])
    verifier = Verifier(run.options(FireBootstrapOptions).bootstrap_draws, run.seed("fire outlook"))
    options = run.options(FireOutlookOptions)

    def record_as_of(regions: FireSet, month: np.datetime64) -> xr.Dataset:
        return regions.record(fire_series.occurrence(run, known_through=month.item()))

    latest, hindcast, skill = [], [], []
    for regions in fire_sets(run):
        weather = regions.weather.sel(month=slice(None, last_vpd))
        outlook = fire_outlook(cache(partial(record_as_of, regions)), weather, vpd, regions.modelled, options, verifier)
        latest.append(outlook.latest)
        hindcast += outlook.hindcast
        skill += [scores.assign_coords(region_set=regions.name) for scores in outlook.skill]
    return {VLF_OUTLOOK: latest, VLF_OUTLOOK_HINDCAST: hindcast, VLF_OUTLOOK_SKILL: skill}
