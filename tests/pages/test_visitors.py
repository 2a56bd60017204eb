import weakref

import pytest
from streamlit.testing.v1 import AppTest

from cutline.formats.sources import Source
from pages.state.visitors import VISITORS, Visitors
from tests.made_up import ROOT, predictions


def upload(seed=0):
    return [Source(f"{seed}.csv", predictions(2000, seed=seed).to_csv(index=False).encode())]


def test_at_the_cap_the_new_upload_is_refused_and_nobody_loses_work():
    visitors = Visitors(cap_bytes=550_000, idle_seconds=60)
    first, second = visitors.workspace("first"), visitors.workspace("second")
    visitors.add(first, upload())
    visitors.add(second, upload(1))
    assert (bool(first.uploaded.project.task), bool(second.uploaded.project.task)) == (True, False)
    assert "no room" in second.refusals[0].cause
    visitors.clear("first")
    visitors.add(second, upload(1))
    assert second.uploaded.project.task


def test_a_refusal_says_what_the_work_would_take():
    visitors = Visitors(cap_bytes=0.05 * 2**30, idle_seconds=60)
    visitors.add(space := visitors.workspace("first"), [Source("large.csv", bytes(2**25))])
    assert "takes 0.12 GB or more, and 0.05 GB of the 0.05 GB" in space.refusals[0].cause


def test_only_idle_visitors_are_freed():
    visitors = Visitors(cap_bytes=1e9, idle_seconds=60)
    idle, active = visitors.workspace("idle"), visitors.workspace("active")
    idle.last_seen -= 61
    visitors.free_idle()
    assert visitors.workspace("active") is active
    assert visitors.workspace("idle") is not idle


@pytest.mark.parametrize("way", ["Clear my data", "Remove file", "idle"])
def test_data_is_really_freed_while_the_tab_stays_open(way):
    app = AppTest.from_file(ROOT / "pages/shell.py", default_timeout=60)
    app.session_state["visitor"] = way
    VISITORS.add(VISITORS.workspace(way), upload())
    table = weakref.ref(VISITORS.workspace(way).uploaded.project.files[0].table)
    app.run()
    for page in ("decide", "compare", "inspect_rows", "report", "data"):
        assert not app.switch_page(f"{page}.py").run().exception
    if way == "idle":
        VISITORS.clear(way)
    else:
        next(button for button in app.button if button.label == way).click().run()
    assert table() is None
