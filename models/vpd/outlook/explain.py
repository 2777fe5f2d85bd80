"""The latest outlook for each region: month by month, split by what drives it, and beside the years most like it."""

import numpy as np
import xarray as xr

from firehorizon.models.vpd.nino import nino34
from firehorizon.models.vpd.observations import months_after
from firehorizon.models.vpd.options import LeadOptions
from firehorizon.models.vpd.outlook.model import OutlookFit, observed_part, unobserved_part
from firehorizon.models.vpd.outlook.predictors import DRIVERS
from firehorizon.models.vpd.terciles import TERCILES, leaning, normals, tercile_shares

_SIMILAR_YEARS = 5
_FOLLOWING_MONTHS = 6


def monthly_forecast(fit: OutlookFit, options: LeadOptions) -> xr.Dataset:
    """Single months from `fit`'s one origin, by `months_ahead` and `region`.

    The trend's part of the departure is what the other drivers leave: the moving normal, with its bias, less the
    base period's mean.
    """
    observations, (origin,) = fit.observations, fit.origins
    forecast, regional = fit.forecast()[1][0], observations.vpd.values @ observations.region_shares
    normal = normals(regional, observations.months, options.tercile_base_years)[:, fit.calendar[origin + fit.ahead]]
    odds, departure = tercile_shares(forecast.cdf(normal[1:])), forecast.mean - normal[0]
    parts = {f"{driver}_hpa": part[0] for driver, part in _parts(fit, fit.origins).items()}
    columns = {
        "vpd_hpa": forecast.mean,
        "vpd_p10_hpa": forecast.quantile(0.1),
        "vpd_p90_hpa": forecast.quantile(0.9),
        "normal_hpa": normal[0],
        "departure_hpa": departure,
        **{f"p_{tercile}": share for tercile, share in zip(TERCILES, odds, strict=True)},
        "leaning": leaning(departure, *odds),
        "trend_hpa": departure - sum(parts.values()),
        **parts,
    }
    labels = {
        "months_ahead": fit.ahead,
        "region": observations.region_names,
        "observed_through": observations.months[origin],
        "valid_month": ("months_ahead", months_after(observations.months[origin], fit.ahead)),
        "nino34_c": _nino(fit, fit.origins)[0],
    }
    return xr.Dataset({name: (("months_ahead", "region"), values) for name, values in columns.items()}, labels)


def seasonal_drivers(fit: OutlookFit) -> xr.Dataset:
    """What each driver but the trend adds to the seasons. A season's observed months count as recent dryness."""
    parts = {
        driver: np.concatenate([unobserved_part(part, lead) for lead in fit.ahead.tolist()])
        for driver, part in _parts(fit, fit.origins).items()
    }
    from_trend = _from_trend(fit)
    parts["recent"] += np.concatenate([observed_part(from_trend, fit.origins, lead) for lead in fit.ahead.tolist()])
    variables = {f"{driver}_hpa": (("lead_months", "region"), part) for driver, part in parts.items()}
    labels = {"lead_months": fit.ahead, "region": fit.observations.region_names}
    return xr.Dataset(variables, {**labels, "nino34_c": _nino(fit, fit.origins)[0]})


def similar_years(fit: OutlookFit) -> xr.Dataset:
    """For each region, the past years that the model takes to be most like this one, and what followed them.

    Two years are alike if, at this time of year, each driver would have added the same to the region's coming months.
    So the state counts as far as it matters there. The record's first year has too little of a past to compare.
    """
    observations, (origin,) = fit.observations, fit.origins
    origins, following = np.arange(origin, 10, -12), np.arange(1, _FOLLOWING_MONTHS + 1)
    parts = np.stack(list(_parts(fit, origins).values()))[:, :, :_FOLLOWING_MONTHS]
    distance = np.sqrt(np.square(parts[:, 1:] - parts[:, :1]).sum(axis=0).mean(axis=1))
    closest = distance.argsort(axis=0, kind="stable")[:_SIMILAR_YEARS]
    chosen, region = origins[1:][closest], np.arange(len(observations.region_names))

    def followed(monthly: np.ndarray) -> np.ndarray:
        return monthly[chosen[..., None] + following, region[:, None]].mean(axis=2)

    columns = {
        "similar_month": observations.months[chosen],
        "distance_hpa": distance[closest, region],
        "nino34_c": _nino(fit, chosen),
        "first_month": observations.months[chosen + following[0]],
        "last_month": observations.months[chosen + following[-1]],
        "vpd_hpa": followed(observations.vpd.values @ observations.region_shares),
        "departure_from_trend_hpa": followed(_from_trend(fit)),
    }
    labels = {
        "rank": np.arange(1, _SIMILAR_YEARS + 1),
        "region": observations.region_names,
        "observed_through": observations.months[origin],
    }
    return xr.Dataset({name: (("rank", "region"), values) for name, values in columns.items()}, labels)


def _parts(fit: OutlookFit, origins: np.ndarray) -> dict[str, np.ndarray]:
    """What each driver would add to the coming months in the state of each origin: `(origin, month ahead, region)`."""
    cases, scale = fit.departures.cases(origins), fit.scale[fit.origins[0] + fit.ahead]
    return {
        driver: scale * fit.dynamics.forecast(cases.only(field)) @ fit.observations.region_shares
        for driver, field in DRIVERS.items()
    }


def _from_trend(fit: OutlookFit) -> np.ndarray:
    """Observed VPD less the moving normal, as `(month, region)`."""
    vpd = fit.observations.vpd.values
    return (vpd - fit.normal[: len(vpd)]) @ fit.observations.region_shares


def _nino(fit: OutlookFit, months: np.ndarray) -> np.ndarray:
    """The Niño 3.4 anomaly of the three months that end with each of these."""
    return nino34(fit.observations.fields["sst"])[months[..., None] - np.arange(3)].mean(axis=-1)
