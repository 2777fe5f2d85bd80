"""The monthly issue of every VPD model."""

import polars as pl

from firehorizon.models.vpd.eofs import SETTING
from firehorizon.models.vpd.hindcast import make_folds
from firehorizon.models.vpd.issue import issue
from firehorizon.models.vpd.lim.opportunities import opportunities
from firehorizon.models.vpd.lim.pair import fit_pair
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.ensemble import ensemble
from firehorizon.models.vpd.outlook.model import outlook
from firehorizon.models.vpd.outlook.options import OutlookOptions
from firehorizon.models.vpd.registry import MODELS
from firehorizon.orchestration.assets.vpd_inputs import INPUTS, read_observations
from firehorizon.warehouse.catalog.vpd import VPD_FORECAST, VPD_FORECAST_GRID
from firehorizon.warehouse.catalog.vpd_outlook import VPD_OUTLOOK_ENSEMBLE
from firehorizon.warehouse.steps import Outputs, Run, step


@step(
    "vpd",
    "vpd",
    reads=INPUTS,
    writes=[VPD_FORECAST, VPD_FORECAST_GRID, VPD_OUTLOOK_ENSEMBLE],
    leaves_out=True,
    options=[VpdOptions, OutlookOptions],
    is_seeded=True,
)
def forecast_vpd(run: Run) -> Outputs:
    """Fits every VPD model to the whole record, forecasts from its last season, and draws the outlook's ensemble."""
    options, observations = run.options(VpdOptions), read_observations(run)
    latest, members = observations.latest, run.options(OutlookOptions).ensemble_members
    issued = {
        name: issue(observations, model(observations, latest, options), options) for name, model in MODELS.items()
    }
    if (lag := min(lim.lag for lim in fit_pair(observations, latest, options).by_name.values())) < options.lag_months:
        run.say(f"No LIM of this record is valid at `vpd.lag_months` = {options.lag_months}, so the lag is {lag}.")
    # The latest start is ranked as `vpd_sfo` ranks it: in the last fold of the first validation.
    last_fold = make_folds(observations.centres, options.validations[0], options)[-1]
    is_sfo = opportunities(observations, last_fold, options)["is_sfo"].variable[-1]
    forecast = outlook(observations, latest, options)
    run.leave_out(_unshared_months(run, observations))
    return {
        VPD_FORECAST: [regional.assign(model=name, is_sfo=is_sfo) for name, (regional, _) in issued.items()],
        VPD_FORECAST_GRID: [gridded.assign(model=name) for name, (_, gridded) in issued.items()],
        VPD_OUTLOOK_ENSEMBLE: ensemble(observations, forecast, members, options, run.seed("ensemble")),
    }


def _unshared_months(run: Run, observations: Observations) -> pl.DataFrame:
    """Count the months that only some inputs cover, and say so if they hold the forecast back."""
    first, last = observations.months[[0, -1]].astype("datetime64[M]")
    left_out = run.query("vpd/unshared_months", first=first.item(), last=last.item())
    if ahead := left_out.filter(pl.col("reason").str.starts_with("after"))["input"].to_list():
        behind = [f"`vpd.{SETTING[name]}`" for name in observations.fields if SETTING[name] not in ahead]
        run.say(
            f"The VPD inputs end in different months, {' and '.join(behind)} first, in {last}. "
            f"So the forecast starts from the season centred on {observations.centres[-1].astype('datetime64[M]')}."
        )
    return left_out
