"""Whether forecasts of opportunity verify better than the others, where, and from which starts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

from models.parallel import thread_map
from models.verification.bootstrap import bounds, resample_counts
from models.verification.folds import calendar_index, years_of
from models.verification.scores import YearSums, correlation, resampled_acc, year_sums
from models.vpd.options import VpdOptions
from models.vpd.record import region_shares
from models.vpd.verify import SEASONS, varying_shares

MIN_CASES = 10
"""Fewer forecasts than this, which overlap in time, give no useful correlation."""
_STRENGTHS = ("weak", "moderate", "strong")
NINO_CLASSES = (*(f"{s} La Niña" for s in _STRENGTHS[::-1]), "neutral", *(f"{s} El Niño" for s in _STRENGTHS))
_NINO_EDGES_C = (-1.5, -1.0, -0.5, 0.5, 1.0, 1.5)


@dataclass(frozen=True)
class _Cases:
    """The verified hindcasts of one lead in some cells."""

    forecast: np.ndarray
    observed: np.ndarray
    year: np.ndarray
    shares: np.ndarray

    def mean_acc(self, chosen: np.ndarray, models: int | None = None) -> np.ndarray:
        """The regional correlation of each model over the chosen cases."""
        if chosen.sum() < MIN_CASES:
            return np.full(len(self.forecast[:models]), np.nan)
        acc, varies = correlation(self.forecast[:models, chosen], self.observed[chosen])
        return np.clip(acc @ varying_shares(self.shares[:, None], varies)[:, 0], -1, 1)

    def gains(self, is_sfo: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, Iterator[tuple[slice, np.ndarray]]]:
        """Where both kinds of case vary; and block by block, the first model's resampled gain in correlation."""
        sfo, other = (self._sums(chosen, counts.shape[1]) for chosen in (is_sfo, ~is_sfo))
        pairs = zip(resampled_acc(sfo, counts), resampled_acc(other, counts), strict=True)
        return sfo.varies & other.varies, ((block, a[0] - b[0]) for (block, a), (_, b) in pairs)

    def _sums(self, chosen: np.ndarray, years: int) -> YearSums:
        return year_sums(self.forecast[:1, chosen], self.observed[chosen], self.year[chosen], years)


