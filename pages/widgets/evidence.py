"""What stands behind a choice: whether it will hold, its gain, and whether its scores are probabilities."""

import streamlit as st

from cutline import wording
from cutline.analysis.answers import catches_nothing
from cutline.analysis.choosing import NEAR_BEST, Choice
from cutline.analysis.decision import Decision
from cutline.analysis.evidence import evidence_table
from cutline.analysis.probabilities import calibration_table, calibrations, decision_curve, verdict_on_calibration
from cutline.analysis.trial_sentences import confirmation_table
from cutline.core.curves import gains, roc_curve
from cutline.views.charts.curves import gain_chart, lift_chart
from cutline.views.charts.decision import decision_chart, goal_chart, reliability_chart
from pages.state.dataset import Dataset
from pages.widgets.text import bullets, chart, legend, say, table


def will_it_hold(dataset: Dataset, decision: Decision, choice: Choice) -> None:
    (left, right), (fit, test) = st.columns(2, gap="large"), decision.trials(choice)
    has_curve = not (choice.goal.review or choice.model.hard or catches_nothing(choice))
    if has_curve:
        with left:
            chart(dataset.memo("goal chart", choice, lambda: goal_chart(choice)))
            low, high = map(wording.exact, choice.model.span_in_file_units(choice.near_best))
            say(f"Shaded, from {low} to {high}: thresholds within {wording.percent(NEAR_BEST)} of the best.", "quiet")
    if test:
        with right if has_curve else left:
            table(dataset.memo("confirmation", choice, lambda: confirmation_table(fit, test)))
    with right if has_curve or test else left:
        with st.spinner("Resampling…"):
            evidence = dataset.memo("evidence", choice, lambda: decision.evidence(choice))
        table(evidence_table(choice, evidence))
        if len(decision.predictions.models) > 1:
            say(dataset.words.applied(decision.verdict()))
        say(
            "The range is how far each figure could move with another sample of this size. A model and a threshold "
            "look best on the rows that chose them, so “on unseen rows” chooses again many times, each time judging "
            "on rows that were left out. Expect that figure in production.",
            "quiet",
        )


def gain_and_lift(dataset: Dataset, decision: Decision, _: Choice) -> None:
    subject, production = decision.predictions, decision.production
    ranked = [one for one in subject.models if not one.hard and one.sweep.has_true_negatives and one.sweep.real_cases]
    if not ranked:
        return say("Gain and lift need scores, real cases, and a total number of cases.")
    found = dataset.memo(
        "gains",
        (subject, production),
        lambda: {model: gains(production.project(roc_curve(model.sweep).counts)) for model in ranked},
    )
    legend(found)
    left, right = st.columns(2, gap="large")
    with left:
        chart(gain_chart(found))
        say("Gain: review the highest scores first, and this is how much you catch.", "quiet")
    with right:
        chart(lift_chart(found))
        say("Lift: how many times more real cases that finds than picking at random.", "quiet")


def as_probabilities(dataset: Dataset, decision: Decision, choice: Choice) -> None:
    subject, models = decision.predictions, decision.predictions.models
    with st.spinner("Counting…"):
        bins = dataset.memo("calibration", subject, lambda: calibrations(models))
    if bins:
        legend(bins)
        left, right = st.columns(2, gap="large")
        with left:
            # More than a few sets of whiskers would hide each other.
            few = bins if len(bins) <= 4 or choice.model not in bins else {choice.model: bins[choice.model]}
            chart(reliability_chart(few))
            say("Of the cases scored near 70%, about 70% should be real. Whiskers are 95% intervals.", "quiet")
        with right:
            chart(decision_chart({model: decision_curve(model) for model in bins}))
            say(
                "A model is worth using at thresholds where it lies above both flagging all and flagging none.", "quiet"
            )
        table(calibration_table(bins))
    bullets(verdict_on_calibration(model, bins.get(model)) for model in models)
