"""The parts that the years of the complete fire record play."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from firehorizon.models.errors import InputError
from firehorizon.models.fire.options import PeriodOptions

FEWEST_MONTHS = {"tuning": 36, "training": 36, "testing": 1}


class Period(NamedTuple):
    period: str
    first_month: date
    last_month: date

    @property
    def months(self) -> int:
        first, last = self.first_month, self.last_month
        return (last.year - first.year) * 12 + last.month - first.month + 1


def fire_periods(
    record: Period, why: str, options: PeriodOptions, say: Callable[[str], None], is_replay: bool = False
) -> list[Period]:
    """The complete `record`, then the tuning, training and testing periods cut to it. `why` says why it ends there.

    A period that is too short is refused. In a replay it is kept as far as it had been mapped, or left out.
    """
    span = f"the complete fire record runs from {record.first_month:%Y-%m} to {record.last_month:%Y-%m} ({why})"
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
