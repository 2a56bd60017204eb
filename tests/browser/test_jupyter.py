"""The widget in a real JupyterLab."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from tests.made_up import predictions
from tests.oracles import counts_by_loop

FRAME = predictions(2000, 2)
CELLS = [
    "import cutline, pandas\nframe = pandas.read_parquet('rows.parquet')\n"
    "first = cutline.explore(frame.label, frame.model_a)\nfirst",
    "second = cutline.explore(frame.label, frame.model_b, threshold=0.25)\nsecond",
    "print('Read', first.threshold, second.threshold)",
    "first.threshold = 0.125",
]


@pytest.fixture
def lab(tmp_path):
    FRAME.to_parquet(tmp_path / "rows.parquet")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "try.ipynb")
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    token = secrets.token_hex()
    options = ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root", f"--IdentityProvider.token={token}"]
    # JupyterLab would otherwise ask other hosts for news, updates and extensions.
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=os.environ | folders
    ) as server:
        try:
            while not (found := [one for one in (tmp_path / "RUNTIME").glob("jpserver-*.html") if one.stat().st_size]):
                assert server.poll() is None
                time.sleep(0.2)
            about = json.loads(found[0].with_name(f"jpserver-{server.pid}.json").read_text())
            yield about["url"], token
        finally:
            server.terminate()


def test_a_drag_reaches_the_next_cell_and_python_moves_the_slider(lab, arrive):
    visitor = arrive(lab[0], height=2400)
    page = visitor.page
    page.goto(f"{lab[0]}lab/tree/try.ipynb?token={lab[1]}")
    expect(page.get_by_text("(ipykernel) | Idle")).to_be_visible(timeout=120_000)

    def run(cell):
        page.locator(".jp-CodeCell .cm-content").nth(cell).click()
        page.keyboard.press("Control+Enter")

    for cell in (0, 1):
        run(cell)
        expect(page.locator(".cl-notebook [data-chart]:has(.main-svg)")).to_have_count(2 * cell + 2, timeout=60_000)
    box = visitor.slider.first.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + box["height"] / 2, steps=4)
    dragged = visitor.value("threshold")
    assert dragged > 0.5
    assert visitor.counts == counts_by_loop(FRAME["label"], FRAME["model_a"], dragged)
    page.mouse.up()
    run(2)
    expect(page.get_by_text(f"Read {dragged} 0.25")).to_be_visible()
    run(3)
    expect(page.locator("[data-metric=threshold]").first).to_have_text("0.125")
    assert visitor.counts == counts_by_loop(FRAME["label"], FRAME["model_a"], 0.125)
