"""Which model is better, by how much, and how sure that is."""

import numpy as np
import streamlit as st

from cutline.analysis.comparison import FOLD_COLUMNS, PAIR_COLUMNS
from cutline.analysis.operating_points import MATCHES, fair_match, matched
from cutline.analysis.text_table import TextTable
from cutline.tasks.binary import BinaryModel
from cutline.tasks.classes import Multiclass
from cutline.views.panel.look import Look
from cutline.views.panel.payload import shown_models, with_distinct_colours
from cutline.wording import quoted
from pages.widgets.context import open_page
from pages.widgets.controls import kept, switch
from pages.widgets.every_metric import every_metric
from pages.widgets.head_to_head import head_to_head
from pages.widgets.live_panel import follows, live_panel, strip_place
from pages.widgets.text import link, say, table

MOST_COLUMNS = 5

dataset, subject = open_page("Compare")
cut, comparison, words = dataset.cut, dataset.comparison(subject), dataset.words
ranked = dataset.memo(
    "ranked", comparison, lambda: with_distinct_colours([comparison.judged[one] for one in comparison.ranked])
)
judged = dict(zip(comparison.ranked, ranked, strict=True))
models = [judged[model] for model in subject.models]
lead, head = dataset.focus(models), strip_place()

if isinstance(dataset.predictions, Multiclass):
    link("classes.py", "This is one class against the rest. Classes compares the models on all of them.")
verdict = st.container(gap="xxsmall")

match = None
with st.container(horizontal=True, vertical_alignment="center"):
    if len(models) > 1:
        is_shared = cut.is_shared(models)
        offered = {key: words.applied(text) for key, text in MATCHES.items() if key != "own" or not is_shared}
        start = "own" if cut.shared is False else "threshold" if is_shared else fair_match(models)
        picked = switch(
            "Compare them at", dataset.view, f"match from {start}", offered, default=start, label_visibility="collapsed"
        )
        match = None if picked == ("threshold" if is_shared else "own") else picked
        match = None if match == "threshold" and lead.hard else match
    is_banded = kept(st.toggle, "Show 95% confidence bands", dataset.view, "bands", False)
    if match and match != "threshold":
        say(f"Each other model gets as near as it can to {quoted(words.short(lead.name))}.", "quiet")

with st.spinner("Ranking…"):
    board = dataset.memo("leaderboard", comparison, lambda: comparison.leaderboard)
look = Look("compare", words, formulas=dataset.formulas, leaderboard=board, confidence_bands=is_banded)
live_panel(dataset, models, cut, look, head=head, match=match)

topics = {"metrics": "Every metric"} | ({"head to head": "Head to head", "pairs": "Every pair"} if models[1:] else {})
topics |= {"folds": "Folds"} if any(model.rows.fold for model in models) else {}
topic = kept(
    st.pills,
    "Look closer",
    dataset.view,
    "compare",
    None,
    options=list(topics),
    format_func=topics.__getitem__,
)
details = follows() if topic in ("metrics", "head to head") else st.container()

with verdict:
    if len(models) == 1:
        say("There is only one model. Add another file or score column on the Data page to compare it with.")
    else:
        with st.spinner("Testing the differences…"):
            headline, *remarks = dataset.memo("verdict", comparison, lambda: comparison.verdict)
        say(words.applied(headline), "answer")
        say(words.applied(" ".join(remarks)), "quiet")


def threshold_of(model: BinaryModel) -> float:
    own = cut.thresholds(models)
    return float(matched(model, match, lead, np.array([own[lead]]))[0]) if match else own[model]


with details:
    if topic == "metrics":
        every_metric(dataset, {model: threshold_of(model) for model in shown_models(ranked, lead, MOST_COLUMNS)})
    elif topic == "head to head":
        head_to_head(dataset, comparison.ranked, lambda model: threshold_of(judged[model]))
    elif topic == "pairs":
        table(TextTable.of(comparison.pairs[:500], PAIR_COLUMNS), sortable=True)
        say(
            "p is how often chance alone would give such a gap (DeLong’s test). The adjusted one allows for testing "
            "many pairs (Holm).",
            "quiet",
        )
    elif topic == "folds":
        with st.spinner("Scoring each fold…"):
            table(TextTable.of(comparison.folds, FOLD_COLUMNS))
