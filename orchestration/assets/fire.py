"""The fire paper's method: forests, their weights, projections and simulated years."""

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
import xarray as xr

from firehorizon.models.errors import TooLittleData
from firehorizon.models.fire.forests import jags, simulation
from firehorizon.models.fire.forests.ensemble import WEIGHTED
from firehorizon.models.fire.forests.nodes import to_nodes
from firehorizon.models.fire.forests.projection import project
from firehorizon.models.fire.options import EnsembleOptions, ForestOptions, SimulationOptions
from firehorizon.models.parallel import thread_map
from firehorizon.warehouse.adapter import to_dataset, to_frame
from firehorizon.warehouse.catalog import fire as results
from firehorizon.warehouse.catalog.fire_ensemble import BMA_WEIGHTS, PET_IMPORTANCE, PET_NODES, PET_TREES
from firehorizon.warehouse.catalog.fire_inputs import (
    CLIMATE_PREDICTORS,
    FIRE_REGION_STATUS,
)
from firehorizon.warehouse.catalog.fire_risk import FIRE_PROJECTION
from firehorizon.warehouse.catalog.fire_simulation import VLF_EXCEEDANCE, VLF_SIMULATED_YEARS, VLF_SPREAD
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.fire_forests import FOREST_INPUTS, RegionSeries, none_qualifies, region_series, tree_ensemble
from firehorizon.warehouse.steps import Outputs, Rows, Run, step

TABLE_OF = {
    "weights": BMA_WEIGHTS,
    "projection": results.VLF_PROJECTION,
    "by_month": results.VLF_PROJECTION_BY_MONTH,
    "by_year": results.VLF_PROJECTION_BY_YEAR,
    "by_climate_model": results.VLF_PROJECTION_BY_CLIMATE_MODEL,
    "by_component": results.VLF_PROJECTION_BY_COMPONENT,
    "monthly": results.VLF_PROBABILITIES,
    "variance": results.VLF_VARIANCE,
    "assessment": results.VLF_ASSESSMENT,
    "counts": results.VLF_ASSESSMENT_COUNTS,
}


@step(
    "fire",
    "fire",
    whole_years=FOREST_INPUTS,
    reads=[FIRE_REGION_STATUS],
    may_read=[BMA_WEIGHTS],
    writes=[PET_NODES, PET_TREES, PET_IMPORTANCE],
    options=[ForestOptions],
    is_seeded=True,
)
def describe_fire_forests(run: Run) -> Outputs:
    """Lists the nodes of each region's two forests, and measures how much they rely on each predictor."""
    regions = region_series(run)
    if not regions:
        raise none_qualifies(run, "is_modelled")
    fitted = {series.name: tree_ensemble(run, series.name).fit(series.fires, series.observed) for series in regions}
    nodes = pl.concat(to_frame(rows.assign(region=name)) for name in fitted for rows in to_nodes(fitted[name]))
    frames, predictors = {"pet_nodes": nodes}, list(regions[0].observed)
    return {
        PET_NODES: nodes,
        PET_TREES: run.query("staging/pet_trees", frames),
        PET_IMPORTANCE: run.query("staging/pet_importance", frames, predictors=predictors),
    }


@step(
    "fire",
    "fire",
    whole_years=FOREST_INPUTS,
    reads=[FIRE_REGION_STATUS, CLIMATE_PREDICTORS],
    may_read=[FIRE_PROJECTION],
    writes=list(TABLE_OF.values()),
    options=[ForestOptions, EnsembleOptions],
    is_seeded=True,
)
def project_fire_forests(run: Run) -> Outputs:
    """Samples the weights of trees and climate models to convergence, then projects and assesses the ensemble.

    `vlf_projection` also gets the calibrated model's rows, to compare with.
    """
    calibrated = run.query("staging/calibrated_projection")
    try:
        outputs = _project(run)
    except TooLittleData as why:
        return dict.fromkeys(TABLE_OF.values(), why) | {results.VLF_PROJECTION: calibrated if len(calibrated) else why}
    outputs[results.VLF_PROJECTION].append(calibrated)
    return outputs


