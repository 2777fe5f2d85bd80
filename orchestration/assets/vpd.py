"""The linear inverse models of Breeden et al. (2025)."""

from collections import defaultdict

import numpy as np
import polars as pl

from firehorizon.models.vpd import diagnostics, maps, optimal
from firehorizon.models.vpd.family import DETRENDED, WITH_TREND, Record, fit_family
from firehorizon.models.vpd.forecast import latest_forecast
from firehorizon.models.vpd.hindcast import fit_folds, hindcast
from firehorizon.models.vpd.opportunities import find_opportunities
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.record import SETTING, months_after
from firehorizon.models.vpd.sfo_skill import score_opportunities
from firehorizon.models.vpd.verify import verify
from firehorizon.orchestration.assets.vpd_inputs import INPUTS, read_fields, read_weights, with_sfo
from firehorizon.warehouse.adapter import to_dataset
from firehorizon.warehouse.catalog import vpd_diagnostics as inside
from firehorizon.warehouse.catalog import vpd_opportunities as chances
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.staged import VPD_LEFT_OUT
from firehorizon.warehouse.catalog.vpd import (
    VPD_FORECAST,
    VPD_FORECAST_GRID,
    VPD_HINDCAST,
    VPD_SFO,
    VPD_SKILL,
    VPD_SKILL_GRID,
)
from firehorizon.warehouse.steps import Outputs, Rows, Run, step

_HINDCAST, _SKILL, _SKILL_GRID, _FORECAST, _FORECAST_GRID, _LEFT_OUT = (
    table.part("lim")
    for table in (VPD_HINDCAST, VPD_SKILL, VPD_SKILL_GRID, VPD_FORECAST, VPD_FORECAST_GRID, VPD_LEFT_OUT)
)
_FOLD_FITS, _WHOLE_FITS = inside.VPD_LIM_FITS.part("folds"), inside.VPD_LIM_FITS.part("whole")
_SFO_SKILL = (chances.VPD_SFO_SKILL, chances.VPD_SFO_CLASSES, chances.VPD_SFO_SKILL_GRID)
_PER_LIM = {
    inside.VPD_TAU_TEST: diagnostics.tau_test,
    inside.VPD_MODES: diagnostics.modes,
    inside.VPD_COMPONENTS: diagnostics.components,
    inside.VPD_OPERATOR: diagnostics.matrices,
    inside.VPD_NOISE_SPECTRUM: diagnostics.noise_spectrum,
}


@step(
    "vpd",
    "vpd",
    reads=INPUTS,
    writes=[_HINDCAST, _SKILL, _SKILL_GRID, _FOLD_FITS, VPD_SFO, *_SFO_SKILL],
    options=[VpdOptions],
    is_seeded=True,
)
def lim_hindcasts(run: Run) -> Outputs:
    """Hindcasts the LIMs, their filters and persistence in each validation, scores them, and finds opportunities."""
    options, record = run.options(VpdOptions), Record(read_fields(run))
    weights = read_weights(run, record.vpd)
    rows: dict[Table, list[Rows]] = defaultdict(list)
    for validation in options.validations:
        fits, seed = fit_folds(record, validation, options), run.seed("bootstrap", validation)
        rows[_FOLD_FITS].append(diagnostics.validity({record.months[f.starts[0]]: fit for f, fit in fits}, validation))
        for models in (WITH_TREND, DETRENDED):
            gridded = hindcast(record, fits, models, validation, weights, options.max_lead_months)
            verified = verify(gridded, weights, options, seed)
            rows[_HINDCAST].append(verified.hindcast)
            rows[_SKILL].append(verified.skill)
            rows[_SKILL_GRID] += verified.skill_grid
            if models == DETRENDED and validation == options.validations[0]:
                sfo = find_opportunities(record, fits, weights, options)
                scores = score_opportunities(gridded, sfo, weights, options, seed)
    return {**rows, VPD_SFO: sfo, **dict(zip(_SFO_SKILL, scores, strict=True))}


@step(
    "vpd",
    "vpd",
    reads=[*INPUTS, VPD_SFO],
    writes=[
        *(_FORECAST, _FORECAST_GRID, _LEFT_OUT, _WHOLE_FITS, *_PER_LIM),
        *(inside.VPD_PATTERNS, inside.VPD_TREND, inside.VPD_TREND_MAPS, inside.VPD_VARIANCE_MAPS),
        *(chances.VPD_OPTIMAL_GROWTH, chances.VPD_OPTIMAL_PROJECTIONS, chances.VPD_SFO_PROJECTIONS),
    ],
    options=[VpdOptions],
    is_seeded=True,
)
def lim_forecast(run: Run) -> Outputs:
    """Fits the LIMs to the whole record, forecasts from its last season, and lays out their modes and patterns."""
    options, record = run.options(VpdOptions), Record(read_fields(run))
    weights, family = read_weights(run, record.vpd), fit_family(record, np.ones(len(record.months), bool), options)
    if family.trend.method != options.detrending:
        run.say("No real mode of the LIM follows time, so the record is detrended with a straight line.")
    forecasts = [latest_forecast(record, family, model, weights, options) for model in (*WITH_TREND, *DETRENDED)]
    growth = optimal.optimal_growth(family.detrended.lim, options.max_lead_months)
    projections = optimal.project(family.detrended.state.pcs, record.months, growth)
    is_sfo = to_dataset(run.read(VPD_SFO), [column.name for column in VPD_SFO.key], ["is_sfo"])["is_sfo"]
    return {
        _FORECAST: [with_sfo(run, regional) for regional, _ in forecasts],
        _FORECAST_GRID: [gridded for _, gridded in forecasts],
        _LEFT_OUT: _unshared_months(run, record),
        _WHOLE_FITS: diagnostics.validity({record.months[-1]: family}, "whole_record"),
        **{table: [describe(family, model) for model in diagnostics.LIMS] for table, describe in _PER_LIM.items()},
        inside.VPD_PATTERNS: [m for model in diagnostics.LIMS for m in maps.patterns(record, family, model, growth)],
        inside.VPD_TREND: diagnostics.trend_series(record, family),
        inside.VPD_TREND_MAPS: maps.trend_maps(record, family),
        inside.VPD_VARIANCE_MAPS: maps.variance_maps(record, family),
        chances.VPD_OPTIMAL_GROWTH: growth.drop_dims("component"),
        chances.VPD_OPTIMAL_PROJECTIONS: projections,
        chances.VPD_SFO_PROJECTIONS: optimal.compare_projections(projections, is_sfo, options, run.seed("optimal")),
    }


def _unshared_months(run: Run, record: Record) -> pl.DataFrame:
    """Count the months that only some inputs cover, and say so if they hold the forecast back."""
    first, last = months_after(record.months[[0, -1]], np.array([-1, 1])).diagonal().astype("datetime64[M]")
    left_out = run.query("vpd/unshared_months", first=first.item(), last=last.item())
    if ahead := left_out.filter(pl.col("reason").str.starts_with("after"))["input"].to_list():
        behind = [f"`vpd.{SETTING[name]}`" for name in record.fields if SETTING[name] not in ahead]
        run.say(
            f"The VPD inputs end in different months, {' and '.join(behind)} first, in {last}. "
            f"So the forecast starts from the season centred on {record.months[-1].astype('datetime64[M]')}."
        )
    return left_out
