"""From a client's goal to a threshold, and whether that will hold."""

import streamlit as st

from cutline import wording
from cutline.analysis.choosing import NEAR_BEST
from cutline.analysis.evidence import evidence_table
from cutline.analysis.probabilities import calibration_table, calibrations, decision_curve, verdict_on_calibration
from cutline.core.curves import gains, roc_curve
from cutline.views.charts.curves import gain_chart, lift_chart
from cutline.views.charts.decision import decision_chart, goal_chart, reliability_chart
from pages.widgets.context import open_page
from pages.widgets.controls import button, one_of, switch
from pages.widgets.goal_form import goal_form, production_form
from pages.widgets.text import bullets, chart, legend, link, say, table

dataset, subject = open_page("Decide", at_threshold=False, choosing=True)
models, cut = subject.models, dataset.cut

wishes, setting = st.columns([4, 1.2], border=True)
with setting:
    production = production_form(dataset, models[0])
with wishes:
    goal = goal_form(dataset, models[0])

with st.spinner("Searching every threshold…"):
    decision = dataset.decision(subject, goal, production)
say(dataset.words.applied(decision.answer()), "answer")
if remarks := decision.remarks():
    say(dataset.words.applied(" ".join(remarks)), "quiet")

choices = {choice.model.name: choice for choice in decision.choices}
with st.container(horizontal=True, vertical_alignment="center"):
    action = st.container(width="content")
    choice = decision.choices[0]
    if len(choices) > 1:
        others = {"": "The best model"} | {name: name for name in choices}
        choice = choices.get(
            one_of("For", dataset, "decided model", others, width=260, label_visibility="collapsed"), choice
        )

    def use() -> None:
        if len(models) > 1:
            cut.share(models, choice.model, shared=False)
        cut.moved |= {name: best.threshold for name, best in choices.items()}
        cut.goal, cut.production = goal, production
        dataset.settings["model"] = choice.model.name

    with action:
        button("Use this threshold", use, "use", type="primary")
    if (
        cut.goal == goal
        and dataset.focus(models) is choice.model
        and cut.thresholds(models)[choice.model] == choice.threshold
    ):
        say(
            f"Every page now uses {wording.quoted(choice.model.name)} at {wording.exact(choice.file_threshold)}.",
            "done",
        )
        link("explore.py", "See it on Explore")
        link("report.py", "Make the report")
table(decision.outcome_table())
if decision.unmet:
    bullets(decision.unmet)

topics = {"hold": "Will it hold?", "gain": "Gain and lift", "probabilities": "Are the scores probabilities?"}
topic = switch("Evidence", dataset, "evidence", topics, label_visibility="collapsed")
key, (left, right) = st.container(), st.columns(2, gap="large")
scored = [model for model in models if not model.hard]

if topic == "hold":
    with left:
        chart(dataset.memo("goal chart", choice, lambda: goal_chart(choice)))
        low, high = map(wording.exact, choice.model.span_in_file_units(choice.near_best))
        say(f"Shaded, from {low} to {high}: thresholds within {wording.percent(NEAR_BEST)} of the best.", "quiet")
    with right:
        with st.spinner("Resampling…"):
            evidence = dataset.memo("evidence", choice, lambda: decision.evidence(choice))
        table(evidence_table(choice, evidence))
        if len(models) > 1:
            say(dataset.words.applied(decision.verdict()))
        say(
            "The range is how far each figure could move with another sample of this size. A model and a threshold "
            "look best on the rows that chose them, so “on unseen rows” chooses again many times, each time judging "
            "on rows that were left out. Expect that figure in production.",
            "quiet",
        )
elif topic == "gain":
    ranked = [model for model in scored if model.sweep.has_true_negatives and model.sweep.real_cases]
    if not ranked:
        say("Gain and lift need scores, real cases, and a total number of cases.")
        st.stop()
    found = dataset.memo(
        "gains",
        (subject, production),
        lambda: {model: gains(production.project(roc_curve(model.sweep).counts)) for model in ranked},
    )
    with key:
        legend(found)
    with left:
        chart(gain_chart(found))
        say("Gain: review the highest scores first, and this is how much you catch.", "quiet")
    with right:
        chart(lift_chart(found))
        say("Lift: how many times more real cases that finds than picking at random.", "quiet")
else:
    with st.spinner("Counting…"):
        bins = dataset.memo("calibration", subject, lambda: calibrations(models))
    if bins:
        with key:
            legend(bins)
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
