"""Synthetic fire regions of the paper's size, with the predictors that a run would derive for them."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
import xarray as xr

from firehorizon.models.fire.options import PeriodOptions, PredictorOptions
from firehorizon.warehouse.fire_forests import predictor_dataset
from firehorizon.warehouse.fire_series import predictors
from firehorizon.warehouse.sources.sample.size import SIZES
from firehorizon.warehouse.sources.sample.truth import planted_truth
from firehorizon.warehouse.steps import Run


@dataclass(frozen=True)
class SampleRegion:
    """`training` and `tuning` hold a month a row; `climate` is `(predictor, scenario, climate_model, month)`."""

    training: pl.DataFrame
    tuning: pl.DataFrame
    climate: xr.DataArray


def sample_regions(count: int) -> list[SampleRegion]:
    truth, base_years, periods = (
        planted_truth(replace(SIZES["paper"], fire_regions=count)),
        PredictorOptions().base_years,
        PeriodOptions(),
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.parquet") for name in ("weather_monthly", "climate_monthly")}
        truth.weather.write_parquet(paths["weather_monthly"])
        truth.climate.write_parquet(paths["climate_monthly"])
        run = Run(paths, {}, None, Path(folder), print)
        observed = predictors(run, truth.weather, base_years)
        climate = predictors(run, run.query("staging/climate_timelines"), base_years)
    months, year = (
        observed.join(truth.fire_months, ["region", "month"]).sort("region", "month"),
        pl.col("month").dt.year(),
    )
    return [
        SampleRegion(
            rows.filter(year.is_between(*periods.training_years)),
            rows.filter(year.is_between(*periods.tuning_years)),
            predictor_dataset(climate.filter(region=name), "scenario", "climate_model").to_dataarray("predictor"),
        )
        for (name,), rows in months.group_by("region", maintain_order=True)
    ]