def _project(run: Run) -> dict[Table, list[Rows]]:
    options = run.options(EnsembleOptions)
    regions = [series for series in region_series(run, run.read(CLIMATE_PREDICTORS)) if series.climate is not None]
    if not regions:
        raise none_qualifies(run, "is_projected")

    def project_region(series: RegionSeries) -> list[tuple[Table, pl.DataFrame]]:
        assert series.climate is not None
        model = tree_ensemble(run, series.name).fit(series.fires, series.observed)
        last = series.fires["month"].dt.year[series.fires["period"].isin(["tuning", "training"])].max().item()
        labels = {"region": pl.lit(series.name), "trained_through": pl.lit(last)}
        found = project(model, series.fires, series.climate, options, run.seed("ensemble", series.name))
        return [(TABLE_OF[kind], to_frame(result).with_columns(**labels)) for kind, result in found]

    spread: Any = thread_map
    if options.engine == "jags":
        run.say(jags.forewarning(options, len(regions)))
        spread = map  # JAGS compiles one model at a time, and spreads its own chains
    outputs = defaultdict[Table, list[Rows]](list)
    for table, rows in chain(*spread(project_region, regions)):
        outputs[table].append(rows)
    return outputs


@step(
    "fire",
    "fire",
    reads=[results.VLF_PROBABILITIES, BMA_WEIGHTS, results.VLF_HINDCAST],
    writes=[VLF_SIMULATED_YEARS, VLF_EXCEEDANCE, VLF_SPREAD],
    options=[SimulationOptions],
    is_seeded=True,
)
def simulate_fire_years(run: Run) -> Outputs:
    """Simulates past and future years in which regions burn together, and checks their spread against the record."""
    years = defaultdict[str, list[xr.Dataset]](list)
    spread: list[Rows] = []
    for (name,), rows in run.read(results.VLF_PROBABILITIES).partition_by("region_set", as_dict=True).items():
        odds = to_dataset(rows, ["scenario", "region", "climate_model", "month"], ["p_large_fire", "p_very_large_fire"])
        weights = run.read(BMA_WEIGHTS).filter(region_set=name, component="climate_model")
        shared = to_dataset(weights.rename({"member": "climate_model"}), ["region", "climate_model"], ["weight"])
        past = run.read(results.VLF_HINDCAST).filter(region_set=name, model=WEIGHTED)
        hindcast = to_dataset(past, ["region", "month"], ["p_very_large_fire", "had_very_large_fire"])
        hindcast["period"] = "month", past.unique("month").sort("month")["period"].to_numpy()
        simulator = simulation.Simulator.fit(hindcast, shared["weight"], run.options(SimulationOptions))
        for scenario, given in simulation.scenarios(odds).items():
            simulated = simulator.simulate(scenario, given, np.random.default_rng(run.seed("years", name, scenario)))
            if simulated is None:
                run.say(f"No {scenario} years are simulated for {name}: no climate model covers all its regions.")
                continue
            years[scenario].append(simulated.assign(model=WEIGHTED, region_set=name, scenario=scenario))
            if scenario == "historical":
                spread += [row.assign(model=WEIGHTED, region_set=name) for row in simulator.spread(simulated)]
    curves = [run.query("staging/vlf_exceedance", {"vlf_simulated_years": _rows(y)}) for y in chain(*years.values())]
    by_scenario = (pl.concat(map(_rows, years[scenario])) for scenario in sorted(years))
    return {VLF_SIMULATED_YEARS: by_scenario, VLF_EXCEEDANCE: curves, VLF_SPREAD: spread}


def _rows(simulated: xr.Dataset) -> pl.DataFrame:
    outcome = pl.lit(pl.Series(simulation.OUTCOMES)).gather(pl.col("severity"))
    return to_frame(simulated.drop_vars("p_very_large_fire")).with_columns(outcome=outcome)
