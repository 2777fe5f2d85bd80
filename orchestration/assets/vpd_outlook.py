"""The calibrated VPD outlook, and the baseline that it has to beat."""

from firehorizon.models.vpd.options import LeadOptions, ValidationOptions
from firehorizon.models.vpd.outlook.ensemble import ensemble
from firehorizon.models.vpd.outlook.forecast import label_latest, latest_fold
from firehorizon.models.vpd.outlook.hindcast import hindcast, real_time_means
from firehorizon.models.vpd.outlook.model import MODELS
from firehorizon.models.vpd.outlook.options import OutlookOptions
from firehorizon.models.vpd.outlook.record import MonthlyRecord
from firehorizon.models.vpd.outlook.skill import reliability_table, skill_table
from firehorizon.models.vpd.verify import verify
from firehorizon.orchestration.assets.vpd_inputs import INPUTS, read_fields, read_weights, with_sfo
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.vpd import (
    VPD_FORECAST,
    VPD_FORECAST_GRID,
    VPD_HINDCAST,
    VPD_SFO,
    VPD_SKILL,
    VPD_SKILL_GRID,
)
from firehorizon.warehouse.catalog.vpd_outlook import (
    VPD_OUTLOOK_ENSEMBLE,
    VPD_OUTLOOK_REAL_TIME_GRID,
    VPD_OUTLOOK_RELIABILITY,
    VPD_OUTLOOK_SKILL,
)
from firehorizon.warehouse.steps import Outputs, Rows, Run, step

_HINDCAST, _SKILL, _SKILL_GRID, _FORECAST, _FORECAST_GRID = (
    table.part("outlook") for table in (VPD_HINDCAST, VPD_SKILL, VPD_SKILL_GRID, VPD_FORECAST, VPD_FORECAST_GRID)
)
_VERIFIED = (_HINDCAST, _SKILL, _SKILL_GRID, VPD_OUTLOOK_SKILL, VPD_OUTLOOK_RELIABILITY)


def _read_record(run: Run) -> MonthlyRecord:
    fields = read_fields(run)
    return MonthlyRecord(fields, read_weights(run, fields["vpd"]))


@step(
    "vpd",
    "outlook",
    reads=INPUTS,
    writes=[*_VERIFIED, VPD_OUTLOOK_REAL_TIME_GRID],
    options=[ValidationOptions],
    is_seeded=True,
)
def outlook_hindcasts(run: Run) -> Outputs:
    """Hindcasts the outlook and trend plus persistence on held-out years, and scores their means and distributions."""
    options, record = run.options(ValidationOptions), _read_record(run)
    rows: dict[Table, list[Rows]] = {table: [] for table in _VERIFIED}
    real_time = None
    for validation in (name for name in options.validations if name != "paper"):
        (gridded, scored), seed = hindcast(record, validation, options), run.seed("bootstrap", validation)
        verified = verify(gridded, record.weights, options, seed)
        rows[_HINDCAST].append(verified.hindcast)
        rows[_SKILL].append(verified.skill)
        rows[_SKILL_GRID] += verified.skill_grid
        rows[VPD_OUTLOOK_SKILL].append(skill_table(scored, options, seed))
        rows[VPD_OUTLOOK_RELIABILITY].append(reliability_table(scored))
        real_time = gridded if validation == "real_time" else real_time
    return {**rows, VPD_OUTLOOK_REAL_TIME_GRID: real_time_means(record, real_time)}


@step(
    "vpd",
    "outlook",
    reads=[*INPUTS, VPD_SFO],
    writes=[_FORECAST, _FORECAST_GRID, VPD_OUTLOOK_ENSEMBLE],
    options=[LeadOptions, OutlookOptions],
    is_seeded=True,
)
def outlook_forecast(run: Run) -> Outputs:
    """Fits the outlook and its baseline to the whole record, forecasts from its last season, and draws an ensemble."""
    options, members = run.options(LeadOptions), run.options(OutlookOptions).ensemble_members
    record = _read_record(run)
    forecasts = {name: model(record, latest_fold(record), options.max_lead_months)[0] for name, model in MODELS.items()}
    labelled = [label_latest(record, name, forecast, options) for name, forecast in forecasts.items()]
    return {
        _FORECAST: [with_sfo(run, regional) for regional, _ in labelled],
        _FORECAST_GRID: [gridded for _, gridded in labelled],
        VPD_OUTLOOK_ENSEMBLE: ensemble(record, forecasts["outlook"], members, options, run.seed("ensemble")),
    }
