"""Where the data is in a sheet or a text file: under which titles, with which header, above which totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from cutline.core.arrays import Array
from cutline.data import cells
from cutline.data.notes import Note
from cutline.data.table import INDEX, Column, Table
from cutline.formats.columns import numbered
from cutline.wording import plural

HEAD_ROWS = 200
_TITLE_ROWS = 40
_FOOTER_ROWS = 12
_TOTAL = re.compile(
    r"\s*(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg|median|count|min|max|std|somme|moyenne)\b",
    re.IGNORECASE,
)

_HEADER_WORD = re.compile(
    r"(?i)(?<![a-z])(id|labels?|targets?|truth|actuals?|gold|obs(erved)?|outcome|scores?|confidence|logits?|"
    r"pred(s|ict(ed|ions?)?)?|prob(s|as?|abilit(y|ies))?|y_?(true|hat|pred))(?![a-z])"
)

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    """`header` is None where the data has none. `start` is the first row of data."""

    header: list[str] | None
    start: int
    titles: int


def is_header_word(cell: str) -> bool:
    """Whether the text reads like a usual header, and not like a value or a title."""
    return len(cell.split()) <= 3 and _HEADER_WORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", cell)) is not None


def _filled(row: Sequence[str]) -> list[int]:
    return [index for index, cell in enumerate(row) if cell.strip()]


def find_layout(rows: Rows) -> Layout:
    """From the first rows as text. A header has words where the rows below have numbers."""
    used = [index for index, row in enumerate(rows) if _filled(row)]
    if not used:
        return Layout(None, len(rows), 0)
    body = [rows[index] for index in used[max(1, len(used) // 3) :]][:40] or [rows[used[0]]]
    numeric = _numeric_columns(body)
    width = sorted(len(_filled(row)) for row in body)[len(body) // 2]
    # pandas leaves the header of its index empty.
    sizes = {
        index: len({0, *_filled(rows[index])}) if len(rows[index]) == 2 else len(_filled(rows[index])) for index in used
    }
    full = [index for index in used[:_TITLE_ROWS] if sizes[index] >= max(min(2, width), width / 2)] or used

    def roles(index: int) -> int:
        return sum(map(is_header_word, rows[index]))

    def is_wordy(index: int) -> bool:
        among = [
            rows[index][at] for at in _filled(rows[index]) if at in numeric and not cells.is_missing(rows[index][at])
        ]
        return 2 * sum(not cells.looks_numeric(cell) for cell in among) > len(among)

    first_data = next((index for index in full if not is_wordy(index)), len(rows))
    headers = [index for index in full if is_wordy(index) and (index < first_data or roles(index))]
    headers += [index for index in full[:3] if _names_its_columns(rows[index], rows[index + 1 :], numeric)]
    if not headers:
        return Layout(None, full[0], used.index(full[0]))
    best = max(headers, key=lambda index: (sizes[index] >= width, roles(index), min(index, first_data), -index))
    return Layout(list(rows[best]), best + 1, used.index(best))


def _numeric_columns(body: Rows) -> set[int]:
    votes: dict[int, int] = {}
    for row in body:
        for index, cell in enumerate(row):
            if not cells.is_missing(cell):
                votes[index] = votes.get(index, 0) + (1 if cells.looks_numeric(cell) else -1)
    return {index for index, vote in votes.items() if vote >= 0}


def _names_its_columns(row: Sequence[str], below: Rows, numeric: set[int]) -> bool:
    """For headers that numbers can't give away: those over words, and those that are numbers themselves."""
    recurs = any(
        other[at] == row[at] for other in below for at in _filled(row) if at < len(other) and at not in numeric
    )
    if recurs:
        return False
    counted = [row[at].strip() for at in _filled(row) if cells.looks_numeric(row[at])]
    if not numeric or not counted:
        return not counted
    # pandas numbers its unnamed columns 0, 1, 2.
    is_numbered = counted == [str(number) for number in range(len(counted))]
    is_numbered &= len(counted) > 1 or len(_filled(row)) == 1
    has_decimals = any(re.search(r"\d[.,]\d", cell) for other in below[:20] for cell in other)
    return any(map(is_header_word, row)) or (is_numbered and (has_decimals or not row[0].strip()))


