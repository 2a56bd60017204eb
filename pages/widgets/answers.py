"""Decide's answer to a goal, with the buttons that put it to use."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from cutline import wording
from cutline.analysis.answers import catches_nothing
from cutline.analysis.decision import Decision
from cutline.analysis.segment_decision import SegmentDecision
from cutline.analysis.segment_rules import on_unmet
from cutline.analysis.shipping import why_no_policy
from cutline.analysis.trial import Trial
from cutline.analysis.trial_sentences import confirmation_table, limits_table, segment_table
from cutline.core.metrics import Counts
from cutline.data.predictions import Model
from cutline.project.standing import take_up
from cutline.tasks.classes import ClassModel
from cutline.views.headline import all_counts, big_figures, of_labels, rule_figure
from cutline.views.markup import piece
from cutline.views.words import Words
from pages.state.dataset import Dataset
from pages.widgets.controls import button, one_of, switch
from pages.widgets.evidence import as_probabilities, gain_and_lift, net_benefit, will_it_hold
from pages.widgets.shipping import policy_download, ship_it
from pages.widgets.text import bullets, link, say, table

# The command line for a model, given whether that is the best one.
Command = Callable[[Model, bool], str]
_TOPICS = {
    "hold": ("Will it hold?", will_it_hold),
    "gain": ("Gain and lift", gain_and_lift),
    "probabilities": ("Are the scores probabilities?", as_probabilities),
    "benefit": ("Decision curve", net_benefit),
}


def _picked[Picked](dataset: Dataset, by_name: dict[str, Picked]) -> Picked:
    best = next(iter(by_name.values()))
    if len(by_name) == 1:
        return best
    offered = {"": "The best model"} | {name: dataset.words.short(name) for name in by_name}
    return by_name.get(
        one_of("For", dataset.view, "decided model", offered, width=260, label_visibility="collapsed"), best
    )


def _figures(fit: Trial, counts: Counts, words: Words) -> None:
    costs = fit.goal.costs if fit.goal and not fit.rule.labels else None
    rule = [] if getattr(fit.model, "hard", False) else [rule_figure(fit.rule)]
    if fit.part:
        basis = "Expected in production, from" if fit.production else "On"
        say(f"{basis} the rows of {wording.quoted(fit.part)}, where it was chosen:", "quiet")
    st.html(piece("big_figures", [*rule, *big_figures(counts, fit.production, costs, words)]))


def _sentences(
    words: Words, answer: str, confirmation: str | None, test: Trial | None, remarks: Callable[[], Sequence[str]]
) -> None:
    say(words.applied(answer), "answer")
    if confirmation:
        say(
            words.applied(confirmation),
            "body" if not (test and test.checks) else "done" if test.held else "aside",
        )
    if found := remarks():
        say(words.applied(" ".join(found)), "quiet")


def _use(dataset: Dataset, decision: Decision | SegmentDecision, model: str) -> None:
    take_up(decision, dataset.cut_for, dataset.picked_class)
    dataset.view.settings["model"] = model


def one_threshold(dataset: Dataset, decision: Decision, command: Command) -> None:
    models, cut, goal = decision.predictions.models, dataset.cut, decision.goal
    with st.container(border=True):
        top, bar = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with bar:
        action = st.container(width="content")
        choice = _picked(dataset, {one.model.name: one for one in decision.choices})
    with top:
        fit, test = decision.trials(choice)
        _figures(fit, choice.counts, dataset.words)
        _sentences(
            dataset.words,
            decision.answer(choice),
            decision.confirmation(choice),
            test,
            lambda: decision.remarks(choice),
        )

    use = partial(_use, dataset, decision, choice.model.name)
    can_ship = not why_no_policy(choice.model)
    with action:
        button(
            "Flag nothing" if catches_nothing(choice) else "Use these bands" if goal.review else "Use this threshold",
            use,
            "use",
            type="primary",
        )
    with bar:
        if can_ship:
            policy_download(lambda: decision.policy(choice))
        if (
            (cut.goal, cut.by) == (goal, ())
            and dataset.focus(models) is choice.model
            and cut.cutoff(models, choice.model) == choice.cutoff
        ):
            at = "" if choice.model.hard else f" at {wording.exact(choice.file_threshold)}"
            say(dataset.words.applied(f"Every page now uses {wording.quoted(choice.model.name)}{at}."), "done")
            link("explore.py", "See it on Explore")
            link("report.py", "Make the report")
    for content in filter(None, [decision.band_table(choice), decision.outcome_table()]):
        table(content)
    if decision.unmet:
        bullets(map(dataset.words.applied, decision.unmet))
    topics = {key: title for key, (title, _) in _TOPICS.items()} | {"ship": "Ship it"}
    topic = switch("Evidence", dataset.view, "evidence", topics, label_visibility="collapsed")
    if topic in _TOPICS:
        _TOPICS[topic][1](dataset, decision, choice)
    else:
        ship_it(
            dataset, command(choice.model, choice is decision.choices[0]), decision.policy(choice) if can_ship else None
        )


def several_thresholds(dataset: Dataset, decision: SegmentDecision, command: Command) -> None:
    with st.container(border=True):
        top, bar = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with bar:
        action = st.container(width="content")
        plan = _picked(dataset, {one.fit.model.name: one for one in decision.plans})
    fit, test, can_ship = plan.fit, plan.test, not (plan.unmet or why_no_policy(plan.fit.model))
    with top:
        words = dataset.words if decision.by else replace(dataset.words, event="")
        _figures(fit, all_counts(fit), words if decision.by else of_labels(words))
        _sentences(words, decision.answer(plan), decision.confirmation(plan), test, lambda: decision.remarks(plan))
        if plan.unmet:
            say(
                f"{wording.listing(plan.unmet)} can’t meet the goal, and will stay as now. {on_unmet(plan.unmet)}",
                "problem",
            )
    with bar:
        if can_ship:
            policy_download(lambda: decision.policy(plan))
        with action:
            button("Use these thresholds", partial(_use, dataset, decision, fit.model.name), "use", type="primary")
        if isinstance(fit.model, ClassModel) and set(fit.rule.labels) <= set(dataset.label_rule(fit.model).labels):
            say("Every page now uses these thresholds.", "done")
            link("classes.py", "Edit them on Classes")
        elif decision.by and (dataset.cut.by, dataset.cut.goal) == (decision.by, decision.goal):
            say("The report and the project now use these thresholds.", "done")
            link("report.py", "Make the report")
    table(segment_table(fit, most=None), sortable=True)
    if len(decision.plans) > 1:
        table(decision.ranking())
    if decision.unmet:
        bullets(map(dataset.words.applied, decision.unmet))
    topics = ({"hold": "Did it hold?"} if test else {}) | {"ship": "Ship it"}
    if switch("Evidence", dataset.view, "evidence", topics, label_visibility="collapsed") == "hold" and test:
        for content in filter(
            None, [limits_table(test.checks) if test.checks else None, confirmation_table(fit, test)]
        ):
            table(content)
    else:
        ship_it(dataset, command(fit.model, plan is decision.plans[0]), decision.policy(plan) if can_ship else None)
