"""The order of the columns, an unrelated column and the interface change nothing, or else raise a question."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import cutline
from cutline.analysis.evaluation import evaluation_at, thresholds_for
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened
from cutline.project.project import Project
from tests.analysis.test_multiclass import SHAPES as MANY_CLASSES
from tests.loading.test_shapes import ONE_MODEL, WIDE

LONG = WIDE.reset_index(names="id").melt(["id", "label"], var_name="variant", value_name="score")
BINARY = {name: pd.DataFrame(columns) for name, columns in ONE_MODEL.items() if name != "numbered columns"} | {
    "wide": WIDE,
    "plain names": WIDE.set_axis(["label", "Wide net", "Cautious"], axis=1),
    "a second model": WIDE.set_axis(["label", "baseline_prob", "ours"], axis=1),
    "long": LONG,
    "split": WIDE.assign(split=["train", "test"] * 100),
}
SHAPES = BINARY | MANY_CLASSES
NAMES = [
    *("age", "amount", "problem_rate", "avg_rating", "route_risk", "credit_score", "customer_id", "store", "region"),
    *("model", "method", "is_new", "status", "type", "version", "weight", "n", "index", "humidity", "class", "date"),
]
VALUES = {
    "shares": lambda random, rows: random.random(rows).round(3),
    "amounts": lambda random, rows: random.lognormal(3, 1, rows).round(2),
    "whole numbers": lambda random, rows: random.integers(18, 90, rows),
    "flags": lambda random, rows: random.integers(2, size=rows),
    "words": lambda random, rows: random.choice(["Golf", "Polo", "Passat"], rows),
    "codes": lambda random, rows: np.char.add("c", random.permutation(rows).astype(str)),
}


def figures(result):
    """Each model's figures, without its name. None for a question."""
    keys = ("rows", "tp", "fp", "roc_auc", "accuracy", "macro_f1", "macro_roc_auc")
    return result and sorted([round(model.get(key) or 0, 9) for key in keys] for model in result["models"])


def evaluated(data):
    try:
        return cutline.evaluate(data).to_dict()
    except cutline.InputError as question:
        assert question.option
        return None


@given(st.sampled_from(list(SHAPES)), st.randoms())
def test_the_order_of_the_columns(shape, random):
    frame = SHAPES[shape]
    expected = figures(evaluated(frame))
    assert expected
    assert figures(evaluated(frame[random.sample(list(frame), len(frame.columns))])) in (expected, None)


@settings(max_examples=600)
@given(st.sampled_from(list(SHAPES)), st.sampled_from(NAMES), st.sampled_from(list(VALUES)), st.integers(0, 9))
def test_an_unrelated_column(shape, name, kind, seed):
    frame = SHAPES[shape].copy()
    if name not in frame:
        frame.insert(seed % len(frame.columns), name, VALUES[kind](np.random.default_rng(seed + 100), len(frame)))
    assert figures(evaluated(frame)) in (figures(evaluated(SHAPES[shape])), None)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(BINARY)), st.sampled_from(NAMES), st.sampled_from(list(VALUES)))
def test_the_interface(saved, command, shape, name, kind):
    frame = BINARY[shape].assign(**{name: VALUES[kind](np.random.default_rng(7), len(BINARY[shape]))})
    path = saved(frame.to_parquet(), "rows.parquet")
    in_python = evaluated(frame)
    code, printed, _ = command("evaluate", path, "--json")
    (opened := Opened()).add_sources([Source.from_path(path)])
    shown = Project().add(opened).predictions()
    on_page = shown and evaluation_at(shown.binary(), thresholds_for(shown.binary(), None)).to_dict()
    assert json.dumps(in_python) == json.dumps(None if code else printed) == json.dumps(on_page)
    if in_python:
        for model, counted in zip(in_python["models"], cutline.evaluate(cutline.summarize(path)).models, strict=True):
            assert (counted.name, counted.tp, counted.fp) == (model["name"], model["tp"], model["fp"])
            assert counted.roc_auc == pytest.approx(model["roc_auc"])
