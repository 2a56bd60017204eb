import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

import cutline
from cutline.analysis.lessons import same_auc_models
from cutline.analysis.operating_points import matched
from cutline.core.metrics import AREA_METRICS, METRICS
from tests.made_up import SAMPLES, predictions
from tests.oracles import has_proc, run_r
from tests.reading import load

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
    found = [*result.models[0].roc_auc_delong_interval, result.pairs[0].p_value, unpaired.p_value]
    assert found == pytest.approx(expected, rel=1e-9)


def test_files_pair_by_id_in_any_order():
    assert pair([A, B.sample(frac=1, random_state=0)]).p_value == pytest.approx(pair(WIDE).p_value)


def test_only_shared_rows_are_compared():
    found = cutline.compare([A.head(500), B.tail(500)])
    assert "the 400 rows that they share" in found.verdict
    assert found.pairs[0].p_value == pytest.approx(pair(WIDE[100:500]).p_value)


def test_one_unpaired_model_explains_why_the_verdict_and_the_ranking_differ():
    stranger = predictions(300, 1, seed=1).assign(model_a=lambda rows: rows["model_a"].to_numpy()[::-1])
    verdict = cutline.compare([A.head(500), B.tail(500), stranger]).verdict
    assert "on the 400 rows that both have" in verdict
    assert "each is ranked on its own rows" in verdict
    assert any("its own rows" in note for note in cutline.choose([A, stranger], maximize="f1").notes)


def test_a_model_that_leads_only_by_its_easy_rows_is_not_called_the_leader():
    rows = predictions(3000, 2, seed=3).reset_index(names="id")
    is_easy = rows["id"] >= 1000
    strong = rows[["id", "label"]].assign(
        score=np.where(is_easy, rows["model_b"] + 0.1 * rows["label"], 1 - rows["model_b"])
    )
    weak = rows[["id", "label"]].assign(score=rows["model_b"])
    verdict = cutline.compare([strong, weak[is_easy], strong[~is_easy]]).verdict
    first, rival = (roc_auc_score(one["label"][is_easy], one["score"][is_easy]) for one in (weak, strong))
    assert verdict.startswith("“frame 1” beats “frame 2” on the 2,000 rows that both have")
    assert f"“frame 2” has a ROC AUC of {first:.3f} against {rival:.3f}" in verdict
    assert cutline.choose([strong, weak[is_easy], strong[~is_easy]], maximize="f1").verdict.startswith("No winner")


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


def test_blank_scores_win_nothing():
    frame = predictions(4000)
    # The worse model has no score for its own worst mistakes, so on its own rows it looks the better one.
    frame["model_a"] = frame["model_a"].mask((frame["model_a"] - frame["label"]).abs().rank(pct=True) > 0.97)
    frame.loc[:1599, "model_a"] = np.nan
    shared = frame.dropna()
    compared, chosen = cutline.compare(frame), cutline.choose(frame, cost_fp=1, cost_fn=5)
    assert compared.verdict.split(". ")[0] == cutline.compare(shared).verdict.split(". ")[0]
    expected = cutline.choose(shared, cost_fp=1, cost_fn=5)
    assert chosen.models[0].objective < chosen.models[1].objective
    assert chosen.winner == expected.winner == "model_b"
    assert [model.ranked_objective for model in chosen.models] == [model.objective for model in expected.models]
    assert any("that they share" in note for note in chosen.notes)


def test_costs_of_other_rows_are_ranked_at_equal_size():
    frames = [predictions(500, seed=1)[["label", "model_a"]], predictions(5000, seed=2)[["label", "model_b"]]]
    result = cutline.choose(frames, cost_fp=1, cost_fn=5)
    assert result.winner == result.models[1].name
    assert result.models[0].ranked_objective == pytest.approx(10 * result.models[0].objective)


def test_where_the_areas_disagree_it_depends_and_a_goal_settles_it():
    survey = SAMPLES / "pipeline_survey.csv"
    result = cutline.compare(survey)
    by_auc, by_precision = (max(result.models, key=lambda one: one[key]) for key in ("roc_auc", "average_precision"))
    assert result.verdict.startswith(f"It depends on the goal. “{by_auc.name}” leads on ROC AUC")
    assert f"“{by_precision.name}” leads on average precision" in result.verdict
    assert " wins" not in result.verdict
    chosen = cutline.choose(survey, min_recall=0.95)
    assert chosen.verdict.startswith(f"“{chosen.winner}” wins for the goal")
    assert "wins for the goal" in cutline.report(survey, min_recall=0.95).html


@pytest.mark.parametrize("scores", [WIDE["model_a"], 0.0], ids=["twins", "all zero"])
def test_a_tie_names_no_winner(scores):
    frame = WIDE.assign(model_a=scores, model_b=scores)
    assert " wins" not in cutline.compare(frame).verdict
    chosen = cutline.choose(frame, maximize="f1")
    assert (chosen.winner, chosen.verdict[:9]) == (None, "No winner")


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6), st.integers(0, 6)), min_size=2, max_size=25))
def test_matched_thresholds_equal_a_search_of_every_cut(rows):
    labels, *scores = np.array([(True, 3, 3), (False, 2, 4), *rows]).T
    lead, other = load(pd.DataFrame({"label": labels, "score_a": scores[0] / 7, "score_b": scores[1] / 7})).models
    at, cuts = lead.sweep.cuts.thresholds[1:], other.sweep.cuts.counts
    wanted = lead.sweep.at(at)
    found = {key: other.sweep.at(matched(other, key, lead, at)) for key in ("recall", "precision", "flagged")}
    for index in range(len(at)):
        precise = cuts.precision >= min(wanted.precision[index], np.nanmax(cuts.precision)) - 1e-12
        assert found["precision"].tp[index] == cuts.tp[precise].max()
        assert found["recall"].flagged[index] == cuts.flagged[cuts.recall >= wanted.recall[index] - 1e-12].min()
        assert found["flagged"].flagged[index] == cuts.flagged[np.abs(cuts.flagged - wanted.flagged[index]).argmin()]


def test_every_metric_has_an_interval_on_request():
    frame = predictions(800, 1)
    model = cutline.evaluate(frame, intervals=True, max_fpr=0.25).models[0]
    assert model.partial_roc_auc == pytest.approx(roc_auc_score(frame["label"], frame["model_a"], max_fpr=0.25))
    assert set(model.intervals) == {*METRICS, *AREA_METRICS}
    assert all(low <= model[key] <= high for key, (low, high) in model.intervals.items())


def test_a_rule_beside_scored_models_does_not_hold_up_the_verdict():
    frame = predictions(3000, 2)
    frame = frame.assign(model_a=frame["model_a"] + frame["label"] / 2, rule=(frame["model_b"] > 0.5).astype(int))
    verdict = cutline.compare(frame, scores=["model_a", "model_b", "rule"]).verdict
    assert verdict.startswith("“model_a” wins")
    assert "leaves out “rule”" in verdict
