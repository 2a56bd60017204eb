import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

import cutline
from cutline.analysis.lessons import same_auc_models
from tests.made_up import predictions
from tests.oracles import has_proc, run_r

WIDE = predictions(600).round(2)
A, B = (WIDE[["label", name]].reset_index(names="id") for name in ("model_a", "model_b"))


def pair(data, **options):
    return cutline.compare(data, **options).pairs[0]


@pytest.mark.skipif(not has_proc(), reason="R's pROC is not installed")
def test_intervals_and_tests_equal_proc(saved):
    expected = run_r(
        f"d <- read.csv('{saved(WIDE)}'); curve <- function(y, x) roc(y, x, direction='<', quiet=TRUE); "
        "a <- curve(d$label, d$model_a); b <- curve(d$label, d$model_b); "
        "part <- curve(d$label[1:400], d$model_b[1:400]); "
        "cat(ci.auc(a)[c(1, 3)], roc.test(a, b)$p.value, roc.test(a, part, paired=FALSE)$p.value)"
    )
    result, unpaired = cutline.compare(WIDE), pair([A.drop(columns="id"), B.drop(columns="id").head(400)])
    found = [*result.models[0].roc_auc_interval, result.pairs[0].p_value, unpaired.p_value]
    assert found == pytest.approx(expected, rel=1e-9)


def test_files_pair_by_id_in_any_order():
    assert pair([A, B.sample(frac=1, random_state=0)]).p_value == pytest.approx(pair(WIDE).p_value)


def test_only_shared_rows_are_compared():
    found = pair([A.head(500), B.tail(500)])
    assert "400 rows that both have" in found.compared
    assert found.p_value == pytest.approx(pair(WIDE[100:500]).p_value)


@pytest.mark.parametrize(
    "other",
    [
        B.assign(id=B["id"] + 1000),
        B.assign(id=B["id"].to_numpy()[::-1]),
        B.drop(columns="id").sample(frac=1, random_state=0),
    ],
    ids=["other ids", "labels disagree", "shuffled with no id"],
)
def test_other_rows_are_never_paired(other):
    assert not pair([A, other]).paired


def test_repeated_ids_add_no_certainty():
    once = WIDE.reset_index(names="id")
    repeated = pd.concat([once.assign(fold=fold) for fold in range(5)])
    widths = [np.ptp(pair(frame).roc_auc_difference_interval) for frame in (once, repeated)]
    assert widths[1] == pytest.approx(widths[0], rel=0.02)


def test_the_spread_over_folds():
    frame = WIDE.assign(fold=np.arange(600) % 3)
    areas = [roc_auc_score(part["label"], part["model_a"]) for _, part in frame.groupby("fold")]
    spread = cutline.compare(frame).folds[0]
    assert (spread.mean, spread.deviation) == pytest.approx((np.mean(areas), np.std(areas, ddof=1)))


def test_fixed_and_broken_rows():
    right_a, right_b = ((WIDE[name] >= 0.5) == WIDE["label"] for name in ("model_a", "model_b"))
    fixed, broken, found = (right_b & ~right_a).sum(), (right_a & ~right_b).sum(), pair(WIDE)
    assert (found.fixed, found.broken) == (fixed, broken)
    assert found.mcnemar_p_value == pytest.approx(binomtest(fixed, fixed + broken).pvalue)


def test_verdicts():
    assert cutline.compare(predictions(5000)).verdict.startswith("“model_b” wins")
    twins = cutline.compare(WIDE.assign(model_b=WIDE["model_a"]))
    assert twins.verdict.startswith("Too close to call")
    assert twins.pairs[0].p_value == 1


def test_crossing_curves_are_named():
    _, blind, fooled, _ = models = same_auc_models()
    assert [roc_auc_score(model.labels, model.scores) for model in models] == pytest.approx([0.8] * 4)
    verdict = cutline.compare({"label": blind.labels, "model_a": blind.scores, "model_b": fooled.scores}).verdict
    assert "The curves cross: “model_a” leads from 5% to 80% recall" in verdict


@pytest.mark.parametrize(("match", "key"), [(None, "flagged_share"), ("recall", "recall"), ("precision", "precision")])
def test_scores_on_other_scales_meet_at_a_fair_point(match, key):
    frame = predictions(5000)
    first, second = cutline.compare(frame.assign(model_b=logit(frame["model_b"]) * 7), match=match).models
    assert second[key] == pytest.approx(first[key], abs=0.002)
