"""The calibrated fire model for ordinary xarray data."""

from typing import Self

import numpy as np
import xarray as xr

from firehorizon.models.errors import InputError, TooLittleData
from firehorizon.models.fire.calibrated.ahead import forecast_ahead
from firehorizon.models.fire.calibrated.fit import fit
from firehorizon.models.fire.calibrated.forecast import Forecast
from firehorizon.models.fire.calibrated.predictors import PREDICTORS, VARIABLES
from firehorizon.models.fire.calibrated.record import cutoffs_ha, fire_record
from firehorizon.models.fire.months import years_of
from firehorizon.models.fire.options import SizeOptions

_PLACE = ("area_km2", "lat", "lon")
_PLAUSIBLE = {"tas_c": (-70, 60), "pr_mm": (0, 10_000)}
_FEWEST_MONTHS = 60


class FireModel:
    """The number and sizes of large fires by region and month, given the weather or ahead of it.

    A large fire is above `large_fire_ha`. A very large one is above `cutoff_ha`, or else above that percentile of
    its region's large fires. With `use_weather=False` this is the no-weather baseline.

    Here hot months are made to have more fires, and the model finds that:

    >>> import numpy as np, xarray as xr
    >>> from firehorizon import FireModel
    >>> random = np.random.default_rng(0)
    >>> time = xr.date_range("1990-01", "2019-12", freq="MS")
    >>> weather = xr.Dataset(
    ...     {
    ...         "tas_c": (("region", "time"), random.normal(15, 1, (2, 360))),
    ...         "pr_mm": (("region", "time"), random.gamma(4, 10, (2, 360))),
    ...         "area_km2": ("region", [90_000, 60_000]),
    ...         "lat": ("region", [44, 36]),
    ...         "lon": ("region", [-116, -110]),
    ...     },
    ...     {"region": ["north", "south"], "time": time},
    ... )
    >>> counts = random.poisson(np.exp(0.5 * (weather.tas_c.values - 15))).ravel()
    >>> region, month = np.divmod(np.repeat(np.arange(720), counts), 360)
    >>> fires = xr.Dataset(
    ...     {
    ...         "region": ("fire", weather.region.values[region]),
    ...         "time": ("fire", time[month]),
    ...         "area_ha": ("fire", 405 + random.lognormal(7, 1.5, counts.sum())),
    ...     }
    ... )
    >>> model = FireModel().fit(fires, weather, years=(1990, 2014))
    >>> later = model.predict(weather).sel(time=slice("2015", None))
    >>> bool(xr.corr(np.log(later.fires_expected), weather.tas_c) > 0.9)
    True
    >>> dict(model.predict().p_very_large_fire.sizes)  # the 12 months after the weather ends
    {'region': 2, 'time': 12}
    >>> list(model.simulate(draws=100))
    ['draw', 'region', 'time', 'area_ha']
    """

    def __init__(
        self,
        large_fire_ha: float = 404,
        cutoff_percentile: float = 95,
        cutoff_ha: float | None = None,
        use_weather: bool = True,
    ) -> None:
        sizes = {"large_fire_ha": large_fire_ha, "cutoff_percentile": cutoff_percentile, "cutoff_ha": cutoff_ha}
        self._sizes = SizeOptions.model_validate(sizes)
        self._predictors = PREDICTORS if use_weather else ()

    def fit(self, fires: xr.Dataset, weather: xr.Dataset, years: tuple[int, int] | None = None) -> Self:
        """Learn from the first to the last of `years`, in which the list of fires must be complete.

        `fires` has the `region`, `time` and `area_ha` of each fire, along one dimension. `weather` has monthly `tas_c`
        and `pr_mm` by `region` and `time`, and each region's `area_km2`, `lat` and `lon`. It may add `huss_g_per_kg`,
        `wind_m_per_s`, `wind_max_m_per_s` and `vpd_hpa`. By default `years` run from the first fire to the last.
        """
        _require(fires, "fires", ("region", "time", "area_ha"))
        _require(weather, "weather", _PLACE)
        self._weather = _monthly(weather)
        places = weather[list(_PLACE)].reset_coords()[list(_PLACE)]
        if not (np.isfinite(places.to_dataarray()).all() and (places["area_km2"] > 0).all()):
            raise InputError("Every region of `weather` needs a `lat`, a `lon` and an `area_km2` above zero.")
        listed = xr.Dataset({"region": ("fire", fires["region"].values), "area_ha": ("fire", fires["area_ha"].values)})
        listed["month"] = ("fire", _months(fires, "fires"))
        if not np.isfinite(listed["area_ha"]).all():
            raise InputError("`fires` has a fire with no `area_ha`. Drop it, or give it one.")
        if unknown := sorted(set(listed["region"].values.tolist()) - set(weather["region"].values.tolist()), key=str):
            raise InputError(f"`fires` has regions that `weather` lacks, such as {unknown[0]!r}. Drop or rename them.")
        if years is None and not listed.sizes["fire"]:
            raise InputError("`fires` is empty, so give the `years` that had no fire.")

        first, last = years or (years_of(listed.set_coords("month")).min(), years_of(listed.set_coords("month")).max())
        months = self._weather["month"].sel(month=slice(str(first), str(last))).values
        if len(months) < _FEWEST_MONTHS:
            raise TooLittleData(f"`weather` has {len(months)} months in {first}-{last}, and needs {_FEWEST_MONTHS}.")
        record = fire_record(listed, places, months, self._sizes.large_fire_ha)
        self._fit = fit(record, self._weather, self._predictors)
        self.cutoff_ha = xr.DataArray(cutoffs_ha(record, self._sizes), {"region": self._fit.regions})
        return self

    def predict(self, weather: xr.Dataset | None = None) -> xr.Dataset:
        """`fires_expected`, `area_expected_ha`, `p_large_fire` and `p_very_large_fire` by `region` and `time`.

        They are for each month of `weather`, whose first two years take the weather before them as normal. Without
        `weather` they are the outlook for the 12 months after the weather that `fit` was given.
        """
        rows = self._forecast(weather).summary(self.cutoff_ha.values)
        return rows.rename(month="time").assign_coords(cutoff_ha=self.cutoff_ha)

    def simulate(self, weather: xr.Dataset | None = None, draws: int = 1000, seed: int = 0) -> xr.Dataset:
        """The `draw` (from 1), `region`, `time` and `area_ha` of each fire in joint draws of what `predict` covers."""
        if draws < 1:
            raise InputError("`draws` must be at least 1.")
        forecast = self._forecast(weather)
        parts = zip(*forecast.simulate(draws, np.random.default_rng(seed)), strict=True)
        draw, region, month, area_ha = map(np.concatenate, parts)
        fires = {"draw": draw + 1, "region": self._fit.regions[region], "time": forecast.months[month]}
        return xr.Dataset({name: ("fire", values) for name, values in (fires | {"area_ha": area_ha}).items()})

    def _forecast(self, weather: xr.Dataset | None) -> Forecast:
        if not hasattr(self, "_fit"):
            raise InputError("Call `fit` first.")
        if weather is None:
            return forecast_ahead(self._fit, self._weather)
        _require(weather, "weather", tuple(self._fit.normals.weather))
        monthly = _monthly(weather)
        if absent := [name for name in self._fit.regions.tolist() if name not in monthly["region"]]:
            raise InputError(f"`weather` lacks regions that were fitted, such as {absent[0]!r}.")
        return Forecast.given(self._fit, monthly.sel(region=self._fit.regions), monthly["month"].values)


