"""Saving and opening changes no result."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cutline
from cutline import limits
from cutline.formats.project_zip import MANIFEST
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened
from cutline.project.manifest import manifest_of
from cutline.project.project import Project
from cutline.project.saving import open_project, project_bytes
from pages.state.dataset import Dataset
from pages.state.recall import work_in
from pages.state.samples import SAMPLES as SAMPLE_SETS
from pages.state.samples import sample_project
from tests.made_up import ROOT, SAMPLES, class_scores, predictions
from tests.policy.test_searches import tags

PAYMENTS = SAMPLES / "card_payments.csv"
BOXES = SAMPLES / "site_truth.json", SAMPLES / "eager_detector.json"
ROADS = SAMPLES / "town_truth.geojson", SAMPLES / "thin_with_gaps.geojson"
GOALS = [
    {"min_recall": 0.8},
    {"maximize": "3*tp - fp", "budget": 0.5},
    {"cost_fp": 1, "cost_fn": 4, "currency": "€", "volume": 900, "prevalence": 0.1},
    {"review": True, "min_specificity": 0.9, "min_recall": 0.9},
]
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "semicolons.csv": lambda frame, path: path.write_text(
        "A title\n" + frame.to_csv(sep=";", decimal=",", index=False)
    ),
    "parquet": lambda frame, path: frame.astype({"model_a": "float32"}).to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def reopened(project):
    return open_project(Source("saved.cutline", project_bytes(project)))


def edited(path, change=lambda manifest: None, **members):
    """The project's bytes, with its manifest changed in place and some members replaced."""
    sink = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as new:
        change(manifest := json.loads(old.read(MANIFEST)))
        for name, data in (
            {name: old.read(name) for name in old.namelist()} | {MANIFEST: json.dumps(manifest)} | members
        ).items():
            if data is not None:
                new.writestr(name, data)
    return sink.getvalue()


@settings(max_examples=40)
@given(
    st.integers(0, 99),
    st.sampled_from(list(WRITERS)),
    st.sampled_from(GOALS),
    st.sets(st.sampled_from(["lower", "weight", "split", "where", "labels", "gaps", "words", "unit"]), max_size=4),
)
def test_a_project_gives_what_its_files_gave(tmp_path_factory, seed, kind, goal, traits):
    folder, random = tmp_path_factory.mktemp("project"), np.random.default_rng(seed)
    frame, options = predictions(240, 2, 0.3, seed).assign(id=[f"{row:05}" for row in range(240)]), {}
    if "gaps" in traits:
        frame.loc[::17, "model_b"] = np.nan
    if "lower" in traits:
        frame["model_a"], options["lower"] = 1 - frame["model_a"], "model_a"
    if "words" in traits:
        frame["label"], options["positive"] = frame["label"].map({0: "cat", 1: "dög"}), "dög"
    if "weight" in traits:
        frame["mass"], options["weight"] = random.uniform(0.5, 2, 240), "mass"
    if "unit" in traits:
        frame["ward"], options["unit"] = np.arange(240) // 2, "ward"
    if "split" in traits:
        frame["split"] = ["val", "val", "test"] * 80
    if "where" in traits:
        frame["town"], options["where"] = ["a", "a", "a", "b"] * 60, "town=a"
    if "labels" in traits:
        options["labels"], options["id"] = frame[["id", "label"]][::-1], "id"
        frame = frame.drop(columns="label")
    WRITERS[kind](frame, data := folder / f"data.{kind}")
    options["scores"] = ["model_a", "model_b"]
    chosen, compared = cutline.choose(data, **options, **goal), cutline.compare(data, **options, threshold=0.4)
    cutline.save(data, saved := folder / "saved.cutline", **options, **goal)
    data.unlink()

    assert cutline.choose(saved).to_dict() == chosen.to_dict()
    assert cutline.compare(saved, threshold=0.4).to_dict() == compared.to_dict()
    assert cutline.Policy.load(saved) == chosen.policy
    assert [one.threshold for one in cutline.evaluate(saved).models] == [one.threshold for one in chosen.models]
    assert project_bytes(open_project(Source.from_path(saved))) == saved.read_bytes()


@pytest.mark.parametrize("sample", SAMPLE_SETS)
def test_every_kind_of_data_comes_back_as_it_was(sample):
    before = sample_project(sample)
    after = reopened(before)
    assert work_in(manifest_of(after)) == work_in(manifest_of(before))
    for old, new in zip(before.files, after.files, strict=True):
        assert all(one.values.equals(new.table[one.name].values) for one in old.table.columns)
        assert (old.table.images, old.table.class_names, old.table.notes) == (
            new.table.images,
            new.table.class_names,
            new.table.notes,
        )
    assert [dict(archive) for archive in before.pictures] == [dict(archive) for archive in after.pictures]
    assert before.rows().notes == after.rows().notes


