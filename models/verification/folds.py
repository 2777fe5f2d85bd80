"""Which seasons a fit may learn from, and which forecasts it then makes."""

from dataclasses import dataclass

import numpy as np

OVERLAP = 2
"""Three-month seasons this many months apart, or fewer, share a month."""


@dataclass(frozen=True)
class Fold:
    """Positions along consecutive seasons."""

    starts: np.ndarray
    """The seasons that this fold's forecasts start from."""
    training: np.ndarray
    """Whether each season may be learned from."""
    is_operator_only: bool = False
    """Whether only a LIM's operator is held to that, while its climatology, EOFs and trend learn from every season."""


def years_of(months: np.ndarray) -> np.ndarray:
    return months.astype("datetime64[Y]").astype(int) + 1970


def calendar_index(months: np.ndarray) -> np.ndarray:
    """0 for January, or for the season centred on it."""
    return months.astype("datetime64[M]").astype(int) % 12


def blocked_folds(months: np.ndarray, fold_years: int, max_lead: int) -> list[Fold]:
    """Blocks of starts. No training season shares a month with a start of its block, or with what that forecasts."""
    year, position = years_of(months), np.arange(len(months))
    years = np.unique(year)
    folds = []
    for block in np.array_split(years, max(3, round(len(years) / fold_years))):
        starts = position[np.isin(year, block)]
        folds.append(Fold(starts, (position < starts[0] - OVERLAP) | (position > starts[-1] + max_lead + OVERLAP)))
    return folds


def expanding_folds(months: np.ndarray, training_years: int) -> list[Fold]:
    """A fold a year, trained on the seasons up to its first start."""
    year, position = years_of(months), np.arange(len(months))
    years = np.unique(year)
    later = years[min(training_years, 2 * len(years) // 3) :]
    return [Fold(starts, position <= starts[0]) for starts in (position[year == y] for y in later)]
