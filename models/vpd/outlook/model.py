"""The outlook: a moving normal, corrected by its recent errors, plus a forecast of the departure from it.

It forecasts single months, from the end of an `origin` month. Seasons are their means, so the two always agree, and the
observed months of a season count exactly. The season that starts at month `i` has its origin in month `i + 2`.
"""

from dataclasses import replace
from functools import partial, reduce

import numpy as np

from firehorizon.models.verification.folds import OVERLAP, Fold
from firehorizon.models.vpd.forecast import TINY_HPA, Lognormal, once_per_fold
from firehorizon.models.vpd.observations import Observations
from firehorizon.models.vpd.options import VpdOptions
from firehorizon.models.vpd.outlook.calibration import Parameters, RealTimeErrors, relative_variance, trailing_means
from firehorizon.models.vpd.outlook.dynamics import Dynamics
from firehorizon.models.vpd.outlook.predictors import Departures, standardize
from firehorizon.models.vpd.outlook.trend import known_at, moving_normal

_PARAMETERS = Parameters(slope=0.5, other=3.5)
"""Those of the trend, and about 1.5 for the penalised regressions."""


def outlook(observations: Observations, fold: Fold, options: VpdOptions) -> Lognormal:
    """The forecast to act on, for three-month means."""
    return seasons_and_months(observations, fold, options)[0]


@once_per_fold
def seasons_and_months(observations: Observations, fold: Fold, options: VpdOptions) -> tuple[Lognormal, Lognormal]:
    """The result of `OutlookFit.forecast`."""
    return OutlookFit(observations, fold, options.max_lead_months).forecast()


def in_months(fold: Fold) -> Fold:
    """A fold of seasons as one of months: the origins of its starts, and the months of its training seasons."""
    return Fold(fold.starts + OVERLAP, np.convolve(fold.training, np.ones(3)) > 0)


def unobserved_part(months: np.ndarray, lead: int) -> np.ndarray:
    """What the months after an origin, `(case, month ahead, ...)`, add to the season at this lead."""
    return months[:, max(lead - 3, 0) : lead].sum(axis=1) / 3


def observed_part(monthly: np.ndarray, origins: np.ndarray, lead: int) -> np.ndarray:
    """What the months up to each origin add to the season at this lead, from `monthly (month, ...)`."""
    return monthly[origins[:, None] - np.arange(3 - lead)].sum(axis=1) / 3


