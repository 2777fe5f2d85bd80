"""The very-large-fire method: forests, their weights, projections and simulated years."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl
import xarray as xr

from firehorizon.models.fire.forests import jags, simulation
from firehorizon.models.fire.forests.ensemble import WEIGHTED
from firehorizon.models.fire.forests.forest import fit_forests
from firehorizon.models.fire.forests.nodes import STORED, from_nodes, to_nodes
from firehorizon.models.fire.forests.region import Method, Region
from firehorizon.models.fire.options import (
    AssessmentOptions,
    ForestOptions,
    ProjectionOptions,
    SamplerOptions,
    SimulationOptions,
)
from firehorizon.models.parallel import thread_map
from firehorizon.warehouse.adapter import to_dataset, to_frame
from firehorizon.warehouse.catalog import fire as results
from firehorizon.warehouse.catalog.fire_ensemble import BMA_WEIGHTS, COMPONENT, PET_IMPORTANCE, PET_NODES, PET_TREES
from firehorizon.warehouse.catalog.fire_inputs import (
    CLIMATE_PREDICTORS,
    FIRE_OCCURRENCE,
    FIRE_PREDICTORS,
    FIRE_REGION_STATUS,
)
from firehorizon.warehouse.catalog.fire_simulation import VLF_EXCEEDANCE, VLF_SIMULATED_YEARS, VLF_SPREAD
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.fire_series import predictor_array, used_predictors
from firehorizon.warehouse.frames import conform
from firehorizon.warehouse.steps import Outputs, Rows, Run, step

HINDCAST = results.VLF_HINDCAST.part("pet")
OUTCOMES = ("had_large_fire", "had_very_large_fire")
TABLE_OF = {
    "weights": BMA_WEIGHTS,
    "hindcast": HINDCAST,
    "projection": results.VLF_PROJECTION.part("pet"),
    "by_month": results.VLF_PROJECTION_BY_MONTH,
    "by_year": results.VLF_PROJECTION_BY_YEAR,
    "by_climate_model": results.VLF_PROJECTION_BY_CLIMATE_MODEL,
    "by_component": results.VLF_PROJECTION_BY_COMPONENT,
    "monthly": results.VLF_PROBABILITIES,
    "variance": results.VLF_VARIANCE,
    "assessment": results.VLF_ASSESSMENT,
    "counts": results.VLF_ASSESSMENT_COUNTS,
}


def _by_region(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    return {name: part for (name,), part in rows.partition_by("region", as_dict=True).items()}


@step(
    "fire",
    "fire",
    reads=[FIRE_REGION_STATUS, FIRE_OCCURRENCE, FIRE_PREDICTORS],
    writes=[PET_NODES, PET_TREES],
    options=[ForestOptions],
    is_seeded=True,
)
def grow_fire_forests(run: Run) -> Outputs:
    """Grows each region's two forests of unpruned C4.5 trees on roughly balanced bags of the training months."""
    modelled = run.read(FIRE_REGION_STATUS).filter("is_modelled")
    months = run.read(FIRE_OCCURRENCE).filter(period="training").join(modelled, "region", "semi", maintain_order="left")
    training = months.join(run.read(FIRE_PREDICTORS), ["region", "month"], maintain_order="left")
    names, pieces = used_predictors(training), []
    for region, rows in _by_region(training).items():
        x, (large, very_large) = rows[names].to_numpy().T, (rows[name].to_numpy() for name in OUTCOMES)
        forests = fit_forests(x, large, very_large, run.options(ForestOptions), run.seed("forest", region))
        cases = (x, large), (x[:, large], very_large[large])
        for component, forest, case in zip(COMPONENT.allowed, forests, cases, strict=True):
            pieces.append(to_frame(to_nodes(forest, *case, names).assign(region=region, component=component)))
    nodes = pl.concat(pieces, how="vertical_relaxed")
    return {PET_NODES: nodes, PET_TREES: run.query("staging/pet_trees", {"pet_nodes": nodes})}


