"""The one table of a multilabel model's thresholds, in which they can be edited."""

import math
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from cutline import wording
from cutline.analysis.shipping import why_no_policy
from cutline.analysis.trial import Trial
from cutline.core.metrics import OUTCOMES
from cutline.project.standing import policy_of
from cutline.tasks.classes import ClassModel, Multiclass
from pages.state.dataset import Dataset
from pages.state.tabs import KEYS
from pages.widgets.controls import as_callback
from pages.widgets.shipping import policy_download
from pages.widgets.text import say

_EDGES = {"Threshold": "threshold", "Review from": "review_from"}


def label_table(dataset: Dataset, predictions: Multiclass, model: ClassModel) -> None:
    rule = dataset.label_rule(model)
    # A new key for new thresholds empties the editor's own record of edits, which would hide them.
    trial, number = dataset.memo(
        "label table", (model, rule), lambda: (Trial(model, rule, part=predictions.part), next(KEYS))
    )
    key, edges = f"label thresholds {number}", list(_EDGES)[: 1 + rule.has_bands]

    def edit() -> None:
        for row, changes in st.session_state[key]["edited_rows"].items():
            label = rule.labels[int(row)]
            values = vars(label) | {
                _EDGES[name]: at for name, at in changes.items() if at is not None and not math.isnan(at)
            }
            models, cut = predictions.binary(label.name).models, dataset.cut_for(label.name)
            own = next(one for one in models if one.name == model.name)
            cut.has_bands = values["review_from"] is not None
            cut.move(models, own, values["threshold"], values["review_from"])

    frame = pd.DataFrame(
        {"Label": one.name}
        | {heading: getattr(one.cutoff, _EDGES[heading]) for heading in edges}
        | {name: getattr(one.counts, outcome) for outcome, name in OUTCOMES.items()}
        | {"Precision": one.counts.precision, "Recall": one.counts.recall}
        for one in trial.segments
    )
    columns = dict.fromkeys(("Precision", "Recall"), st.column_config.NumberColumn(format="%.3f"))
    st.data_editor(
        frame.astype(dict.fromkeys(edges, float)),
        key=key,
        on_change=as_callback("label thresholds", edit),
        hide_index=True,
        disabled=[
            name for name in map(str, frame) if name not in edges or model.scores is None or model.scores.dtype == bool
        ],
        column_config=columns | dict.fromkeys(edges, st.column_config.NumberColumn(format="plain", step=1e-12)),
        placeholder=wording.UNDEFINED,
    )
    counts = trial.counts
    say(
        f"Any label: {wording.count(counts.flagged)} {dataset.words.items} are flagged. That catches "
        f"{wording.count(counts.tp)} of the {wording.count(counts.positives)} that have a label "
        f"({wording.percent(counts.recall)}), with {wording.plural(counts.fp, 'false alarm')}."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if not why_no_policy(model):
            project = dataset.snapshot()
            project = replace(project, policy=None, choices=replace(project.choices, for_one_class=False))
            policy_download(partial(policy_of, project), "Download these thresholds as a policy")
        say("Double-click a threshold to change it on every page. Decide sets them all from one goal.", "quiet")