class OutlookFit:
    """The outlook as one fold learns it, for `horizon` months after each origin."""

    def __init__(self, observations: Observations, fold: Fold, horizon: int) -> None:
        self.observations, self.ahead = observations, np.arange(1, horizon + 1)
        self.origins, self.training = in_months(fold).starts, in_months(fold).training
        if RealTimeErrors not in observations.fits:
            observations.fits[RealTimeErrors] = RealTimeErrors(observations)
        self.errors: RealTimeErrors = observations.fits[RealTimeErrors]
        vpd, nearby = observations.vpd.values, self.errors.nearby
        self.fit_normal = partial(moving_normal, vpd, observations.months, nearby=nearby)

        times, past = np.arange(len(vpd) + horizon), np.flatnonzero(self.training)
        lines = self.fit_normal(self.training[None])
        self.calendar = lines.calendar(times)
        self.normal = lines.at(times[None])[0].astype(np.float32)
        """`(month, cell)`: the moving normal of the training months, carried past the record."""
        departures = vpd - self.normal[: len(vpd)]
        variance = relative_variance(self.normal[past], departures[past], self.calendar[past])
        has_varied = lines.slope[0] != 0
        deviation = np.sqrt(variance * has_varied).astype(np.float32)
        self.scale = np.maximum(self.normal * deviation[self.calendar], TINY_HPA)
        """`(month, cell)`: the standard deviation about the normal, which grows with it."""
        self.departures = Departures(observations, self.training, standardize(departures, self.scale[: len(vpd)]))
        self.past = self.departures.training_cases()
        self.dynamics = Dynamics(self.departures, self.past, nearby, horizon)

    def forecast(self) -> tuple[Lognormal, Lognormal]:
        """Seasons as `(start, lead, location)`, and single months as `(start, month ahead, region)`."""
        regions, with_regions = self.observations.regions, self.observations.with_regions
        valid = self.origins[:, None] + self.ahead
        departure = self.scale[valid] * self.dynamics.forecast(self.departures.cases(self.origins))
        months = with_regions(np.maximum(self._level(valid) + departure, TINY_HPA).astype(np.float32))
        observed = with_regions(self.observations.vpd.values.astype(np.float32))
        known = np.stack([observed_part(observed, self.origins, lead) for lead in self.ahead.tolist()], axis=1)
        rest = np.stack([unobserved_part(months, lead) for lead in self.ahead.tolist()], axis=1)

        of_seasons, of_months = self._training_variance(observed)
        inflation = _PARAMETERS.inflation(self.training[None], valid).astype(np.float32)[..., None]
        start = self.calendar[self.origins]
        of_seasons = of_seasons[start] * inflation * self._widening(valid, 3)
        of_months = of_months[start] * inflation * self._widening(valid, 1)[..., regions]
        months = months[..., regions]
        return Lognormal.of(known, rest, of_seasons), Lognormal.of(np.zeros_like(months), months, of_months)

    def _level(self, valid: np.ndarray) -> np.ndarray:
        """The moving normal, refitted at each origin, plus its recent bias: `(origin, month ahead, cell)`."""
        known = known_at(self.training, self.origins)
        lines = self.fit_normal(known)
        # The bias is that of a line fitted to the past alone. In cross-validation, later years hold the line too.
        past_share = (self.origins + 1) / known.sum(axis=1)
        bias = self.errors.bias(self.origins) * past_share[:, None, None] * (lines.slope != 0)
        return replace(lines, mean=lines.mean * (1 + bias)).at(valid)

    def _training_variance(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The relative variance of errors in training, of seasons at locations and of months in regions.

        Both are `(calendar month of the origin, lead, ...)`. A region's comes from the errors of its own mean.
        """
        past, regions = np.flatnonzero(self.training), self.observations.regions
        is_verified = np.ones(len(past), bool)
        months: list[np.ndarray] = []
        errors: list[np.ndarray] = []
        of_seasons, of_months = [], []
        for lead, standardised in enumerate(self.dynamics.month_by_month(self.past), start=1):
            valid = past + lead
            is_verified &= np.isin(valid, past, kind="table")
            month = self.observations.with_regions(self.normal[valid] + self.scale[valid] * standardised)
            error = observed.take(valid, axis=0, mode="clip") - month
            months, errors = [*months[-2:], month], [*errors[-2:], error]
            # A season is the last three of these months. Cases that reach a held-out month join no calendar month.
            calendar = np.where(is_verified, self.past.calendar, -1)
            of_seasons.append(relative_variance(reduce(np.add, months), reduce(np.add, errors), calendar))
            of_months.append(relative_variance(month[:, regions], error[:, regions], calendar))
        return np.stack(of_seasons, axis=1), np.stack(of_months, axis=1)

    def _widening(self, valid: np.ndarray, span: int) -> np.ndarray:
        """By how much the normal's recent errors, in means of `span` months, have outgrown those in training."""
        past = np.flatnonzero(trailing_means(self.training, span) == 1)
        normal = trailing_means(self.normal, span)[past]
        error = trailing_means(self.observations.vpd.values.astype(np.float32), span)[past] - normal
        expected = relative_variance(normal, error, self.calendar[past + span - 1])
        by_month = self.observations.with_regions(self.errors.widening(self.origins, expected, span))
        return by_month[np.arange(len(valid))[:, None], self.calendar[valid]]
