"""The four outcomes, and every metric of them. Tables, goals, the CLI and the live panel all read METRICS."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from cutline import wording
from cutline.core.arrays import Array, Interval, Values, ratio

OUTCOMES = {"tp": "Caught", "fn": "Missed", "fp": "False alarm", "tn": "Correctly passed"}
ANY_NUMBER, NOT_NEGATIVE = (-np.inf, np.inf), (0, np.inf)


@dataclass(frozen=True)
class Counts:
    """The confusion matrix at one threshold (numbers) or at many (arrays).

    Each key of METRICS is an attribute, such as `counts.f1`. An undefined value is NaN, and so is `tn`
    where true negatives don't exist, as in detection.
    """

    tp: Values
    fp: Values
    fn: Values
    tn: Values

    @property
    def positives(self) -> Values:
        return self.tp + self.fn

    @property
    def negatives(self) -> Values:
        return self.fp + self.tn

    @property
    def flagged(self) -> Values:
        return self.tp + self.fp

    @property
    def total(self) -> Values:
        return self.positives + self.negatives

    @property
    def kept(self) -> Counts:
        """With the reviewed cases counted as flagged: all that is not passed."""
        return self

    @property
    def reviewed(self) -> Counts:
        """With the reviewed cases, and no others, counted as flagged."""
        return Counts(0 * self.tp, 0 * self.fp, self.positives, self.negatives)

    def by_class(self, total: str) -> tuple[Values, Values]:
        """The real cases and the others in a total, such as "flagged"."""
        parts = {"positives": (self.positives, 0), "negatives": (0, self.negatives), "flagged": (self.tp, self.fp)}
        return {**parts, "passed": (self.fn, self.tn), "total": (self.positives, self.negatives)}[total]

    def pick(self, index: Any) -> Self:
        """The counts at the thresholds that `index` selects."""
        shape = np.shape(self.tp)
        return type(self)(*(np.broadcast_to(cell, shape)[index] for cell in vars(self).values()))

    def fbeta(self, beta: float) -> Values:
        """The F score that counts recall `beta` times as much as precision."""
        caught = (1 + beta**2) * self.tp
        return ratio(caught, caught + beta**2 * self.fn + self.fp)

    def scaled(self, positives: Values, negatives: Values) -> Counts:
        """The same rates with each class multiplied by its own factor."""
        return Counts(self.tp * positives, self.fp * negatives, self.fn * positives, self.tn * negatives)

    def __getattr__(self, key: str) -> Values:
        if key not in METRICS:
            raise AttributeError(f"no metric {key!r}")
        return METRICS[key].of(self)


def counts_of(labels: Values, flags: Values, weights: Array | None) -> Counts:
    tn, fp, fn, tp = np.bincount(2 * labels + flags, weights, 4).tolist()
    return Counts(tp, fp, fn, tn)


@dataclass(frozen=True)
class PolicyCounts(Counts):
    """Counts with the summed amounts of the real cases that are passed, and with a review band.

    The four counts are at the threshold, so the reviewed cases are a part of `fn` and of `tn`.
    """

    missed_amount: Values = 0
    reviewed_positives: Values = 0
    reviewed_negatives: Values = 0

    @classmethod
    def of(cls, flagged: Counts, kept: Counts | None = None) -> PolicyCounts:
        """From the counts at the threshold, and those at the lower edge of the review band."""
        four, lower = (flagged.tp, flagged.fp, flagged.fn, flagged.tn), kept or flagged.kept
        return cls(*four, vars(lower).get("missed_amount", 0), lower.tp - flagged.tp, lower.fp - flagged.fp)

    @classmethod
    def summed(cls, parts: Iterable[Counts]) -> PolicyCounts:
        return cls(*map(sum, zip(*(vars(cls.of(part)).values() for part in parts), strict=True)))

    @property
    def kept(self) -> Counts:
        real, other = self.reviewed_positives, self.reviewed_negatives
        return PolicyCounts(self.tp + real, self.fp + other, self.fn - real, self.tn - other, self.missed_amount)

    @property
    def reviewed(self) -> Counts:
        real, other = self.reviewed_positives, self.reviewed_negatives
        return Counts(real, other, self.positives - real, self.negatives - other)

    def scaled(self, positives: Values, negatives: Values) -> Counts:
        return replace(
            self,
            **vars(super().scaled(positives, negatives)),
            missed_amount=self.missed_amount * positives,
            reviewed_positives=self.reviewed_positives * positives,
            reviewed_negatives=self.reviewed_negatives * negatives,
        )


@dataclass(frozen=True)
class Measure:
    """What every metric says of itself, whether it is at one threshold or over all of them."""

    key: str
    name: str
    meaning: str
    _: KW_ONLY
    # Its other standard names.
    also: str = ""
    range: Interval = (0, 1)
    # Whether it is said in percent.
    is_share: bool = False
    higher_is_better: bool = True
    needs_true_negatives: bool = False

    @property
    def bounded(self) -> bool:
        """Within -1 and 1, unlike an amount such as a cost."""
        return self.range[1] == 1

    def write(self, value: float) -> str:
        return wording.percent(value) if self.is_share else wording.amount(value)

    def span(self, interval: Interval | None) -> str:
        return wording.span(interval, self.write)


@dataclass(frozen=True)
class Metric(Measure):
    of: Callable[[Counts], Values]
    undefined_when: str
    is_formula: bool = False

    def write(self, value: float) -> str:
        return wording.count(value) if not self.bounded and self.is_total else super().write(value)

    def span(self, interval: Interval | None) -> str:
        return super().span(wording.outwards(interval) if interval and self.is_total else interval)

    @cached_property
    def is_total(self) -> bool:
        """Whether it grows in step with the number of cases, as a cost does."""
        once, twice = (PolicyCounts(*np.array([3.0, 5, 7, 11, 13]) * times) for times in (1, 2))
        return bool(np.isclose(self.of(twice), 2 * self.of(once)))


def _mcc(c: Counts) -> Values:
    # Floats, because the product of four counts overflows 64-bit integers.
    tp, fp, fn, tn = (np.asarray(cell, dtype=float) for cell in (c.tp, c.fp, c.fn, c.tn))
    return ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def _odds_factor(among_real: Values, among_others: Values) -> Values:
    return ratio(among_real, np.where(among_others > 0, among_others, np.nan))


@lru_cache(maxsize=256)
def fbeta(beta: float) -> Metric:
    meaning = f"Like F1, with recall counting {beta:g} times as much as precision."
    return Metric(
        "fbeta", f"F{beta:g}", meaning, lambda c: c.fbeta(beta), _NOTHING_AT_ALL, also="F-beta", is_share=True
    )


_NOTHING_AT_ALL = "there are no real cases and nothing is flagged"
_ONE_CLASS = "the rows are all of one class"

# fmt: off
METRICS = {metric.key: metric for metric in [
    Metric("precision", "Precision", "Of everything flagged, the share that is real.",
           lambda c: ratio(c.tp, c.flagged), "nothing is flagged",
           also="Positive predictive value, PPV", is_share=True),
    Metric("recall", "Recall", "Of the real cases, the share that is caught.",
           lambda c: ratio(c.tp, c.positives), "there are no real cases",
           also="Sensitivity, True positive rate", is_share=True),
    Metric("precision_recall_mean", "Plain average", "Halfway between precision and recall. One can hide the other.",
           lambda c: (c.precision + c.recall) / 2, "precision or recall is", is_share=True),
    Metric("f1", "F1", "A blend of precision and recall that is high only when both are.",
           lambda c: c.fbeta(1), _NOTHING_AT_ALL, also="Dice coefficient", is_share=True),
    Metric("accuracy", "Accuracy", "The share of all calls that are right. It flatters when real cases are rare.",
           lambda c: ratio(c.tp + c.tn, c.total), "there are no rows", is_share=True, needs_true_negatives=True),
    Metric("balanced_accuracy", "Balanced accuracy", "Accuracy as if both classes were equally common.",
           lambda c: (c.recall + c.specificity) / 2, _ONE_CLASS, is_share=True, needs_true_negatives=True),
    Metric("specificity", "Specificity", "Of the cases that should pass, the share that does.",
           lambda c: ratio(c.tn, c.negatives), "every row is a real case",
           also="True negative rate", is_share=True, needs_true_negatives=True),
    Metric("false_positive_rate", "False positive rate", "Of the cases that should pass, the share that is flagged.",
           lambda c: ratio(c.fp, c.negatives), "every row is a real case",
           also="1 − specificity", is_share=True, higher_is_better=False, needs_true_negatives=True),
    Metric("npv", "Negative predictive value", "Of everything passed, the share that was right to pass.",
           lambda c: ratio(c.tn, c.tn + c.fn), "everything is flagged",
           also="NPV", is_share=True, needs_true_negatives=True),
    Metric("positive_likelihood_ratio", "Positive likelihood ratio", "A flag multiplies a case’s odds by this.",
           lambda c: _odds_factor(c.recall, c.false_positive_rate), "there is no false alarm, or no real case",
           also="LR+", range=NOT_NEGATIVE, needs_true_negatives=True),
    Metric("negative_likelihood_ratio", "Negative likelihood ratio", "A pass multiplies a case’s odds by this.",
           lambda c: _odds_factor(1 - c.recall, c.specificity), "there is no correct pass, or no real case",
           also="LR−", range=NOT_NEGATIVE, higher_is_better=False, needs_true_negatives=True),
    Metric("mcc", "MCC", "The correlation of flags with the truth: 1 is perfect, 0 is a coin toss.",
           _mcc, "all calls or all labels are the same",
           also="Matthews correlation coefficient", range=(-1, 1), needs_true_negatives=True),
    Metric("youden_j", "Youden’s J", "Recall minus the false positive rate: the lead over guessing.",
           lambda c: c.recall - c.false_positive_rate, _ONE_CLASS, range=(-1, 1), needs_true_negatives=True),
    Metric("jaccard", "Jaccard (IoU)", "The overlap of what is flagged with what is real.",
           lambda c: ratio(c.tp, c.flagged + c.fn), _NOTHING_AT_ALL, is_share=True),
    Metric("flagged_share", "Share flagged", "The share of all cases that is flagged: the workload.",
           lambda c: ratio(c.flagged, c.total), "there are no rows",
           also="Selection rate", is_share=True, higher_is_better=False, needs_true_negatives=True),
]}

# What a budget can limit, beside the share flagged.
WORKLOADS = {metric.key: metric for metric in [
    Metric("flagged", "Alerts", "The number of cases that are flagged.",
           lambda c: c.flagged, "there are no rows", range=ANY_NUMBER, higher_is_better=False),
    Metric("reviewed", "Reviews", "The number of cases that go to review.",
           lambda c: c.reviewed.flagged, "there are no rows", range=ANY_NUMBER, higher_is_better=False),
    Metric("reviewed_share", "Share reviewed", "The share of all cases that goes to review.",
           lambda c: c.reviewed.flagged_share, "there are no rows",
           is_share=True, higher_is_better=False, needs_true_negatives=True),
]}

# The figures over all thresholds. `Sweep.area` gives each.
AREA_METRICS = {area.key: area for area in [
    Measure("roc_auc", "ROC AUC", "The area under the ROC curve: the chance that a real case outscores another.",
            also="AUROC, C-statistic", needs_true_negatives=True),
    Measure("average_precision", "Average precision", "Precision, averaged over all thresholds.",
            also="AP, Area under the precision-recall curve"),
    Measure("partial_roc_auc", "Partial ROC AUC", "The ROC AUC where false alarms are few. 0.5 is chance.",
            also="pAUC", needs_true_negatives=True),
    Measure("ks", "KS", "The widest gap between the two classes’ scores: 1 is no overlap.",
            also="Kolmogorov–Smirnov statistic", needs_true_negatives=True),
    Measure("equal_error_rate", "Equal error rate", "The share that is wrong in each class, where the two are equal.",
            also="EER", is_share=True, higher_is_better=False, needs_true_negatives=True),
]}
# fmt: on

HEADLINE = ("precision", "recall", "precision_recall_mean", "f1", "accuracy")
# The areas that rank models.
MAIN_AREAS = {key: AREA_METRICS[key] for key in ("roc_auc", "average_precision")}
