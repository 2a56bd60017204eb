"""Saving a project, and what is said when work has been set aside or its files are gone."""

import re
from functools import partial

import streamlit as st

from cutline.data.table import base_name, stem
from cutline.formats.project_zip import SUFFIX
from cutline.project.saving import project_bytes
from cutline.wording import listing
from pages.state.recall import missing, returned
from pages.state.visitors import workspace
from pages.widgets.controls import button, download
from pages.widgets.text import say, words


def _saved() -> bytes:
    space = workspace()
    content = project_bytes(space.uploaded.snapshot())
    space.note_saved(space.uploaded)
    return content


def save_button() -> None:
    space = workspace()
    dataset = space.uploaded
    if space.shown_sample or not dataset.project.files:
        return
    name = dataset.name or stem((dataset.project.loaded.used or dataset.project.files)[0].name)
    is_unsaved = space.has_unsaved_work
    words("Unsaved work" if is_unsaved else "Saved", "quiet")
    meaning = "One file with your data, goal, thresholds and words. Drop it here to carry on."
    download(
        "Save project",
        _saved,
        (re.sub(r"[^\w .-]", "_", name)[:100] or "project") + SUFFIX,
        help=meaning,
        type="primary" if is_unsaved else "secondary",
    )


def earlier_work() -> None:
    space = workspace()
    for earlier in space.set_aside:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(
                f"Your work on {listing(file.name for file in earlier.project.files)} is set aside.",
                "aside",
            )
            button("Go back to it", partial(space.go_back, earlier), f"go back {earlier.key}")
            button("Discard it", partial(space.discard, earlier), f"discard {earlier.key}", type="tertiary")
    if space.kept is None:
        return
    project = space.uploaded.project
    gone = missing(space.kept, project)
    images = [] if project.pictures else list(map(base_name, space.kept.images))
    with st.container(horizontal=True, vertical_alignment="center"):
        if gone:
            say(
                "Your files are gone, because the server was restarted or freed them: "
                f"{listing([*gone, *images], most=12)}. "
                "This browser has kept your choices, and they come back when you add the same files again.",
                "aside",
            )
        else:
            say("This browser has kept other choices for these files, from before the server lost them.", "aside")
        if returned(space.kept, project, by_name_too=True):
            button("Use them on these files" if gone else "Use those", space.recall, "recall")
        button("Forget them", partial(setattr, space, "kept", None), "forget", type="tertiary")
