"""The manual's examples run, and say what they claim."""

import doctest
import re
import shlex

import pytest

from cutline.core.formula import formula_metric
from cutline.core.metrics import METRICS, Counts
from tests.made_up import ROOT, SAMPLES

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def blocks(language):
    pattern = re.compile(f"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    found = [(name, pattern.findall(path.read_text(encoding="utf-8"))) for name, path in PAGES.items()]
    return [pytest.param(block, id=name) for name, own in found for block in own]


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(SAMPLES)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples(block):
    assert "assert" in block
    exec(block, {})


@pytest.mark.parametrize("block", blocks("console"))
def test_command_examples(block, command):
    for example in block.split("$ cutline ")[1:]:
        words, _, shown = example.partition("\n")
        code, output, _ = command(*shlex.split(words))
        assert code == 0
        assert doctest.OutputChecker().check_output(f"...{shown.strip()}", output, doctest.ELLIPSIS), output


def test_the_formulas_are_the_metrics():
    formulas = dict(
        re.findall(r"^\| `(\w+)` \| `(.*)` \|$", PAGES["metrics.md"].read_text(encoding="utf-8"), re.MULTILINE)
    )
    counts = Counts(7, 3, 5, 61)
    expected = {key: metric.of(counts) for key, metric in METRICS.items()}
    assert {key: formula_metric(text).of(counts) for key, text in formulas.items()} == pytest.approx(expected)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    targets = re.findall(r"\]\(([^)#]+)", PAGES[name].read_text(encoding="utf-8"))
    assert not [target for target in targets if not (PAGES[name].parent / target).exists()]
