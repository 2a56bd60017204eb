import json
import os

import pytest
from hypothesis import settings

from cutline.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every tool, so a skip there is a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture
def saved(tmp_path):
    """Saves text, bytes or a data frame, and gives the path."""

    def save(content, name="predictions.csv"):
        content = content.to_csv(index=False) if hasattr(content, "to_csv") else content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def command(capsys):
    """Runs `cutline`, and gives its exit code, its output and its error output."""

    def run(*words):
        try:
            code = main(list(map(str, words)))
        except SystemExit as stop:
            code = stop.code
        output, errors = capsys.readouterr()
        if "--json" in words and not code:
            output = json.loads(output, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))
        return code, output, errors

    return run
