"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

from cutline import limits
from cutline.data.notes import Note
from cutline.data.table import Table
from cutline.errors import InputError
from cutline.formats.columns import arrow_column, plain_columns
from cutline.formats.layout import HEAD_ROWS, find_layout, headers_for, is_header_word, tidy
from cutline.formats.sources import unpacking
from cutline.wording import exact, listing, quoted

_HEAD = 40
# Fewer rows could be a table of results, with a line for each model.
_TELLING_ROWS = 20
_FEW_COLUMNS = 5


def read_workbook(name: str, data: bytes, sheet: str | None) -> Table:
    """The named sheet, or else the only one that looks like predictions."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _refuse_vast_sheets(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = workbook.sheet_names
        if sheet is not None and sheet not in sheets:
            raise InputError(f"It has no sheet {quoted(sheet)}.", option="sheet", candidates=sheets)
        grids = {
            title: workbook.get_sheet_by_name(title, load_merged_cells=False)
            for title in ([sheet] if sheet is not None else sheets)
        }
        likely = _likely_sheets(
            {title: grid.to_python(nrows=_HEAD) for title, grid in grids.items() if grid.height > 1}
        )
        if not likely:
            raise InputError("It has no rows of data.")
        if len(likely) > 1:
            return Table(name, [], sheets=tuple(likely))
        grid = grids[likely[0]]
        rows = grid.to_python()
    except CalamineError as error:
        raise InputError(f"It can't be read as a workbook: {error}") from None
    head = [[exact(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    layout = find_layout(head)
    arrays = [
        arrow_column([None if cell == "" else cell for cell in values])
        for values in zip(*rows[layout.start :], strict=True)
    ]
    first_line = layout.start + 1 + (grid.start or (0, 0))[0]
    table = tidy(name, layout, plain_columns(headers_for(layout, len(arrays)), arrays), first_line)
    notes = (Note(f"Read the sheet {quoted(likely[0])}, of {listing(sheets)}."),) if len(sheets) > 1 else ()
    return replace(table, sheet=likely[0], sheets=tuple(sheets), notes=notes + table.notes)


def _likely_sheets(heads: dict[str, list[list[Any]]]) -> list[str]:
    """Usual headers tell a sheet from notes and totals, but not from predictions under other names."""
    named = [title for title, rows in heads.items() if _has_roles(rows)]
    long = [title for title, rows in heads.items() if len(rows) > _TELLING_ROWS]
    shaped = [title for title in long if _has_labels_and_scores(heads[title][-_TELLING_ROWS:])]
    if named:
        full = [title for title, rows in heads.items() if len(rows) == _HEAD]
        # A few rows under usual headers may be only an extract of a longer sheet.
        rivals = full if set(named).isdisjoint(full) else []
        return [title for title in heads if title in (*named, *shaped, *rivals)]
    return list(dict.fromkeys([*shaped, *long]) if shaped else heads)


def _has_labels_and_scores(rows: list[list[Any]]) -> bool:
    """A column of at most two values, and one of numbers. Many columns are features, unless fractions prevail."""
    columns = [cells for column in zip(*rows, strict=True) if (cells := set(column) - {""})]
    numeric = [cells for cells in columns if len(cells) > 2 and all(isinstance(cell, float) for cell in cells)]
    fractions = [cells for cells in numeric if 0 <= min(cells) < max(cells) <= 1]
    has_scores = bool(numeric) and (len(columns) <= _FEW_COLUMNS or 2 * len(fractions) >= len(numeric))
    return has_scores and any(len(cells) <= 2 for cells in columns)


def _has_roles(rows: list[list[Any]]) -> bool:
    return any(sum(isinstance(cell, str) and is_header_word(cell) for cell in row) >= 2 for row in rows)


def _refuse_vast_sheets(data: bytes) -> None:
    """A sheet is held as a full grid, so one stray cell in a far corner would fill the memory."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with unpacking(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.namelist():
            with archive.open(member) as part:
                head = part.read(4096)
                if _grid_size(re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', head)) > limits.SHEET_CELLS:
                    # The stated range includes cells that have only a style, which take no room.
                    filled = re.findall(rb'<c [^>]*?r="([A-Z]+)(\d+)"[^>]*+(?<!/)><(?!/)', head + part.read())
                    limits.refuse_above(_grid_size(filled), limits.SHEET_CELLS, "cells in the used range of a sheet")


def _grid_size(references: list[tuple[bytes, bytes]]) -> int:
    letters = max((letters for letters, _ in references), key=lambda letters: (len(letters), letters), default=b"")
    columns: int = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return columns * max((int(row) for _, row in references), default=0)
