import shutil
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit, logit

import cutline
from cutline.loading import large
from tests.made_up import ROOT, predictions

BASE = predictions(40_000, 1, 0.03).rename(columns={"model_a": "score"})
KINDS = {
    "spread": BASE["score"],
    "on the thousandths": BASE["score"].round(4),
    "bunched near 0": BASE["score"] * 1e-7,
    "bunched near 1": expit(logit(BASE["score"]) + 18),
    "bunched in the middle": 0.5 + BASE["score"] * 1e-6,
    "logits": logit(BASE["score"]) * 30,
    "float32": BASE["score"].astype("float32"),
}
ODD = 'p"); `x`.y -- 1'
AWKWARD = pd.DataFrame(
    {
        "label": np.where(
            BASE["label"], np.resize(["Yes", " yes"], len(BASE)), np.resize(["no", "NO", None], len(BASE))
        ),
        ODD: [np.inf, -np.inf, np.nan, -0.0, 0.0, 0.57, *KINDS["bunched in the middle"][6:9000], *BASE["score"][9000:]],
        "sample_weight": np.resize([1, 2, 0, 3, np.nan], len(BASE)),
        "town": np.resize(["a", "b", "c", "d", "e", "f", None], len(BASE)),
    }
)
OPTIONS = {"label": "label", "scores": [ODD], "slices": ["town"]}