def _require(data: xr.Dataset, label: str, names: tuple[str, ...]) -> None:
    if absent := [name for name in names if name not in data.variables]:
        raise InputError(f"`{label}` lacks {', '.join(f'`{name}`' for name in absent)}.")


def _months(data: xr.Dataset, label: str) -> np.ndarray:
    """The month of each `time`, in any calendar."""
    if data["time"].dtype.kind not in "MO" or data["time"].isnull().any():
        raise InputError(f"`time` of `{label}` must hold dates, with none missing.")
    return (12 * (data["time"].dt.year.values - 1970) + data["time"].dt.month.values - 1).astype("datetime64[M]")


def _monthly(weather: xr.Dataset) -> xr.Dataset:
    """The weather by `(region, month)`, after checking it."""
    _require(weather, "weather", ("region", "time", *_PLAUSIBLE))
    weather = weather.sortby("time")
    months = _months(weather, "weather")
    if (np.diff(months).astype(int) != 1).any():
        raise InputError("`weather` needs one value for each month, with none skipped. Resample or fill it first.")
    names = [name for name in (*VARIABLES, "vpd_hpa") if name in weather]
    for name in names:
        if set(weather[name].dims) != {"region", "time"}:
            raise InputError(f"`{name}` must have the dimensions `region` and `time`, not {weather[name].dims}.")
        low, high = _PLAUSIBLE.get(name, (0, 200))
        if name != "vpd_hpa" and not ((weather[name] >= low) & (weather[name] <= high)).all():
            raise InputError(f"`{name}` has gaps, or values outside {low} to {high}. Its name gives its unit.")
    variables = {
        name: (("region", "month"), weather[name].transpose("region", "time").values.astype(float)) for name in names
    }
    return xr.Dataset(variables, {"region": weather["region"].values, "month": months})
