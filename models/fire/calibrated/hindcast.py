"""The calibrated model and monthly climatology, behind the interface of the hindcast loop."""

from typing import Self

import xarray as xr

from firehorizon.models.fire.calibrated.model import EVENTS, climatology, fit
from firehorizon.models.fire.months import calendar_of


class CalibratedForecaster:
    """Predicts the models `calibrated` and `climatology`."""

    def fit(self, fires: xr.Dataset, weather: xr.Dataset) -> Self:
        self.regression, self.frequencies = fit(fires, weather), climatology(fires)
        return self

    def predict(self, weather: xr.Dataset) -> xr.Dataset:
        calibrated, usual = self.regression.predict(weather), self.frequencies[..., calendar_of(weather)]
        frequencies = calibrated.copy(data={f"p_{event}": p for event, p in zip(EVENTS, usual, strict=True)})
        return xr.concat([calibrated, frequencies], xr.DataArray(["calibrated", "climatology"], dims="model"))
