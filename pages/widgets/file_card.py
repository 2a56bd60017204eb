"""One file on the Data page: a preview, and its columns as guessed, each correctable."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from cutline import wording
from cutline.analysis.rows import rows_table
from cutline.data.predictions import Rows
from cutline.data.table import Table
from cutline.errors import InputError
from cutline.formats.sources import base_name
from cutline.project.project import Collection
from cutline.readers.uploads import Upload
from pages.widgets.controls import bound, button
from pages.widgets.text import say

_PREVIEW_ROWS, _PREVIEW_COLUMNS, _MOST_CHIPS = 5, 40, 40


def file_card(files: Collection, upload: Upload, *, removable: bool) -> None:
    question = files.questions.get(upload.key)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                say(base_name(upload.name), "title")
                say(_status(files, upload), "quiet")
            if upload.kind and upload not in files.used and not question:
                button("Open", lambda: files.open(upload), f"open {upload.key}")
            if removable:
                button("Remove file", lambda: files.remove(upload.key), f"remove {upload.key}")
        if question:
            say(question.cause + (" The earlier choice stays in use." if upload in files.used else ""), "problem")
        if upload.workbook:
            sheets = upload.table.sheets if upload.table else question.candidates if question else []
            bound(
                st.selectbox,
                "Sheet",
                upload.table and upload.table.sheet,
                lambda sheet: files.change(upload.on_sheet(sheet)),
                f"{upload.key} sheet",
                options=sheets,
                width=260,
            )
        if isinstance(upload.document, Table) and not _gives_labels(files, upload):
            _columns(files, upload, upload.document, question)
        if upload.table:
            shown = replace(upload.table, columns=upload.table.columns[:_PREVIEW_COLUMNS])
            st.dataframe(rows_table(Rows(shown), np.arange(min(len(shown), _PREVIEW_ROWS)), {}), hide_index=True)


def _gives_labels(files: Collection, upload: Upload) -> bool:
    return upload.reading is None and any(other.labels == upload.key for other in files.uploads.values())


def _status(files: Collection, upload: Upload) -> str:
    table = upload.table
    size = f"{wording.plural(len(table), 'row')}, {wording.plural(len(table.columns), 'column')}. " if table else ""
    if _gives_labels(files, upload):
        return size + "It gives the labels for another file."
    if upload in files.used:
        return size + ("The truth." if upload is files.used[0] and not upload.reading else "Loaded.")
    is_aside = upload.kind and upload.key not in files.questions
    return size + ("Set aside, since another kind of data is open." if is_aside else "Not in use yet.")


def _columns(files: Collection, upload: Upload, table: Table, question: InputError | None) -> None:
    asked = question and question.option
    labels = files.uploads.get(upload.labels or 0)
    whole = upload.reading.table if upload.reading else table
    names = list(dict.fromkeys([*whole.names, *(labels.table.names if labels and labels.table else [])]))
    guessed = vars(upload.reading.chosen) if upload.reading else {}
    now = {
        option: guessed.get(option) if own is None or (not question and upload.reading) else own
        for option, own in vars(upload.options).items()
    }

    def control(widget: Any, label: str, option: str, choices: list[str], value: Any, **options: Any) -> None:
        def change(new: Any) -> None:
            changes: dict[str, Any] = {option: (tuple(new) or None) if option == "scores" else new}
            if option == "label":
                changes |= {
                    "positive": None,
                    "scores": tuple(set_aside for set_aside in upload.options.scores or () if set_aside != new) or None,
                }
            files.change(replace(upload, options=replace(upload.options, **changes)))

        likely = [name for name in question.candidates if name in choices] if question and asked == option else []
        value = value if isinstance(value, list) or value in choices else None
        if asked == option:
            label, options = f"{label} :red[(choose)]", options | {"placeholder": "Choose"}
        bound(
            widget,
            label,
            value,
            change,
            f"{upload.key} {option}",
            options=list(dict.fromkeys([*likely, *choices])),
            **options,
        )

    first, second, third = st.columns([1, 1, 2])
    with first:
        control(st.selectbox, "True label", "label", names, now["label"], placeholder="Guess")
    with second:
        label = whole.find(now["label"] or "")
        classes = question.candidates if question and asked == "positive" else label.classes if label else []
        if classes and (asked == "positive" or upload.kind in (None, "binary")):
            control(
                st.selectbox, "Class to catch", "positive", classes, None if asked == "positive" else now["positive"]
            )
    with third:
        scores = [name for name in now["scores"] or () if name in names]
        many = len(scores) > _MOST_CHIPS
        control(
            st.multiselect,
            "Scores",
            "scores",
            names,
            [] if many else scores,
            placeholder=f"{len(scores):,} columns" if many else "Guess",
        )

    others = {
        key: base_name(other.name)
        for key, other in files.uploads.items()
        if other is not upload and isinstance(other.document, Table)
    }
    is_needed = asked in ("weight", "model_column", "id") or bool(others and upload.lacks("scores"))
    with st.expander("Weights, ids and labels from another file", expanded=is_needed):
        places = st.columns(4)
        for place, (option, text) in zip(
            places, {"weight": "Weight", "model_column": "Model column", "id": "Id"}.items(), strict=False
        ):
            with place:
                control(
                    st.selectbox,
                    text,
                    option,
                    ["", *names],
                    None if asked == option else now[option] or "",
                    format_func=lambda name: name or "None",
                )
        with places[-1]:
            sources = {0: "This file", **others}
            bound(
                st.selectbox,
                "Labels come from",
                upload.labels or 0,
                lambda key: files.change(
                    replace(upload, labels=key, options=replace(upload.options, label=None, positive=None))
                ),
                f"{upload.key} labels",
                options=list(sources),
                format_func=sources.__getitem__,
            )
