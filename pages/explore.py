"""Drag the threshold, and watch everything follow."""

from functools import partial

import streamlit as st

from cutline.analysis.data_check import data_check
from cutline.analysis.evaluation import bounds_notes
from cutline.analysis.shipping import why_no_policy
from cutline.analysis.threshold_table import MOST_ROWS, threshold_table
from cutline.core.metrics import fbeta
from cutline.formats.writing import spreadsheet_csv
from cutline.project.cut import can_have_bands
from cutline.project.standing import policy_of
from cutline.views.panel.look import Look
from pages.state.visitors import workspace
from pages.widgets.context import class_picker, on_group_thresholds, top_bar, words_form
from pages.widgets.controls import PageEnd, bound, button, download, kept
from pages.widgets.every_metric import every_metric
from pages.widgets.live_panel import follows, live_panel
from pages.widgets.shipping import policy_download
from pages.widgets.text import bullets
from pages.widgets.uploader import WHAT_A_FILE_HOLDS, upload_and_show

space = workspace()
dataset = space.dataset

if dataset.view.settings.pop("opening", False):
    st.switch_page("detection.py" if dataset.project.task == "detection" else "inspect_rows.py")
if space.tab.settings.get("presenting"):
    costs, production = dataset.cut.terms
    look = Look("present", dataset.words, costs=costs, production=production)
    live_panel(
        dataset,
        dataset.subject().models,
        dataset.cut,
        look,
        on_cell=lambda _: space.tab.settings.update(presenting=False),
    )
    raise PageEnd

bar = top_bar("Explore")
choices = bar.container(horizontal=True, vertical_alignment="bottom", width="content")
with bar.container(width=372, key="own-file"):
    invitation = "Try your own file: a true label and a score a row"
    upload_and_show(
        invitation, help=WHAT_A_FILE_HOLDS, label_visibility="visible" if space.shown_sample else "collapsed"
    )
with choices:
    class_picker(dataset)
subject = dataset.subject()
models, cut = subject.models, dataset.cut
with choices:
    with st.popover("Options"):
        if len(models) > 1 and len({model.direction for model in models}) == 1:
            bound(
                st.toggle,
                "All models share one threshold",
                cut.is_shared(models),
                lambda shared: cut.share(models, dataset.focus(models), shared),
                "shared",
            )
        if can_have_bands(models):
            bound(st.toggle, "Three bands: pass, review, flag", cut.has_bands, partial(cut.show_bands, models), "bands")
        words_form(dataset)
    button("Present", partial(space.tab.settings.update, presenting=True), "present", help="Large, for a projector")

on_group_thresholds(dataset)
costs, production = cut.terms
max_fpr = dataset.settings["max_fpr"]
look = Look("explore", dataset.words, dataset.beta, max_fpr, dataset.formulas, costs=costs, production=production)
live_panel(dataset, models, cut, look, on_cell=lambda cell: dataset.view.settings.update(rows=cell, opening=True))

more, focus = [fbeta(dataset.beta), *dataset.formulas], dataset.focus(models)
with st.container(horizontal=True):
    download(
        "Download the threshold table (CSV)",
        lambda: spreadsheet_csv(threshold_table(models, more)),
        "thresholds.csv",
        help=f"Every metric at each distinct score, thinned evenly past {MOST_ROWS:,} rows.",
    )
    if not why_no_policy(focus):
        make = partial(policy_of, dataset.snapshot(), as_on_the_slider=True)
        policy_download(make, "Download this threshold as a policy")
if kept(st.toggle, "Show every metric with its 95% interval", dataset.view, "intervals", False):
    with follows():
        every_metric(dataset, {focus: cut.thresholds(models)[focus]})
st.header("Data check", anchor=False)
bullets(dataset.memo("notes", subject, lambda: [*map(str, data_check(subject)), *bounds_notes(subject)]))