@pytest.fixture(params=[False, True], ids=["in memory", "in the engine"])
def is_large(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(large, "IN_MEMORY_BYTES", 0)
    return request.param


@pytest.mark.parametrize("kind", KINDS)
def test_counts_at_edges_are_exact_and_the_bounds_hold(kind):
    frame = BASE.assign(score=KINDS[kind])
    summary, full = cutline.summarize(frame), cutline.Sweep(frame["label"], frame["score"])
    small = cutline.Sweep(summary["label"], summary["score"], summary["sample_weight"])
    edges = np.append(summary["score"], np.arange(1001) / 1000)
    np.testing.assert_array_equal(list(vars(small.at(edges)).values()), list(vars(full.at(edges)).values()))
    [model] = cutline.evaluate(summary).models
    for key in ("roc_auc", "average_precision"):
        low, high = model[f"{key}_bounds"]
        assert low - 1e-12 <= getattr(full, key) <= high + 1e-12
        assert high - low < 0.02
    assert len(summary) < 12_000


def test_few_scores_are_kept_as_they_are():
    scores = np.resize([0.1234567, 0.1234568, 0.57, 3.0], len(BASE))
    assert set(cutline.summarize(BASE.assign(score=scores))["score"]) == set(scores)


def test_a_threshold_between_edges_moves_to_one_that_is_exact():
    summary = cutline.summarize(BASE)
    wide = summary[summary["highest_score"] > summary["score"]].iloc[500]
    [model] = cutline.evaluate(summary, threshold=(wide["score"] + wide["highest_score"]) / 2).models
    assert model.threshold == wide["score"]
    [chosen] = cutline.choose(summary, maximize="f1").models
    for found in (model, chosen):
        assert found.tp + found.fp == (BASE["score"] >= found.threshold).sum()


def test_awkward_values_behave_as_in_memory(saved, tmp_path, is_large):
    [expected] = cutline.evaluate(AWKWARD, scores=[ODD], threshold=0.57).models
    for data in (saved(AWKWARD), saved(AWKWARD.to_parquet(), "all.parquet")):
        cutline.summarize(data, **OPTIONS, output=tmp_path / "summary.csv")
        [model] = cutline.evaluate(tmp_path / "summary.csv", threshold=0.57).models
        assert [model[key] for key in ("name", "tp", "fp", "fn", "tn")] == [
            expected[key] for key in ("name", "tp", "fp", "fn", "tn")
        ]


def test_text_is_read_as_in_memory_or_refused(saved, is_large):
    summary = cutline.summarize(saved('label,score\n0,394\n1,"1,234"\n0,12\n'))
    assert summary["score"].tolist() == [12, 394, 1234]
    for text, cause, scores in (
        ("label,score\n0,(1.5)\n1,2.5\n", "as plain numbers", [-1.5, 2.5]),
        (
            "label,pred,confidence\n0,0,0.75\n1,1,0.8\n1,0,0.5\n1,1,0.5\n0,0,0.875",
            "one number",
            [0.125, 0.25, 0.5, 0.8],
        ),
    ):
        if is_large:
            with pytest.raises(cutline.InputError, match=cause):
                cutline.summarize(saved(text))
        else:
            assert cutline.summarize(saved(text))["score"].tolist() == scores


def figures(result):
    return [(model.name, model.direction, model.tp, model.fp, model.fn, model.tn) for model in result.models]


RUNS = predictions(30_000).reset_index(names="id").melt(["id", "label"], var_name="seed", value_name="score")
SAME_AS_EVALUATE = {
    "apostrophes": (BASE.assign(text=np.resize(["'tis", "plain", "dogs'"], len(BASE))).iloc[:, ::-1], {}),
    "runs": (RUNS.replace({"model_a": 7, "model_b": 3}), {}),
    "shuffled runs": (RUNS.sample(frac=1, random_state=0).sort_values("seed", kind="stable"), {}),
    "a feature named model": (BASE.assign(id=BASE.index, model=np.resize(["Golf", "Golf", "Polo"], len(BASE))), {}),
    "training rows first": (BASE.assign(split=np.where(BASE.index < 30_000, "train", "test")), {}),
    "validation rows": (BASE.assign(set=np.resize(["val", "test", "train"], len(BASE))), {"on": "validation"}),
    "marks for no label": (BASE.assign(label=BASE["label"].mask(BASE.index > 33_000, -1)), {}),
    "some rows": (BASE.assign(town=np.where(BASE.index < 30_000, "a", "b")), {"where": {"town": "b"}}),
    "the other class's score": (BASE[["label"]].assign(prob_0=BASE["score"].round(3).rsub(1).round(3)), {}),
    "a low marker": (BASE.assign(score=1 - BASE["score"]), {"lower": "score"}),
    "counts": (BASE.assign(cases=np.resize([1, 0, 4], len(BASE))), {"count": "cases"}),
    "float32": (BASE.assign(score=BASE["score"].round(2).astype("float32")), {}),
}


@pytest.mark.parametrize("kind", SAME_AS_EVALUATE)
def test_a_summary_is_read_as_its_rows_are(kind, saved, is_large):
    frame, options = SAME_AS_EVALUATE[kind]
    path = saved(frame.to_parquet(), "rows.parquet") if kind == "float32" else saved(frame)
    cutline.summarize(path, **options, output=(output := path.with_name("summary.csv")))
    assert figures(cutline.evaluate(output, threshold=0.7)) == figures(cutline.evaluate(path, threshold=0.7, **options))


def test_files_stay_apart_and_only_folders_below_the_named_one_are_columns(tmp_path, is_large):
    (folder := tmp_path / "model=v2").mkdir()
    frame = predictions(500)
    frame.melt("label", var_name="model", value_name="score").to_parquet(folder / "long.parquet")
    for name in ("model_a", "model_b"):
        (folder / "out" / f"model={name}").mkdir(parents=True)
        part = frame[["label", name]].set_axis(["label", "score"], axis=1)
        part.to_csv(folder / f"{name}.csv", index=False)
        part.to_parquet(folder / "out" / f"model={name}" / "part-0.parquet")
    expected = figures(cutline.evaluate(frame))
    for data in (folder / "long.parquet", sorted(folder.glob("*.csv")), folder / "*.csv", folder / "out"):
        assert figures(cutline.evaluate(cutline.summarize(data))) == figures(cutline.evaluate(data)) == expected


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("summary_1.csv", [("model_a", "higher", 19, 15, 5, 81), ("model_b", "higher", 18, 21, 6, 75)]),
        ("summary_2.csv", [("model_a", "higher", 11, 9, 3, 57), ("model_b", "lower", 5, 4, 9, 62)]),
    ],
)
def test_stored_summaries_still_open(name, counts):
    assert figures(cutline.evaluate(ROOT / "tests/stored" / name, threshold=0.4)) == counts


