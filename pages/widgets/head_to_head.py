"""Two models against each other: the differences, and the rows that one fixes and breaks."""

from collections.abc import Callable, Sequence

import streamlit as st

from cutline.analysis.pairwise import Pairwise
from cutline.analysis.rows import outcomes_of, scores_of
from cutline.tasks.binary import BinaryModel
from pages.state.dataset import Dataset
from pages.widgets.controls import one_of, switch
from pages.widgets.rows_browser import rows_browser
from pages.widgets.text import say, table


def head_to_head(dataset: Dataset, ranked: Sequence[BinaryModel], threshold_of: Callable[[BinaryModel], float]) -> None:
    models, words = {model.name: model for model in ranked}, dataset.words
    with st.container(horizontal=True):
        a = models[one_of("Model A", dataset.view, "model a", {name: words.short(name) for name in models}, width=260)]
        b = models[
            one_of(
                "Model B",
                dataset.view,
                "model b",
                {name: words.short(name) for name in models if name != a.name},
                width=260,
            )
        ]
    at = threshold_of(a), threshold_of(b)
    with st.spinner("Resampling…"):
        pairwise = dataset.memo("pairwise", (a, b), lambda: Pairwise(a, b))
        differences, changes = dataset.memo(
            "differences", (a, b, at), lambda: (pairwise.table(at), pairwise.changes(at))
        )
    table(differences)
    say(f"{pairwise.pairing.how} An interval that spans 0 means that the difference could be chance.", "quiet")
    if changes is None:
        return
    say(words.applied(changes.sentence(a.name, b.name)), "answer")
    which = switch(
        "Rows",
        dataset.view,
        "changes",
        {"fixed": "Rows that B fixes", "broken": "Rows that B breaks"},
        label_visibility="collapsed",
    )
    rows_browser(
        dataset,
        b,
        (a, b, at, which),
        lambda: getattr(changes, which)[1],
        lambda indices: {"Outcome for B": outcomes_of(b, at[1], indices, words.outcomes), **scores_of(b, indices, [a])},
    )
