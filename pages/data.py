"""Load files, see how they were read, and correct that."""

from functools import partial

import streamlit as st

from cutline import wording
from cutline.analysis.data_check import data_check
from cutline.data.predictions import Binary
from cutline.formats.sources import Source, base_name
from cutline.views.markup import piece
from pages.state.samples import SAMPLES
from pages.state.visitors import VISITORS, clear_my_data, workspace
from pages.widgets.context import sample_button, top_bar, words_form
from pages.widgets.controls import bound, button
from pages.widgets.file_card import file_card
from pages.widgets.road_units import road_units
from pages.widgets.text import bullets, problem, say
from pages.widgets.uploader import uploader

space = workspace()
dataset = space.dataset
files, loaded = dataset.files, dataset.files.loaded
assert loaded

with top_bar("Data"):
    if space.sample and space.own.files.loaded:
        button("Back to my files", partial(setattr, space, "sample", None), "back")
    st.button("Clear my data", on_click=clear_my_data, help="Frees your files and choices from the server’s memory.")
    if st.button("See the results", type="primary"):
        st.switch_page("roads.py" if loaded.task == "roads" else "explore.py")

own, samples = st.columns(2, border=True)
with own:
    if uploader("Your predictions: a true label and a score for each case"):
        st.rerun()
    say(
        "CSV, Parquet, Excel or JSON, plain or zipped; COCO boxes; GeoJSON roads; a zip of images. "
        f"Files stay in this server’s memory, until {wording.plural(VISITORS.idle_seconds / 3600, 'hour')} without "
        "use.",
        "quiet",
    )
    with st.expander("Or paste a table"), st.form("paste", clear_on_submit=True, border=False):
        text = st.text_area("Pasted table", placeholder="label,score\n1,0.9\n0,0.2", label_visibility="collapsed")
        if st.form_submit_button("Read it"):
            VISITORS.add(space, [Source("pasted", text.encode(errors="replace"))])
            st.rerun()
with samples:
    say("Or open a sample", "quiet")
    with st.container(gap="xsmall"):
        for key, sample in SAMPLES.items():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                sample_button(key, width=160, disabled=key == space.shown_sample)
                say(sample.about, "quiet")

for refusal in space.refusals:
    problem(refusal)
for title, shown in {"Your files": space.own.files, "The sample": files if space.shown_sample else None}.items():
    if shown and shown.held:
        st.header(title, anchor=False)
        if shown is not files and shown.loaded:
            say("They are kept, but the pages show the sample for now.", "quiet")
        road_units(shown)
        asking = shown.questions
        for upload in sorted(shown.uploads.values(), key=lambda upload: upload.key not in asking):
            file_card(shown, upload, removable=shown is space.own.files)
        for archive in shown.pictures:
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                say(f"{base_name(archive.name)}: {wording.plural(archive.count, 'image')}", "title")
                button("Remove file", partial(shown.pictures.remove, archive), f"remove {id(archive)}")

names, check = st.columns(2, gap="large")
with names:
    st.header("Models", anchor=False)
    for model in loaded.models:
        place = f"{dataset.key} {files.model_keys[model.name]}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(piece("swatch", model), width=20)
            bound(
                st.text_input,
                "Model name",
                model.name,
                partial(files.rename, model.name),
                f"name {place}",
                label_visibility="collapsed",
                max_chars=200,
            )
            button("Remove", partial(files.drop, model.name), f"drop {place}", disabled=len(loaded.models) == 1)
    if files.removed:
        button("Bring back the removed models", files.restore, "restore")
    if loaded.task != "roads":
        st.header("Your words", anchor=False)
        with st.container(horizontal=True):
            words_form(dataset)
with check:
    st.header("Data check", anchor=False)
    bullets(dataset.memo("check", None, partial(data_check, loaded)) if isinstance(loaded, Binary) else loaded.notes)
