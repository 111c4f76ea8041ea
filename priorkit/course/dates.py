"""Times as people type and read them. They are stored in UTC without a zone, as nbgrader's are."""

import datetime as dt
import re


def read_time(typed: object) -> dt.datetime | None:
    """Returns None unless it begins with the year. A date alone means the end of that day.

    >>> print(read_time("2027/3/1 5.30 pm"), read_time("2027-03-01"), read_time("1/3/2027"))
    2027-03-01 17:30:00 2027-03-01 23:59:59 None
    """
    text = re.sub(r"\s*(UTC|GMT)$", "Z", str(typed).strip().upper().replace("/", "-"))
    text = re.sub(r"(?<=[ T])(\d\d?)[.,H](\d\d)\b", r"\1:\2", text)  # 17.30, 17h30
    text = re.sub(r"(?<=[ T])(0?[1-9]|1[0-2])((?::\d\d){0,2}) ?([AP])M", _on_24_hours, text)
    text = re.sub(r"(?<![\d.])\d(?!\d)", r"0\g<0>", text)
    text = re.sub(r"\s+(?=[+-])", "", text)
    try:
        if len(text) <= len("2027-03-01"):
            return dt.datetime.combine(dt.date.fromisoformat(text), dt.time(23, 59, 59))
        return dt.datetime.fromisoformat(text)
    except ValueError:
        return None


def _on_24_hours(time: re.Match[str]) -> str:
    return f"{int(time[1]) % 12 + (12 if time[3] == 'P' else 0)}{time[2] or ':00'}"


def in_utc(time: dt.datetime, zone: dt.tzinfo | None = None) -> dt.datetime:
    """A time with no zone of its own is in `zone`, or else in this machine's."""
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(dt.UTC).replace(tzinfo=None)


def offset_at(utc: dt.datetime, zone: dt.tzinfo | None) -> str:
    return str(dt.timezone(_local(utc, zone).utcoffset() or dt.timedelta()))


def in_words(utc: dt.datetime, zone: dt.tzinfo | None) -> str:
    """A stored time as it is in `zone`, or else on this machine.

    >>> in_words(dt.datetime(2027, 3, 1, 22, 59), dt.timezone(dt.timedelta(hours=1)))
    'Monday 1 March 2027 at 23:59 (UTC+01:00)'
    """
    local = _local(utc, zone)
    return f"{local:%A} {local.day} {local:%B %Y at %H:%M} ({offset_at(utc, zone)})"


def _local(utc: dt.datetime, zone: dt.tzinfo | None) -> dt.datetime:
    return utc.replace(tzinfo=dt.UTC).astimezone(zone)
