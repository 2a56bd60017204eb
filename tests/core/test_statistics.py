"""Against other libraries, and by seeded simulation where a figure promises a rate."""

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from cutline import Sweep
from cutline.analysis.pairwise import Pairwise
from cutline.core.metrics import METRICS, Counts
from cutline.core.stats import areas, bootstrap, calibration, delong, significance
from cutline.core.stats.design import Design
from cutline.core.stats.influence import Influences, gap_variances
from tests.made_up import predictions
from tests.oracles import delong_by_pairs
from tests.reading import load


@pytest.mark.parametrize("digits", [1, 2, 12])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_delong_equals_the_sum_over_pairs(digits, share):
    labels, *scores = predictions(300, share=share).round(digits).to_numpy().T
    _, covariance = delong_by_pairs(labels, *scores)
    sweeps = [Sweep(labels, own) for own in scores]
    first, second = (Influences(sweep, labels == 1, own) for sweep, own in zip(sweeps, scores, strict=True))
    assert [delong.auc_variance(sweep) for sweep in sweeps] == pytest.approx(covariance.diagonal())
    gaps = gap_variances([first, second, first], "roc_auc", Design(300))
    assert (gaps[0, 1], gaps[0, 2]) == (pytest.approx([1, -1] @ covariance @ [1, -1]), 0)


@pytest.mark.parametrize("digits", [1, 12])
def test_a_rows_part_in_average_precision_is_what_leaving_it_out_loses(digits):
    labels, scores = predictions(200, 1, 0.3).round(digits).to_numpy().T
    whole = average_precision_score(labels, scores)
    lost = [whole - average_precision_score(np.delete(labels, row), np.delete(scores, row)) for row in range(200)]
    assert Influences(Sweep(labels, scores), labels == 1, scores).of_rows("average_precision") == pytest.approx(
        lost, rel=0.02, abs=1e-5
    )


def test_tests_on_counts_equal_other_libraries():
    assert significance.wilson(7, 40) == pytest.approx(proportion_confint(7, 40, method="wilson"))
    for fixed, broken in ((3, 12), (0, 5), (40, 40), (510, 430)):
        assert significance.mcnemar_p(fixed, broken) == pytest.approx(binomtest(fixed, fixed + broken).pvalue)
    p_values = np.random.default_rng(0).random(12) ** 3
    adjusted = significance.holm(np.append(p_values, np.nan))
    np.testing.assert_allclose(adjusted, [*multipletests(p_values, method="holm")[1], np.nan])


def test_calibration_equals_scikit_learn():
    labels, scores = predictions(2000, 1).to_numpy().T
    found = calibration.calibration(labels == 1, scores, Design(2000))
    assert found.brier == pytest.approx(metrics.brier_score_loss(labels, scores))
    assert found.log_loss == pytest.approx(metrics.log_loss(labels, scores))
    np.testing.assert_allclose(
        (found.observed, found.predicted), calibration_curve(labels, scores, n_bins=10, strategy="uniform")
    )
    at, benefit, _ = calibration.net_benefit(Sweep(labels, scores))
    assert benefit[at == 0.2] == pytest.approx(np.mean((scores >= 0.2) * np.where(labels, 1, -0.25)))


@pytest.mark.parametrize("key", ["precision", "recall", "f1", "mcc"])
def test_intervals_at_a_threshold_cover_95_percent(key):
    shares, metric = np.array([0.04, 0.06, 0.01, 0.89]), METRICS[key].of
    draws = np.random.default_rng(1).multinomial(1000, shares, 600)
    low, high = np.transpose([significance.metric_interval(Counts(*cells), metric) for cells in draws])
    truth = metric(Counts(*shares))
    assert 0.925 < np.mean((low <= truth) & (truth <= high)) < 0.975


def two_models(random, rows):
    labels, common = random.random(rows) < 0.1, random.normal(size=rows)
    return labels, [0.8 * common + 0.6 * random.normal(size=rows) + lead * labels for lead in (1.8, 1.4)]


def test_intervals_of_areas_and_differences_cover_95_percent():
    random = np.random.default_rng(2)
    labels, scores = two_models(random, 2_000_000)
    first, second = (Sweep(labels, own) for own in scores)
    truths = [
        norm.cdf(1.8 / 2**0.5),
        first.average_precision,
        first.average_precision - second.average_precision,
        first.at(1).f1 - second.at(1).f1,
    ]
    covered = []
    for _ in range(120):
        labels, scores = two_models(random, 600)
        sweeps = [Sweep(labels, own) for own in scores]
        a, b = load({"label": labels, "model_a": scores[0], "model_b": scores[1]}).models
        paired = Pairwise(a, b).differences((1, 1))
        intervals = [
            areas.roc_auc_interval(sweeps[0], delong.auc_variance(sweeps[0])),
            areas.average_precision_interval(sweeps[0]),
            paired["average_precision_difference_interval"],
            paired["f1_difference_interval"],
        ]
        covered.append([low <= truth <= high for (low, high), truth in zip(intervals, truths, strict=True)])
    assert np.mean(covered, axis=0).min() >= 0.89
    assert np.mean(covered) < 0.98


def test_resampling_binned_counts_matches_resampling_rows():
    random = np.random.default_rng(3)
    labels, (scores, _) = two_models(random, 20_000)
    by_rows = [
        Sweep(labels[rows], scores[rows]).average_precision for rows in random.integers(0, 20_000, (600, 20_000))
    ]
    interval = bootstrap.average_precision_interval(Sweep(labels, scores))
    assert interval == pytest.approx(np.quantile(by_rows, [0.025, 0.975]), abs=0.004)


def test_a_band_covers_the_true_curve_point_by_point():
    random, covered = np.random.default_rng(4), []
    for _ in range(40):
        labels, (scores, _) = two_models(random, 3000)
        rates, low, high = bootstrap.curve_band(Sweep(labels, scores), "false_positive_rate", "recall")
        truth = norm.cdf(norm.ppf(rates) + 1.8)
        covered += list(((low <= truth) & (truth <= high))[rates < 0.4])
    assert 0.9 < np.mean(covered) < 0.99