def score_opportunities(
    hindcast: xr.Dataset, sfo: xr.Dataset, weights: xr.DataArray, options: VpdOptions, seed: int
) -> tuple[xr.Dataset, xr.Dataset, xr.Dataset]:
    """Regional skill by share of starts, regional skill by kind of start, and maps.

    The first model of `hindcast` is the unfiltered one, and only its gain is tested.
    """
    shares, models = region_shares(weights), hindcast["model"].values
    forecast, observed = hindcast["anomaly_hpa"].values, hindcast["observed_anomaly_hpa"].values
    year = years_of(sfo["init_month"].values)
    year -= year[0]
    counts = resample_counts(year[-1] + 1, options.bootstrap_draws, seed)
    tops = sorted({options.sfo_top_pct, *options.sfo_sensitivity_pct})
    kinds, members = _start_classes(sfo)
    stronger = sfo["stronger_starts_pct"].values

    def cases(lead: int, region: int, cells: np.ndarray) -> tuple[_Cases, np.ndarray]:
        f, o = forecast[:, :-lead, lead - 1].take(cells, axis=2), observed[:-lead, lead - 1].take(cells, axis=1)
        return _Cases(f, o, year[:-lead], shares[cells, region]), stronger[:-lead, lead - 1, region]

    def regional(task: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        inside, rank = cases(*task, np.flatnonzero(shares[:, task[1]]))
        by_share = [
            _by_share(inside, rank < top, counts if top == options.sfo_top_pct else None, options) for top in tops
        ]
        is_sfo = rank < options.sfo_top_pct
        return np.array(by_share), np.array([_by_class(inside, is_sfo, member[: len(rank)]) for member in members])

    def mapped(task: tuple[int, int]) -> np.ndarray:
        everywhere, rank = cases(*task, np.arange(len(shares)))
        return _map(everywhere, rank < options.sfo_top_pct, counts, options.confidence)

    leads, regions = sfo["lead_months"].values, range(shares.shape[1])
    map_leads = np.intersect1d(leads, options.sfo_map_leads).astype(int)
    by_share, by_class = zip(*thread_map(regional, [(a, b) for a in leads for b in regions]), strict=True)
    maps = thread_map(mapped, [(a, b) for a in map_leads for b in regions])
    where = {"lead_months": leads, "region": weights["region"].values}
    names = ("sfo_starts", "acc_sfo", "acc_other", "gain_low", "gain_high")
    skill = _label(by_share, {**where, "top_pct": tops, "score": names, "model": models})
    classes = _label(by_class, {**where, "start_class": list(kinds), "score": ("starts", *names[:3])})
    axes = {**where, "lead_months": map_leads, "score": names[1:], "model": models, "cell": range(len(shares))}
    grid = _label(maps, axes).drop_vars("cell").assign_coords(lat=weights["lat"], lon=weights["lon"])
    return skill, classes.assign(grouping=("start_class", list(kinds.values()))), grid


def _start_classes(sfo: xr.Dataset) -> tuple[dict[str, str], list[np.ndarray]]:
    """Each class of start with the grouping that it belongs to, and which starts are in it."""
    kinds = dict.fromkeys(SEASONS, "starting_season")
    members = [calendar_index(sfo["init_month"].values) == index for index in range(12)]
    if sfo["nino34_c"].notnull().all():
        kinds |= dict.fromkeys(NINO_CLASSES, "nino34")
        members += [np.digitize(sfo["nino34_c"].values, _NINO_EDGES_C) == i for i in range(len(NINO_CLASSES))]
    return kinds, members


def _can_compare(is_sfo: np.ndarray) -> bool:
    return MIN_CASES <= is_sfo.sum() <= len(is_sfo) - MIN_CASES


def _by_share(cases: _Cases, is_sfo: np.ndarray, counts: np.ndarray | None, options: VpdOptions) -> np.ndarray:
    scores = np.full((5, len(cases.forecast)), np.nan)
    scores[0], scores[1], scores[2] = is_sfo.sum(), cases.mean_acc(is_sfo), cases.mean_acc(~is_sfo)
    if counts is not None and _can_compare(is_sfo):
        varies, gains = cases.gains(is_sfo, counts)
        shares = varying_shares(cases.shares[:, None], varies)[:, 0]
        scores[3:, 0] = bounds(np.sum([shares[block] @ gain for block, gain in gains], axis=0), options.confidence)
    return scores


def _by_class(cases: _Cases, is_sfo: np.ndarray, member: np.ndarray) -> list[float]:
    sfo, other = member & is_sfo, member & ~is_sfo
    return [float(member.sum()), float(sfo.sum()), cases.mean_acc(sfo, 1)[0], cases.mean_acc(other, 1)[0]]


def _map(cases: _Cases, is_sfo: np.ndarray, counts: np.ndarray, confidence: float) -> np.ndarray:
    scores = np.full((4, len(cases.forecast), len(cases.shares)), np.nan, np.float32)
    if _can_compare(is_sfo):
        scores[:2] = [correlation(cases.forecast[:, chosen], cases.observed[chosen])[0] for chosen in (is_sfo, ~is_sfo)]
        varies, gains = cases.gains(is_sfo, counts)
        scores[2:, 0] = np.hstack([bounds(gain, confidence) for _, gain in gains])
        scores[..., ~varies] = np.nan
    return scores


def _label(scores: object, axes: dict) -> xr.Dataset:
    shaped = np.reshape(np.array(scores), [len(labels) for labels in axes.values()])
    return xr.DataArray(shaped, {name: np.array(labels) for name, labels in axes.items()}).to_dataset("score")
