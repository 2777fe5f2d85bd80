"""The calibrated model's regression of fire counts on 84 ecoregions, against glum and R's `mgcv::bam`.

All three maximise the same penalised negative binomial likelihood. The peers get it in its sparsest form: a coefficient
for each region and term, with the pooling in the penalty. Neither is charged for building that form.
"""

import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import xarray as xr
from glum import GeneralizedLinearRegressor
from scipy import sparse

import firehorizon
from benchmarks.harness import REPEATS, Row, race
from firehorizon.models.fire.calibrated.counts import negative_binomial
from firehorizon.models.fire.calibrated.fit import count_regression
from firehorizon.models.fire.calibrated.predictors import Normals
from firehorizon.models.fire.calibrated.record import fire_record
from firehorizon.models.fire.calibrated.solver import Design, maximise
from firehorizon.models.fire.options import SizeOptions
from firehorizon.models.parallel import cores
from firehorizon.warehouse.adapter import to_dataset
from firehorizon.warehouse.sources.sample.size import SIZES
from firehorizon.warehouse.sources.sample.write import write_sample

ECOREGIONS = Path(__file__).parents[2] / "shared/data/ecoregions.toml"
TRAINING = slice("1984", "2009")
AGREEMENT = 0.005
"""The most that a coefficient of the log rate may differ. The peers stop as soon as this allows."""
PATIENCE = 5
"""`bam` is stopped once it has taken this many times as long as glum."""


def regression(settings: Path) -> tuple[Design, np.ndarray, np.ndarray]:
    """The design, and the counts and offsets by region and month."""
    regions = firehorizon.load("fire_regions", settings).filter("is_included")
    weather = firehorizon.load("weather_monthly", settings).filter(pl.col("region").is_in(regions["region"].implode()))
    fires = firehorizon.load("large_fires", settings)
    known = to_dataset(weather, ["region", "month"], ["tas_c", "pr_mm"]).sel(month=slice(TRAINING.stop))
    record = fire_record(
        xr.Dataset({name: ("fire", fires[name].to_numpy()) for name in ("region", "month", "area_ha")}),
        to_dataset(regions, ["region"], ["area_km2", "lat", "lon"]),
        known["month"].sel(month=TRAINING).values,
        SizeOptions().large_fire_ha,
    )
    design, offset = count_regression(record, known, Normals.of(known))
    counts = record["fires"].values.astype(float)
    return design, counts, np.broadcast_to(offset, counts.shape)


def precisions(design: Design) -> np.ndarray:
    """`(term, region, region)`: the inverse of the prior covariance of each term's coefficients."""
    shared = (design.loadings * design.shared_sd.T[:, None] ** 2) @ design.loadings.T
    return np.linalg.inv(shared + design.own_sd[:, None, None] ** 2 * np.eye(len(design.terms)))


def by_bam(design: Design, counts: np.ndarray, offset: np.ndarray, limit_s: float) -> tuple[float, np.ndarray] | None:
    """The shortest of `REPEATS` fits, timed within R, and the coefficients. None if the first passes the limit."""
    regions, months, terms = design.terms.shape
    with tempfile.TemporaryDirectory() as folder:
        np.column_stack([counts.ravel(), offset.ravel(), design.terms.reshape(-1, terms)]).tofile(f"{folder}/rows")
        precisions(design).tofile(f"{folder}/precisions")
        command = ["Rscript", Path(__file__).with_name("bam.R"), folder, *map(str, (regions, months, terms, cores()))]
        try:
            seconds = min(float(subprocess.check_output(command, timeout=limit_s)) for _ in range(REPEATS))
        except subprocess.TimeoutExpired:
            return None
        return seconds, np.fromfile(f"{folder}/coefficients").reshape(terms, regions).T


def measure() -> list[Row]:
    if ECOREGIONS.exists():
        origin, (design, counts, offset) = "real", regression(ECOREGIONS)
    else:
        with tempfile.TemporaryDirectory() as folder:
            settings = write_sample(Path(folder), replace(SIZES["small"], fire_regions=84, climate_models=1))
            origin, (design, counts, offset) = "synthetic", regression(settings)
    regions, _, terms = design.terms.shape
    matrix = sparse.csc_matrix(sparse.block_diag([sparse.csr_array(block) for block in design.terms]))
    penalty = np.einsum("jrs,jk->rjsk", precisions(design), np.eye(terms)).reshape(regions * terms, -1)
    glum = GeneralizedLinearRegressor(
        family="negative.binomial(1)",
        link="log",
        alpha=1 / counts.size,
        l1_ratio=0,
        P2=sparse.csr_matrix(penalty),
        fit_intercept=False,
        solver="irls-ls",
        gradient_tol=1e-9,
        step_size_tol=0.002,
        check_input=False,
    )
    timings = race(
        {
            "ours": lambda: maximise(design, negative_binomial(counts, offset), tolerance=1e-8).coefficients,
            "glum": lambda: glum.fit(matrix, counts.ravel(), offset=offset.ravel()).coef_.reshape(regions, terms),
        }
    )
    ours_seconds, mine = timings.pop("ours")
    limit_s = PATIENCE * timings["glum"][0]
    if not shutil.which("Rscript"):
        other = "R is not installed, so bam was not run"
    elif bam := by_bam(design, counts, offset, limit_s):
        timings["bam"] = bam
        other = ", ".join(f"{name} {seconds:.1f} s" for name, (seconds, _) in timings.items())
    else:
        other = f"bam was stopped after {limit_s:.0f} s"

    best = min(timings, key=lambda name: timings[name][0])
    difference = max(np.abs(mine - theirs).max() for _, theirs in timings.values())
    if difference > AGREEMENT:
        raise AssertionError(f"The coefficients differ by up to {difference:.4f}.")
    agreement = f"{mine.size:,} coefficients of {regions} {origin} regions differ by at most {difference:.4f}"
    return [Row("fire_fit", ours_seconds, timings[best][0], f"{best} ({other})", agreement)]
