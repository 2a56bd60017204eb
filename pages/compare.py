"""Which model is better, by how much, and how sure that is."""

import streamlit as st

from cutline.analysis.comparison import FOLD_COLUMNS, PAIR_COLUMNS
from cutline.analysis.operating_points import MATCHES, fair_match, matched_thresholds
from cutline.analysis.text_table import TextTable
from cutline.errors import InputError
from cutline.tasks.classes import Multiclass
from cutline.views.markup import piece
from pages.widgets.context import open_page
from pages.widgets.controls import switch
from pages.widgets.head_to_head import head_to_head
from pages.widgets.leaderboard import curves, leaderboard
from pages.widgets.text import link, problem, say, table

dataset, subject = open_page("Compare")
models, cut, comparison = subject.models, dataset.cut, dataset.comparison(subject)
lead, thresholds = dataset.focus(models), cut.thresholds(models)

if isinstance(dataset.predictions, Multiclass):
    link("classes.py", "This is one class against the rest. Classes compares the models on all of them.")
verdict = st.container(border=True, gap="xsmall")

if len(models) > 1:
    start = "own" if cut.shared is False else fair_match(models)
    match = switch("Compare them at", dataset.view, f"match from {start}", MATCHES, default=start)
    if match != "own":
        try:
            matched, how = dataset.memo(
                "match",
                (subject, match, lead, thresholds[lead]),
                lambda: matched_thresholds(models, match, lead, thresholds[lead]),
            )
            thresholds = dict(zip(models, matched, strict=True))
            say(how, "quiet")
        except InputError as error:
            problem(error)


leaderboard(dataset, comparison, thresholds)

topics = {"matrices": "Confusion matrices", "curves": "Curves"}
topics |= {"head to head": "Head to head", "pairs": "Every pair"} if len(models) > 1 else {}
topics |= {"folds": "Folds"} if any(model.rows.fold for model in models) else {}
topic = switch("Look at", dataset.view, "compare", topics, label_visibility="collapsed")
details = st.container()

with verdict:
    if len(models) == 1:
        say("There is only one model. Add another file or score column on the Data page to compare it with.")
    else:
        with st.spinner("Testing the differences…"):
            headline, *remarks = dataset.memo("verdict", comparison, lambda: comparison.verdict)
        say(dataset.words.applied(headline) if comparison.decision else headline, "answer")
        say(" ".join(remarks), "quiet")

with details:
    if topic == "matrices":
        points = [(one, thresholds[one], comparison.judged[one].sweep.at(thresholds[one])) for one in comparison.ranked]
        st.html(piece("matrices", points, dataset.words))
    elif topic == "curves":
        curves(dataset, comparison)
    elif topic == "head to head":
        head_to_head(dataset, comparison.ranked, thresholds)
    elif topic == "pairs":
        table(TextTable.of(comparison.pairs[:500], PAIR_COLUMNS))
        say(
            "p is how often chance alone would give such a gap (DeLong’s test). The adjusted one allows for testing "
            "many pairs (Holm).",
            "quiet",
        )
    else:
        with st.spinner("Scoring each fold…"):
            table(TextTable.of(comparison.folds, FOLD_COLUMNS))
