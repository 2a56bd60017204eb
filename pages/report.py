"""One file to send after the meeting."""

import streamlit as st

from cutline.analysis.rows import why_no_rows
from cutline.views.report.brief import brief_of
from cutline.views.report.document import LONGEST_REMARKS, build_report
from cutline.views.report.sections import summary, whole_rule
from pages.state.visitors import workspace
from pages.widgets.context import open_page, words_form
from pages.widgets.controls import download, kept
from pages.widgets.text import link, say

dataset, subject = open_page("Report", choosing=workspace().dataset.cut.goal is not None)
comparison = dataset.comparison(subject)

form, preview = st.columns(2, border=True)
with form:
    kept(st.text_input, "Title", dataset, "title", "", placeholder="Where to set the threshold", max_chars=200)
    kept(st.text_area, "Your remarks", dataset, "remarks", "", height=160, max_chars=LONGEST_REMARKS - 200)
    with st.container(horizontal=True):
        words_form(dataset)
    if not why_no_rows(dataset.focus(subject.models)):
        kept(
            st.checkbox,
            "Include the most confident mistakes, with their ids and columns",
            dataset,
            "include_rows",
            False,
            wrap=True,
        )

project = dataset.snapshot()
brief = dataset.memo("brief", (comparison, project.choices), lambda: brief_of(project, comparison))
with preview:
    st.header("It will say", anchor=False)
    whole = whole_rule(brief, subject)
    first, *rest = whole[0] if whole else map(brief.words.applied, summary(brief, comparison.decision))
    say(first, "answer")
    say(" ".join(rest))
    if brief.goal is None and not whole:
        link("decide.py", "Set the threshold from a goal on Decide")
    say(
        "Then come the live slider, the comparison, strengths and weaknesses, the data check and the methods. It is "
        "one HTML file that works offline and prints to PDF. It holds no rows or ids unless you include them.",
        "quiet",
    )
    download("Download the report", lambda: build_report(comparison, brief), "report.html", type="primary")
