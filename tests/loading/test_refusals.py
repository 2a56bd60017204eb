import gzip
import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pytest

from cutline import InputError, limits
from tests.made_up import predictions
from tests.reading import load


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "It is empty"),
        ("label,score\n", "no rows"),
        (bytes(range(256)) * 9, "binary file"),
        (b"PAR1 and then nothing", "damaged"),
        (gzip.compress(b"label,score\n1,0.5\n" * 99)[:30], "damaged"),
        ('{"label": [1, 0], "score": [0.5,', "not valid JSON"),
        ("label,score\n1,0,9\n0,0,2\n1,0,7\n", "decimal comma"),
        ("label,score,sample_weight\n1,0.9,1\n0,0.2,-1\n", r"negative.*row 3"),
        ("label,score,sample_weight\n1,0.9,1e308\n0,0.2,1\n", "above 1e.30"),
        ('{"x": ' + "[" * 100_000 + "]" * 100_000 + '}\n{"x": []}\n', "100,001 levels of nesting"),
        ("label,score\n1,\n0,NA\n", "No rows are left"),
        ("label,score" + ",x" * 20_000 + "\n" + "1," * 20_001 + "1\n", "The limit is 20,000"),
        ("label,score,model\n" + "".join(f"{row % 2},0.5,v{row}\n" for row in range(201)), "The limit is 200"),
    ],
    ids=lambda value: value if len(value) < 25 and isinstance(value, str) else "",
)
def test_the_message_names_the_file_and_the_cause(content, cause, saved):
    with pytest.raises(InputError, match=f"predictions.csv: .*{cause}"):
        load(saved(content))


def test_brackets_in_a_text_are_no_nesting(saved):
    frame = predictions(300).assign(prompt='\\"[[{ \\')
    assert len(load(saved(frame.to_json(orient="records", lines=True))).models[0].rows) == 300


def test_an_id_as_the_label_is_no_million_classes():
    with pytest.raises(InputError, match="looks like an id"):
        load(predictions(200_000).assign(id=np.arange(200_000)), label="id")


@pytest.mark.parametrize("kind", ["gzip", "zip"])
def test_an_archive_past_the_limit_is_never_held_unpacked(kind, saved, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 30_000_000)
    rows, sink = b"1,0.5\n" * 6_000_000, io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("rows.csv", rows)
    path = saved(gzip.compress(rows) if kind == "gzip" else sink.getvalue())
    tracemalloc.start()
    with pytest.raises(InputError, match="unpacks to more than"):
        load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


def test_a_stray_cell_in_a_far_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "label", 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="used range"):
        load(tmp_path / "far.xlsx")


def test_a_pickle_is_never_loaded(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.save(tmp_path / "objects.npy", np.array([Trap()] * 3))
    np.savez(tmp_path / "objects.npz", label=np.array([Trap()] * 3))
    for path in (tmp_path / "objects.npy", tmp_path / "objects.npz", saved(pickle.dumps(Trap()))):
        with pytest.raises(InputError, match=r"(?i)pickle"):
            load(path)
    assert not (tmp_path / "ran").exists()


def test_a_file_beyond_memory_points_to_summarize_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda: limits.GB)
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(limits.GB)
    with pytest.raises(InputError, match="cutline summarize"):
        load(tmp_path / "large.csv")


def test_na_among_codes_is_asked_about(saved):
    rows = "EU,EU\nNA,NA\nAPAC,EU\nAPAC,APAC\nNA,EU\n" * 10
    with pytest.raises(InputError, match="If that is a class"):
        load(path := saved("label,predicted\n" + rows))
    assert len(load(path, ignore_label="NA", positive="EU").models[0].rows) == 30
    assert len(load(saved("label,score\nYES,0.9\nNO,0.2\nNA,0.4\n", "plain.csv")).models[0].rows) == 2
