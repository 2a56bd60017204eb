"""Dates as people save them, read to the day, and the periods that they fall in."""

import re
from collections.abc import Callable
from datetime import date
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.core.arrays import Array
from cutline.data import cells
from cutline.errors import InputError
from cutline.wording import quoted

Period = Literal["day", "week", "month", "quarter", "year"]
PERIODS: tuple[Period, ...] = ("day", "week", "month", "quarter", "year")
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
_PERIOD_NAMES: dict[Period, str] = {
    "day": r"\d{4}-\d\d-\d\d",
    "week": r"\d{4}-W\d\d",
    "month": r"\d{4}-\d\d",
    "quarter": r"\d{4}-Q[1-4]",
    "year": r"\d{4}",
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST, _YEAR_LAST = r"\d{4}[-/.]\d\d?[-/.]\d\d?", r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
_IN_WORDS = rf"\d\d?[- ]{_MONTH}[- ,]+(?:\d{{4}}|\d\d)|{_MONTH} \d\d?,? \d{{4}}"
_COMPACT = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_MONTH_ALONE = rf"(?:19|20)\d\d-(?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/(?:19|20)\d\d|{_MONTH} \d{{4}}"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
# The day is taken as it is written, whatever time and time zone follow it.
_DATE = rf"(?i)^\s*{_WEEKDAY}(?P<day>{_YEAR_FIRST}|{_YEAR_LAST}|{_IN_WORDS}|{_COMPACT}|{_MONTH_ALONE})(?:$|[\sT,])"


def are_dates(values: pa.ChunkedArray, sample: list[object]) -> bool:
    """A few cells of something else, such as "unknown", are rows with no date."""
    if not (cells.is_text(values) or pa.types.is_integer(values.type)):
        return bool(pa.types.is_timestamp(values.type) or pa.types.is_date(values.type))
    filled = [cell for cell in map(str, sample) if not cells.is_missing(cell)]
    dated = sum(bool(re.match(_DATE, cell)) and len(cell) < 48 for cell in filled)
    return dated > 0.75 * len(filled)


def days_of(values: pa.ChunkedArray, name: str, order: str | None) -> Array:
    """As datetime64[D], with NaT where a cell holds no date. A month alone is its first day."""
    if pa.types.is_temporal(values.type):
        local = pc.local_timestamp(values) if getattr(values.type, "tz", None) else values
        return np.asarray(local.to_numpy()).astype("datetime64[D]")
    import pandas as pd

    codes, spellings = cells.distinct(values)
    parts, written = cells.distinct(pc.struct_field(pc.extract_regex(spellings.cast(pa.large_string()), _DATE), "day"))
    texts = pd.Series(written.to_pylist(), dtype=object)
    is_numeric = texts.str.fullmatch(_YEAR_LAST).to_numpy(dtype=bool)
    days = pd.to_datetime(texts.mask(is_numeric), format="mixed", errors="coerce").to_numpy().astype("datetime64[D]")
    if is_numeric.any():
        fields = texts[is_numeric].str.split(r"[-/.]", expand=True, regex=True).astype(int).to_numpy().T
        found = dict(zip(_order_of(fields, order, name, texts[is_numeric].tolist()), fields, strict=True))
        year = np.where(found["y"] < 100, found["y"] + np.where(found["y"] < 69, 2000, 1900), found["y"])
        table = pd.DataFrame({"year": year, "month": found["m"], "day": found["d"]})
        days[is_numeric] = pd.to_datetime(table, errors="coerce")
    missing = np.datetime64("NaT", "D")
    return np.asarray(np.append(np.append(days, missing)[parts], missing)[codes])


def _order_of(fields: Array, order: str | None, name: str, texts: list[str]) -> str:
    if order not in (None, *DATE_ORDERS):
        raise InputError(f"{quoted(order)} is no order of a date.", option="date_order", candidates=list(DATE_ORDERS))
    fits = [one for one in DATE_ORDERS if fields[one.index("m")].max() <= 12 and fields[one.index("d")].max() <= 31]
    if order in fits:
        return str(order)
    # A year of two digits nearly always comes last, unless the first number varies less than the last.
    likely = [one for one in fits if one != "ymd" or np.ptp(fields[0]) < np.ptp(fields[2])] or fits
    if not likely:
        raise InputError(f"The dates in {quoted(name)} have the day first in some rows, and the month first in others.")
    if len(likely) == 1 or ("ymd" not in likely and (fields[0] == fields[1]).all()):
        return likely[0]
    first = "the day or the month" if "ymd" not in likely else "the year, or something else,"
    cause = f"In {quoted(name)}, {quoted(texts[int((fields[0] != fields[1]).argmax())])} could have {first} first."
    raise InputError(cause, option="date_order", candidates=likely)


def period_starts(days: Array, period: Period) -> Array:
    """The first day of each one's period. A week starts on Monday."""
    if period == "week":
        return np.asarray(days - ((days.astype(np.int64) + 3) % 7).astype("timedelta64[D]"))
    if period == "quarter":
        months = days.astype("datetime64[M]")
        return np.asarray((months - (months.astype(np.int64) % 3).astype("timedelta64[M]")).astype("datetime64[D]"))
    return days.astype(f"datetime64[{period[0].upper()}]").astype("datetime64[D]")


def period_name(start: date, period: Period) -> str:
    year, week, _ = start.isocalendar()
    names = {"week": f"{year}-W{week:02}", "quarter": f"{start.year}-Q{(start.month + 2) // 3}"}
    return names.get(period) or start.isoformat()[: {"day": 10, "month": 7, "year": 4}[period]]


def periods_of(days: Array, period: Period) -> tuple[Array, list[str]]:
    """Each row's index among the periods that occur, or -1, and their names in order."""
    codes, distinct = cells.distinct(pa.chunked_array([pa.array(days)]))
    starts, inverse = np.unique(period_starts(distinct.to_numpy(zero_copy_only=False), period), return_inverse=True)
    return np.append(inverse, -1)[codes], [period_name(start, period) for start in starts.tolist()]


def in_periods(days: Array, name: str, relation: Callable[[str, str], bool]) -> Array:
    """Whether each day's period stands in this relation to the one named. Their names sort as their dates do."""
    period = period_named(name)
    assert period
    codes, names = periods_of(days, period)
    return np.asarray(np.array([*(relation(own, name) for own in names), False])[codes])


def period_named(text: str) -> Period | None:
    return next((period for period, pattern in _PERIOD_NAMES.items() if re.fullmatch(pattern, text)), None)


def usual_period(days: Array) -> Period:
    """The shortest that gives a chart few enough points to read."""
    known = days[~np.isnat(days)].astype(np.int64)
    span = int(known.max() - known.min()) if len(known) else 0
    return next((period for period, most in zip(PERIODS, (31, 100, 1100, 3000), strict=False) if span <= most), "year")
