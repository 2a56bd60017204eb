"""`apply`, SQL in two engines and the exported Python must agree on every row."""

import json
import sqlite3
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit

import cutline
from cutline.policy.rule import Cutoff
from tests.made_up import ROOT, SAMPLES, class_scores, predictions
from tests.policy.test_searches import tags

ODD = "p\"); DROP TABLE rows; -- \\ 'é' {0}"
BASE = predictions(900, 1, 0.3).rename(columns={"model_a": "score"}).round(2)
CLASSES = class_scores(600, 3)
LOGITS = CLASSES.assign(**{name: 3 * logit(CLASSES[name]) for name in ("p_0", "p_1", "p_2")})
LOGITS = LOGITS.rename(columns=lambda name: name.replace("p_", "logit_"))
SURE = np.maximum(BASE["score"], 1 - BASE["score"])
BANDS = {"review": True, "min_precision": 0.6, "min_recall": 0.95}
CASES = {
    "one threshold": (BASE, {"min_recall": 0.8}),
    "bands": (BASE, BANDS),
    "low scores": (BASE.assign(score=1 - BASE["score"]), {"lower": "score", **BANDS}),
    "odd names": (
        BASE.rename(columns={"score": ODD}).assign(**{"o'g": ["it's", ODD, "x\\"] * 300}),
        {"scores": ODD, "by": "o'g", "min_recall": 0.8},
    ),
    "coded groups": (
        BASE.assign(store=[7, 17, 70] * 300, vip=[True, False] * 450),
        {"label": "label", "by": ["store", "vip"], **BANDS},
    ),
    "labels": (tags().round(2), {"review": True, "min_precision": 0.4, "min_recall": 0.9}),
    "one class of three": (CLASSES, {"positive": 1, "maximize": "f1"}),
    "softmax": (LOGITS, {"positive": 2, "maximize": "f1"}),
    "two logits": (LOGITS[LOGITS["label"] < 2].drop(columns="logit_2"), {"min_recall": 0.9}),
    "answers with a confidence": (
        pd.DataFrame({"label": BASE["label"], "predicted": (BASE["score"] > 0.5) * 1, "confidence": SURE}),
        {"min_recall": 0.7},
    ),
    "answers alone": (pd.DataFrame({"label": BASE["label"], "prediction": BASE["score"] > 0.4}), {"maximize": "f1"}),
}


def by_every_way(policy, frame, **options):
    """What each way decides, as lists."""
    sql, namespace = cutline.export(policy, "sql", **options), {}
    exec(cutline.export(policy, "python", **options), namespace)
    # NaN stays NaN here, where pandas would hand DuckDB a NULL.
    rows = pa.table({name: pa.array(frame[name], from_pandas=frame[name].dtype.kind != "f") for name in frame})
    with duckdb.connect() as connection:
        connection.register("rows", rows)
        in_duckdb = connection.sql(f"SELECT {sql} FROM rows").fetchall()
    connection = sqlite3.connect(":memory:")
    frame.to_sql("rows", connection, index=False)
    in_sqlite = connection.execute(f"SELECT {sql} FROM rows").fetchall()
    connection.close()
    in_python = [namespace["decide"](row) for row in frame.to_dict("records")]
    return [row[0] for row in in_duckdb], [row[0] for row in in_sqlite], in_python


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("case", CASES)
def test_every_way_decides_alike_and_as_counted(case, precision, tmp_path):
    frame, options = CASES[case]
    result = cutline.choose(frame, output=tmp_path / "policy.json", **options)
    policy, [model] = cutline.Policy.load(tmp_path / "policy.json"), result.models
    assert policy == result.policy
    new = frame[policy.columns].astype({name: precision for name in policy.columns if frame[name].dtype.kind == "f"})
    counts = model.any if policy.rule.labels else model
    assert (policy.apply(new) == "flag").sum() == counts.tp + counts.fp
    assert cutline.check(frame, policy=policy).passed

    for index, name in enumerate(policy.columns):
        new[name] = new[name].mask(np.arange(len(new)) % 11 == index)
        if name in policy.rule.by and frame[name].dtype != bool:
            new.loc[new.index[20:40], name] = 99 if frame[name].dtype.kind == "i" else "never seen"
    decisions = policy.apply(new).tolist()
    assert {"flag", "pass", None} <= set(decisions)
    assert by_every_way(policy, new) == (decisions,) * 3


PLAIN = cutline.choose(BASE, min_recall=0.8).policy


@settings(max_examples=40)
@given(
    st.floats(allow_nan=False) | st.decimals(0, 1, places=3).map(float),
    st.sampled_from(["higher", "lower"]),
    st.sampled_from([np.float32, np.float64]),
)
def test_scores_at_and_beside_any_threshold(threshold, direction, kind):
    policy = replace(PLAIN, rule=replace(PLAIN.rule, direction=direction, overall=Cutoff(threshold=threshold)))
    with np.errstate(over="ignore"):
        at = kind(threshold)
        scores = np.array(
            [at, np.nextafter(at, kind(np.inf)), np.nextafter(at, kind(-np.inf)), np.inf, -np.inf, 0], kind
        )
    decisions = policy.apply({"score": scores}).tolist()
    # SQLite reads the very smallest and largest numbers a digit or two off.
    ways = by_every_way(policy, pd.DataFrame({"score": scores}))
    assert ways[:: 1 if 1e-15 < abs(threshold) < 1e15 else 2] in [(decisions,) * 3, (decisions,) * 2]
    if threshold == round(threshold, 3) and abs(threshold) <= 1 and kind is np.float32:
        assert policy.predict(scores).tolist() == (scores >= at if direction == "higher" else scores <= at).tolist()


