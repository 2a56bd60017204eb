"""Load files, see how they were read, and correct that."""

from functools import partial

import streamlit as st

from cutline import wording
from cutline.analysis.data_check import data_check
from cutline.data.table import base_name
from cutline.project.project import Project
from cutline.views.markup import piece
from pages.state.samples import SAMPLES
from pages.state.visitors import VISITORS, clear_my_data, workspace
from pages.widgets.context import sample_button, top_bar, words_form
from pages.widgets.controls import PageEnd, bound, button
from pages.widgets.file_card import file_card
from pages.widgets.text import bullets, say
from pages.widgets.uploader import paste_box, results_page, uploader

space = workspace()
dataset = space.dataset
predictions = dataset.predictions

with top_bar("Data"):
    if space.tab.sample and space.uploaded.project.files:
        button("Back to my files", partial(setattr, space.tab, "sample", None), "back")
    st.button("Clear my data", key="clear", on_click=clear_my_data, help="Frees your files, and forgets your choices.")
    if (predictions or dataset.project.policy) and st.button("See the results", key="results", type="primary"):
        st.switch_page(results_page(dataset.project))

drop_zone, samples = st.columns(2, border=True)
with drop_zone:
    if uploader("Your predictions: a true label and a score for each case"):
        st.rerun()
    say(
        "CSV, Parquet, Excel, JSON, ARFF or NumPy, plain or zipped; COCO, VOC or YOLO boxes; GeoJSON roads; a "
        "zip of images; a policy to check; a saved project. "
        f"Files stay in this server’s memory, until {wording.plural(VISITORS.idle_seconds / 3600, 'hour')} without "
        "use.",
        "quiet",
    )
    paste_box()
with samples:
    say("Or open a sample", "quiet")
    with st.container(gap="xsmall"):
        for key, sample in SAMPLES.items():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                sample_button(key, width=160, disabled=key == space.shown_sample)
                say(sample.about, "quiet")

for title, shown in [("Your files", space.uploaded), *([("The sample", dataset)] if space.shown_sample else [])]:
    if shown.project.files or shown.project.pictures:
        st.header(title, anchor=False)
        if shown is not dataset and shown.project.files:
            say("They are kept, but the pages show the sample for now.", "quiet")
        for file in sorted(shown.project.files, key=lambda file: file.id not in shown.project.loaded.errors):
            file_card(shown, file, removable=shown is space.uploaded)
        for archive in shown.project.pictures:
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                say(f"{base_name(archive.name)}: {wording.plural(archive.count, 'image')}", "title")
                button("Remove file", shown.editing(Project.remove_pictures, archive), f"remove {id(archive)}")
if predictions is None:
    raise PageEnd

names, check = st.columns(2, gap="large")
with names:
    st.header("Models", anchor=False)
    for model in predictions.models:
        key = f"{dataset.key} {model.id}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(piece("swatch", model), width=20)
            rename = dataset.editing(Project.rename, model.id)
            bound(
                st.text_input,
                "Model name",
                model.name,
                rename,
                f"name {key}",
                label_visibility="collapsed",
                max_chars=200,
            )
            button(
                "Remove",
                dataset.editing(Project.drop, model.id),
                f"drop {key}",
                disabled=len(predictions.models) == 1,
            )
    if dataset.project.removed:
        button("Bring back the removed models", dataset.editing(Project.restore), "restore")
    if predictions.task != "roads":
        st.header("Your words", anchor=False)
        with st.container(horizontal=True):
            words_form(dataset)
with check:
    is_binary = predictions.task == "binary"
    if (
        notes := dataset.memo("check", predictions, partial(data_check, predictions.binary()))
        if is_binary
        else predictions.notes
    ):
        st.header("Data check", anchor=False)
        bullets(map(str, notes))
