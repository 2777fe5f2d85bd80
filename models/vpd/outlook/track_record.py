"""The outlook's record for a region's mean, month by month and season by season, and the label that it earns."""

import numpy as np
import xarray as xr

from firehorizon.models.verification.folds import OVERLAP, Fold
from firehorizon.models.vpd.anomalies import at_leads
from firehorizon.models.vpd.distribution_skill import score_fold, scores_by_season
from firehorizon.models.vpd.hindcast import CASE, over_validation
from firehorizon.models.vpd.observations import SEASONS, Observations, months_after
from firehorizon.models.vpd.options import Validation, ValidationOptions, VpdOptions
from firehorizon.models.vpd.outlook.baselines import carry_trend
from firehorizon.models.vpd.outlook.model import in_months, seasons_and_months

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_USEFUL_SKILL = 0.2
_LEAST_SKILL = 0.02


def score_months(observations: Observations, validation: Validation, options: VpdOptions) -> xr.Dataset:
    """As `score_cases`, for single months of the regional means, with the outlook's values in hPa.

    Here `init_month` is the last observed month, and lead 1 the month after it.
    """
    values, leads = (observations.vpd.values @ observations.region_shares).astype(np.float32), options.max_lead_months

    def score(seasonal: Fold) -> xr.Dataset:
        fold, outlook = in_months(seasonal), seasons_and_months(observations, seasonal, options)[1]
        trend = carry_trend(values, observations.months, fold, leads)
        forecasts = {"outlook": outlook, "pooled_trend": trend}
        scored = score_fold(forecasts, values, observations.months, fold, {"regional_mean": np.asarray}, options)
        columns = {
            "vpd_hpa": outlook.mean,
            "vpd_p10_hpa": outlook.quantile(0.1),
            "vpd_p90_hpa": outlook.quantile(0.9),
            "pooled_trend_hpa": trend.mean,
            "observed_hpa": at_leads(values, fold.starts, leads),
        }
        origins, ahead = observations.months[fold.starts], np.arange(1, leads + 1)
        labels = {"init_month": origins, "lead_months": ahead, "valid_month": (CASE, months_after(origins, ahead))}
        scored.update({name: ((*CASE, "region"), column) for name, column in columns.items()})
        return scored.assign_coords(labels)

    return over_validation(score, observations, validation, options)


def monthly_hindcast(months: xr.Dataset) -> xr.Dataset:
    """The forecasts in the result of `score_months` that have been verified."""
    odds = months["probability"].sel(model="outlook", drop=True).to_dataset("tercile")
    rows = months.drop_dims(["model", "scale", "score", "skill", "tercile"])
    rows = rows.assign({f"p_{tercile}": values for tercile, values in odds.items()})
    return rows.where(rows["observed_hpa"].notnull()).rename(init_month="observed_through", lead_months="months_ahead")


def track_records(seasons: xr.Dataset, months: xr.Dataset, options: ValidationOptions, seed: int) -> list[xr.Dataset]:
    """The scores and the label of every season and month, from the results of `score_cases` and `score_months`."""
    return [
        _track_record(seasons, SEASONS, OVERLAP, options, seed).assign_coords(period="season"),
        _track_record(months, _MONTHS, 0, options, seed).assign_coords(period="month"),
    ]


def _track_record(
    scored: xr.Dataset, names: tuple[str, ...], overlap: int, options: ValidationOptions, seed: int
) -> xr.Dataset:
    calendar = {name: index for index, name in enumerate(names)}
    table = scores_by_season(scored.sel(scale=["regional_mean"]), ["outlook"], calendar, options, seed)
    table = table.isel(model=0, scale=0, drop=True).assign_coords(months_ahead=table["lead_months"] - overlap)
    trend_skill = 1 - (1 - table["mse_skill"]) / (1 - table["skill_over_trend"])
    beats_climatology = table["mse_skill"] >= _LEAST_SKILL
    beats_trend = (table["skill_over_trend_low"] > 0) & (table["skill_over_trend"] >= _LEAST_SKILL)
    rules = {
        "partly observed": table["months_ahead"] < 1,
        "useful": beats_climatology & beats_trend & (table["skill_over_trend"] >= _USEFUL_SKILL) & _is_best(scored),
        "slight": beats_climatology & beats_trend,
        "trend only": beats_climatology & (trend_skill >= _LEAST_SKILL),
    }
    conditions = [rule.broadcast_like(trend_skill).values for rule in rules.values()]
    label = trend_skill.dims, np.select(conditions, list(rules), "none shown")
    return table.assign(pooled_trend_mse_skill=trend_skill, track_record=label).rename(season="time_of_year")


def _is_best(scored: xr.Dataset) -> xr.DataArray:
    """Whether no baseline had a smaller squared error at any scale, by lead and region, in each season and in all."""
    in_season = scored["valid_month"].dt.month.values.T[:, None] == np.arange(1, 13)[:, None]
    chosen = np.concatenate([in_season, np.ones_like(in_season[:, :1])], axis=1).astype(np.float32)
    errors = scored["loss"].sel(score="mse_skill").transpose("model", "scale", "lead_months", "init_month", "region")
    totals = chosen @ np.nan_to_num(errors.values)
    is_best = totals[scored.indexes["model"].get_loc("outlook")] <= totals.min(axis=0)
    return xr.DataArray(is_best.all(axis=0), dims=("lead_months", "season", "region"))