@step(
    "fire",
    "fire",
    reads=[PET_NODES, FIRE_OCCURRENCE, FIRE_PREDICTORS, CLIMATE_PREDICTORS],
    writes=list(TABLE_OF.values()),
    options=[SamplerOptions, ProjectionOptions, AssessmentOptions],
    is_seeded=True,
)
def average_fire_ensembles(run: Run) -> Outputs:
    """Samples the weights of trees and climate models to convergence, then hindcasts, projects and assesses."""
    method = Method(run.options(SamplerOptions), run.options(ProjectionOptions), run.options(AssessmentOptions))
    inputs = PET_NODES, FIRE_OCCURRENCE, FIRE_PREDICTORS, CLIMATE_PREDICTORS
    nodes, fires, observed, climate = (_by_region(run.read(table)) for table in inputs)

    def model(name: str) -> list[tuple[Table, pl.DataFrame]]:
        region = _region(name, nodes[name], fires[name], observed[name], climate.get(name))
        last = fires[name].filter(pl.col("period") != "testing")["month"][-1].year
        labels = {"region": pl.lit(name), "trained_through": pl.lit(last)}
        found = method.apply(region, run.seed("ensemble", name))
        return [(TABLE_OF[kind], to_frame(result).with_columns(**labels)) for kind, result in found]

    spread: Any = thread_map
    if method.sampling.engine == "jags":
        run.say(jags.forewarning(method.sampling, len(nodes.keys() & climate.keys())))
        spread = map  # JAGS compiles one model at a time, and spreads its own chains
    outputs = defaultdict[Table, list[pl.DataFrame]](list)
    for pieces in spread(model, nodes):
        for table, rows in pieces:
            outputs[table].append(rows)
    return {table: pl.concat(pieces, how="vertical_relaxed") for table, pieces in outputs.items()}


def _region(
    name: str, nodes: pl.DataFrame, fires: pl.DataFrame, observed: pl.DataFrame, climate: pl.DataFrame | None
) -> Region:
    names = used_predictors(observed)
    nodes = nodes.with_columns(predictor_index=pl.col("predictor").replace_strict(names, range(len(names))))
    large, conditional = (
        from_nodes(to_dataset(nodes.filter(component=component), ["tree", "node"], STORED))
        for component in COMPONENT.allowed
    )
    fires = fires.drop_nulls("period")
    columns = {column: ("month", fires[column].to_numpy()) for column in ("month", "period", *OUTCOMES)}
    runs = None if climate is None else predictor_array(climate, "scenario", "climate_model")
    return Region(name, (large, conditional), xr.Dataset(columns), predictor_array(observed), runs)


@step("fire", "fire", reads=[PET_NODES, BMA_WEIGHTS, FIRE_PREDICTORS], writes=[PET_IMPORTANCE])
def rank_fire_predictors(run: Run) -> Outputs:
    """Measures how much each forest relies on each predictor."""
    return {PET_IMPORTANCE: run.query("staging/pet_importance", predictors=used_predictors(run.read(FIRE_PREDICTORS)))}


@step(
    "fire",
    "fire",
    reads=[results.VLF_PROBABILITIES, BMA_WEIGHTS, HINDCAST],
    writes=[VLF_SIMULATED_YEARS, VLF_EXCEEDANCE, VLF_SPREAD],
    options=[SimulationOptions],
    is_seeded=True,
)
def simulate_fire_years(run: Run) -> Outputs:
    """Simulates past and future years in which regions burn together, and checks their spread against the record."""
    years: list[Rows] = []
    spread: list[Rows] = []
    for (name,), rows in run.read(results.VLF_PROBABILITIES).partition_by("region_set", as_dict=True).items():
        odds = to_dataset(rows, ["scenario", "region", "climate_model", "month"], ["p_large_fire", "p_very_large_fire"])
        weights = run.read(BMA_WEIGHTS).filter(region_set=name, component="climate_model")
        shared = to_dataset(weights.rename({"member": "climate_model"}), ["region", "climate_model"], ["weight"])
        past = run.read(HINDCAST).filter(region_set=name, model=WEIGHTED)
        hindcast = to_dataset(past, ["region", "month"], ["p_very_large_fire", "had_very_large_fire"])
        hindcast["period"] = "month", past.unique("month").sort("month")["period"].to_numpy()
        simulator = simulation.Simulator.fit(hindcast, shared["weight"], run.options(SimulationOptions))
        for scenario, given in simulation.scenarios(odds).items():
            simulated = simulator.simulate(scenario, given, np.random.default_rng(run.seed("years", name, scenario)))
            if simulated is None:
                run.say(f"No {scenario} years are simulated for {name}: no climate model covers all its regions.")
                continue
            outcome = pl.lit(pl.Series(simulation.OUTCOMES)).gather(pl.col("severity"))
            years.append(to_frame(simulated.assign(region_set=name, scenario=scenario)).with_columns(outcome=outcome))
            if scenario == "historical":
                spread += [row.assign(region_set=name) for row in simulator.spread(simulated)]
    stacked = conform(VLF_SIMULATED_YEARS, years)
    curves = run.query("staging/vlf_exceedance", {"vlf_simulated_years": stacked})
    return {VLF_SIMULATED_YEARS: stacked, VLF_EXCEEDANCE: curves, VLF_SPREAD: spread}
