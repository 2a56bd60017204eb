"""The way in for files."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cutline.formats.sources import Source
from cutline.project.project import Project
from cutline.wording import plural
from pages.state.visitors import VISITORS, workspace
from pages.widgets.controls import button, kept
from pages.widgets.progress import cancellable

_PASTED = "pasted"
WHAT_A_FILE_HOLDS = """A CSV, Excel or Parquet file with a row for each case. The columns can have any names.

| label | score | region |
|---|---|---|
| 1 | 0.92 | north |
| 0 | 0.31 | south |

Each further score column is another model, and other columns become groups. Nothing leaves this machine."""


def upload_and_show(label: str, **options: object) -> None:
    """Goes to the figures, where any question about the files stands at the top."""
    if uploader(label, **options):
        st.switch_page(results_page(workspace().uploaded.project))


def results_page(project: Project) -> str:
    return "check.py" if project.policy else "roads.py" if project.task == "roads" else "explore.py"


def uploader(label: str, **options: object) -> bool:
    """Returns whether files were just read. The caller then runs a page again, to show them."""
    turn = st.session_state.get("upload turn", 0)
    # The cap is left to the server, which says what to do. The browser would drop one file of several with no word.
    files = st.file_uploader(label, key=f"upload {turn}", accept_multiple_files=True, **options)  # type: ignore[call-overload]
    space = workspace()
    if not (files or space.turned_away):
        return False
    with cancellable(f"Reading {plural(len(files), 'file')}…"):
        # A new key empties the control, so that a click during the reading doesn't start it again.
        st.session_state["upload turn"] = turn + 1
        sources = [Source(file.name, file.getvalue()) for file in files]
        # Streamlit would keep its own copy of the bytes until long after the tab closes.
        if context := get_script_run_ctx():
            for file in files:
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        VISITORS.add(space, sources)
    return True


def _read_pasted(text: str) -> None:
    """The text stays in its box until it has been read, so that it can be corrected. That replaces the first try."""
    space = workspace()
    tries = [
        one
        for one in space.uploaded.project.files
        if one.name == _PASTED and one.id in space.uploaded.project.loaded.errors
    ]
    for file in tries if text.strip() else ():
        space.uploaded.project = space.uploaded.project.remove(file.id)
    VISITORS.add(space, [Source(_PASTED, text.encode(errors="replace"))])
    project = space.uploaded.project
    is_read = not (
        space.refusals or any(one.name == _PASTED and one.id in project.loaded.errors for one in project.files)
    )
    space.tab.settings["paste"] = "" if is_read else text


def paste_box() -> None:
    tab = workspace().tab
    with st.expander("Or paste a table", key="paste box"):
        hint = {"placeholder": "label,score\n1,0.9\n0,0.2", "label_visibility": "collapsed"}
        kept(st.text_area, "Pasted table", tab, "paste", "", **hint)
        button("Read it", lambda: _read_pasted(tab.settings.get("paste", "")), "read pasted")
