"""One model against another: the differences, how sure they are, and the rows behind them."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.evaluation import auc_variance, model_result
from cutline.analysis.pairing import Pairing, pair
from cutline.analysis.text_table import TextTable
from cutline.core.arrays import Array, Interval, run_starts
from cutline.core.metrics import MAIN_AREAS, METRICS
from cutline.core.parallel import thread_map
from cutline.core.stats import delong
from cutline.core.stats.bootstrap import paired_intervals
from cutline.core.stats.influence import gap_variances
from cutline.core.stats.significance import paired_p
from cutline.tasks.binary import BinaryModel

# The significance level of every test.
LEVEL = 0.05
COMPARED = ("f1", "precision", "recall")
# How a sentence ends on a difference that is not significant, and on one that is.
SIGNIFICANCE_PHRASES = ("could be chance", "is unlikely to be chance")


def significance_phrase(p_value: float) -> str:
    return SIGNIFICANCE_PHRASES[int(p_value < LEVEL)]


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
        chance = significance_phrase(self.p_value)
        return f"{counts} The difference {chance} (McNemar’s test, {wording.p_value(self.p_value)})."


class Aligned:
    """Models on the same rows in the same order. What their pairs have in common is worked out once."""

    def __init__(self, models: Sequence[BinaryModel]) -> None:
        self._places = {model: place for place, model in enumerate(models)}
        # Any of their files may be the one that names the units.
        grouped = next((model for model in models if model.rows.groups is not None), models[-1])
        self.design, self.freedom = grouped.rows.design, grouped.effective_size.freedom
        self._models, self._variances = models, dict[str, Array]()
        self._pairings: dict[object, Pairing] = {}
        self._lock = threading.Lock()

    def pairing(self, a: BinaryModel, b: BinaryModel) -> Pairing:
        key = a.rows.table is b.rows.table, a.rows.id and a.rows.id.name, b.rows.id and b.rows.id.name
        if key not in self._pairings:
            self._pairings[key] = pair(a, b)
        return self._pairings[key]

    def variance(self, area: str, a: BinaryModel, b: BinaryModel) -> float:
        with self._lock:
            if area not in self._variances:
                influences = thread_map(lambda model: model.influences, self._models)
                self._variances[area] = gap_variances(influences, area, self.design)
        return float(self._variances[area][self._places[a], self._places[b]])


class Pairwise:
    """Differences are A less B. Paired models are both cut down to the rows that they share."""

    def __init__(self, a: BinaryModel, b: BinaryModel, among: Aligned | None = None) -> None:
        self.pairing = among.pairing(a, b) if among else pair(a, b)
        self.paired = self.pairing.indices is not None
        most = max(len(a.rows), len(b.rows))
        if self.pairing.indices and not among:
            a, b = map(BinaryModel.take, (a, b), self.pairing.indices, strict=True)
        # What follows their figures in a sentence, where those are not the figures that rank them.
        self.on_fewer_rows = f" on the {wording.plural(len(a.rows), 'row')} that both have" * (
            self.paired and len(a.rows) < most
        )
        self.a, self.b, self._among = a, b, among or Aligned([a, b])
        self.auc_difference = a.roc_auc - b.roc_auc
        self._design, self._freedom = self._among.design, self._among.freedom

    @cached_property
    def _delong(self) -> tuple[float, float]:
        """The variance of the difference in ROC AUC, and its degrees of freedom."""
        a, b = self.a, self.b
        if math.isnan(self.auc_difference):
            return math.nan, math.inf
        if self.paired:
            return self._among.variance("roc_auc", a, b), self._freedom
        variances = auc_variance(a), auc_variance(b)
        freedoms = [min(one.effective_size.of(one.sweep.at(0)).total - 1, one.effective_size.freedom) for one in (a, b)]
        return sum(variances), delong.welch_degrees_of_freedom(variances, freedoms)

    @property
    def delong_p_value(self) -> float:
        return delong.two_sided_p(self.auc_difference, *self._delong)

    @cached_property
    def refit_correction(self) -> tuple[float, float]:
        """What refitting multiplies the variance of any gap by, and the degrees of freedom of the result."""
        factor = max(self.a.rows.refit_factor, self.b.rows.refit_factor)
        gaps = [area - self.b.fold_areas[fold] for fold, area in self.a.fold_areas.items() if fold in self.b.fold_areas]
        if len(gaps) < 2 or not (variance := self._delong[0]) > 0:
            return factor, self._freedom
        # Refitting can move the gap in ROC AUC from fold to fold by more than the rows explain.
        excess = factor * max(0.0, float(np.var(gaps, ddof=1)) / len(gaps) / variance - 1)
        return factor + excess, delong.welch_degrees_of_freedom([factor, excess], [self._freedom, len(gaps) - 1])

    @cached_property
    def auc_test(self) -> tuple[float, Interval | None]:
        """The p-value and the 95% interval of the difference."""
        spread = self._delong[0] * self.refit_correction[0], min(self._delong[1], self.refit_correction[1])
        return delong.two_sided_p(self.auc_difference, *spread), delong.interval(self.auc_difference, *spread, -1)

    @cached_property
    def average_precision_interval(self) -> Interval | None:
        a, b, (inflation, freedom) = self.a, self.b, self.refit_correction
        if not self.paired or math.isnan(gap := a.average_precision - b.average_precision):
            return None
        # A few positives give a rough variance, and may show none at all, so half a case's worth is added.
        cases = a.effective_size.cases(a.sweep)[0]
        variance = self._among.variance("average_precision", a, b) + (0.5 / cases) ** 2
        return delong.interval(gap, inflation * variance, min(freedom, cases - 1), -1)

    def differences(self, thresholds: tuple[float, float]) -> dict[str, Any]:
        """In average precision, and in F1, precision and recall at these thresholds, each with its interval."""
        a, b = self.a, self.b
        figures: dict[str, Any] = {
            "average_precision_difference": a.average_precision - b.average_precision,
            "average_precision_difference_interval": self.average_precision_interval,
        }
        metrics = [METRICS[key].of for key in COMPARED]
        intervals: list[Interval | None] = [None] * len(metrics)
        if self.paired:
            flags = a.flags(thresholds[0]), b.flags(thresholds[1])
            intervals = paired_intervals(a.labels, flags, metrics, self._design, *self.refit_correction)
        for key, metric, interval in zip(COMPARED, metrics, intervals, strict=True):
            figures[f"{key}_difference"] = float(metric(a.sweep.at(thresholds[0])) - metric(b.sweep.at(thresholds[1])))
            figures[f"{key}_difference_interval"] = interval
        return figures

    def table(self, thresholds: tuple[float, float]) -> TextTable:
        found = self.differences(thresholds)
        found["roc_auc_difference_interval"] = self.auc_test[1]
        measures = MAIN_AREAS | {key: METRICS[key] for key in COMPARED}
        a, b = (model_result(model, at) for model, at in zip((self.a, self.b), thresholds, strict=True))
        rows = [
            [
                one.name,
                *map(one.write, (a[key], b[key], a[key] - b[key])),
                one.span(found[f"{key}_difference_interval"]),
            ]
            for key, one in measures.items()
        ]
        return TextTable(["Metric", "A", "B", "A − B", "95% interval"], rows, lists_metrics=True)

    def changes(self, thresholds: tuple[float, float]) -> Changes | None:
        if self.pairing.indices is None:
            return None
        right_a, right_b = (
            model.flags(at) == model.labels for model, at in zip((self.a, self.b), thresholds, strict=True)
        )
        masks, weights = (right_b & ~right_a, right_a & ~right_b), self.a.rows.weights
        fixed, broken = (mask.sum().item() if weights is None else weights[mask].sum().item() for mask in masks)
        in_a, in_b = self.pairing.indices
        p_value = paired_p(right_a.astype(np.int8) - right_b, self._design, self.refit_correction[0])
        return Changes((in_a[masks[0]], in_b[masks[0]]), (in_a[masks[1]], in_b[masks[1]]), fixed, broken, p_value)

    def crossing(self) -> str | None:
        """A sentence on where each model leads, if their curves cross by more than noise. Otherwise None."""
        recalls = np.arange(1, 21) / 20
        rates, noise = [], []
        for model in (self.a, self.b):
            sweep = model.sweep
            if not (sweep.positives.total and sweep.negatives.total) or self.a.hard or self.b.hard:
                return None
            corners = sweep.corners
            alarms = np.append(corners.fp[::-1], np.nan)[
                corners.tp[::-1].searchsorted(recalls * sweep.real_cases - 1e-9)
            ]
            size = sweep.negatives.total if sweep.has_true_negatives else 1
            rates.append(alarms / size)
            noise.append(alarms / size**2 / model.effective_size.per_negative)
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
