"""The top of a page: which data, class, model and threshold it is about."""

import math
from typing import NoReturn

import streamlit as st

from cutline import wording
from cutline.data.predictions import Binary
from cutline.errors import InputError
from cutline.formats.sources import base_name
from cutline.loading.boxes import Scene
from pages.state.dataset import Dataset
from pages.state.samples import SAMPLES
from pages.state.visitors import workspace
from pages.widgets.controls import bound, kept, model_picker, one_of
from pages.widgets.text import say


def data_title() -> str:
    space = workspace()
    if key := space.shown_sample:
        return f"Sample: {SAMPLES[key].title}. {SAMPLES[key].about}"
    names = [base_name(upload.name) for upload in space.own.files.used]
    files = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    if isinstance(loaded := space.own.files.loaded, Binary):
        return f"{files}. Real cases have {wording.quoted(loaded.positive)} in {wording.quoted(loaded.label)}."
    return files


def top_bar(title: str) -> st.delta_generator.DeltaGenerator:
    """Holds the page's title, and then whichever controls are added to it."""
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar.container(gap=None, key="title"):
        st.title(title, anchor=False)
        say(data_title(), "quiet")
    return bar


def class_picker(dataset: Dataset) -> None:
    if len(dataset.classes) > 1:
        # A select box can't offer None, so all classes together go by the empty name.
        names = {name or "": name or "All classes" for name in dataset.classes}
        one_of("Class", dataset, "class", names, width=170, help="This class is judged against all the rest.")
    if isinstance(dataset.files.loaded, Scene):
        meaning = "How much a box must overlap an object to catch it: their shared area over their joint area."
        limits = {"min_value": 0.05, "max_value": 0.95, "step": 0.05}
        kept(st.number_input, "Overlap (IoU)", dataset, "iou", 0.5, help=meaning, width=140, **limits)


def threshold_box(dataset: Dataset, subject: Binary) -> None:
    focus = dataset.focus(subject.models)

    def move(text: str) -> None:
        try:
            threshold = float(text.replace(",", "."))
        except ValueError:
            threshold = math.nan
        if math.isnan(threshold):
            raise InputError("Type a number, such as 0.35.")
        dataset.cut.move(subject.models, focus, threshold)

    if not focus.hard:
        now = wording.exact(dataset.cut.thresholds(subject.models)[focus])
        bound(st.text_input, "Flag scores from", now, move, "threshold box", width=140)


def open_page(title: str, *, at_threshold: bool = True) -> tuple[Dataset, Binary]:
    """The top of a page about yes-or-no predictions."""
    dataset = workspace().dataset
    with top_bar(title):
        class_picker(dataset)
        with st.spinner("Sorting the scores…"):
            subject = dataset.subject()
        if at_threshold:
            model_picker(dataset, subject.models)
            threshold_box(dataset, subject)
    return dataset, subject


def words_form(dataset: Dataset) -> None:
    kept(st.text_input, "Each row is a…", dataset, "item", "", placeholder="image", max_chars=40)
    if dataset.picked_class is None:
        kept(
            st.text_input,
            "We are looking for…",
            dataset,
            "event",
            "",
            placeholder="construction equipment",
            max_chars=60,
        )


def sample_button(key: str, label: str | None = None, **options: object) -> None:
    def show() -> None:
        space = workspace()
        space.sample, space.refusals = key, []

    st.button(label or SAMPLES[key].title, on_click=show, **options)  # type: ignore[arg-type]


def does_not_apply(why: str, sample: str) -> NoReturn:
    say(why)
    with st.container(horizontal=True):
        sample_button(sample, f"Open the sample “{SAMPLES[sample].title}”")
        st.page_link("data.py", label="Upload files on the Data page")
    st.stop()
