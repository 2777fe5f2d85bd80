"""The paper's LIM, for use on one's own arrays."""

from firehorizon.models.vpd.api import MapModel
from firehorizon.models.vpd.lim.models import with_trend


class LIM(MapModel):
    """The linear inverse model of Breeden et al. (2025), trend included: `lim` in the tables.

    Keyword arguments are keys of `[vpd]` in the settings, such as `lag_months` or `max_lead_months`. Here synthetic
    VPD follows a four-year oscillation of SST, which the LIM carries on:

    >>> import firehorizon, numpy as np, xarray as xr
    >>> time = xr.date_range("1990-01", periods=360, freq="MS")
    >>> grid = {"time": time, "lat": [32, 36], "lon": [-120, -115, -110]}
    >>> phase = 2 * np.pi * np.arange(360)[:, None, None] / 48
    >>> noise = np.random.default_rng(0).normal(0, 0.2, (2, 360, 2, 3))
    >>> sst = xr.DataArray(20 + np.cos(phase) + noise[0], grid)
    >>> vpd = xr.DataArray(10 - np.sin(phase) + noise[1], grid)
    >>> forecast = firehorizon.LIM().fit(vpd, sst).predict()
    >>> forecast["anomaly_hpa"].dims
    ('lead_months', 'lat', 'lon')
    >>> round(forecast["anomaly_hpa"].sel(lead_months=12).mean().item())
    1
    """

    model = with_trend
