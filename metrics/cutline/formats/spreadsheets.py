"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile

from cutline import limits
from cutline.data.table import Table, arrow_column, plain_columns
from cutline.errors import InputError
from cutline.formats.layout import HEAD_ROWS, find_layout, headers_for, tidy
from cutline.formats.sources import unpacking
from cutline.loading import names
from cutline.wording import exact, listing, quoted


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
        filled = [title for title, grid in grids.items() if grid.height > 1]
        likely = [title for title in filled if _has_roles(grids[title].to_python(nrows=40))] or filled
        if not likely:
            raise InputError("It has no rows of data.")
        if len(likely) > 1:
            raise InputError("Several sheets hold data.", option="sheet", candidates=likely)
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
    table.sheet, table.sheets = likely[0], sheets
    if len(sheets) > 1:
        table.notes.insert(0, f"Read the sheet {quoted(likely[0])}, of {listing(sheets)}.")
    return table


def _has_roles(rows: list) -> bool:  # type: ignore[type-arg]
    return any(sum(isinstance(cell, str) and names.is_role(cell) for cell in row) >= 2 for row in rows)


def _refuse_vast_sheets(data: bytes) -> None:
    """A sheet is held as a full grid, so one stray cell in a far corner would fill the memory."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with unpacking(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.namelist():
            with archive.open(member) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
                limits.refuse_above(columns * int(corner[2]), limits.SHEET_CELLS, "cells in the used range of a sheet")