def test_columns_are_guessed_as_in_memory(saved, is_large):
    frame = BASE.head(500)
    [expected] = cutline.evaluate(frame).models
    no_header = saved(frame.assign(other=1 - frame["score"]).iloc[:, [0, 2, 1]].to_csv(index=False, header=False))
    numbered = saved(",0,1,2\n" + pd.read_csv(no_header, header=None).to_csv(header=False), "numbered.csv")
    for data in (no_header, numbered, frame.assign(id=range(500), method=np.resize(["card", "card", "wire"], 500))):
        [model] = cutline.evaluate(cutline.summarize(data)).models
        assert (model.tp, model.tp + model.fp) == (expected.tp, expected.tp + expected.fp)


def test_duckdb_and_polars_give_the_same_table(saved, is_large):
    path = saved(AWKWARD.to_parquet(), "all.parquet")
    for lazy in (pl.scan_parquet(path), duckdb.read_parquet(str(path))):
        pd.testing.assert_frame_equal(cutline.summarize(lazy, **OPTIONS), cutline.summarize(path, **OPTIONS))


def test_spark_with_two_executors_gives_the_same_table(saved, monkeypatch, tmp_path):
    pyspark = pytest.importorskip("pyspark", reason="PySpark is not installed")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    settings = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_HOME": pyspark.__path__[0], "PYSPARK_PYTHON": sys.executable}
    for name, value in (settings | {"SPARK_SCALA_VERSION": "2.13"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    path = saved(AWKWARD.to_parquet(), "all.parquet")
    options = {"spark.ui.enabled": False, "spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": 4}
    with pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]").config(map=options).getOrCreate() as spark:
        found = cutline.summarize(spark.read.parquet(str(path)).repartition(4), **OPTIONS)
    pd.testing.assert_frame_equal(found, cutline.summarize(path, **OPTIONS))


def test_folders_and_globs(tmp_path, is_large):
    for part in range(3):
        BASE[part::3].to_parquet(tmp_path / f"part-{part}.parquet")
    (tmp_path / "_SUCCESS").touch()
    for data in (tmp_path, tmp_path / "part-*"):
        pd.testing.assert_frame_equal(cutline.summarize(data), cutline.summarize(BASE))


def test_a_table_sorted_by_model_keeps_its_models_apart():
    long = predictions(25_000).melt("label", var_name=".config", value_name="score")
    for data in (long, pl.from_pandas(long).lazy()):
        assert set(cutline.summarize(data, label="label", scores="score")["model"]) == {"model_a", "model_b"}


def test_models_called_zero_and_one_stay_apart():
    summary = cutline.summarize(
        predictions(500).set_axis(["label", "0", "1"], axis=1), label="label", scores=["0", "1"]
    )
    assert [model.name for model in cutline.evaluate(summary).models] == ["0", "1"]


def test_summaries_are_never_paired():
    assert not cutline.compare(cutline.summarize(predictions(3000))).pairs[0].paired


def test_refusals(saved):
    with pytest.raises(cutline.InputError, match="Name the label"):
        cutline.summarize(pl.from_pandas(BASE).lazy())
    with pytest.raises(cutline.InputError, match="negative"):
        cutline.summarize(BASE.assign(sample_weight=-1.0), label="label", scores="score")
    with pytest.raises(cutline.InputError, match="overwrite an input"):
        cutline.summarize(path := saved(BASE), output=path)


def test_a_summary_keeps_its_names_counts_its_cases_and_takes_a_slice_of_fifty_values(tmp_path):
    frame = predictions(400_000, 1, 0.5).rename(columns={"model_a": "-b"})
    frame["@site"] = np.resize([f"={number}" for number in range(50)], len(frame))
    cutline.summarize(frame, scores="-b", slices="@site", output=(path := tmp_path / "summary.csv"))
    found, expected = (
        cutline.evaluate(data, by="@site", **options).models[0]
        for data, options in ((path, {}), (frame, {"scores": "-b"}))
    )
    assert (found.name, found.rows) == ("-b", 400_000)
    assert {(one.name, one.rows, one.tp) for one in found.groups} == {
        (one.name, one.rows, one.tp) for one in expected.groups
    }


def test_a_summarys_rows_dont_depend_on_the_scale_of_its_weights():
    frame = predictions(3000, 1)
    assert {
        cutline.evaluate(cutline.summarize(frame.assign(sample_weight=one))).models[0].rows for one in (1e-4, 1000)
    } == {3000}
