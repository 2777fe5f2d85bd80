"""What the outlook forecasts from: standardised monthly departures of VPD, soil moisture and SST."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.signal import lfilter

from firehorizon.models.verification.folds import calendar_index
from firehorizon.models.vpd.anomalies import fit_baseline
from firehorizon.models.vpd.eofs import Field, State, fit_eofs
from firehorizon.models.vpd.nino import nino34
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.outlook.cycle import harmonics
from firehorizon.models.vpd.outlook.neighbours import at_nearest

DRIVERS = {"ocean": "sst", "soil": "soil_moisture", "recent": "vpd"}
"""The field behind each part of a forecast."""
WAVES = harmonics(1)
_OCEAN_EOFS = 8
_SIZES = (4, 6, 8, 12, 16)
_MOST_DEVIATIONS = 5.0
"""A wilder month counts as this many standard deviations, so one bad value cannot drive a forecast."""


@dataclass(frozen=True)
class Predictors:
    """What is known at the end of each of some months, the cases. Every predictor belongs to one field."""

    calendar: np.ndarray
    local: np.ndarray
    """`(case, predictor, cell)`: the cell's own VPD and soil moisture."""
    local_fields: np.ndarray
    ocean: np.ndarray
    """`(case, predictor)`: SST patterns and the tropical Pacific's tendency, each by time of year."""
    state: np.ndarray
    """`(case, component)`: the leading PCs of every field, VPD's first."""
    state_fields: np.ndarray

    def only(self, field: str) -> Self:
        """As if the other fields were normal. Forecasts are linear, so those from each field alone add up."""
        return replace(
            self,
            local=self.local * (self.local_fields == field)[:, None],
            ocean=self.ocean * (field == "sst"),
            state=self.state * (self.state_fields == field),
        )


class Departures:
    """Series over every month of the record. Only the `training` months have shaped how they are measured.

    `vpd (month, cell)` is the standardised departure from the moving normal. Other fields lose a straight line.
    """

    def __init__(self, observations: Observations, training: np.ndarray, vpd: np.ndarray) -> None:
        self.training, self.calendar = training, calendar_index(observations.months)
        self.area, self.vpd = observations.area_shares, vpd.astype(np.float32)
        line = fit_baseline(observations.months, training, np.linspace(0, 1, len(training)))

        def standard(values: np.ndarray) -> np.ndarray:
            anomalies, rounding = line.anomalies(values), 1e-6 * np.abs(values[training]).max() + 1e-30
            return standardize(anomalies, anomalies[training].std(axis=0) + rounding)

        def principal_components(name: str, values: np.ndarray) -> State:
            field = Field(name, observations.vpd.copy(data=values))
            return fit_eofs(field, fit_baseline(observations.months, training), 1.0, eof_count(name, self.sizes[-1]))

        self.sizes = [size for size in _SIZES if 2.5 * size <= training.sum() / 12 or size == _SIZES[0]]
        """The sizes of LIM that the record supports: about one component for each training year."""
        self.nino = standard(np.nan_to_num(nino34(observations.fields["sst"]))[:, None])
        eofs = [principal_components("vpd", vpd)]
        eofs.append(fit_eofs(observations.monthly["sst"], line, 1.0, max(self.sizes[-1], _OCEAN_EOFS)))
        self.soil = None
        if "soil_moisture" in observations.fields:
            soil = standard(at_nearest(observations.fields["soil_moisture"], observations.vpd))
            if np.abs(soil[training]).max() > 1e-3:
                self.soil = soil.astype(np.float32)
                eofs.append(principal_components("soil_moisture", soil))
        self.state = np.hstack([found.pcs / np.sqrt(found.shares[0]) for found in eofs])
        """`(month, component)`, in standard deviations of each field's first PC."""
        self.state_fields = np.concatenate([found.field for found in eofs])
        self.state_eofs = np.concatenate([found.eof for found in eofs])
        self.patterns = (eofs[0].regression @ vpd * np.sqrt(eofs[0].shares[0])).astype(np.float32)
        """`(eof, cell)`: `vpd` per unit of each of its PCs."""

    def components(self, size: int) -> np.ndarray:
        """The positions in the state of the components that a LIM of this size has."""
        return np.flatnonzero(self.state_eofs <= [eof_count(field, size) for field in self.state_fields])

    def in_training(self, values: np.ndarray) -> np.ndarray:
        """`values (month, ...)` with the held-out months set to zero, which is normal."""
        return (values.T * self.training).T

    def training_cases(self) -> Predictors:
        """The training months. No running mean carries a held-out value into them."""
        return self._predictors(np.flatnonzero(self.training), self.training)

    def cases(self, origins: np.ndarray) -> Predictors:
        """The origins of forecasts, each seeing every month up to itself."""
        return self._predictors(origins, np.ones_like(self.training))

    def _predictors(self, months: np.ndarray, is_seen: np.ndarray) -> Predictors:
        def recent(values: np.ndarray, memory_months: float) -> np.ndarray:
            """The running mean of `values (month, ...)`, whose weights fall by e in this many months."""
            decay = np.exp(-1 / memory_months)
            seen = (values * is_seen[:, None])[: months.max() + 1]
            return lfilter(np.array([1 - decay], seen.dtype), np.array([1, -decay], seen.dtype), seen, axis=0)[months]

        # Products with a cell's traits let coefficients that all cells share suit different climates.
        month, season = self.vpd[months], recent(self.vpd, 3)
        past = self.in_training(self.vpd)
        memory = self._trait(past[1:] * past[:-1])
        local = {"vpd": [month, season, recent(self.vpd, 12), month * memory, season * memory]}
        if self.soil is not None:
            coupling = self._trait(past * self.soil)
            local["soil_moisture"] = [self.soil[months], recent(self.soil, 4), self.soil[months] * coupling]
        tendency = 2 * (self.nino[months] - recent(self.nino, 4))
        ocean = np.hstack([recent(self.state[:, self.state_fields == "sst"][:, :_OCEAN_EOFS], 2), tendency])
        by_season = ocean[:, :, None] * WAVES[self.calendar[months], None]
        return Predictors(
            calendar=self.calendar[months],
            local=np.stack([values for group in local.values() for values in group], axis=1, dtype=np.float32),
            local_fields=np.array([field for field, group in local.items() for _ in group]),
            ocean=by_season.reshape(len(months), -1).astype(np.float32),
            state=self.state[months].astype(np.float32),
            state_fields=self.state_fields,
        )

    def _trait(self, products: np.ndarray) -> np.ndarray:
        """How a cell's correlation differs from the mean of all cells', in steps of 0.3."""
        correlation = products.sum(axis=0) / self.training.sum()
        return ((correlation - correlation @ self.area) / 0.3).astype(np.float32)


def eof_count(field: str, size: int) -> int:
    """A LIM has `size` EOFs each of VPD and SST, and half as many of soil moisture."""
    return size // 2 if field == "soil_moisture" else size


def standardize(anomalies: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.clip(anomalies / scale, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
