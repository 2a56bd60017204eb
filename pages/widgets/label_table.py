"""The one table of a multilabel model's thresholds, in which they can be edited."""

import math
from dataclasses import astuple, replace
from functools import partial

import streamlit as st

from cutline import wording
from cutline.analysis.shipping import why_no_policy
from cutline.analysis.trial import Segment, Trial
from cutline.analysis.trial_sentences import segment_table
from cutline.project.standing import policy_of
from cutline.tasks.classes import ClassModel, Multiclass
from cutline.typed import typed_number
from cutline.views.markup import csv_of
from pages.state.dataset import Dataset
from pages.widgets.controls import bound, download
from pages.widgets.shipping import policy_download
from pages.widgets.text import say

_EDGES = {"flag": "Threshold", "review": "Review from"}
_LABELS_A_PAGE = 25


def _move(dataset: Dataset, predictions: Multiclass, label: Segment, decision: str, text: str) -> None:
    edges, models = dict(label.cutoff.edges) | {decision: typed_number(text)}, predictions.binary(label.name).models
    own = next(one for one in models if one.name == label.model.name)
    dataset.cut_for(label.name).move(models, own, edges["flag"], edges.get("review"))


def _line(dataset: Dataset, predictions: Multiclass, label: Segment) -> None:
    counts = label.counts
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width=180):
            say(label.name or "", "title")
        for decision, at in [] if label.model.hard else label.cutoff.edges:
            move, key = partial(_move, dataset, predictions, label, decision), f"{dataset.key} {decision} {label.name}"
            bound(
                st.text_input, _EDGES[decision], wording.exact(at), move, key, label_visibility="collapsed", width=110
            )
        say(
            f"Catches {wording.count(counts.tp)} of {wording.count(counts.positives)} "
            f"({wording.percent(counts.recall)}), "
            f"with {wording.plural(counts.fp, 'false alarm')}. Precision is {wording.percent(counts.precision)}."
        )


def label_table(dataset: Dataset, predictions: Multiclass, model: ClassModel) -> None:
    rule = dataset.label_rule(model)
    trial = dataset.memo("label table", (model, rule), lambda: Trial(model, rule, part=predictions.part))
    edges = "threshold, and where its review band starts" if rule.has_bands else "threshold"
    say(f"Each label’s {edges}. A change holds on every page, and Decide sets them all from one goal.", "quiet")
    lines, pages = st.container(gap="xxsmall"), math.ceil(len(rule.labels) / _LABELS_A_PAGE)
    page = st.pagination(pages, key=f"labels {pages}") if pages > 1 else 1
    with lines:
        for label in trial.segments[(page - 1) * _LABELS_A_PAGE : page * _LABELS_A_PAGE]:
            _line(dataset, predictions, label)
    counts = trial.counts
    say(
        f"Any label: {wording.count(counts.flagged)} {dataset.words.items} are flagged. That catches "
        f"{wording.count(counts.tp)} of the {wording.count(counts.positives)} that have a label "
        f"({wording.percent(counts.recall)}), with {wording.plural(counts.fp, 'false alarm')}."
    )
    download("Download this table (CSV)", lambda: csv_of(*astuple(segment_table(trial, most=None))[:2]), "labels.csv")
    if not why_no_policy(model):
        project = dataset.snapshot()
        project = replace(project, policy=None, choices=replace(project.choices, for_one_class=False))
        policy_download(partial(policy_of, project), "Download these thresholds as a policy")
