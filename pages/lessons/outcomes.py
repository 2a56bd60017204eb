"""What a threshold does, and why accuracy hides it."""

import streamlit as st

from cutline.analysis.answers import outcome_of
from cutline.analysis.choosing import Choice
from cutline.analysis.rows import picture_bytes, thumbnail
from cutline.analysis.text_table import TextTable
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.views.charts.decision import goal_chart
from cutline.views.charts.lessons import accuracy_chart
from cutline.views.panel.look import Look
from cutline.wording import count, exact, percent
from pages.lessons.source import lesson_data
from pages.state.workspace import Workspace
from pages.widgets.charts import chart
from pages.widgets.controls import one_of, switch
from pages.widgets.live_panel import live_panel
from pages.widgets.text import say, table

_SHARES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def four_outcomes(space: Workspace) -> None:
    say("A threshold turns scores into four outcomes.", "answer")
    say(
        "A model scored these twelve digits by how much each looks like a five, lowest on the left. Everything to the "
        "right of the line is flagged. Drag the line: to the left you catch more fives, and to the right more of your "
        "flags are right. No place gives both."
    )
    dataset = space.sample_data("twelve", for_lesson=True)
    models = dataset.subject().models
    cells = models[0].rows.table["image"].sample
    pictures = tuple(drawn[0] for cell in cells if (drawn := thumbnail(picture_bytes(cell, [], embedded=True), 8)))
    live_panel(dataset, models, dataset.cut, Look("digits", dataset.words, pictures=pictures))


def accuracy_trap(space: Workspace) -> None:
    say("When real cases are rare, doing nothing is very accurate.", "answer")
    opening = st.container()
    dataset = lesson_data(space, "survey")
    models = dataset.subject().models
    model = dataset.focus(models)
    threshold = dataset.cut.thresholds(models)[model]
    here, nothing = model.sweep.at(threshold), model.sweep.counts(0, 0)
    source, words = "your data" if dataset is space.uploaded else "the pipeline survey", dataset.words
    with opening:
        say(
            f"In {source}, {percent(1 - nothing.accuracy)} of the {words.items} are {words.real_cases}. The model "
            f"finds {percent(here.recall)} of them, with an accuracy of {percent(here.accuracy)}, and never raising an "
            f"alarm would score {percent(nothing.accuracy)}. Move the share of real cases: the model stays the same, "
            "but the rarer they are, the better doing nothing looks."
        )
    left, right = st.columns([2, 3], gap="large")
    with left:
        share = one_of(
            "Share of real cases",
            space.tab,
            "lesson share",
            {share: percent(share) for share in _SHARES},
            widget=st.select_slider,
            default=0.01,
        )
        scaled = Production(share, 10_000)
        rows = [
            [name, percent(counts.accuracy), count(round(counts.tp)), count(round(counts.fn)), count(round(counts.fp))]
            for name, counts in (
                ("The model", scaled.project(model.sweep.at(threshold))),
                ("Flag nothing", scaled.project(model.sweep.counts(0, 0))),
            )
        ]
        say(f"The model scores {rows[0][1]} accuracy. Flagging nothing scores {rows[1][1]}.", "answer")
        table(TextTable(["Per 10,000", "Accuracy", "Caught", "Missed", "False alarms"], rows))
    with right:
        chart(accuracy_chart(model, threshold, _SHARES, share))


def precision_or_recall(space: Workspace) -> None:
    say("Which mistake hurts more? That decides the threshold.", "answer")
    say(
        "A filter that picks videos for children must be sure of each one it picks, and may skip many good ones: it "
        "wants precision. A check for faulty parts must find every fault, and can afford a second look at good parts: "
        "it wants recall. F0.5 leans to precision, F2 leans to recall, and F1 counts both alike."
    )
    dataset = lesson_data(space, "five")
    model = dataset.focus(dataset.subject().models)
    answers = {0.5: "A false alarm (the video filter)", 1.0: "Both alike", 2.0: "A miss (quality control)"}
    beta = switch("Which mistake hurts more?", space.tab, "lesson beta", answers, default=1.0)
    choices = dataset.memo(
        "lesson choices",
        model,
        lambda: {weight: Choice(model, Goal(maximize=f"f{weight:g}"), Production()) for weight in answers},
    )
    left, right = st.columns([2, 3], gap="large")
    with left:
        choice = choices[beta]
        say(
            f"F{beta:g} is best at a threshold of {exact(choice.file_threshold)}. There the model "
            f"{outcome_of(choice)}.",
            "answer",
        )
        rows = [
            [f"F{weight:g}", exact(best.file_threshold), percent(best.counts.precision), percent(best.counts.recall)]
            for weight, best in choices.items()
        ]
        table(TextTable(["Best for", "Threshold", "Precision", "Recall"], rows))
    with right:
        chart(goal_chart(choice))
