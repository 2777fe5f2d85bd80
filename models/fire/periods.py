"""Which months the fire record can vouch for. A month outside them is unknown, never fire-free."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from statistics import median
from typing import NamedTuple

from firehorizon.models.errors import InputError
from firehorizon.models.fire.options import PeriodOptions

MTBS_START = date(1984, 1, 1)
MTBS_DELAY_YEARS = 2
FEWEST_MONTHS = {"tuning": 36, "training": 36, "testing": 1}
# With this many fires in a usual year, an empty year is missing from the file, and a thin last one is unfinished.
BUSY_YEAR_FIRES = 50
THIN_YEAR_SHARE = 1 / 3


class Period(NamedTuple):
    period: str
    first_month: date
    last_month: date

    @property
    def months(self) -> int:
        first, last = self.first_month, self.last_month
        return (last.year - first.year) * 12 + last.month - first.month + 1


def fire_periods(
    ignitions: Sequence[date], options: PeriodOptions, say: Callable[[str], None], is_replay: bool = False
) -> list[Period]:
    """The complete `record`, then the tuning, training and testing periods cut to it.

    A period that is too short is refused. In a replay it is kept as far as it had been mapped, or left out.
    """
    record = _complete_record(ignitions, options.fires_complete_through, say)
    span = f"the complete fire record runs from {record.first_month:%Y-%m} to {record.last_month:%Y-%m}"
    if options.fires_complete_through is None:
        span += f" (its last {MTBS_DELAY_YEARS} years count as unfinished unless `fires_complete_through` is set)"
    periods = [record]
    for name, fewest in FEWEST_MONTHS.items():
        first, last = getattr(options, f"{name}_years")
        asked = Period(name, date(first, 1, 1), date(last, 12, 1))
        cut = Period(name, max(asked.first_month, record.first_month), min(asked.last_month, record.last_month))
        if is_replay:
            periods += [cut] if cut.months > 0 else []
            continue
        if cut.months < fewest:
            raise InputError(
                f"`fire.{name}_years` = [{first}, {last}] holds {max(cut.months, 0)} fully mapped months and needs "
                f"{fewest}: {span}. Choose years inside it, or give `fire.fires` a longer record."
            )
        if cut != asked:
            say(f"The {name} period is cut to {cut.first_month:%Y-%m} to {cut.last_month:%Y-%m}: {span}.")
        periods.append(cut)
    return periods


def _complete_record(ignitions: Sequence[date], complete_through: int | None, say: Callable[[str], None]) -> Period:
    first, last = min(ignitions).replace(day=1), max(ignitions).replace(day=1)
    if complete_through is None:
        complete_through = last.year - MTBS_DELAY_YEARS
    elif complete_through > last.year:
        raise InputError(
            f"`fire.fires_complete_through` is {complete_through}, but the last fire of `fire.fires` is in "
            f"{last:%Y-%m}, so later months would count as fire-free. Set it to the last fully mapped year, or "
            "remove it."
        )
    fires = Counter(day.year for day in ignitions)
    usual = median(fires.values())
    if usual >= BUSY_YEAR_FIRES:
        last_full = max(year for year in fires if fires[year] >= THIN_YEAR_SHARE * usual)
        if last_full < complete_through:
            say(f"Years after {last_full} count as unfinished: each has under a third of the usual {usual:.0f} fires.")
            complete_through = last_full
        _refuse_gaps([year for year in range(first.year, complete_through) if year not in fires], usual)
    start = MTBS_START if first.year == MTBS_START.year else first
    return Period("record", start, min(last, date(complete_through, 12, 1)))


def _refuse_gaps(empty: list[int], usual: float) -> None:
    if empty:
        years = ", ".join(map(str, empty[:5])) + (f" and {len(empty) - 5} more years" if empty[5:] else "")
        raise InputError(
            f"`fire.fires` has a gap: no fire in {years}, against {usual:.0f} in a usual year. "
            "Add the missing fires, or remove those with a mistyped date."
        )
