"""Short lessons: one idea each, and one thing to move."""

import streamlit as st

from pages.lessons import metrics, models, outcomes
from pages.state.visitors import workspace
from pages.widgets.controls import switch

LESSONS = {
    "Four outcomes": outcomes.four_outcomes,
    "The accuracy trap": outcomes.accuracy_trap,
    "Precision or recall?": outcomes.precision_or_recall,
    "Why F1?": metrics.why_f1,
    "Reading ROC": metrics.reading_roc,
    "Same score": models.same_score,
    "Roads": models.roads,
}

st.title("Learn", anchor=False)
titles = {title: f"{number}. {title}" for number, title in enumerate(LESSONS, 1)}
lesson = switch(
    "Lesson",
    workspace().tab,
    "lesson",
    {title: text.replace(".", "\\.", 1) for title, text in titles.items()},
    label_visibility="collapsed",
)
LESSONS[lesson](workspace())
