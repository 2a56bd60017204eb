"""The top of a page: which data, class, model and threshold it is about."""

from dataclasses import replace
from typing import NoReturn

import streamlit as st

from cutline import wording
from cutline.project.choices import VOCABULARIES
from cutline.tasks.binary import Binary
from cutline.views.sentences import how_it_was_read
from cutline.views.words import plural_of
from pages.state.dataset import Dataset
from pages.state.samples import SAMPLES
from pages.state.visitors import workspace
from pages.widgets.attention import attention
from pages.widgets.controls import PageEnd, bound, button, kept, number_box, one_of, switch
from pages.widgets.text import literal, say

_MOST_CHIPS = 12


def top_bar(title: str, *, choosing: bool = False) -> st.delta_generator.DeltaGenerator:
    """The page's title, how the data was read and what needs attention. More controls can be added to the bar."""
    space = workspace()
    dataset, sample = space.dataset, space.shown_sample
    predictions = dataset.rows(choosing=choosing)
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar.container(gap=None, key="title"):
        st.title(title, anchor=False)
        if sample:
            rows = f" Rows of {wording.quoted(predictions.part)}." if predictions and predictions.part else ""
            say(f"Sample: {SAMPLES[sample].title}. {SAMPLES[sample].about}{rows}", "quiet")
        else:
            say(how_it_was_read(dataset.project, predictions) if predictions else "There are no figures yet.", "quiet")
    if predictions and len(dataset.project.parts) > 1:
        tune = dataset.editing(lambda project, part: replace(project, choose_on=part))
        label, pick = ("Choose on", tune) if choosing else ("Rows", lambda part: dataset.view.settings.update(on=part))
        with bar:
            bound(st.selectbox, label, predictions.part, pick, label, options=list(dataset.project.parts), width=140)
    if conditions := dataset.project.conditions:
        with st.container(horizontal=True, gap="xsmall"):
            for text in conditions[:_MOST_CHIPS]:
                widen = dataset.editing(
                    lambda now, gone: now.narrowed([one for one in now.conditions if one != gone]), text
                )
                button(
                    literal(f"Only {text}"), widen, f"chip {text}", icon=":material/close:", help="Show all rows again"
                )
    attention(predictions)
    return bar


def class_picker(dataset: Dataset) -> None:
    if len(dataset.classes) > 1:
        # A select box can't offer None, so all classes together go by the empty name.
        names = {name or "": name or "All classes" for name in dataset.classes}
        one_of("Class", dataset.view, "class", names, width=170, help="This class is judged against all the rest.")
    if dataset.project.task == "detection":
        meaning = "How much a box must overlap an object to catch it: their shared area over their joint area."
        number_box("Overlap (IoU)", dataset, "iou", 0.5, within=(0.05, 0.95), help=meaning, width=140)


def on_group_thresholds(dataset: Dataset) -> None:
    if by := dataset.cut.by:
        text = f"Each {wording.listing(by)} has a threshold of its own. The slider’s figures are at the overall one"
        say(f"{text}, and moving it gives those up.", "aside")


def open_page(title: str, *, choosing: bool = False) -> tuple[Dataset, Binary]:
    """The top of a page about yes-or-no predictions."""
    dataset = workspace().dataset
    with top_bar(title, choosing=choosing):
        class_picker(dataset)
        with st.spinner("Sorting the scores…"):
            subject = dataset.subject(choosing=choosing)
    if not choosing:
        on_group_thresholds(dataset)
    return dataset, subject


def words_form(dataset: Dataset) -> None:
    vocabularies = {name: name.capitalize() for name in VOCABULARIES}
    meaning = "Plain: caught and missed. Technical: true positive and false negative. Clinical: sensitivity and PPV."
    switch("Vocabulary", dataset, "vocabulary", vocabularies, help=meaning)

    def rename(item: str) -> None:
        dataset.settings |= {"item": item, "items": ""}

    item = dataset.settings["item"]
    bound(st.text_input, "Each row is a…", item, rename, f"{dataset.key} item", placeholder="image", max_chars=40)
    if item.strip():
        kept(st.text_input, "Its plural is…", dataset, "items", "", placeholder=plural_of(item.strip()), max_chars=40)
    if dataset.picked_class is None:
        example = {"placeholder": "construction equipment", "max_chars": 60}
        kept(st.text_input, "We are looking for…", dataset, "event", "", **example)


def sample_button(key: str, label: str | None = None, **options: object) -> None:
    def show() -> None:
        space = workspace()
        space.tab.sample, space.refusals = key, []

    button(label or SAMPLES[key].title, show, f"sample {key}", **options)


def does_not_apply(why: str, sample: str) -> NoReturn:
    say(why)
    with st.container(horizontal=True):
        sample_button(sample, f"Open the sample “{SAMPLES[sample].title}”")
        st.page_link("data.py", label="Upload files on the Data page")
    raise PageEnd
