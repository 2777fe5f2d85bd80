"""Whether forecasts of opportunity verify better than the others, where, and from which starts (Figs. 10 to 12)."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from firehorizon.models.parallel import thread_map
from firehorizon.models.verification.acc_bootstrap import Resamples
from firehorizon.models.verification.bootstrap import bounds
from firehorizon.models.verification.folds import calendar_index, years_of
from firehorizon.models.verification.scores import Moments, defined_shares, moments
from firehorizon.models.vpd.observations import SEASONS, Observations
from firehorizon.models.vpd.options import VpdOptions

MIN_CASES = 10
"""Fewer forecasts than this, which overlap in time, give no useful correlation."""
_STRENGTHS = ("weak", "moderate", "strong")
NINO_CLASSES = (*(f"{s} La Niña" for s in _STRENGTHS[::-1]), "neutral", *(f"{s} El Niño" for s in _STRENGTHS))
_SCORES = ("sfo_starts", "acc_sfo", "acc_other", "gain_low", "gain_high")
_NINO_EDGES_C = (-1.5, -1.0, -0.5, 0.5, 1.0, 1.5)


@dataclass(frozen=True)
class _Cases:
    """The verified hindcasts of one lead in some cells, and how their starts rank in one region."""

    forecast: np.ndarray
    observed: np.ndarray
    year: np.ndarray
    shares: np.ndarray
    stronger_pct: np.ndarray

    def acc(self, top_pct: int) -> np.ndarray:
        """The correlation of the SFOs and of the others, as `(2, model, cell)`."""
        sums = moments(self.forecast, self.observed, self.stronger_pct >= top_pct, 2)
        return _if_enough(sums.acc, sums)

    def mean(self, acc: np.ndarray) -> np.ndarray:
        """Over the region's cells that have a correlation."""
        area = ~np.isnan(acc) @ self.shares
        return np.clip(np.nan_to_num(acc) @ self.shares / np.where(area > 0, area, np.nan), -1, 1)

    def yearly(self, top_pct: int, years: int) -> list[Moments]:
        """Sums of the first model, for the SFOs and for the others."""
        is_sfo = self.stronger_pct < top_pct
        return [moments(self.forecast[:1], self.observed, np.where(c, self.year, -1), years) for c in (is_sfo, ~is_sfo)]


def score_opportunities(
    hindcast: xr.Dataset, sfo: xr.Dataset, observations: Observations, options: VpdOptions, seed: int
) -> tuple[xr.Dataset, list[xr.Dataset], xr.Dataset]:
    """Regional skill by share of starts, regional skill by class of start, and maps.

    The first model of `hindcast` is the unfiltered one, and only its gain is tested.
    """
    shares, models = observations.region_shares, hindcast["model"].values
    forecast, observed = hindcast["forecast"].values, hindcast["observed"].values
    year = years_of(sfo["init_month"].values)
    year -= year[0]
    resamples = Resamples(year[-1] + 1, options.bootstrap_draws, seed)
    tops = sorted({options.sfo_top_pct, *options.sfo_sensitivity_pct})
    groupings, stronger = _groupings(sfo), sfo["stronger_starts_pct"].values

    def cases(lead: int, region: int, cells: np.ndarray) -> _Cases:
        f, o = forecast[:, :-lead, lead - 1, cells], observed[:-lead, lead - 1, cells]
        rank = stronger[:-lead, lead - 1, region]
        return _Cases(np.ascontiguousarray(f), np.ascontiguousarray(o), year[:-lead], shares[cells, region], rank)

    def regional(task: tuple[int, int]) -> list[np.ndarray]:
        inside = cases(*task, np.flatnonzero(shares[:, task[1]]))
        by_class = [_by_class(inside, kind, len(names), options) for names, kind in groupings.values()]
        return [np.array([_by_share(inside, top, resamples, options) for top in tops]), *by_class]

    def mapped(task: tuple[int, int]) -> np.ndarray:
        return _map(cases(*task, np.arange(len(shares))), resamples, options)

    leads, regions = sfo["lead_months"].values, range(shares.shape[1])
    map_leads = np.intersect1d(leads, options.sfo_map_leads).astype(int)
    by_share, *by_class = zip(*thread_map(regional, [(a, b) for a in leads for b in regions]), strict=True)
    maps = thread_map(mapped, [(a, b) for a in map_leads for b in regions])
    where = {"lead_months": leads, "region": observations.region_names}
    skill = _label(by_share, {**where, "top_pct": tops, "score": _SCORES, "model": models})
    classes = [
        _label(scores, {**where, "score": ("starts", *_SCORES[:3]), "start_class": names}).assign(grouping=grouping)
        for scores, (grouping, (names, _)) in zip(by_class, groupings.items(), strict=True)
    ]
    axes = {**where, "lead_months": map_leads, "score": _SCORES[1:], "model": models, "cell": range(len(shares))}
    position = {"lat": observations.vpd["lat"], "lon": observations.vpd["lon"]}
    return skill, classes, _label(maps, axes).drop_vars("cell").assign_coords(position)


