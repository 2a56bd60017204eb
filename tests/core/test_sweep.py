import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import rankdata
from sklearn import metrics

from cutline import InputError, Sweep, wording
from cutline.core import curves, thresholds
from cutline.core.metrics import METRICS
from tests.made_up import predictions
from tests.oracles import counts_by_loop

SCORES = {
    np.float64: st.floats(allow_nan=False) | st.sampled_from([0.0, -0.0, 0.5, math.inf, -math.inf]),
    np.float32: st.floats(0, 1, width=32) | st.sampled_from([0.25, 0.5]),
    np.int64: st.integers(-3, 3),
}
pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")


@st.composite
def samples(draw):
    kind, size = draw(st.sampled_from(list(SCORES))), draw(st.integers(1, 30))

    def column(values):
        return st.lists(values, min_size=size, max_size=size)

    weights = draw(st.none() | column(st.sampled_from([0, 0.3, 1, 2, 7.5])).filter(any))
    return np.array(draw(column(st.booleans()))), np.array(draw(column(SCORES[kind])), dtype=kind), weights


def cells(counts):
    return counts.tp, counts.fp, counts.fn, counts.tn


@given(samples())
def test_areas_equal_scikit_learn(sample):
    labels, scores, weights = sample
    # scikit-learn refuses infinities, and only the order matters.
    sweep, ranks = Sweep(*sample), rankdata(scores).astype(float)
    present = set(labels if weights is None else labels[np.array(weights) > 0])
    auc = metrics.roc_auc_score(labels, ranks, sample_weight=weights) if len(present) == 2 else math.nan
    precision = metrics.average_precision_score(labels, ranks, sample_weight=weights) if True in present else math.nan
    assert (sweep.roc_auc, sweep.average_precision) == pytest.approx((auc, precision), abs=1e-9, nan_ok=True)


@given(samples(), st.floats(allow_nan=False))
def test_counts_equal_a_loop(sample, threshold):
    labels, scores, weights = sample
    sweep, asked = Sweep(*sample), [threshold, *scores.tolist()]
    expected = [counts_by_loop(labels, scores, at, weights) for at in asked]
    np.testing.assert_allclose(np.transpose(cells(sweep.at(asked))), expected, atol=1e-9)
    assert cells(sweep.at(threshold)) == pytest.approx(expected[0])
    np.testing.assert_allclose(cells(sweep.cuts.counts), cells(sweep.at(sweep.cuts.thresholds)), atol=1e-9)


@given(samples(), st.sampled_from([0.01, 0.1, 0.5, 1]))
def test_partial_auc_ks_and_the_equal_error_rate_equal_their_oracles(sample, max_fpr):
    labels, scores, weights = sample
    sweep, ranks = Sweep(*sample), stats.rankdata(scores).astype(float)
    found = [sweep.area(key, max_fpr) for key in ("partial_roc_auc", "ks", "equal_error_rate")]
    if not (sweep.positives.total and sweep.negatives.total):
        assert np.isnan(found).all()
        return
    fpr, tpr, _ = metrics.roc_curve(labels, ranks, sample_weight=weights)
    partial = metrics.roc_auc_score(labels, ranks, sample_weight=weights, max_fpr=max_fpr)
    is_real = np.asarray(labels, dtype=bool)
    ks = np.abs(tpr - fpr).max() if weights is not None else stats.ks_2samp(ranks[is_real], ranks[~is_real]).statistic
    crossing = shapely.LineString(np.column_stack([fpr, tpr])).intersection(shapely.LineString([(-1, 2), (2, -1)]))
    assert found == pytest.approx([partial, ks, crossing.centroid.x], abs=1e-9)


RATIOS = ("positive_likelihood_ratio", "negative_likelihood_ratio")


