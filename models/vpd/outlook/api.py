"""The outlook on ordinary arrays."""

from firehorizon.models.vpd.api import MapModel
from firehorizon.models.vpd.outlook.model import outlook


class VPDOutlook(MapModel):
    """The calibrated outlook of three-month mean VPD: `outlook` in the tables.

    Keyword arguments are `max_lead_months` and `tercile_base_years`. Here synthetic VPD rises by 1 hPa a decade, so
    next year is almost sure to be in the driest third of the last 30:

    >>> import firehorizon, numpy as np, xarray as xr
    >>> time = xr.date_range("1991-01", periods=360, freq="MS")
    >>> grid = {"time": time, "lat": [32, 36], "lon": [-120, -115, -110]}
    >>> noise = np.random.default_rng(0).normal(0, 0.5, (2, 360, 2, 3))
    >>> sst = xr.DataArray(20 + noise[0], grid)
    >>> vpd = xr.DataArray(10 + np.arange(360)[:, None, None] / 120 + noise[1], grid)
    >>> next_year = firehorizon.VPDOutlook().fit(vpd, sst).predict().sel(lead_months=12)
    >>> round(next_year["vpd_hpa"].mean().item())
    13
    >>> bool((next_year["p_above"] > 0.9).all())
    True
    """

    model = outlook