def test_every_command_takes_a_project(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = ["--title", "Fraud review", "--remarks", "Keep calm", "--item", "payment"]
    assert command("save", PAYMENTS, "--min-precision", "0.6", *text, "-o", "p.cutline")[0] == 0
    expected = cutline.choose(PAYMENTS, min_precision=0.6)
    best = expected.models[0]
    assert command("evaluate", "p.cutline", "--json")[1]["models"][0]["tp"] == best.test.tp
    assert command("compare", "p.cutline", "--on", "val", "--json")[1]["models"][0]["tp"] == best.tp
    assert (
        command("choose", "p.cutline", "--budget", "99", "--json")[1] == cutline.choose(PAYMENTS, budget=99).to_dict()
    )
    assert (
        command("check", "p.cutline")[0] == command("check", PAYMENTS, "--policy", "p.cutline")[0] == 1 - best.test.held
    )
    assert command("check", PAYMENTS, "--score", "New model", "--baseline", "p.cutline")[0] == 0
    assert command("export", "p.cutline", "--as", "sql")[1].strip() == cutline.export(expected.policy, "sql")
    assert command("apply", "p.cutline", "p.cutline", "-o", "d.csv", "--json")[1]["rows"] == 16_000
    assert cutline.summarize("p.cutline").equals(cutline.summarize(PAYMENTS))
    narrowed = cutline.evaluate("p.cutline", where="region=north", threshold=0.5).models
    assert narrowed == cutline.evaluate(PAYMENTS, where="region=north").models
    html = cutline.report("p.cutline").html
    assert all(words in html for words in ("Fraud review", "Keep calm", "payments", "be right at least 60%"))
    assert "overwrite an input" in command("report", "p.cutline", "-o", "p.cutline")[2]
    assert command("save", "p.cutline", "--threshold", "0.25", "-o", "p.cutline")[0] == 0
    assert (cutline.evaluate("p.cutline").models[1].threshold, "Keep calm" in cutline.report("p.cutline").html) == (
        0.25,
        True,
    )


def test_boxes_roads_classes_labels_and_groups(command, tmp_path):
    path = tmp_path / "p.cutline"
    cutline.save([BOXES[1], SAMPLES / "site_photos.zip"], path, truth=BOXES[0], iou=0.75, threshold=0.3)
    assert (
        cutline.detection(path).to_dict()["models"]
        == cutline.detection(*BOXES, iou=0.75, threshold=0.3).to_dict()["models"]
    )
    assert "no policy" in command("export", path, "--as", "sql")[2]
    cutline.save(ROADS[1], path, truth=ROADS[0])
    assert command("roads", path, "--json")[1] == cutline.roads(*ROADS).to_dict()
    cutline.save(frame := class_scores(300, 3), path)
    assert cutline.evaluate(path).to_dict() == cutline.evaluate(frame).to_dict()
    cutline.save(frame, path, positive=2, maximize="f1")
    assert cutline.evaluate(path).models[0].tp == cutline.choose(frame, positive=2, maximize="f1").models[0].tp
    cutline.save(tags(), path, min_recall=0.8)
    assert cutline.evaluate(path).models[0].any == cutline.choose(tags(), min_recall=0.8).models[0].any
    assert "a threshold for each label" in cutline.report(path).html
    cutline.save(PAYMENTS, path, by="channel", min_recall=0.8)
    assert cutline.Policy.load(path) == cutline.choose(PAYMENTS, by="channel", min_recall=0.8).policy
    assert "a threshold for each “channel”" in cutline.report(path).html


def test_names_removals_and_other_sheets_are_kept(saved):
    sink, opened = io.BytesIO(), Opened(digest=True)
    with pd.ExcelWriter(sink) as workbook:
        for name, rows in (("March", 100), ("April", 150)):
            predictions(rows, 3).to_excel(workbook, sheet_name=name, index=False)
    opened.add_sources([Source("book.xlsx", sink.getvalue())])
    waiting = Project().add(opened)
    assert reopened(waiting).questions == waiting.questions
    project = waiting.change([key := waiting.files[0].id], {"sheet": "March"})
    first, second, _ = project.rows().models
    project = reopened(project.drop(first.id).rename(second.id, "Champion"))
    assert [(model.name, model.colour) for model in project.rows().models] == [("Champion", 1), ("model_c", 2)]
    summary = cutline.summarize(saved(project_bytes(project), "p.cutline"))
    assert summary.groupby("model")["sample_weight"].sum().to_dict() == {"Champion": 100, "model_c": 100}
    assert len(project.change([key], {"sheet": "April"}).rows().models[0].rows) == 150
    assert cutline.evaluate(saved(project_bytes(project), "p.cutline"), sheet="April").models[0].rows == 150


def test_a_project_of_many_classes_is_summarized_for_the_class_asked_for(tmp_path):
    frame = class_scores(300, 3)
    first, second, _ = frame["label"].value_counts().index
    cutline.save(frame, path := tmp_path / "p.cutline", positive=first)
    for asked, expected in ((None, first), (second, second)):
        summary = cutline.summarize(path, positive=asked)
        assert summary.query("label == 1")["sample_weight"].sum() == (frame["label"] == expected).sum()


def test_the_stored_schema_decides_where_the_rules_no_longer_would(saved, tmp_path):
    frame = predictions(200).rename(columns={"label": "p"}).assign(q=[0, 1] * 100, id=range(200))
    options = {"labels": frame[["id", "p", "q"]], "label": "p", "lower": "model_b"}
    data = frame.drop(columns=["p", "q"])
    cutline.save(data, path := tmp_path / "p.cutline", **options)

    def forget_the_answers(manifest):
        for file in manifest["files"]:
            file.pop("options", None)

    assert (
        cutline.evaluate(saved(edited(path, forget_the_answers), "old.cutline")).models
        == cutline.evaluate(data, **options).models
    )


def test_it_holds_no_path_of_this_machine_and_no_pickle(saved, tmp_path):
    cutline.save(saved(predictions(50)), path := tmp_path / "p.cutline")
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == [MANIFEST, "policy.json", "data/0.parquet"]
        assert str(tmp_path.parent) not in archive.read(MANIFEST).decode()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.read_bytes()[:-40], "cut short"),
        (lambda path: b"", "cut short"),
        (lambda path: path.read_bytes().replace(b"PAR1", b"PARX", 1), "damaged"),
        (lambda path: edited(path, lambda manifest: manifest.update(version=2)), "newer Cutline"),
        (lambda path: edited(path, lambda manifest: manifest.update(files=3)), "damaged"),
        (lambda path: edited(path, lambda manifest: manifest["choices"].update(formulas=["tp +"])), "formula"),
        (lambda path: edited(path, **{"data/0.parquet": None}), "lacks data/0.parquet"),
        (lambda path: edited(path, **{"data/0.parquet": b"PAR1 nonsense"}), "damaged"),
        (lambda path: edited(path, **{"data/0.parquet": pd.DataFrame({"a": [1]}).to_parquet()}), "doesn't fit"),
        (lambda path: edited(path, **{"data/9.parquet": bytes(3_000_000)}), "unpacks to more than"),
    ],
)
def test_a_damaged_project_is_refused_by_name(damage, cause, command, saved, tmp_path, monkeypatch):
    cutline.save(predictions(50), path := tmp_path / "p.cutline")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2_000_000)
    code, _, errors = command("evaluate", saved(damage(path), "hurt.cutline"))
    assert (code, "hurt.cutline: " in errors, cause in errors) == (2, True, True), errors


