"""One file on the Data page: a preview, and the role of each column, each correctable."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from cutline import wording
from cutline.analysis.rows import rows_table
from cutline.data.files import File
from cutline.data.predictions import Rows
from cutline.loading.box_columns import is_scored
from cutline.project.project import Project
from pages.state.dataset import Dataset
from pages.widgets.controls import button
from pages.widgets.option_controls import OptionControls
from pages.widgets.text import raw_rows, say

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 40
_MORE = (
    *("lower", "ignore_label", "classes", "model_column"),
    *("split", "part", "where", "labels"),
    *("id", "unit", "fold", "weight"),
    *("count", "date_order", "box"),
)


def file_card(dataset: Dataset, file: File, *, removable: bool) -> None:
    project, controls = dataset.project, OptionControls(dataset, file)
    task, error = project.loaded.tasks.get(file.id), project.loaded.errors.get(file.id)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                say(file.name, "title")
                say(_status(project, file), "quiet")
            if task and file not in project.loaded.used and not error:
                button("Open", dataset.editing(Project.open, file.id), f"open {file.id}")
            if removable:
                button("Remove file", dataset.editing(Project.remove, file.id), f"remove {file.id}")
        if file.id in project.workbooks:
            controls.show("sheet", width=260)
        if task == "roads":
            _in_rows(controls, ["truth", "metres_per_unit", "transform"])
        elif task == "detection" and not is_scored(file):
            _in_rows(controls, ["truth", "image_column", "class_column", "scores", "box", "box_format"])
        elif task == "detection":
            _in_rows(
                controls,
                [
                    "truth",
                    "image_column",
                    "class_column",
                    "scores",
                    "box",
                    "box_format",
                    "image_numbers",
                    "class_numbers",
                    "classes",
                ],
            )
        elif _gives_labels(project, file):
            controls.show("scores", width=360)
        elif file.table.columns:
            _table_controls(controls, task, error.option if error else None)
        if file.table.columns and task != "roads":
            shown = replace(file.table, columns=file.table.columns[:_PREVIEW_COLUMNS])
            raw_rows(rows_table(Rows(shown), np.arange(min(len(shown), _PREVIEW_ROWS)), {}))


def _in_rows(controls: OptionControls, options: Sequence[str]) -> None:
    for start in range(0, len(options), 4):
        for column, option in zip(st.columns(4), options[start : start + 4], strict=False):
            with column:
                controls.show(option)


def _table_controls(controls: OptionControls, task: str | None, asked: str | None) -> None:
    first, second, third = st.columns([1, 1, 2])
    with first:
        controls.show("label")
    with second:
        if task == "binary" or asked == "positive":
            controls.show("positive")
    with third:
        controls.show("scores")
    key = f"more {controls.file.id}"
    with st.expander("Direction, splits, ids, weights and more", expanded=asked in _MORE, key=key):
        _in_rows(controls, _MORE)


def _gives_labels(project: Project, file: File) -> bool:
    readings = project.loaded.readings
    return file.id not in readings and any(one.labels and one.labels.id == file.id for one in readings.values())


def _status(project: Project, file: File) -> str:
    table, loaded = file.table, project.loaded
    size = (
        f"{wording.plural(len(table), 'row')}, {wording.plural(len(table.columns), 'column')}. "
        if table.columns
        else ""
    )
    if _gives_labels(project, file):
        return size + "It gives the labels for another file."
    if sheet := project.sheet_still_in_use(file):
        return size + f"This sheet is not in use yet. The figures are from {wording.quoted(sheet)}."
    if file in loaded.used:
        return size + ("The truth." if file is loaded.used[0] and file.id not in loaded.readings else "Loaded.")
    is_aside = file.id in loaded.tasks and file.id not in loaded.errors and loaded.tasks[file.id] != project.task
    return size + ("Set aside, since another kind of data is open." if is_aside and loaded.parts else "Not in use yet.")