@pytest.mark.parametrize("weighted", [False, True])
def test_every_metric_equals_scikit_learn(weighted):
    labels, scores = predictions(400, 1).to_numpy().T
    weights = {"sample_weight": np.random.default_rng(0).random(400) if weighted else None}
    given, counts = (labels, scores >= 0.4), Sweep(labels, scores, weights["sample_weight"]).at(0.4)
    precision, recall = metrics.precision_score(*given, **weights), metrics.recall_score(*given, **weights)
    specificity = metrics.recall_score(*given, pos_label=0, **weights)
    expected = {
        "precision": precision,
        "recall": recall,
        "precision_recall_mean": (precision + recall) / 2,
        "f1": metrics.f1_score(*given, **weights),
        "accuracy": metrics.accuracy_score(*given, **weights),
        "balanced_accuracy": metrics.balanced_accuracy_score(*given, **weights),
        "specificity": specificity,
        "false_positive_rate": 1 - specificity,
        "npv": metrics.precision_score(*given, pos_label=0, **weights),
        **dict(zip(RATIOS, metrics.class_likelihood_ratios(*given, **weights), strict=True)),
        "mcc": metrics.matthews_corrcoef(*given, **weights),
        "youden_j": metrics.balanced_accuracy_score(*given, adjusted=True, **weights),
        "jaccard": metrics.jaccard_score(*given, **weights),
        "flagged_share": np.average(given[1], weights=weights["sample_weight"]),
    }
    assert {key: getattr(counts, key) for key in METRICS} == pytest.approx(expected, abs=1e-9)
    assert counts.fbeta(2) == pytest.approx(metrics.fbeta_score(*given, beta=2, **weights), abs=1e-9)


def test_undefined_is_never_zero():
    nothing_flagged, no_positives = Sweep([1, 0], [0.2, 0.1]).at(0.5), Sweep([0, 0], [0.9, 0.1])
    assert math.isnan(nothing_flagged.precision)
    assert nothing_flagged.f1 == 0
    assert np.isnan([no_positives.at(0.5).recall, no_positives.roc_auc, no_positives.average_precision]).all()


def test_the_callers_arrays_stay_as_they_were():
    scores = np.array([0.9, 0.1, 0.5])
    assert Sweep([1, 1, 1], scores).at(0.5).tp == 2
    assert scores.tolist() == [0.9, 0.1, 0.5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2], [0.1, 0.2]), "0 and 1"),
        (([1, 0], [0.1]), "same length"),
        (([1, 0], [0.1, math.nan]), "NaN"),
        (([1, 0], ["a", "b"]), "must be numbers"),
        (([1, 0], [0.1, 0.2], [1, -1]), "not negative"),
    ],
)
def test_bad_arrays_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Sweep(*arguments)


@given(samples())
def test_a_threshold_as_shown_gives_the_same_counts(sample):
    sweep = Sweep(*sample)
    shown = thresholds.shown_thresholds([sweep], sweep.cuts.thresholds)
    typed = [float(wording.exact(value)) for value in shown]
    np.testing.assert_allclose(cells(sweep.at(typed)), cells(sweep.cuts.counts), atol=1e-9)


@given(samples())
def test_with_few_scores_every_outcome_is_a_stop(sample):
    sweep = Sweep(*sample)
    assert set(sweep.at(thresholds.stops([sweep], 2000)).flagged) >= set(sweep.cuts.counts.flagged) - {0}


@pytest.mark.parametrize(("scores", "start"), [([0, 0.2, 1], 0.5), ([-2, 0.2, 3], 0), ([10, 20, 30], 20)])
def test_the_starting_threshold_follows_the_scale(scores, start):
    assert thresholds.starting_threshold(Sweep([0, 1, 1], scores)) == start


def test_a_rare_class_bunched_near_one_moves_smoothly():
    labels, scores = predictions(200_000, 1, 0.001).to_numpy().T
    sweep = Sweep(labels, 1 - (1 - scores) * 1e-6)
    assert np.abs(np.diff(sweep.at(thresholds.stops([sweep], 2400)).recall)).max() < 0.011


def test_thinned_curves_stay_within_a_pixel():
    labels, scores = predictions(100_000, 1).to_numpy().T
    sweep = Sweep(labels, scores)
    thin = curves.roc_curve(sweep).counts
    rates, recalls, _ = metrics.roc_curve(labels, scores)
    # Along the diagonal, both rates move by at most this much.
    drawn = np.interp(rates + recalls, thin.false_positive_rate + thin.recall, thin.recall)
    assert len(thin.tp) < 3000
    assert np.abs(drawn - recalls).max() < 1 / 500

    thin, full = curves.precision_recall_curve(sweep).counts, sweep.corners
    pixels, precisions = np.floor(full.tp / labels.sum() * curves.RESOLUTION), full.tp / (full.tp + full.fp)
    for pixel in range(0, curves.RESOLUTION, 7):
        kept, every = thin.precision[np.floor(thin.recall * curves.RESOLUTION) == pixel], precisions[pixels == pixel]
        assert (kept.min(), kept.max()) == (every.min(), every.max())
