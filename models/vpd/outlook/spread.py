"""How wide the forecast distribution of a season's VPD is."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from firehorizon.models.verification.folds import Fold, calendar_index
from firehorizon.models.vpd.forecast import TINY_HPA, Lognormal
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.outlook.cycle import calendar_sums, smooth


@dataclass(frozen=True)
class Parameters:
    """How many parameters a model spends, in effect, on one season of one location."""

    slope: float
    other: float

    def inflation(self, years: float, distance: np.ndarray) -> np.ndarray:
        """New squared errors over those in training, at this many standard deviations from the mean training time.

        Errors in training are too small by what the fit absorbed. New ones are larger by the error of the fit, most
        of all where the trend is carried beyond the training years.
        """
        return (years + self.other + self.slope * distance**2) / max(years - self.other - self.slope, 1)


def calibrate(
    observations: Observations, fold: Fold, by_lead: Iterable[tuple[np.ndarray, np.ndarray]], spent: Parameters
) -> Lognormal:
    """Give a fold's forecasts the relative error that the model made in training, for their location, season and lead.

    `by_lead` gives what is known and the forecast of the rest, as `(case, cell)`, for the starts `cases(fold)`.
    A region's spread comes from the errors of its own mean.
    """
    past, count = np.flatnonzero(fold.training), fold.training.sum()
    calendar, observed = calendar_index(observations.centres), observations.seasonal_vpd.astype(np.float32)
    found = []
    for lead, parts in enumerate(by_lead, 1):
        known, rest = map(observations.with_regions, parts)
        verified = np.flatnonzero(np.isin(past + lead, past, kind="table"))
        size = rest[verified]
        errors = observed[past[verified] + lead] - known[verified] - size
        error, size = (calendar_sums(np.square(values), calendar[past[verified]]) for values in (errors, size))
        relative = smooth(np.sqrt(error / (size + TINY_HPA**2)))[calendar[fold.starts]]
        inflation = spent.inflation(count / 12, (fold.starts + lead - past.mean()) / past.std())
        found.append(np.stack([known[count:], rest[count:], relative**2 * inflation[:, None]], dtype=np.float32))
    return Lognormal.of(*np.stack(found, axis=2))


def cases(fold: Fold) -> np.ndarray:
    """The seasons to forecast from: those of the training, which show the size of errors, and then the starts."""
    return np.concatenate([np.flatnonzero(fold.training), fold.starts])
