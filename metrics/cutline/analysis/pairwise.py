"""One model against another: the differences, how sure they are, and the rows behind them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.evaluation import auc_variance, model_result
from cutline.analysis.pairing import pair
from cutline.analysis.text_table import TextTable
from cutline.core.arrays import Array, Interval, run_starts
from cutline.core.lazy import cached_property
from cutline.core.metrics import AREA_METRICS, METRICS
from cutline.core.stats import bootstrap, delong
from cutline.core.stats.significance import mcnemar_p
from cutline.tasks.binary import BinaryModel

LEVEL = 0.05
AREAS = {key: area.name for key, area in AREA_METRICS.items()}
COMPARED = ("f1", "precision", "recall")


@dataclass(frozen=True)
class Changes:
    """The rows that B gets right where A is wrong, and the reverse, as indices among A's rows and among B's."""

    fixed: tuple[Array, Array]
    broken: tuple[Array, Array]
    fixed_count: float
    broken_count: float
    p_value: float

    def sentence(self, a: str, b: str) -> str:
        counts = (
            f"{wording.quoted(b)} fixes {wording.plural(self.fixed_count, 'mistake')} of {wording.quoted(a)}, and "
            f"makes {wording.plural(self.broken_count, 'new one')}."
        )
        if math.isnan(self.p_value):
            return counts
        chance = "is unlikely to be" if self.p_value < LEVEL else "could be"
        return f"{counts} The difference {chance} chance (McNemar’s test, {wording.p_value(self.p_value)})."


class Pairwise:
    """Differences are A less B. Paired models are both cut down to the rows that they share."""

    def __init__(self, a: BinaryModel, b: BinaryModel) -> None:
        self.pairing = pair(a, b)
        self.paired = self.pairing.indices is not None
        self.a, self.b = map(BinaryModel.take, (a, b), self.pairing.indices) if self.pairing.indices else (a, b)
        self.auc_difference = self.a.roc_auc - self.b.roc_auc
        self.can_resample = self.paired and not (self.a.why_no_intervals or self.b.why_no_intervals)

    @cached_property
    def auc_test(self) -> tuple[float, Interval | None]:
        """DeLong's p-value, and the 95% interval of the difference."""
        a, b, difference = self.a, self.b, self.auc_difference
        if math.isnan(difference) or not (self.paired or a.rows.groups is b.rows.groups is None):
            return math.nan, None
        if self.paired:
            groups = b.rows.groups if a.rows.groups is None else a.rows.groups
            variance = delong.variance_of(a.influences - b.influences, a.rows.weights, groups)
            return delong.normal_p(difference, variance), delong.normal_interval(difference, variance, -1)
        variances = auc_variance(a), auc_variance(b)
        p_value = delong.unpaired_p(difference, variances, (a.sweep.at(0).total, b.sweep.at(0).total))
        return p_value, delong.normal_interval(difference, sum(variances), -1)

    @cached_property
    def average_precision_interval(self) -> Interval | None:
        a, b = self.a, self.b
        if not self.can_resample or math.isnan(a.average_precision + b.average_precision):
            return None
        return bootstrap.paired_average_precision(a.labels, a.rows.weights, (a.scores, b.scores), (a.sweep, b.sweep))

    def differences(self, thresholds: tuple[float, float]) -> dict[str, Any]:
        """In average precision, and in F1, precision and recall at these thresholds, each with its interval."""
        a, b = self.a, self.b
        figures: dict[str, Any] = {
            "average_precision_difference": a.average_precision - b.average_precision,
            "average_precision_difference_interval": self.average_precision_interval,
        }
        metrics = [METRICS[key].of for key in COMPARED]
        intervals: list[Interval | None] = [None] * len(metrics)
        if self.can_resample:
            intervals = bootstrap.paired_metrics(a.labels, a.rows.weights, (a.scores, b.scores), thresholds, metrics)
        for key, metric, interval in zip(COMPARED, metrics, intervals, strict=True):
            figures[f"{key}_difference"] = float(metric(a.sweep.at(thresholds[0])) - metric(b.sweep.at(thresholds[1])))
            figures[f"{key}_difference_interval"] = interval
        return figures

    def table(self, thresholds: tuple[float, float]) -> TextTable:
        found = self.differences(thresholds)
        found["roc_auc_difference_interval"] = self.auc_test[1]
        names = AREAS | {key: METRICS[key].name for key in COMPARED}
        a, b = (model_result(model, at) for model, at in zip((self.a, self.b), thresholds, strict=True))
        rows = [
            [
                name,
                *map(wording.figure, (a[key], b[key], a[key] - b[key])),
                wording.span(found[f"{key}_difference_interval"]),
            ]
            for key, name in names.items()
        ]
        return TextTable(["Metric", "A", "B", "A − B", "95% interval"], rows)

    def changes(self, thresholds: tuple[float, float]) -> Changes | None:
        if self.pairing.indices is None:
            return None
        right_a, right_b = (
            model.flags(at) == model.labels for model, at in zip((self.a, self.b), thresholds, strict=True)
        )
        masks, weights = (right_b & ~right_a, right_a & ~right_b), self.a.rows.weights
        fixed, broken = (mask.sum().item() if weights is None else weights[mask].sum().item() for mask in masks)
        in_a, in_b = self.pairing.indices
        p_value = mcnemar_p(fixed, broken) if self.can_resample else math.nan
        return Changes((in_a[masks[0]], in_b[masks[0]]), (in_a[masks[1]], in_b[masks[1]]), fixed, broken, p_value)

    def crossing(self) -> str | None:
        """Where each model needs clearly fewer false alarms for the same recall, if both do somewhere."""
        recalls = np.arange(1, 21) / 20
        rates, noise = [], []
        for sweep in (self.a.sweep, self.b.sweep):
            if not (sweep.positives.total and sweep.negatives.total) or self.a.hard or self.b.hard:
                return None
            corners = sweep.corners
            alarms = np.append(corners.fp[::-1], np.nan)[
                corners.tp[::-1].searchsorted(recalls * sweep.real_cases - 1e-9)
            ]
            size = sweep.negatives.total if sweep.has_true_negatives else 1
            rates.append(alarms / size)
            noise.append(alarms / size**2)
        gap = rates[1] - rates[0]
        # The last few positives are too few to place a curve by.
        clear = (np.abs(gap) > np.maximum(2 * np.sqrt(noise[0] + noise[1]), 0.1 * np.maximum(*rates))) & (recalls < 1)
        leads, at = np.sign(gap[clear]), recalls[clear]
        if len(set(leads)) < 2:
            return None
        stretches = []
        for start, end in zip(starts := run_starts(leads), np.append(starts[1:], len(leads)) - 1, strict=True):
            low, high = wording.percent(at[start]), wording.percent(at[end])
            name = wording.quoted((self.a if leads[start] > 0 else self.b).name)
            stretches.append(f"{name} leads {f'at {low}' if start == end else f'from {low} to {high}'} recall")
        return f"The curves cross: {', and '.join(stretches)}. Which is better depends on how much you need to catch."
