import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image
from sklearn.metrics import recall_score

from cutline.analysis import rows, slices
from cutline.analysis.findings import findings
from cutline.analysis.threshold_table import threshold_table
from cutline.formats.sources import Source, unpack
from cutline.formats.writing import spreadsheet_csv
from tests.made_up import SAMPLES, predictions
from tests.oracles import counts_by_loop
from tests.reading import load

SMALL = {
    "label": [1, 1, 0, 0, 0, 1],
    "model_a": [0.9, 0.2, 0.95, 0.1, 0.52, None],
    "model_b": [0.9, 0.6, 0.7, 0.1, 0.3, 0.5],
    "town": ["Ash", "Birch", "Ashford", "Elm", None, "Elm"],
    "age": [50, 9, 31, 100, 31, 2],
}


@pytest.mark.parametrize(
    ("view", "places", "outcomes"),
    [
        ("tp", [0], {"Caught"}),
        ("fn", [1], {"Missed"}),
        ("fp", [2, 4], {"False alarm"}),
        ("tn", [3], {"Correctly passed"}),
        ("mistakes", [2, 1, 4], {"Missed", "False alarm"}),
        ("disagree", [1, 4], {"Missed", "False alarm"}),
    ],
)
def test_views_of_the_rows(view, places, outcomes):
    first, second = load(SMALL).models
    found = rows.pick_rows(first, 0.5, view, [(second, 0.5)])
    assert found.tolist() == places
    assert set(rows.outcomes_of(first, 0.5, found).to_pylist()) == outcomes


def test_filtering_and_sorting():
    own, every = load(SMALL).models[1].rows, np.arange(6)
    town, age = map(own.table.find, ("town", "age"))
    assert rows.filtered(own, every, town, "ash").tolist() == [0, 2]
    assert rows.filtered(own, every, age, ">= 50").tolist() == [0, 3]
    assert rows.sorted_by(own, every, age, descending=True).tolist() == [3, 0, 2, 4, 1, 5]


def test_no_cell_or_header_can_run_in_a_spreadsheet():
    table = pa.table({"=name": ["=1+1", "@SUM(A1)", " +x", "-2.5", "plain"], "number": [-1, 2, 3, 4, 5]})
    lines = list(csv.reader(io.StringIO(spreadsheet_csv(table).decode("utf-8-sig"))))
    assert [line[0] for line in lines] == ["'=name", "'=1+1", "'@SUM(A1)", "' +x", "-2.5", "plain"]
    assert lines[1][1] == "-1"


def test_pictures_come_only_from_the_uploaded_zip(tmp_path):
    Image.new("RGB", (9, 7)).save(path := tmp_path / "on_disk.png")
    with zipfile.ZipFile(sink := io.BytesIO(), "w") as archive:
        archive.write(path, "photos/packed.png")
    archives = [unpack(Source("photos.zip", sink.getvalue()))[1]]
    assert rows.thumbnail(rows.picture_bytes("C:\\data\\packed.png", archives, embedded=False), 50)[1] == (9, 7)
    assert rows.picture_bytes(str(path), archives, embedded=False) is None
    assert rows.thumbnail(b"<svg/>", 50) is None


def test_the_threshold_table_has_every_distinct_score():
    frame = predictions(80, 1).round(2)
    table = threshold_table(load(frame).models).to_pandas()
    assert table["threshold"].tolist() == sorted(set(frame["model_a"]), reverse=True)
    for row in table.itertuples():
        assert (row.tp, row.fp, row.fn, row.tn) == counts_by_loop(frame["label"], frame["model_a"], row.threshold)


def test_slices_equal_a_group_by():
    frame = predictions(900, 1).assign(town=["a", "b", "c"] * 300, age=np.arange(900) / 9)
    [model] = load(frame).models
    found = slices.slice_figures(model, 0.5, model.rows.table.find("town"))
    expected = {town: recall_score(part["label"], part["model_a"] >= 0.5) for town, part in frame.groupby("town")}
    assert {one["slice"]: one["recall"] for one in found} == pytest.approx(expected)
    assert [one["cases"] for one in slices.slice_figures(model, 0.5, model.rows.table.find("age"))] == [180] * 5


def test_the_planted_weakness_is_found():
    [model] = load(SAMPLES / "pipeline_survey.csv", scores="Balanced").models
    assert any(one.is_weakness and "“light” is “dusk”, it catches" in one.sentence for one in findings(model, 0.5))


def test_shuffled_columns_show_nothing_in_95_percent_of_runs():
    frame, random, empty = predictions(1500, 1), np.random.default_rng(0), []
    for _ in range(150):
        noise = pd.DataFrame({"town": random.choice(list("abcdef"), 1500), "age": random.integers(18, 90, 1500)})
        empty.append(not findings(load(frame.join(noise)).models[0], 0.5))
    assert np.mean(empty) >= 0.95


def test_no_finding_names_a_person_or_a_tiny_group():
    frame = predictions(3000, 1).assign(town="large", customer_name="others")
    frame.loc[:9, ["label", "model_a", "town"]] = 0, 0.99, "tiny"
    frame.loc[100:199, ["label", "model_a", "customer_name"]] = 0, 0.99, "one"
    assert not [
        one for one in findings(load(frame).models[0], 0.5) if "tiny" in one.sentence or "“one”" in one.sentence
    ]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("patient_number", "MRN-7000"),
        ("ward", "MRN-7000"),
        ("sent_to", "a@b.example"),
        ("reviewed_by", "one"),
        ("seen", "Ada King"),
        ("code", 70001),
    ],
)
def test_no_finding_gives_a_value_that_could_identify(column, value):
    frame = predictions(3000, 1, 0.5).assign(**{column: type(value)(80002) if column == "code" else "others"})
    frame.loc[:99, ["label", "model_a", column]] = 1, 0.01, value
    assert not findings(load(frame, unit="").models[0], 0.5)
    assert findings(
        load(frame.assign(**{column: frame[column] == value}).rename(columns={column: "dusk"})).models[0], 0.5
    )


@pytest.mark.parametrize("columns", [{}, {"sample_weight": 50}, {"patient_id": np.arange(3000) // 4}])
def test_no_rate_is_over_fewer_than_20_cases_or_units(columns):
    frame = predictions(3000, 1, 0.5).assign(town="large", **columns)
    frame.loc[:299, ["label", "town"]] = 0, "small"
    frame.loc[: 59 if "patient_id" in columns else 18, ["label", "model_a"]] = 1, 0.01
    assert not [one for one in findings(load(frame).models[0], 0.5) if "catches" in one.sentence]
