"""From a client's goal to a rule, and whether that holds."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from cutline.analysis.decision import Decision
from cutline.analysis.segment_decision import SegmentDecision
from cutline.analysis.slices import group_columns
from cutline.cli.repeat import choose_command
from cutline.errors import InputError
from cutline.tasks.classes import Multiclass
from cutline.views.panel.look import Look
from cutline.wording import joined
from pages.state.goal_settings import FIRST_GOAL
from pages.state.visitors import workspace
from pages.widgets.answers import one_threshold, several_thresholds
from pages.widgets.context import class_picker, top_bar
from pages.widgets.controls import one_of, switch
from pages.widgets.goal_form import goal_form, production_form
from pages.widgets.live_panel import live_panel, strip_place

dataset = workspace().dataset
with top_bar("Decide", choosing=True):
    scopes = {"all": "All labels", "one": "One label"}
    for_all = dataset.project.task == "multilabel" and switch("Set", dataset, "labels", scopes) == "all"
    class_picker(dataset)
    with st.spinner("Sorting the scores…"):
        subject = dataset.subject(choosing=True)
project, cut, first = dataset.project, dataset.cut, subject.models[0]

head = strip_place()
wishes, setting = st.columns([2, 1], border=True)
with setting.container(horizontal=True, gap="xsmall"):
    production = production_form(dataset, first, None if for_all else cut)
    offered = [] if for_all else [*((column.name,) for column in group_columns(first)), cut.settings.get("by")]
    groups = {names: f"One for each {joined(names)}" for names in offered if names}
    by = one_of("Thresholds", cut, "by", {(): "One for all rows", **groups}) if groups else ()
with wishes:
    goal = goal_form(dataset, next((model for model in subject.models if not model.hard), first), production)
cut.terms = goal.costs, production
# Only looking at the form is no work to save.
dataset.goal = goal if dataset.goal or goal != FIRST_GOAL else None

command = partial(choose_command, project, goal, production, iou=project.task == "detection" and dataset.iou)
look = Look("strip", dataset.words, costs=goal.costs, production=production, goal=goal)


def searched() -> Decision | SegmentDecision:
    if for_all:
        labels, test_labels = project.predictions(choosing=True), project.test_rows()
        assert isinstance(labels, Multiclass) and isinstance(test_labels, Multiclass | None)
        search = partial(SegmentDecision, labels, goal, production, test_labels)
    else:
        search = partial(SegmentDecision, subject, goal, production, dataset.test_subject(), by)
    return dataset.memo("segments", search.args, search) if for_all or by else dataset.decision(goal, production)


try:
    with st.spinner("Searching every threshold…"):
        decision = searched()
except InputError:
    # The shading shows why a goal can't be met.
    with suppress(InputError):
        live_panel(dataset, subject.models, cut, look, head=head)
    raise
best = {one.model.name: one.threshold for one in decision.choices} if isinstance(decision, Decision) else {}
live_panel(dataset, subject.models, cut, replace(look, recommended=best), head=head)
if isinstance(decision, SegmentDecision):
    several_thresholds(dataset, decision, partial(command, by=list(by), positive=not for_all and dataset.picked_class))
else:
    one_threshold(dataset, decision, partial(command, positive=dataset.picked_class))
