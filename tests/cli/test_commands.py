import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import urlopen

import pytest

import cutline
from cutline.cli.processor import sorts_slowly
from cutline.cli.progress import progress
from tests.browser.driving import serving
from tests.made_up import SAMPLES, predictions

SURVEY = SAMPLES / "pipeline_survey.csv"


@pytest.mark.parametrize(
    ("words", "options"),
    [
        (["evaluate", "--threshold", "-1e-3"], {"threshold": -0.001}),
        (
            ["evaluate", "--threshold", "inf", "--score", "Cautious"],
            {"threshold": float("inf"), "scores": ["Cautious"]},
        ),
        (["compare", "--match", "recall"], {"match": "recall"}),
        (["choose", "--cost-fp", "1", "--cost-fn", "30"], {"cost_fp": 1, "cost_fn": 30}),
    ],
)
def test_json_is_the_python_result(words, options, command):
    assert command(*words, SURVEY, "--json") == (0, getattr(cutline, words[0])(SURVEY, **options).to_dict(), "")


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["evaluate", SURVEY], "9,700"),
        (["evaluate", SAMPLES / "ten_digits.parquet"], "Macro F1"),
        (["compare", SURVEY], "p, adjusted"),
        (["choose", SURVEY, "--budget", "200"], "To review at most 200 cases, use"),
        (["report", SURVEY, "-o", "out.html"], "Wrote out.html"),
        (["summarize", SURVEY, "-o", "out.csv"], "On the full data"),
        (["detection", SAMPLES / "site_truth.json", SAMPLES / "eager_detector.json"], "mAP"),
        (["roads", SAMPLES / "town_truth.geojson", SAMPLES / "thin_with_gaps.geojson"], "APLS"),
    ],
)
def test_each_command_prints_a_table_or_json(words, shown, command, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    code, output, _ = command(*words)
    assert (code, shown in output) == (0, True)
    assert isinstance(command(*words, "--json")[1], dict)


def test_a_question_names_the_file_the_option_and_the_candidates(saved, command):
    path = saved("outcome,score\nGood,0.2\nPoor,0.9\n")
    code, output, errors = command("evaluate", path)
    assert (code, output) == (2, "")
    assert errors.startswith(f"cutline: {path}: ")
    assert errors.endswith("--positive (one of “Good” or “Poor”).\n")
    assert command("evaluate", path, "--positive", "poor", "--json")[1]["positive"] == "Poor"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["evaluate", "absent.csv"], "no such file"),
        (["evaluate", SAMPLES / "absent_*.csv"], "no data files there"),
        (["evaluate", SURVEY, "--lower", "terrain"], "not the score"),
        (["evaluate", SURVEY, "--where", "terrain=moon"], "No row has “moon”"),
        (["evaluate", SURVEY, "--on", "test"], "not split"),
        (["evaluate", SURVEY, "--threshold", "nan"], "not a number"),
        (["evaluate", SURVEY, "--label", "truth"], "no column “truth”"),
        (["evalute", SURVEY], "did you mean evaluate"),
        (["compare", SURVEY, "--score", "Cautious"], "only one model"),
        (["report", SURVEY, "-o", "absent/out.html"], "can't be written"),
        (["serve", "absent.csv"], "no such file"),
        (["reports.csv"], "no such file"),
        (["--port", "70000"], "between 0 and 65535"),
    ],
)
def test_bad_input_exits_with_two_and_one_line(words, cause, command):
    code, output, errors = command(*words)
    assert (code, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_names_cannot_steer_the_terminal(saved, command):
    output = command("evaluate", saved(predictions(50, 1).rename(columns={"model_a": "score\x1b[2J"})))[1]
    assert "score" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("words", "unused"),
    [(["--help"], {"numpy"}), (["evaluate", str(SURVEY)], {"streamlit", "plotly", "scipy", "duckdb"})],
)
def test_a_command_loads_only_what_it_uses(words, unused):
    log = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cutline", *words], capture_output=True, text=True
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "cutline" in loaded
    assert not loaded & unused


@pytest.mark.parametrize("width", [30, 50, 80])
def test_tables_fit_the_terminal_and_lose_no_figure(width, monkeypatch):
    labels, first, second = predictions(300).to_numpy().T
    result = cutline.compare(labels, {"模型 " * 12 + "score": first, "b": second})
    whole = str(result)
    monkeypatch.setenv("COLUMNS", str(width))
    narrow = str(result)
    tables = [line for table in result.tables for line in table.text(width).splitlines()]
    assert max(len(line) + line.count("模") * 2 for line in tables) <= width
    assert set(re.findall(r"\d[\d.,]*\d%?", narrow)) == set(re.findall(r"\d[\d.,]*\d%?", whole))


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr("cutline.cli.progress._PATIENCE", 0)
    with progress():
        cutline.evaluate(predictions(50))
        time.sleep(0.6)
    shown = capsys.readouterr().err
    assert ("Working out the figures" in shown and shown.endswith("\r\x1b[K")) if is_terminal else not shown


def test_a_full_disk_is_a_message():
    with Path("/dev/full").open("w") as full:
        words = [sys.executable, "-m", "cutline", "evaluate", SURVEY]
        ended = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (2, "cutline: The output can't be written: no space left on device.\n")


def test_ctrl_c_ends_the_server_quietly():
    # A job in the background is started with the signal ignored.
    code = "import signal, runpy; signal.signal(signal.SIGINT, signal.default_int_handler)"
    code += "; runpy.run_module('cutline', run_name='__main__')"
    with serving(command=[sys.executable, "-c", code, "serve", "--port", "0", "--no-browser"]) as server:
        urlopen(server.address).close()
        server.send_signal(signal.SIGINT)
        assert (server.wait(60), "Traceback" in server.log()) == (130, False)


@pytest.mark.parametrize(
    ("family", "flags", "expected"), [(25, "avx2 avx512f", True), (25, "avx2", False), (26, "avx512f", False)]
)
def test_only_zen_4_gets_the_other_sort(family, flags, expected):
    assert (
        sorts_slowly(f"vendor_id\t: AuthenticAMD\ncpu family\t: {family}\nflags\t\t: fpu {flags} sha_ni\n") is expected
    )
