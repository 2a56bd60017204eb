"""Intervals of the ROC AUC and of average precision that keep their rate with few cases and with strong models.

The usual intervals take their width from the spread in the sample, and a small sample of a strong model often shows
none. A score interval takes it from the figure and the number of cases alone, so each area gets the hull of both.
"""

import math
from bisect import bisect

import numpy as np

from cutline.core.arrays import Interval
from cutline.core.stats import bootstrap
from cutline.core.stats.design import PLAIN, Z_95, EffectiveSize, critical_value
from cutline.core.stats.significance import wilson
from cutline.core.sweep import Sweep

# Between these sizes of the smaller class the sample's own spread becomes reliable, and the score interval fades.
_FEW_CASES, _ENOUGH_CASES = 120, 200
# It may then still widen the usual interval by this factor.
_WIDEST = 1.08
_STEPS = 2**40


def newcombe_interval(auc: float, positives: float, negatives: float) -> Interval:
    """The AUCs within 1.96 of their own standard errors of this one (Newcombe, 2006, method 5)."""

    def distance(step: int) -> float:
        area = step / _STEPS
        shape = 1 + ((positives + negatives) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return (area - auc) / math.sqrt(area * (1 - area) * shape / (positives * negatives))

    low, high = (bisect(range(1, _STEPS), side * Z_95, key=distance) / _STEPS for side in (-1, 1))
    return min(low, auc), max(high, auc)


def _hull(base: Interval, score: Interval, cases: float, usual_width: float) -> Interval:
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
