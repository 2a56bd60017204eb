"""One file to send after the meeting."""

import streamlit as st

from cutline.analysis.counting import Counter
from cutline.analysis.rows import why_no_rows
from cutline.views.report.brief import Brief
from cutline.views.report.document import LONGEST_REMARKS, build_report
from cutline.views.report.sections import summary
from pages.state.visitors import workspace
from pages.widgets.context import open_page, words_form
from pages.widgets.controls import download, kept
from pages.widgets.text import link, say

dataset, subject = open_page("Report", choosing=workspace().dataset.cut.goal is not None)
models, cut, comparison = subject.models, dataset.cut, dataset.comparison(subject)
focus, thresholds = dataset.focus(models), cut.thresholds(models)

goal, (costs, production) = None, cut.terms
# A goal is named only while the threshold is still the one that it gives.
best = comparison.decision.choice_for(focus) if comparison.decision else None
reviews = cut.reviews(models)
now = Counter(focus).at(thresholds[focus], reviews[focus] if reviews else None)
if best and (now.flagged, now.kept.flagged) == (best.sample_counts.flagged, best.sample_counts.kept.flagged):
    goal, production, costs = cut.goal, cut.production, best.goal.costs

form, preview = st.columns(2, border=True)
with form:
    title = kept(st.text_input, "Title", dataset, "title", "", placeholder="Where to set the threshold", max_chars=200)
    remarks = kept(st.text_area, "Your remarks", dataset, "remarks", "", height=160, max_chars=LONGEST_REMARKS - 200)
    with st.container(horizontal=True):
        words_form(dataset)
    with_rows = not why_no_rows(focus) and kept(
        st.checkbox, "Include the most confident mistakes, with their ids and columns", dataset, "report rows", False
    )

brief = Brief(
    focus,
    thresholds,
    cut.is_shared(models),
    goal,
    production,
    title,
    remarks,
    dataset.words,
    dataset.formulas,
    dataset.beta,
    with_rows,
    reviews,
    costs,
)
with preview:
    st.header("It will say", anchor=False)
    first, *rest = map(brief.words.applied, summary(brief, comparison.decision))
    say(first, "answer")
    say(" ".join(rest))
    if goal is None:
        link("decide.py", "Set the threshold from a goal on Decide")
    say(
        "Then come the live slider, the comparison, strengths and weaknesses, the data check and the methods. It is "
        "one HTML file that works offline and prints to PDF. It holds no rows or ids unless you include them.",
        "quiet",
    )
    download("Download the report", lambda: build_report(comparison, brief), "report.html", type="primary")
