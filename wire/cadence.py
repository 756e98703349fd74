"""A cadence: the silences after which to follow up, in time (`7d`) or working days (`3wd`)."""

import re
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from wire.durations import format_duration, parse_duration, spell_duration

_MOST_STEPS = 10
_MOST_WORKING_DAYS = 500
_WORKING_DAYS = re.compile(r"([0-9]{1,9})\s*(wd|bd|(working|work|business|week) ?days?)")
_WEEKS = re.compile(r"([0-9]{1,8})\s*(w|wks?|weeks?)")


class WorkingDays(NamedTuple):
    days: int


def parse_silence(text: str) -> timedelta | WorkingDays:
    text = text.strip().casefold()
    if not (match := _WORKING_DAYS.fullmatch(text)):
        weeks = _WEEKS.fullmatch(text)
        try:
            return parse_duration(f"{int(weeks[1]) * 7}d" if weeks else text)
        except ValueError as error:
            raise ValueError(f"{error} Working days are written 3wd.") from None
    if not 0 < int(match[1]) <= _MOST_WORKING_DAYS:
        raise ValueError(f"Choose between 1wd and {_MOST_WORKING_DAYS}wd.")
    return WorkingDays(int(match[1]))


def read_cadence(texts: list[str]) -> list[str]:
    """The value for a `follow_up_after`. Raises ValueError with what is wrong."""
    silences = [parse_silence(text) for text in texts]
    if len(silences) > _MOST_STEPS:
        raise ValueError(f"Give at most {_MOST_STEPS} times.")
    lengths = [_usual_length(each) for each in silences]
    if lengths != sorted(set(lengths)):
        raise ValueError("Each counts from the first mail, so they must rise: 3d, 7d, 14d.")
    return [
        f"{each.days}wd" if isinstance(each, WorkingDays) else format_duration(each)
        for each in silences
    ]


def spell_cadence(cadence: list[str]) -> str:
    return ", ".join(
        f"{each.days} working day{'' if each.days == 1 else 's'}"
        if isinstance(each, WorkingDays)
        else spell_duration(each)
        for each in map(parse_silence, cadence)
    )


def shortest_gap(cadence: list[str]) -> timedelta:
    """Between the mail and its first follow-up, or between two follow-ups."""
    lengths = [timedelta(0), *(_usual_length(parse_silence(each)) for each in cadence)]
    return min((later - earlier for earlier, later in pairwise(lengths)), default=timedelta.max)


def _usual_length(silence: timedelta | WorkingDays) -> timedelta:
    return timedelta(weeks=silence.days / 5) if isinstance(silence, WorkingDays) else silence