def tidy(name: str, layout: Layout, columns: list[Column], lines: Array | int) -> Table:
    """The table without blank rows and columns, repeated headers and totals, and with a note on each."""
    table, notes = Table(name, columns, lines), []
    if not len(table):
        return table
    if layout.titles:
        notes.append(f"Skipped {plural(layout.titles, 'title row')} above the data.")
    if layout.header is None:
        notes.append("There is no header row, so the columns are numbered.")
    skipped = _rows_where_all(columns, [""] * len(columns))
    if layout.header is not None and len(repeats := np.setdiff1d(_rows_where_all(columns, layout.header), skipped)):
        notes.append(f"Skipped {plural(len(repeats), 'repeat')} of the header row.")
        skipped = np.append(skipped, repeats)
    keep = np.delete(np.arange(len(table)), skipped) if len(skipped) else np.arange(len(table))
    if footer := _footer_length(columns, keep):
        notes.append(f"Skipped {plural(footer, 'row')} of totals or remarks, from row {table.line(keep[-footer]):,}.")
        keep = keep[:-footer]
    table = table.take(keep) if len(keep) < len(table) else table
    return replace(
        table, columns=[column for column in table.columns if not _is_blank(column)], notes=tuple(map(Note, notes))
    )


def _is_blank(column: Column) -> bool:
    unnamed = re.fullmatch(rf"{INDEX}|column \d+", column.name)
    return (
        bool(unnamed) and not "".join(map(str, column.sample)).strip() and column.text.null_count == len(column.values)
    )


def _rows_where_all(columns: list[Column], texts: Sequence[str]) -> Array:
    """The rows in which every column holds its text. Number columns go first, since they rule rows out fastest."""
    found = None
    for column, text in sorted(
        zip(columns, map(str.strip, texts), strict=False), key=lambda pair: cells.is_text(pair[0].values)
    ):
        values = column.values if found is None else column.values.take(found)
        if cells.is_text(values):
            same = pc.equal(pc.utf8_trim_whitespace(values), text).fill_null(not text)
        elif text or not values.null_count:
            return cells.NO_CODES
        else:
            same = values.is_null()
        rows = np.flatnonzero(same.to_numpy(zero_copy_only=False))
        if not len(found := rows if found is None else found[rows]):
            break
    return cells.NO_CODES if found is None else found


def _footer_length(columns: list[Column], rows: Array) -> int:
    """The last rows that hold totals or a lone remark."""
    tail = [[column.values[row].as_py() for column in columns] for row in rows[-_FOOTER_ROWS:].tolist()]
    for length, row in enumerate(reversed(tail)):
        if length == len(rows) - 1 or not _is_footer(columns, row):
            return length
    return 0


def _is_footer(columns: list[Column], row: Sequence[object]) -> bool:
    """A row that starts with a word such as "Total" is data if it could be, as the row of someone called Max is."""
    filled = [
        (column, str(cell)) for column, cell in zip(columns, row, strict=True) if str(cell or "").strip() or cell == 0
    ]
    texts = [
        (column, cell) for column, cell in filled if cells.is_text(column.values) and not cells.looks_numeric(cell)
    ]
    if not texts:
        return False
    first, word = texts[0]
    is_remark = len(filled) == 1 < len(columns) and first is columns[0] and " " in word.strip()
    if not (is_remark or _TOTAL.match(word)) or not _occurs_once(first, word):
        return False
    # A sum or a mean of a column of classes is no class. A case has a class in each such column.
    few_valued = [column for column in columns if column is not first and not column.is_unique]
    few_valued = [column for column in few_valued if column.sample_distinct <= 12]
    given = dict(filled)
    return (
        first.is_number
        or all(column not in given or _occurs_once(column, given[column]) for column in few_valued)
        or re.match(r"(?i)\s*(grand |sub)?totals?\W*$", word) is not None
    )


def _occurs_once(column: Column, cell: str) -> bool:
    return bool(np.count_nonzero(column.holds(cell)) <= 1)


def headers_for(layout: Layout, width: int) -> list[str]:
    if layout.header is None:
        return list(map(numbered, range(width)))
    return (layout.header + [""] * width)[:width]
