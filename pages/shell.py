"""Navigation, and what happens on every page."""

from functools import partial
from pathlib import Path

import streamlit as st

from cutline.errors import InputError
from cutline.views.markup import stylesheet
from pages.state.turns import turn
from pages.state.visitors import workspace
from pages.widgets.browser_link import browser_link, is_waiting_for_browser
from pages.widgets.context import top_bar
from pages.widgets.controls import PageEnd, button, start_run
from pages.widgets.progress import cancellable
from pages.widgets.saving import save_button
from pages.widgets.text import link, problem, say
from pages.widgets.uploader import upload_and_show

st.set_page_config(page_title="Cutline", page_icon="🎚️", layout="wide")
st.logo(Path(__file__).with_name("logo.svg"), size="large")
st.html(f"<style>{stylesheet()}</style>")

space = workspace()
if space.reading.locked():
    with cancellable("Still reading your files…"):
        pass
space.forget_removed_files()
is_waiting = is_waiting_for_browser()
task = space.dataset.project.task

has_threshold = task != "roads"
# In the order of the job, and each only where the data calls for it.
menu = {
    "data": ("Data", True),
    "explore": ("Explore", has_threshold),
    "classes": ("Classes", task in ("multiclass", "multilabel")),
    "detection": ("Detection", task == "detection"),
    "roads": ("Roads", task == "roads"),
    "compare": ("Compare", has_threshold),
    "groups": ("Groups", has_threshold and task != "detection"),
    "inspect_rows": ("Inspect", has_threshold and task != "detection"),
    "decide": ("Decide", has_threshold),
    "check": ("Check", space.dataset.project.policy),
    "report": ("Report", has_threshold),
    "learn": ("Learn", True),
}
page = st.navigation(
    [
        st.Page(
            f"{script}.py",
            title=title,
            url_path=title.lower(),
            default=script == "explore",
            visibility="visible" if is_shown else "hidden",
        )
        for script, (title, is_shown) in menu.items()
    ],
    position="hidden" if space.tab.settings.get("presenting") else "top",
)
start_run(page.title)
if (page.title != "Explore" or not task) and space.tab.settings.pop("presenting", False):
    st.rerun()
# The last script to run stays in memory as __main__, and must not keep an idle visitor's data there.
del space
header = st.container(horizontal=True, vertical_alignment="center", key="header")
try:
    if is_waiting:
        say("Looking for your work…", "quiet")
    elif task or page.title in ("Data", "Learn", "Check"):
        with turn():
            page.run()
    else:
        top_bar(page.title)
        upload_and_show("Add a file")
except PageEnd:
    pass
except InputError as error:
    problem(error)
    if task == "roads":
        link("roads.py", "Go to Roads")
except MemoryError:
    problem(InputError("There isn’t enough memory for this. Remove a file, or reduce it with “cutline summarize”."))
with header:
    saving = st.container(horizontal=True, vertical_alignment="center", width="content")
    with saving:
        if workspace().tab.settings.get("presenting"):
            button(
                "Leave the presentation",
                partial(workspace().tab.settings.update, presenting=False),
                "leave",
                help="Or press Escape",
            )
        else:
            save_button()
    browser_link()
