"""Dates as people save them, read to the day, and the periods that they fall in."""

import re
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
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first"}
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
# The day is taken as it is written, whatever time and time zone follow it.
_DATE = rf"(?i)^\s*(?P<day>{_YEAR_FIRST}|{_YEAR_LAST}|{_IN_WORDS})(?:$|[\sT,])"


def are_dates(values: pa.ChunkedArray, sample: list[object]) -> bool:
    if not cells.is_text(values):
        return bool(pa.types.is_timestamp(values.type) or pa.types.is_date(values.type))
    filled = [cell for cell in map(str, sample[:100]) if not cells.is_missing(cell)]
    return bool(filled) and sum(bool(re.match(_DATE, cell)) and len(cell) < 40 for cell in filled) > 0.9 * len(filled)


def days_of(values: pa.ChunkedArray, name: str, order: str | None) -> Array:
    """As datetime64[D], with NaT where a cell holds no date."""
    if not cells.is_text(values):
        local = pc.local_timestamp(values) if getattr(values.type, "tz", None) else values
        return np.asarray(local.to_numpy()).astype("datetime64[D]")
    import pandas as pd

    codes, spellings = cells.distinct(values)
    parts, written = cells.distinct(pc.struct_field(pc.extract_regex(spellings, _DATE), "day"))
    texts = pd.Series(written.to_pylist(), dtype=object)
    is_numeric = texts.str.fullmatch(_YEAR_LAST).to_numpy(dtype=bool)
    days = pd.to_datetime(texts.mask(is_numeric), format="mixed", errors="coerce").to_numpy().astype("datetime64[D]")
    if is_numeric.any():
        first, second, year = texts[is_numeric].str.split(r"[-/.]", expand=True, regex=True).astype(int).to_numpy().T
        day, month = (
            (first, second)
            if _is_day_first(first, second, order, name, texts[is_numeric].tolist())
            else (second, first)
        )
        year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
        days[is_numeric] = pd.to_datetime(pd.DataFrame({"year": year, "month": month, "day": day}), errors="coerce")
    missing = np.datetime64("NaT", "D")
    return np.asarray(np.append(np.append(days, missing)[parts], missing)[codes])


def _is_day_first(first: Array, second: Array, order: str | None, name: str, texts: list[str]) -> bool:
    if order not in (None, *DATE_ORDERS):
        raise InputError(f"{quoted(order)} is no order of a date.", option="date_order", candidates=list(DATE_ORDERS))
    fits = {"dmy": bool((second <= 12).all()), "mdy": bool((first <= 12).all())}
    if not any(fits.values()):
        raise InputError(f"The dates in {quoted(name)} have the day first in some rows, and the month first in others.")
    if all(fits.values()) and order is None and (first != second).any():
        example = texts[int((first != second).argmax())]
        cause = f"In {quoted(name)}, {quoted(example)} could have the day or the month first."
        raise InputError(cause, option="date_order", candidates=list(DATE_ORDERS))
    return order != "mdy" if all(fits.values()) else fits["dmy"]


def period_starts(days: Array, period: Period) -> Array:
    """The first day of each one's period. A week starts on Monday."""
    if period == "week":
        return np.asarray(days - (days.astype(np.int64) + 3) % 7)
    if period == "quarter":
        months = days.astype("datetime64[M]")
        return np.asarray((months - months.astype(np.int64) % 3).astype("datetime64[D]"))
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


def period_named(text: str) -> Period | None:
    return next((period for period, pattern in _PERIOD_NAMES.items() if re.fullmatch(pattern, text)), None)


def usual_period(days: Array) -> Period:
    """The shortest that gives a chart few enough points to read."""
    known = days[~np.isnat(days)].astype(np.int64)
    span = int(known.max() - known.min()) if len(known) else 0
    return next((period for period, most in zip(PERIODS, (31, 100, 1100, 3000), strict=False) if span <= most), "year")
