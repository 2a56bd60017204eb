"""Rows whose label a person holds to be wrong."""

from functools import partial

import numpy as np
import pyarrow as pa
import streamlit as st

from cutline.analysis.rows import rows_table
from cutline.data.predictions import Rows, TableModel
from cutline.formats.writing import spreadsheet_csv
from cutline.project.choices import Mark
from cutline.wording import plural
from pages.state.dataset import Dataset
from pages.widgets.controls import button, download, kept, one_of
from pages.widgets.text import say

_MOST_LISTED = 20


def _marked_rows(rows: Rows, marked: list[Mark]) -> bytes:
    table, notes = rows.table, {mark.line: mark.note for mark in marked}
    lines = table.line(np.arange(len(table)))
    index = np.flatnonzero(np.isin(lines, list(notes)))
    leading = {
        "Mark": ["label is wrong"] * len(index),
        "Note": pa.array([notes[line] for line in lines[index].tolist()], pa.string()),
    }
    return spreadsheet_csv(rows_table(Rows(table), index, leading))


def marks(dataset: Dataset, model: TableModel, lines: list[int]) -> None:
    """`lines` are the numbers of the rows in view."""
    file_id, view = model.id.partition(" ")[0], dataset.view
    marked = [mark for mark in dataset.settings["marks"] if mark.file_id == file_id]

    def remove(line: int) -> None:
        dataset.settings["marks"] = tuple(
            one for one in dataset.settings["marks"] if (one.file_id, one.line) != (file_id, line)
        )

    def add(line: int) -> None:
        remove(line)
        dataset.settings["marks"] += (Mark(file_id=file_id, line=line, note=view.settings.pop("note", "")),)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        line = one_of("Row", view, "marked row", {line: str(line) for line in lines}, width=130)
        kept(st.text_input, "Note", view, "note", "", max_chars=500, width=320)
        button(
            "Mark: label is wrong",
            partial(add, line),
            "mark",
            help="Marks are saved in the project, and change no figure.",
        )
        if marked:
            download(
                f"Download {plural(len(marked), 'mark')} (CSV)", partial(_marked_rows, model.rows, marked), "marks.csv"
            )
    for mark in marked[::-1][:_MOST_LISTED]:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"Row {mark.line}: the label is wrong. {mark.note}", "quiet")
            button("Unmark", partial(remove, mark.line), f"unmark {mark.line}", type="tertiary")
