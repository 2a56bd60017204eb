"""What stands behind a choice: whether it will hold, its gain, and whether its scores are probabilities."""

from functools import partial

import streamlit as st

from cutline.analysis.answers import catches_nothing
from cutline.analysis.choosing import Choice
from cutline.analysis.decision import Decision
from cutline.analysis.evidence import evidence_table, which_to_trust
from cutline.analysis.probabilities import calibration_table, calibrations, verdict_on_calibration, why_no_probabilities
from cutline.analysis.trial_sentences import confirmation_table
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.curves import NO_GAINS, gain_and_lift_charts
from cutline.views.charts.decision import decision_chart, goal_chart, reliability_chart
from cutline.views.panel.payload import shown_models
from pages.state.dataset import Dataset
from pages.widgets.charts import chart, charts
from pages.widgets.text import bullets, say, table


def will_it_hold(dataset: Dataset, decision: Decision, choice: Choice) -> None:
    (left, right), (fit, test) = st.columns(2, gap="large"), decision.trials(choice)
    has_curve = not (choice.goal.review or choice.model.hard or catches_nothing(choice))
    if has_curve:
        with left:
            chart(dataset.memo("goal chart", choice, lambda: goal_chart(choice)))
    if test:
        with right if has_curve else left:
            table(dataset.memo("confirmation", choice, lambda: confirmation_table(fit, test)))
    with right if has_curve or test else left:
        with st.spinner("Resampling…"):
            evidence = dataset.memo("evidence", choice, lambda: decision.evidence(choice))
        table(evidence_table(choice, evidence))
        if len(decision.predictions.models) > 1:
            say(dataset.words.applied(decision.verdict()))
        trust = which_to_trust(fit.part, test.part if test else None)
        say(f"The range is how far each figure could move with another sample of this size. {trust}", "quiet")


def _drawn(decision: Decision, choice: Choice) -> tuple[BinaryModel, ...]:
    ranked = dict.fromkeys([*(one.model for one in decision.choices), *decision.predictions.models])
    return shown_models(list(ranked), choice.model, len(palette.MODELS))


def gain_and_lift(dataset: Dataset, decision: Decision, choice: Choice) -> None:
    draw = partial(gain_and_lift_charts, _drawn(decision, choice), decision.production, choice.model, choice.threshold)
    return charts(figures) if (figures := dataset.memo("gains", choice, draw)) else say(NO_GAINS)


def as_probabilities(dataset: Dataset, decision: Decision, choice: Choice) -> None:
    subject, models = decision.predictions, decision.predictions.models
    with st.spinner("Counting…"):
        bins = dataset.memo("calibration", subject, lambda: calibrations(models))
    left, right = st.columns(2, gap="large")
    if bins:
        with left:
            chart(reliability_chart(bins, choice.model, choice.threshold))
    with right if bins else left:
        bullets(dataset.words.applied(verdict_on_calibration(model, bins.get(model))) for model in models)
        if bins:
            table(calibration_table(bins))


def net_benefit(dataset: Dataset, decision: Decision, choice: Choice) -> None:
    left, right = st.columns([3, 2], gap="large")
    if not (models := [model for model in _drawn(decision, choice) if not why_no_probabilities(model)]):
        return say(f"A decision curve needs probabilities. {verdict_on_calibration(choice.model, None)}")
    with left:
        chart(dataset.memo("decision curve", choice, lambda: decision_chart(models, choice.model, choice.threshold)))
    with right:
        say(
            dataset.words.applied(
                "A threshold states a trade: at 10%, one catch is worth nine false alarms. Net benefit is the catches "
                "for each case, less the false alarms at that rate of exchange. Look only at the thresholds that you "
                "could defend. The curve takes the scores as probabilities, so check that first."
            )
        )