def test_a_threshold_finer_than_float32_keeps_its_counts():
    data = {"label": [1, 1, 0, 0], "score": [1e-200, 1e-250, 0.0, 0.0]}
    policy = cutline.choose(data, min_recall=1, min_precision=1, scores="score").policy
    assert policy.predict(data["score"]).tolist() == [True, True, False, False]
    assert cutline.check(data, policy=policy).passed


def test_each_label_has_a_column_and_an_export_of_its_own():
    frame = tags()
    policy = cutline.choose(frame, min_recall=0.8).policy
    rows, scores = cutline.apply(policy, frame).to_frame(), frame.filter(like="score_")
    for label, flags in zip(policy.rule.labels, policy.predict(scores).T, strict=True):
        assert flags.tolist() == (frame[f"score_{label.name}"] >= label.threshold).tolist()
        assert by_every_way(policy, frame, positive=label.name) == (rows[f"decision_{label.name}"].tolist(),) * 3


def test_predict_takes_a_vector_a_matrix_and_groups():
    scores = BASE["score"].to_numpy()
    expected = scores >= PLAIN.rule.overall.threshold
    assert (
        PLAIN.predict(scores).tolist()
        == PLAIN.predict(np.column_stack([1 - scores, scores])).tolist()
        == list(expected)
    )
    frame = BASE.assign(site=["a", "b"] * 450)
    policy = cutline.choose(frame, by="site", min_recall=0.8).policy
    assert policy.predict(scores, frame["site"]).tolist() == (policy.apply(frame) == "flag").tolist()
    with pytest.raises(cutline.InputError, match="depend on “site”"):
        policy.predict(scores)


def test_apply_keeps_the_rows_as_they_were(command, saved, tmp_path):
    PLAIN.save(policy := tmp_path / "policy.json")
    path = saved("id;decision;prob\n007;old;0,95\n008;=1+1;\n009;x;oops\n010;y;0,01\n")
    assert "Set it with --score" in command("apply", policy, path, "-o", tmp_path / "out.csv")[2]
    code, output, _ = command("apply", policy, path, "--score", "prob", "-o", tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert (code, rows["decision"].tolist()) == (0, ["flag", "", "", "pass"])
    assert rows["id"].tolist() == ["007", "008", "009", "010"]
    assert rows["decision (input)"].tolist() == ["old", "'=1+1", "x", "y"]
    assert "row 4 (“oops”)" in output
    for target in (path, policy):
        assert "overwrite an input" in command("apply", policy, path, "--score", "prob", "-o", target)[2]


def test_a_blank_score_keeps_its_place_in_a_file_of_one_column(saved):
    path = saved(pd.DataFrame({"score": [0.9, None, 0.01, 0.95, None, 0.02]}))
    assert cutline.apply(PLAIN, path).table["decision"].to_pylist() == ["flag", None, "pass", "flag", None, "pass"]


def test_exported_python_reads_lists_as_lists_or_as_text():
    frame = pd.DataFrame({"label": CLASSES["label"], "probs": CLASSES.filter(like="p_").to_numpy().tolist()})
    policy, namespace = cutline.choose(frame, positive=1, maximize="f1").policy, {}
    exec(cutline.export(policy, "python"), namespace)
    for rows in (frame, frame.astype(str)):
        assert list(map(namespace["decide"], rows.to_dict("records"))) == policy.apply(frame).tolist()


def test_a_policy_from_a_long_table_is_for_its_own_model():
    long = predictions(400).melt("label", var_name="model", value_name="score")
    policy = cutline.choose(long, min_recall=0.8).policy
    assert policy.apply(long).isna().tolist() == (long["model"] != policy.model).tolist()
    assert policy.apply(long[["score"]]).notna().all()
    assert [model.name for model in cutline.check(long, policy=policy).models] == [policy.model]


def test_a_policy_from_a_summary_fits_the_rows_and_another_summary():
    frame = predictions(20_000)
    policy = cutline.choose(summary := cutline.summarize(frame), min_recall=0.8).policy
    assert (policy.apply(frame) == "flag").sum() == policy.expected[0].tp + policy.expected[0].fp
    assert cutline.check(frame, policy=policy).passed
    assert [model.passed for model in cutline.check(summary, policy=policy).models] == [True]


@pytest.mark.parametrize("name", ["bands", "groups", "labels"])
def test_a_stored_policy_of_version_1_opens_whole(name, tmp_path):
    path = ROOT / f"tests/stored/policy_1_{name}.json"
    policy, stored = cutline.Policy.load(path), json.loads(path.read_text(encoding="utf-8"))
    policy.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text(encoding="utf-8")) | {"made_with": "0.2.0"} == stored
    data = tags() if name == "labels" else SAMPLES / "card_payments.csv"
    [model] = cutline.check(data, policy=policy).models
    expected = stored["expected"][-1]
    assert (model.figures.tp, model.figures.fp, model.passed) == (
        expected["tp"],
        expected["fp"],
        expected["limits_met"],
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "newer Cutline"),
        ('"threshold"', '"treshold"', "damaged.*threshold"),
        ('"direction"', '"review_form": 0.1, "direction"', "“review_form”"),
        ('"higher"', '"sideways"', "damaged"),
        ('"overall": {', '"overall": {"review_from": 2,', "review band"),
        ('"level": 0.8', '"level": 80', "between 0 and 1"),
        ('"schema"', "", "damaged"),
        ("cutline policy", "something else", "not a Cutline policy"),
    ],
)
def test_a_damaged_policy_is_refused_by_name(old, new, cause, tmp_path):
    PLAIN.save(path := tmp_path / "policy.json")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(cutline.InputError, match=f"policy.json: .*{cause}"):
        cutline.Policy.load(path)
