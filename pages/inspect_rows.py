"""Look at the predictions themselves: rows, slices, and where a model is weak."""

from functools import partial

import streamlit as st

from cutline import wording
from cutline.analysis.findings import findings, why_no_findings
from cutline.analysis.rows import SHORTCUTS, outcomes_of, pick_rows, why_no_rows
from cutline.analysis.slices import SLICE_COLUMNS, slice_columns, slice_figures
from cutline.analysis.text_table import TextTable
from cutline.core.metrics import OUTCOMES
from cutline.errors import InputError
from cutline.views import palette
from cutline.views.charts.comparison import interval_chart
from pages.widgets.context import open_page
from pages.widgets.controls import PageEnd, button, one_of, switch
from pages.widgets.rows_browser import rows_browser
from pages.widgets.text import bullets, chart, link, say, table

dataset, subject = open_page("Inspect")
model, thresholds = dataset.focus(subject.models), dataset.cut.thresholds(subject.models)
threshold, words = thresholds[model], dataset.words

if subject.task == "detection":
    say(why_no_rows(model) or "")
    link("detection.py", "Go to Detection")
    raise PageEnd

topics = {"rows": "Rows", "slices": "Slices", "findings": "Strengths and weaknesses"}
topic = switch("Look at", dataset.view, "inspect", topics, label_visibility="collapsed")

if topic == "rows":
    if why := why_no_rows(model):
        raise InputError(why)
    others = [(other, at) for other, at in thresholds.items() if other is not model]
    counts = model.sweep.at(threshold)
    views = {key: f"{name}: {wording.count(getattr(counts, key))}" for key, name in OUTCOMES.items()}
    views |= {key: name for key, name in SHORTCUTS.items() if others or key != "disagree"}
    view = dataset.view.settings["rows"] if dataset.view.settings.get("rows") in views else "mistakes"

    stacks = [("tp", "fp"), ("fn", "tn"), ("mistakes", "disagree"), ("close", "all")]
    for area, keys in zip(st.columns(len(stacks), gap="xsmall"), stacks, strict=True):
        with area.container(gap="xsmall"):
            for key in filter(views.__contains__, keys):
                show, kind = partial(dataset.view.settings.update, rows=key), "primary" if key == view else "secondary"
                button(views[key], show, f"rows {key}", type=kind, width="stretch")
    rows_browser(
        dataset,
        model.rows,
        (model, threshold, view, tuple(others) if view == "disagree" else ()),
        lambda: pick_rows(model, threshold, view, others),
        lambda indices: {
            "Outcome": outcomes_of(model, threshold, indices),
            "Score": model.to_file_units(model.scores[indices]),
        },
    )
elif topic == "slices":
    columns = {column.name: column for column in slice_columns(model)}
    if not columns:
        raise InputError("The data has no other columns to slice by.")
    telling = next((name for name, column in columns.items() if column is not model.rows.id), None)
    column = columns[
        one_of("Slice by", dataset.view, "slice", {name: name for name in columns}, default=telling, width=260)
    ]
    slices = dataset.memo("slices", (model, threshold, column), lambda: slice_figures(model, threshold, column))
    for area, key, title in zip(
        st.columns(2),
        ("recall", "precision"),
        ("Recall: real cases caught", "Precision: flags that are right"),
        strict=True,
    ):
        with area:
            entries = [(one["slice"], palette.METRICS[key], one[key], one[f"{key}_interval"]) for one in slices]
            chart(interval_chart(title, entries))
    table(TextTable.of(slices, SLICE_COLUMNS))
    say("Whiskers are 95% intervals. A dash means that the slice has no real cases, or no flags.", "quiet")
else:
    if why := why_no_findings(model):
        raise InputError(f"Strengths and weaknesses can’t be looked for, because {why}.")
    with st.spinner("Searching the columns…"):
        found = dataset.memo("findings", (model, threshold), lambda: findings(model, threshold))
    for area, (heading, weak) in zip(
        st.columns(2, border=True), {"Weaknesses": True, "Strengths": False}.items(), strict=True
    ):
        with area:
            st.header(heading, anchor=False)
            bullets(
                [words.applied(one.sentence) for one in found if one.is_weakness == weak][:30]
                or ["None stands out beyond chance."]
            )
    say(
        "Every other column is searched, but for any that could name a person. The chance that any of these is "
        "a fluke is under 5%.",
        "quiet",
    )
