"""Navigation, and what happens on every page."""

from pathlib import Path

import streamlit as st

from cutline.errors import InputError
from cutline.views.markup import stylesheet
from pages.state.visitors import workspace
from pages.widgets.browser_link import browser_link, is_waiting_for_browser
from pages.widgets.context import top_bar
from pages.widgets.controls import PageEnd, start_run
from pages.widgets.saving import save_button
from pages.widgets.text import link, problem, say
from pages.widgets.uploader import upload_and_show

st.set_page_config(page_title="Cutline", page_icon="🎚️", layout="wide")
st.logo(Path(__file__).with_name("logo.svg"), size="large")
st.html(f"<style>{stylesheet()}</style>")

space = workspace()
if space.reading.locked():
    with st.spinner("Still reading your files…"), space.reading:
        pass
space.forget_removed_files()
is_waiting = is_waiting_for_browser()
task = space.dataset.project.task

page = st.navigation(
    [
        st.Page("explore.py", title="Explore", default=True),
        st.Page("decide.py", title="Decide"),
        st.Page("check.py", title="Check", visibility="visible" if space.dataset.project.policy else "hidden"),
        st.Page("compare.py", title="Compare"),
        st.Page("groups.py", title="Groups", visibility="hidden" if task in ("detection", "roads") else "visible"),
        st.Page("inspect_rows.py", title="Inspect", url_path="inspect"),
        st.Page(
            "classes.py", title="Classes", visibility="visible" if task in ("multiclass", "multilabel") else "hidden"
        ),
        st.Page("detection.py", title="Detection", visibility="visible" if task == "detection" else "hidden"),
        st.Page("roads.py", title="Roads"),
        st.Page("learn.py", title="Learn"),
        st.Page("report.py", title="Report"),
        st.Page("data.py", title="Data"),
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
    problem(InputError("There isn’t enough memory for this. Remove a file, or reduce it with `cutline summarize`."))
with header:
    saving = st.container(horizontal=True, vertical_alignment="center", width="content")
    if not workspace().tab.settings.get("presenting"):
        with saving:
            save_button()
    browser_link()