def _groupings(sfo: xr.Dataset) -> dict[str, tuple[tuple[str, ...], np.ndarray]]:
    """The names of each grouping's classes, and the class of each start."""
    groupings = {"starting_season": (SEASONS, calendar_index(sfo["init_month"].values))}
    if sfo["nino34_c"].notnull().all():
        groupings["nino34"] = (NINO_CLASSES, np.digitize(sfo["nino34_c"].values, _NINO_EDGES_C))
    return groupings


def _by_share(cases: _Cases, top_pct: int, resamples: Resamples, options: VpdOptions) -> np.ndarray:
    acc = cases.acc(top_pct)
    scores = np.full((len(_SCORES), len(cases.forecast)), np.nan)
    scores[0], scores[1:3] = (cases.stronger_pct < top_pct).sum(), cases.mean(acc)
    if top_pct == options.sfo_top_pct:
        sfo, other = (
            resamples.mean_acc(yearly, defined_shares(cases.shares[:, None], cells[0]))[0][0, 0]
            for yearly, cells in zip(cases.yearly(top_pct, resamples.years), acc, strict=True)
        )
        scores[3:, 0] = bounds(sfo - other, options.confidence)
    return scores


def _by_class(cases: _Cases, kind: np.ndarray, kinds: int, options: VpdOptions) -> np.ndarray:
    """Centring within a class would take away what makes it skilful: the anomaly that all El Niño starts share."""
    group = 2 * kind[: len(cases.year)] + (cases.stronger_pct >= options.sfo_top_pct)
    sums = moments(cases.forecast[:1], cases.observed, group, 2 * kinds)
    starts, acc = sums.cases.reshape(kinds, 2), cases.mean(_if_enough(sums.uncentred_acc, sums)).reshape(kinds, 2)
    return np.array([starts.sum(axis=1), starts[:, 0], *acc.T])


def _if_enough(acc: np.ndarray, sums: Moments) -> np.ndarray:
    return np.where(sums.cases[:, None, None] >= MIN_CASES, acc, np.nan)


def _map(cases: _Cases, resamples: Resamples, options: VpdOptions) -> np.ndarray:
    scores = np.full((len(_SCORES) - 1, len(cases.forecast), len(cases.shares)), np.nan, np.float32)
    scores[:2] = cases.acc(options.sfo_top_pct)
    blocks = zip(*map(resamples.acc, cases.yearly(options.sfo_top_pct, resamples.years)), strict=True)
    scores[2:, 0] = np.hstack([bounds(sfo[0] - other[0], options.confidence) for sfo, other in blocks])
    scores[2:, np.isnan(scores[0] - scores[1])] = np.nan
    return scores


def _label(scores: object, axes: dict) -> xr.Dataset:
    shaped = np.reshape(np.array(scores), [len(labels) for labels in axes.values()])
    return xr.DataArray(shaped, {name: np.array(labels) for name, labels in axes.items()}).to_dataset("score")
