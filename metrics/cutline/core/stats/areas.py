"""Intervals of the figures over all thresholds that keep their rate with few cases and with strong models.

The usual intervals take their width from the spread in the sample, and a small sample of a strong model often shows
none. A score interval takes it from the figure and the number of cases alone, so each area gets the hull of both.
"""

import math
from bisect import bisect

import numpy as np

from cutline.core.arrays import Interval
from cutline.core.roc import MAX_FPR, Roc
from cutline.core.stats import bootstrap
from cutline.core.stats.design import PLAIN, Z_95, EffectiveSize, critical_value
from cutline.core.stats.significance import wilson
from cutline.core.sweep import Sweep
from cutline.core.thresholds import landmarks

# Between these sizes of the smaller class the sample's own spread becomes reliable, and the score interval fades.
_FEW_CASES, _ENOUGH_CASES = 120, 200
# It may then still widen the usual interval by this factor.
_WIDEST = 1.08
_STEPS = 2**40
_ROC_POINTS = 600


def newcombe_interval(auc: float, positives: float, negatives: float) -> Interval:
    """The AUCs within 1.96 of their own standard errors of this one (Newcombe, 2006, method 5)."""

    def distance(step: int) -> float:
        area = step / _STEPS
        shape = 1 + ((positives + negatives) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return (area - auc) / math.sqrt(area * (1 - area) * shape / (positives * negatives))

    low, high = (bisect(range(1, _STEPS), side * Z_95, key=distance) / _STEPS for side in (-1, 1))
    return min(low, auc), max(high, auc)


def _hull(base: Interval, score: Interval, cases: float, usual_width: float) -> Interval:
    """Widens `base` to cover `score`: fully with few `cases`, and with many only up to `_WIDEST` times the usual."""
    below, above = max(0.0, base[0] - score[0]), max(0.0, score[1] - base[1])
    allowed = (_WIDEST * usual_width - (base[1] - base[0])) / (below + above or 1)
    faded = np.interp(cases, [_FEW_CASES, _ENOUGH_CASES], [1, 0]) if usual_width > 1e-12 else 1
    share = min(1.0, max(float(faded), allowed))
    return base[0] - share * below, base[1] + share * above


def roc_auc_interval(sweep: Sweep, variance: float, size: EffectiveSize = PLAIN) -> Interval | None:
    """From DeLong's `variance` on the logit scale, and Newcombe's score interval."""
    auc, cases = min(max(sweep.roc_auc, 0.0), 1.0), size.cases(sweep)
    if math.isnan(sweep.roc_auc + variance):
        return None
    margin, base = critical_value(size.freedom) * math.sqrt(variance), (auc, auc)
    if 0 < auc < 1:
        factor = math.exp(min(margin / (auc * (1 - auc)), 50))
        base = auc / (auc + (1 - auc) * factor), auc / (auc + (1 - auc) / factor)
    return _hull(base, newcombe_interval(auc, *cases), min(cases), min(1, auc + margin) - max(0, auc - margin))


def average_precision_interval(sweep: Sweep, size: EffectiveSize = PLAIN) -> Interval | None:
    """From the bootstrap, and Wilson's interval on the real cases (Boyd, Eng and Page, 2013)."""
    base = bootstrap.average_precision_interval(sweep, size)
    if base is None:
        return None
    positives, negatives = size.cases(sweep)
    low, high = wilson(min(sweep.average_precision, 1.0) * positives, positives)
    cases = min(positives, negatives) if sweep.has_true_negatives else positives
    return _hull(base, (float(low), float(high)), cases, base[1] - base[0])


def shape_intervals(sweep: Sweep, size: EffectiveSize = PLAIN, max_fpr: float = MAX_FPR) -> dict[str, Interval | None]:
    """For the figures of `Roc`, from seeded draws of each class's shares. The sweep must have a ROC curve.

    Half the draws add a case to each class at its best end, and half at its worst, as the intervals of rates do.
    """
    edge = np.quantile(sweep.negatives.scores, np.linspace(1 - max_fpr, 1, _ROC_POINTS // 4), method="nearest")
    bins = bootstrap.class_bins(sweep, np.union1d(landmarks([sweep], _ROC_POINTS), edge)[::-1])
    generator, is_lucky = np.random.default_rng(0), np.arange(bootstrap.RESAMPLES) % 2
    rates = []
    for held, share, on_top in zip(bins, (size.per_positive, size.per_negative), (is_lucky, 1 - is_lucky), strict=True):
        cases = np.tile(np.concatenate([[0, 0], np.maximum(held * share, 0).round(6), [0]]), (len(on_top) + 1, 1))
        cases[1:, 1], cases[1:, -1] = on_top, 1 - on_top
        cases[1:] = generator.gamma(cases[1:])
        rates.append((totals := cases.cumsum(axis=1)) / totals[:, -1:])
    gaps, intervals = rates[0] - rates[1], dict[str, Interval | None]()
    for key, figures in Roc(fpr=rates[1], tpr=rates[0]).figures(max_fpr).items():
        exact = sweep.area(key, max_fpr)
        low, high = np.quantile(figures[1:] - figures[0] + exact, [0.025, 0.975]).tolist()
        if key == "ks":
            # It is the largest of many gaps, so its lower end must allow for an error in any of them.
            low = exact - float(np.quantile(np.abs(gaps[1:] - gaps[0]).max(axis=1), 0.95))
        intervals[key] = max(0.0, min(low, exact)), min(1.0, max(high, exact))
    return intervals
