import csv
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image

from cutline.analysis import rows
from cutline.analysis.threshold_table import threshold_table
from cutline.formats.sources import Source, unpack
from cutline.formats.writing import spreadsheet_csv
from tests.made_up import predictions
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
    assert [rows.filtered(own, every, town, text).tolist() for text in ("ash", "sh")] == [[0], [0, 2]]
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


def test_a_filter_suits_its_column(saved):
    ids = [1234567890123456780 + row for row in range(6)]
    days = ["28/02/2025", "01/03/2025", "02/03/2025", "", "15/04/2025", "31/12/2024"]
    own = load(saved(pd.DataFrame(SMALL).assign(sex=["male", "female"] * 3, ref=ids, seen=days))).models[1].rows
    for name, query, found in [
        ("sex", "Male", [0, 2, 4]),
        ("ref", str(ids[3]), [3]),
        ("seen", "> 2025-03-01", [2, 4]),
        ("seen", "2025-03", [1, 2]),
        ("seen", "<= 2024", [5]),
    ]:
        assert rows.filtered(own, np.arange(6), own.table[name], query).tolist() == found
    assert rows.sorted_by(own, np.arange(6), own.table["seen"], descending=False).tolist() == [5, 0, 1, 2, 4, 3]


def test_scores_from_another_file_stand_beside_their_rows():
    frame = predictions(50).assign(id=range(50))
    first, second = load([frame.drop(columns="model_b"), frame.drop(columns="model_a")[::-1]]).models
    assert (
        np.array(list(rows.scores_of(first, np.array([3, 7]), [second]).values())).T.tolist()
        == frame.iloc[[3, 7], 1:3].to_numpy().tolist()
    )
