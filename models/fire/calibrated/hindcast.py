"""The calibrated model and its two references, behind the interface of the hindcast loop."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xarray as xr

from firehorizon.models.fire.calibrated.record import climatology
from firehorizon.models.fire.calibrated.sets import Fits, summary


@dataclass
class CalibratedForecaster:
    """Predicts the models `calibrated`, `no_weather` and `climatology`, in months from the record's first on."""

    cutoff_ha: np.ndarray

    def fit(self, fires: xr.Dataset, weather: xr.Dataset) -> Self:
        self.record = fires
        self.models = {"calibrated": Fits(fires, weather), "no_weather": Fits(fires, weather, predictors=())}
        return self

    def predict(self, weather: xr.Dataset) -> xr.Dataset:
        months = weather["month"].values[weather["month"].values >= self.record["month"].values[0]]
        frequencies = climatology(self.record, self.cutoff_ha, months)
        rows = [
            summary(fits.given(weather, months), self.cutoff_ha)[list(frequencies)] for fits in self.models.values()
        ]
        return xr.concat([*rows, frequencies], xr.DataArray([*self.models, "climatology"], dims="model"))