def test_a_failed_save_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    cutline.save(predictions(50), path := tmp_path / "p.cutline")
    before = path.read_bytes()

    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(cutline.InputError, match="no space"):
        cutline.save(predictions(80), path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_stored_project_of_version_1_opens_whole():
    path = ROOT / "tests/stored/project_1.cutline"
    project = open_project(Source.from_path(path))
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(io.BytesIO(project_bytes(project))) as new:
        assert json.loads(new.read(MANIFEST)) | {"made_with": "0.2.0"} == json.loads(old.read(MANIFEST))
        expected = json.loads(old.read("policy.json"))["expected"][-1]
    assert (project.choices.remarks, project.choices.goal.costs.currency, project.questions) == ("Für März", "€", [])
    assert dict(project.pictures[0]) == {"0.png": b"a picture"}
    [model] = cutline.evaluate(path).models
    assert (model.name, model.direction, model.tp, model.fp) == ("Champion", "lower", expected["tp"], expected["fp"])


@pytest.mark.parametrize(
    "goal",
    [*GOALS, {"require": "npv >= 0.9"}, {"budget": 40, "min_precision": 0.3, "confidence": 0.8}, {"maximize": "f2"}],
)
def test_the_page_opens_a_project_with_nothing_to_save(goal, tmp_path):
    from streamlit.testing.v1 import AppTest

    from pages.state.visitors import VISITORS

    cutline.save(predictions(900), path := tmp_path / "p.cutline", **goal)
    app, space = AppTest.from_file(ROOT / "pages/shell.py", default_timeout=60), VISITORS.workspace(str(path))
    app.session_state["visitor"] = str(path)
    VISITORS.add(space, [Source.from_path(path)])
    app.run()
    for page in ("decide", "report", "compare", "explore"):
        assert not app.switch_page(f"{page}.py").run().exception
    assert not space.has_unsaved_work
    choices = open_project(Source.from_path(path)).choices
    assert replace(Dataset(space.uploaded.snapshot()).snapshot().choices, model=choices.model) == choices
    VISITORS.clear(str(path))
