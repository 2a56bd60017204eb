"""A file as people save it gives the result of the clean one."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import cutline
from tests.made_up import predictions
from tests.reading import load

CLEAN = predictions(60, 1).rename(columns={"model_a": "score"})
TEXT = CLEAN.to_csv(index=False)
NAMED = CLEAN.assign(town="Zürich, Café").to_csv(index=False)
ROWS = list(CLEAN.itertuples(index=False))


def lines(header, write, end="\n"):
    return end.join([header, *(write(label, score) for label, score in ROWS), ""])


def zipped(**members):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def workbook(**sheets):
    sink = io.BytesIO()
    with pd.ExcelWriter(sink) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return sink.getvalue()


def numpy_file(save, *arrays, **named):
    save(sink := io.BytesIO(), *arrays, **named)
    return sink.getvalue()


def with_a_far_styled_cell():
    book = openpyxl.Workbook()
    for row in [list(CLEAN), *([label, repr(score)] for label, score in ROWS)]:
        book.active.append(row)
    book.active["XFD1048576"].fill = openpyxl.styles.PatternFill("solid", fgColor="FF0000")
    book.save(sink := io.BytesIO())
    return sink.getvalue()


def with_unusual_types():
    table = pa.Table.from_pandas(CLEAN).append_column("about", pa.array(['{"a": 1}'] * 60, pa.json_()))
    table = table.append_column("pixels", pa.FixedShapeTensorArray.from_numpy_ndarray(np.ones((60, 2, 3))))
    pyarrow.parquet.write_table(table, sink := io.BytesIO())
    return sink.getvalue()


ARFF = "% a run\n@relation run\n@attribute 'the text' string\n@attribute label {0,1}\n@attribute score real\n@data"
FORMS = {
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "aligned with spaces": lines("  label   score", lambda label, score: f"  {label}       {score!r} "),
    "semicolons": TEXT.replace(",", ";"),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "Excel's sep line": "sep=;\n" + TEXT.replace(",", ";"),
    "all quoted": CLEAN.to_csv(index=False, quoting=1),
    "percents": lines(
        "label,score", lambda label, score: f"{label},{int(f'{score:.20f}'[2:4])}.{f'{score:.20f}'[4:]}%"
    ),
    "exponents": lines("label,score", lambda label, score: f"{label},{score:.17E}"),
    "BOM": NAMED.encode("utf-8-sig"),
    "UTF-16": NAMED.encode("utf-16"),
    "Windows-1252": NAMED.encode("cp1252"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "no header": CLEAN.to_csv(index=False, header=False),
    "NumPy's header": "# " + TEXT.replace(",", " "),
    "title": "Churn model, March\n\n" + TEXT,
    "blank rows and columns": lines(",label,,score,", lambda label, score: f",{label},,{score!r},\n,,,,\n"),
    "totals": CLEAN.rename_axis("id").to_csv() + "Total,14,21.5\n",
    "repeated header": TEXT.replace("\n0,", "\nlabel,score\n0,", 1),
    "pandas index": CLEAN.to_csv(),
    "R row names": CLEAN.rename(index=lambda row: str(row + 1)).to_csv(index_label=False, quoting=2),
    "spaces and case": lines(" Label , SCORE ", lambda label, score: f" {'Yes' if label else 'NO '} , {score!r}"),
    "labels -1 and 1": lines("label,score", lambda label, score: f"{2 * label - 1},{score!r}"),
    "labels 0.0 and 1.0": lines("y_true,y_prob", lambda label, score: f"{label:.1f},{score!r}"),
    "labels TRUE and FALSE": lines("actual,p", lambda label, score: f"{str(bool(label)).upper()},{score!r}"),
    "labels in words": lines("class,score", lambda label, score: f"{'spam' if label else 'ham'},{score!r}"),
    "missing cells": TEXT + "1,NA\n0,NaN\n,0.5\n1,\n",
    "a line break in a cell": CLEAN.assign(remark="one\ntwo").to_csv(index=False),
    "line breaks in every text": CLEAN.assign(remark="one two\nthree\nfour five").iloc[:, ::-1].to_csv(index=False),
    "a last row that starts like a total": CLEAN.assign(name=[*(f"N {n}" for n in range(59)), "Max Li"])
    .iloc[:, ::-1]
    .to_csv(index=False),
    "a mean below the names": CLEAN.assign(name=[f"N {n}" for n in range(60)]).iloc[:, ::-1].to_csv(index=False)
    + "Mean,0.3,0.2",
    "ARFF": lines(ARFF, lambda label, score: f"'it\\'s, fine',{label},{score!r}") + "x,?,0.5\n%\n",
    "npy": numpy_file(np.save, CLEAN.to_numpy()),
    "npz": numpy_file(np.savez, y_true=CLEAN["label"], probs=np.c_[1 - CLEAN["score"], CLEAN["score"]], cutoff=0.5),
    "a sheet with a far styled cell": with_a_far_styled_cell(),
    "Parquet with JSON and tensors": with_unusual_types(),
    "Parquet": CLEAN.to_parquet(),
    "JSON records": pl.from_pandas(CLEAN).write_json(),
    "JSON Lines": pl.from_pandas(CLEAN).write_ndjson(),
    "gzip": gzip.compress(TEXT.encode()),
    "zip": zipped(**{"out/scores.csv": TEXT, "__MACOSX/._scores.csv": "\0"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_digit_survives(form, saved):
    [model] = load(saved(FORMS[form])).models
    assert model.labels.tolist() == (CLEAN["label"] == 1).tolist()
    assert model.scores.tolist() == CLEAN["score"].tolist()


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "values"])
def test_every_json_layout_of_pandas(orient, saved):
    [model] = load(saved(CLEAN.to_json(orient=orient), "scores.json")).models
    np.testing.assert_allclose([model.labels, model.scores], CLEAN.to_numpy().T, atol=1e-9)


@pytest.mark.parametrize("frame", [CLEAN, pl.from_pandas(CLEAN), CLEAN.to_dict("list"), CLEAN.convert_dtypes()])
def test_frames(frame):
    assert load(frame).models[0].scores.tolist() == CLEAN["score"].tolist()


def test_a_workbook_asks_for_its_sheet_only_when_it_must(saved):
    about = pd.DataFrame({"About": ["Made in March", "By the risk team"]})
    [model] = load(saved(workbook(About=about, Scores=CLEAN), "one.xlsx")).models
    np.testing.assert_allclose(model.scores, CLEAN["score"], rtol=1e-14)
    two = saved(workbook(March=CLEAN, April=CLEAN.head(20)), "two.xlsx")
    with pytest.raises(cutline.InputError) as refusal:
        load(two)
    assert (refusal.value.option, refusal.value.candidates) == ("sheet", ["March", "April"])
    assert len(load(two, sheet="April").models[0].rows) == 20


def test_predictions_under_other_headers_make_a_sheet_a_rival(saved):
    ours = predictions(60, 1).set_axis(["churned", "xgb"], axis=1)
    results = pd.DataFrame({"Run": list("abc"), "Kept": ["yes", "no", "no"], "AUC": [0.81, 0.7, 0.65]})
    features = ours.assign(**dict.fromkeys(("age", "income", "tenure", "visits"), ours["xgb"] * 90))
    assert load(saved(workbook(Results=results, Raw=features, Scores=CLEAN), "one.xlsx")).models[0].name == "score"
    assert load(saved(workbook(Results=results, Ours=ours), "ours.xlsx")).models[0].name == "xgb"
    for rival in (ours, ours.assign(xgb=(ours["xgb"] * 600 + 300).round())):
        with pytest.raises(cutline.InputError) as refusal:
            load(saved(workbook(Results=results, Ours=rival, Vendor=CLEAN), "two.xlsx"))
        assert refusal.value.candidates == ["Ours", "Vendor"]


def test_a_short_extract_is_not_taken_for_the_data(saved):
    whole = pd.DataFrame({"Tier": ["cat", "dog", "fox"] * 20, "Wert": np.linspace(0, 9, 60)})
    with pytest.raises(cutline.InputError, match="Several sheets"):
        load(saved(workbook(Top=CLEAN.head(10), All=whole), "extract.xlsx"))


def test_sheets_of_parts_join_whatever_the_case_of_their_headers(saved):
    path = saved(workbook(Validation=CLEAN, Test=CLEAN.head(40).rename(columns=str.title)), "parts.xlsx")
    assert cutline.choose(path, maximize="f1").models[0].test.rows == 40


def test_the_rows_that_choose_cannot_test(saved):
    path = saved(workbook(Validation=CLEAN, Test=CLEAN.head(40)), "parts.xlsx")
    for data, options in [(path, {"test": path, "sheet": "Validation"}), (CLEAN, {"test": CLEAN.copy()})]:
        with pytest.raises(cutline.InputError, match="can't also test"):
            cutline.choose(data, maximize="f1", **options)


def test_negatives_in_brackets_and_ids_that_became_floats(saved):
    scores = saved("id,score\n1.0,(1.40)\n2.0,(0.10)\n3.0,2.5\n")
    assert load(scores, labels=saved("id,label\n3,1\n2,0\n1,0\n", "y.csv")).models[0].scores.tolist() == [
        -1.4,
        -0.1,
        2.5,
    ]


@pytest.mark.parametrize("separator", [",", ", ", "  "])
def test_other_columns_stay_as_typed(separator, saved):
    cells = ['"two  spaces, ""quoted"", "', "1.10"]
    text = lines(
        separator.join(["remark", "version", "label", "score"]), lambda *row: separator.join([*cells, *map(repr, row)])
    )
    table = load(saved(text)).models[0].rows.table
    assert (table["remark"].values[0].as_py(), table["version"].text[0].as_py()) == ('two  spaces, "quoted", ', "1.10")


def test_two_npy_files(saved):
    files = [saved(numpy_file(np.save, CLEAN[name]), file) for name, file in (("score", "a.npy"), ("label", "b.npy"))]
    assert load(files).models[0].labels.tolist() == CLEAN["label"].tolist()


def test_ids_stay_as_typed(saved):
    scores = saved("id,score\n007,0.9\n7,0.2\n7.0,0.4\n")
    [model] = load(scores, labels=saved("id,label\n7,0\n7.0,0\n007,1\n", "labels.csv")).models
    assert model.labels.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("last", "rows", "said"),
    [("1,oops", 30_000, "row 30,002 (“oops”)"), ('1,"0,75"', 30_001, ""), ("maybe,0.5", 30_000, "the label “maybe”")],
)
def test_a_surprise_in_the_last_row_is_never_misread(last, rows, said, saved):
    frame = predictions(30_000, 1)
    loaded = load(saved(frame.to_csv(index=False) + last))
    assert loaded.models[0].scores.tolist() == [*frame["model_a"], 0.75][:rows]
    assert said in " ".join(map(str, loaded.notes))


def test_whole_scores_then_a_fraction(saved):
    text = "label,score\n" + "0,0\n1,1\n" * 40_000 + "1,0.25\n"
    [model] = load(saved(text)).models
    assert (model.hard, model.scores[-1]) == (False, 0.25)


@pytest.mark.parametrize(("seed", "form"), list(enumerate([*FORMS, "workbook"])))
def test_damaged_files_give_a_result_or_a_message(seed, form, saved):
    whole = saved(FORMS.get(form) or workbook(Scores=CLEAN)).read_bytes()
    random = np.random.default_rng(seed)
    splinters = [b"", b",", b";", b'"', b"\n", b"\0", b"\xff", b"inf", b"[", b"{", b"-", b"1e999", b" ", b"label"]
    for _ in range(25):
        data = bytearray(whole[: random.integers(len(whole))] if random.random() < 0.3 else whole)
        for at in (len(data) * random.random(random.integers(1, 6)) ** 3).astype(int):
            data[at : at + random.integers(4)] = splinters[random.integers(len(splinters))]
        try:
            assert cutline.evaluate(saved(bytes(data))).to_dict()["models"][0]["rows"] > 0
        except cutline.InputError as error:
            assert error.file
            assert len(error.cause) < 600


def test_sheets_named_for_validation_and_test_confirm_a_threshold(tmp_path):
    frames = {"Validation": predictions(400, 1), "Test": predictions(300, 1, seed=1)}
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as writer:
        for name, frame in frames.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    expected = cutline.choose(frames["Validation"], test=frames["Test"], min_recall=0.8).models[0]
    found = cutline.choose(path, min_recall=0.8).models[0]
    assert (found.tp, found.test.tp, found.test.fp) == (expected.tp, expected.test.tp, expected.test.fp)
    assert cutline.evaluate(path, sheet="Validation").models[0].rows == 400


def test_a_mark_that_lists_labels_in_every_cell_is_no_delimiter(saved):
    rows = "cat;dog,cat;dog\ncat;fox,dog;fox\ndog;fox,dog;fox\ncat;dog,cat;fox\n"
    assert load(saved("labels,predicted\n" + rows)).class_choices == ["cat", "dog", "fox"]


@pytest.mark.parametrize("rows", [1, 200])
def test_full_width_digits_are_numbers(rows, saved):
    frame = predictions(200, 1).round(3)
    wide = str.maketrans({code: code + 0xFEE0 for code in b"0123456789."})
    typed = [str(score).translate(wide if row < rows else {}) for row, score in enumerate(frame["model_a"])]
    [model] = cutline.evaluate(saved(frame.assign(model_a=typed), "typed.csv")).models
    assert (model.rows, model.roc_auc) == (200, cutline.evaluate(frame).models[0].roc_auc)
