"""The verification of every VPD model."""

from collections.abc import Mapping

import polars as pl

from firehorizon.models.vpd.distribution_skill import reliability_table, score_cases, skill_table
from firehorizon.models.vpd.forecast import Model
from firehorizon.models.vpd.hindcast import hindcast, make_folds, regional_rows
from firehorizon.models.vpd.lim.diagnostics import validity
from firehorizon.models.vpd.lim.models import DETRENDED_MODELS, PAPER_MODELS
from firehorizon.models.vpd.options import Validation, VpdOptions
from firehorizon.models.vpd.outlook.track_record import monthly_hindcast, score_months, track_records
from firehorizon.models.vpd.registry import MODELS
from firehorizon.models.vpd.skill import score
from firehorizon.orchestration.assets.vpd_inputs import INPUTS, read_observations
from firehorizon.warehouse.catalog.schema import Table
from firehorizon.warehouse.catalog.vpd import VPD_HINDCAST, VPD_SKILL, VPD_SKILL_GRID
from firehorizon.warehouse.catalog.vpd_diagnostics import VPD_LIM_FITS
from firehorizon.warehouse.catalog.vpd_outlook import (
    VPD_MONTHLY_HINDCAST,
    VPD_OUTLOOK_RELIABILITY,
    VPD_OUTLOOK_SKILL,
    VPD_TRACK_RECORD,
)
from firehorizon.warehouse.steps import Outputs, Rows, Run, step

_TABLES = (
    *(VPD_HINDCAST, VPD_SKILL, VPD_SKILL_GRID, VPD_LIM_FITS),
    *(VPD_OUTLOOK_SKILL, VPD_OUTLOOK_RELIABILITY, VPD_MONTHLY_HINDCAST, VPD_TRACK_RECORD),
)


@step("vpd", "vpd", whole_years=INPUTS, writes=_TABLES, options=[VpdOptions], is_seeded=True)
def hindcast_vpd(run: Run) -> Outputs:
    """Hindcasts every VPD model on held-out years, in each validation, and scores it."""
    options, observations = run.options(VpdOptions), read_observations(run)
    rows: dict[Table, list[Rows]] = {table: [] for table in _TABLES}
    fits = validity(observations, "whole_record", [observations.latest], options)
    by_region = []

    def score_means(models: Mapping[str, Model], validation: Validation) -> None:
        hindcasts = hindcast(observations, models, validation, options)
        regional, gridded = score(hindcasts, observations, options, run.seed("bootstrap", validation))
        by_region.append(hindcasts.drop_dims("cell"))
        rows[VPD_SKILL].append(regional)
        rows[VPD_SKILL_GRID] += gridded

    def score_distributions(models: Mapping[str, Model], validation: Validation) -> None:
        scored, seed = score_cases(observations, models, validation, options), run.seed("bootstrap", validation)
        rows[VPD_OUTLOOK_SKILL].append(skill_table(scored, options, seed))
        rows[VPD_OUTLOOK_RELIABILITY].append(reliability_table(scored))
        months = score_months(observations, validation, options)
        rows[VPD_MONTHLY_HINDCAST].append(monthly_hindcast(months))
        rows[VPD_TRACK_RECORD] += track_records(scored, months, options, seed)

    with_trend = {name: model for name, model in PAPER_MODELS.items() if name not in DETRENDED_MODELS}
    for validation in options.validations:
        others = {} if validation == "paper" else {name: m for name, m in MODELS.items() if name not in PAPER_MODELS}
        score_means(DETRENDED_MODELS, validation)
        score_means(with_trend | others, validation)
        if others:
            score_distributions(others, validation)
        fits += validity(observations, validation, make_folds(observations.centres, validation, options), options)
        observations.fits.clear()
    return {**rows, VPD_LIM_FITS: pl.DataFrame(fits), VPD_HINDCAST: regional_rows(by_region)}
