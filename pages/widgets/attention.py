"""What must be seen before the figures: refused files, questions, files not in use, and doubts. Each has its remedy."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from cutline.data.notes import Answer, Note, Question
from cutline.data.predictions import Predictions
from cutline.project.project import Project
from cutline.wording import listing, quoted
from pages.state.dataset import Dataset
from pages.state.visitors import workspace
from pages.widgets.controls import button
from pages.widgets.option_controls import OptionControls
from pages.widgets.progress import changing
from pages.widgets.saving import earlier_work
from pages.widgets.text import literal, problem, say

_MOST_DOUBTS, _MOST_QUESTIONS = 3, 5


def attention(predictions: Predictions[Any] | None) -> None:
    space = workspace()
    if space.refusals:
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap="xsmall"):
                for refusal in space.refusals[:_MOST_QUESTIONS]:
                    problem(refusal)
            button("Dismiss", space.refusals.clear, "dismiss")
    if space.shown_sample:
        return
    earlier_work()
    dataset, project = space.uploaded, space.uploaded.project
    # Rows with no label are what a policy is for, and Check decides on them.
    unlabelled = [file.id for file in project.files if file.schema and st.session_state["page"] == "Check"]
    # A column that the policy decides by is no label.
    used = set(project.policy.columns) if project.policy else set()
    waiting = [
        one
        for one in project.questions
        if one.option != "label" or one.file_id not in unlabelled or any(way.value not in used for way in one.answers)
    ]
    for _ in range(_MOST_QUESTIONS):
        if waiting:
            alike = project.alike(waiting[0])
            _question(dataset, alike)
            waiting = [question for question in waiting if question not in alike]
    _set_aside(dataset)
    doubts = (
        [note for note in predictions.notes if note.is_doubt and note.text not in project.accepted]
        if predictions
        else []
    )
    for index, note in enumerate(doubts[:_MOST_DOUBTS]):
        _doubt(dataset, note, index)


def _question(dataset: Dataset, alike: list[Question]) -> None:
    """`alike` are the same question about several files."""
    project, question, keys = dataset.project, alike[0], [one.file_id for one in alike]
    names = ", ".join(project.file(key).name for key in keys[:3]) + (f" and {len(keys) - 3} more" if keys[3:] else "")
    kept = [key for key in keys if key in project.loaded.readings]
    is_kept, opening = bool(kept), "" if question.option == "truth" else f"{names}: "
    sheet = project.sheet_still_in_use(project.file(question.file_id))
    earlier = f"sheet, {quoted(sheet)}," if sheet else "choice"
    with st.container(border=True, gap="small"):
        say(opening + question.cause + (f" The earlier {earlier} stays in use." if is_kept else ""), "problem")
        with st.container(horizontal=True):
            for index, answer in enumerate(question.answers):
                with st.container(width="content", gap="xxsmall"):
                    settle = partial(_answer, dataset, alike, answer)
                    kind = "secondary" if index else "primary"
                    button(
                        literal(answer.text), settle, f"answer {question.file_id} {question.option} {index}", type=kind
                    )
                    if answer.examples:
                        say(", ".join(answer.examples), "quiet")
            if question.option in ("metres_per_unit", "transform") or (
                question.option == "classes" and not question.answers
            ):
                OptionControls(dataset, project.file(question.file_id), "question").show(question.option)
            elif question.option:
                _to_data("Other choices" if question.answers else "Choose on Data", f"other {question.file_id}")
            if is_kept and all(project.loaded.readings[key].file is not project.file(key) for key in kept):
                button("Undo", dataset.editing(Project.undo, kept), f"undo {question.file_id}", type="tertiary")
            elif not is_kept and question.option != "truth":
                label = literal(f"Remove {names}") if len(keys) == 1 else "Remove these files"
                button(label, partial(_remove, dataset, keys), f"drop {question.file_id}", type="tertiary")


def _answer(dataset: Dataset, questions: list[Question], answer: Answer) -> None:
    with changing(answer.option):
        dataset.project = dataset.project.answer_questions(questions, answer)


def _to_data(label: str, key: str) -> None:
    if st.session_state["page"] != "Data" and st.button(label, key=key, type="tertiary"):
        st.switch_page("data.py")


def _remove(dataset: Dataset, keys: list[str]) -> None:
    for key in keys:
        dataset.project = dataset.project.remove(key)


def _set_aside(dataset: Dataset) -> None:
    loaded = dataset.project.loaded
    aside = [
        file
        for file in dataset.project.files
        if file.id in loaded.tasks and loaded.tasks[file.id] != dataset.project.task
    ]
    if aside and loaded.parts and not any(file.id in loaded.errors for file in aside):
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"Not in use, since another kind of data is open: {listing(file.name for file in aside)}.", "aside")
            button("Open that instead", dataset.editing(Project.open, aside[0].id), "open aside")
            button("Remove it", partial(_remove, dataset, [file.id for file in aside]), "drop aside", type="tertiary")


def _doubt(dataset: Dataset, note: Note, index: int) -> None:
    def accept(project: Project) -> Project:
        return replace(project, accepted=project.accepted | {note.text})

    with st.container(horizontal=True, vertical_alignment="center"):
        say(note.text, "aside")
        if note.remedy:
            remedy = dataset.editing(Project.answer, note.file_ids, note.remedy)
            button(literal(note.remedy.text), remedy, f"remedy {index}", type="primary")
        else:
            _to_data("Check the columns", f"check {index}")
        button("Keep as it is", dataset.editing(accept), f"accept {index}", type="tertiary")
