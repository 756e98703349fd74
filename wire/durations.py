"""Durations, written `90s`, `15m`, `2h` or `3d`."""

import re
from datetime import timedelta

_UNITS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_DURATION = re.compile(r"([0-9]{1,9})\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)")
_LONGEST = timedelta(days=3650)


def parse_duration(
    text: str, *, least: timedelta = timedelta(seconds=1), most: timedelta = _LONGEST
) -> timedelta:
    match = _DURATION.fullmatch(text.strip().casefold())
    if not match:
        raise ValueError("Write a whole number and a unit, such as 90s, 15m, 2h or 3d.")
    seconds = int(match[1]) * _UNITS[match[2][0]]
    if not least.total_seconds() <= seconds <= most.total_seconds():
        raise ValueError(f"Choose between {format_duration(least)} and {format_duration(most)}.")
    return timedelta(seconds=seconds)


def format_duration(duration: timedelta) -> str:
    seconds = int(duration.total_seconds())
    for unit, size in _UNITS.items():
        if seconds and seconds % size == 0:
            return f"{seconds // size}{unit}"
    return "0s"


def spell_duration(duration: timedelta) -> str:
    """For a reader, who might take 6m for six months."""
    short = format_duration(duration)
    count, unit = short[:-1], {"d": "day", "h": "hour", "m": "minute", "s": "second"}[short[-1]]
    return f"{count} {unit}{'' if count == '1' else 's'}"
