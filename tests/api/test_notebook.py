import subprocess
import sys

import nbformat
import psutil
import pytest
from nbclient import NotebookClient

import cutline
from tests.browser.light_visitor import LightVisitor
from tests.made_up import SAMPLES, predictions

FRAME = predictions(500, 2)


def test_the_example_runs(tmp_path):
    notebook = nbformat.read(SAMPLES.parent / "examples/quickstart.ipynb", 4)
    NotebookClient(notebook, timeout=180, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())}
    assert shown >= {"application/vnd.jupyter.widget-view+json", "application/vnd.plotly.v1+json", "text/html"}
    assert cutline.Policy.load(tmp_path / "policy.json").goal


def test_the_threshold_is_each_models_own_and_in_its_units():
    panel, seen = (
        cutline.explore(FRAME["label"], {"a": FRAME["model_a"], "b": 900 - 600 * FRAME["model_b"]}, lower="b"),
        [],
    )
    panel.observe(lambda change: seen.append(change.new), "threshold")
    panel.threshold, panel.model, panel.threshold = 0.3, "b", 650
    assert panel.policy.predict([640, 660]).tolist() == [True, False]
    panel.model = "a"
    assert (panel.threshold, seen[0], seen[-2:]) == (0.3, 0.3, [650, 0.3])
    with pytest.raises(cutline.InputError, match="no model"):
        panel.model = "c"


def test_one_call_opens_the_dashboard():
    server = cutline.explore(FRAME["label"], FRAME["model_a"]).dashboard(browser=False)
    try:
        (visitor := LightVisitor(server.url)).run("")
        assert visitor.positives() == FRAME["label"].sum()
    finally:
        server.stop()


def test_the_dashboard_ends_with_its_python():
    code = "import cutline; print(cutline.dashboard([0, 1], [0.2, 0.7], browser=False), flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert b"http://127.0.0.1:" in parent.stdout.readline()
        [child] = psutil.Process(parent.pid).children()
        parent.kill()
    _, alive = psutil.wait_procs([child], timeout=20)
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in alive)
