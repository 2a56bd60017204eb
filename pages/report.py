"""One file to send after the meeting."""

from dataclasses import replace
from datetime import date
from functools import partial

import streamlit as st

from cutline.analysis.rows import why_no_rows
from cutline.project.choices import SECTIONS
from cutline.views.report.author import logo_from
from cutline.views.report.brief import brief_of
from cutline.views.report.document import LONGEST_REMARKS, build_report
from cutline.views.report.first_page import first_page
from pages.server.routes import PLOTLY_ADDRESS
from pages.state.visitors import workspace
from pages.widgets.context import open_page, words_form
from pages.widgets.controls import as_callback, bound, button, download, kept, model_picker, refusal
from pages.widgets.text import link, say

dataset, subject = open_page("Report", choosing=workspace().dataset.cut.goal is not None)
comparison, settings = dataset.comparison(subject), dataset.settings


def logo_picker() -> None:
    if settings["logo"]:
        return button("Remove the logo", lambda: settings.update(logo=""), "no logo")

    def take() -> None:
        settings["logo"] = logo_from(file.getvalue()) if (file := st.session_state["logo"]) else ""

    st.file_uploader(
        "Logo",
        ["png", "jpg", "jpeg", "gif", "webp"],
        key="logo",
        on_change=as_callback("logo", take),
        max_upload_size=20,
    )
    refusal("logo")


def section_picker() -> None:
    """A section that isn't on offer keeps its setting, for when it is."""
    offered = [key for key in SECTIONS if key != "bands" or dataset.cut.reviews(subject.models)]

    def pick(picked: list[str]) -> None:
        settings["sections"] = tuple(
            key for key in SECTIONS if key in (picked if key in offered else settings["sections"])
        )

    shown = [key for key in offered if key in settings["sections"]]
    look = {"format_func": SECTIONS.__getitem__, "selection_mode": "multi", "wrap": True}
    bound(st.pills, "Sections", shown, pick, f"{dataset.key} sections", options=offered, **look)


form, preview = st.columns([2, 3], gap="large")
with form:
    actions = st.container()
    picker = st.container()
    kept(st.text_input, "Title", dataset, "title", "", placeholder="Where to set the threshold", max_chars=200)
    hint = "They follow the recommendation. Write # for a heading, **bold**, and - for a list."
    kept(
        st.text_area,
        "Your remarks",
        dataset,
        "remarks",
        "",
        height=140,
        max_chars=LONGEST_REMARKS - 400,
        placeholder=hint,
    )
    section_picker()
    if not why_no_rows(dataset.focus(subject.models)):
        label = "Include the most confident mistakes, with their ids and columns"
        kept(st.checkbox, label, dataset, "include_rows", False, wrap=True)
    with st.container(horizontal=True):
        kept(st.text_input, "Author", dataset, "author", "", max_chars=200)
        kept(st.color_picker, "Accent colour", dataset, "accent", "")
    logo_picker()
    with st.container(horizontal=True):
        words_form(dataset)

project = dataset.snapshot()
choices = project.choices
# The author's text changes no figure, so an edit of it works none out again.
of_figures = replace(
    choices, title="", author="", logo="", accent="#000000", remarks="", sections=(), include_rows=False
)
brief = dataset.memo("brief", (comparison, of_figures), lambda: brief_of(project, comparison))
with picker:
    model_picker(dataset, sorted(subject.models, key=lambda model: model is not brief.focus))
with actions:
    first = dataset.memo("report first page", (brief, comparison), lambda: first_page(brief, comparison))
    say(first.words.applied(first.recommendation), "answer")
    say(first.words.applied(first.goal))
    download(
        "Download the report",
        lambda: build_report(comparison, brief, choices, dataset.memo),
        "report.html",
        type="primary",
    )
    say("One HTML file that works offline and prints to PDF. It holds no rows or ids unless you include them.", "quiet")
    if brief.goal is None and not brief.whole:
        link("decide.py", "Set the threshold from a goal on Decide")
with preview.container(key="preview"), st.spinner("Writing the report…"):
    write = partial(build_report, comparison, brief, choices, dataset.memo, PLOTLY_ADDRESS)
    text = dataset.memo("report preview", (comparison, brief, choices, date.today()), write)
    st.iframe(text, height=900, alt="Preview of the report")
