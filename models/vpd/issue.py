"""The forecast from the latest season, by any model, set against the normal."""

import xarray as xr

from firehorizon.models.vpd.forecast import EVERYWHERE, Forecast, baseline_of
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.terciles import latest_normals, leaning, tercile_shares


def issue(observations: Observations, forecast: Forecast, options: LeadOptions) -> tuple[xr.Dataset, xr.Dataset]:
    """A forecast from `observations.latest`, by lead and region and by lead and cell."""
    baseline = baseline_of(forecast, observations, observations.latest)
    normal = latest_normals(observations, options)[:, None]
    low, high = forecast.interval(EVERYWHERE) - baseline
    below, middle, above = tercile_shares(forecast.cdf(normal[1:]))
    columns = {
        "anomaly_hpa": forecast.mean - baseline,
        "vpd_hpa": forecast.mean.clip(0),
        "baseline_hpa": baseline,
        "normal_hpa": normal[0],
        "p10_hpa": low,
        "p90_hpa": high,
        "p_below": below,
        "p_normal": middle,
        "p_above": above,
    }
    variables = {name: (("init_month", "lead_months", "location"), values) for name, values in columns.items()}
    labels = observations.labels(observations.latest.starts, options.max_lead_months)
    rows = xr.Dataset(variables, labels).isel(init_month=0)
    regional = rows.isel(location=observations.regions).rename(location="region")
    words = leaning(forecast.mean - normal[0], below, middle, above)[0, :, observations.regions]
    regional["leaning"] = ("lead_months", "region"), words
    gridded = rows.isel(location=observations.cells).rename(location="cell")
    return (
        regional.assign_coords(region=observations.region_names),
        gridded.assign_coords(lat=observations.vpd["lat"], lon=observations.vpd["lon"]),
    )
