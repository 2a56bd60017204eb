"""Which model is better, by how much, and how sure that is."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.evaluation import auc_interval, evaluation_at, thresholds_for
from cutline.analysis.operating_points import fair_match, matched_thresholds
from cutline.analysis.pairwise import COMPARED, LEVEL, Pairwise
from cutline.analysis.records import ComparedModel, FoldSpread, Pair
from cutline.analysis.results import ComparisonResult
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.core.lazy import cached_property
from cutline.core.metrics import AREA_METRICS, METRICS
from cutline.core.parallel import side_by_side
from cutline.core.stats import bootstrap
from cutline.core.stats.significance import holm, metric_interval
from cutline.tasks.binary import Binary, BinaryModel

PAIR_COLUMNS: list[TableColumn] = [
    ("A", "a", str),
    ("B", "b", str),
    ("ROC AUC, A − B", "roc_auc_difference", wording.figure),
    ("95% interval", "roc_auc_difference_interval", wording.span),
    ("p", "p_value", wording.figure),
    ("p, adjusted", "p_value_adjusted", wording.figure),
    ("Paired", "paired", lambda paired: "yes" if paired else "no"),
]
LEADERBOARD_COLUMNS: list[TableColumn] = [
    ("Model", "name", str),
    ("Average precision", "average_precision", wording.figure),
    ("95% interval", "average_precision_interval", wording.span),
    ("ROC AUC", "roc_auc", wording.figure),
    ("95% interval", "roc_auc_interval", wording.span),
]
FOLD_COLUMNS: list[TableColumn] = [
    ("Model", "name", str),
    ("Folds", "folds", wording.count),
    ("Mean ROC AUC", "mean", wording.figure),
    ("Standard deviation", "deviation", wording.figure),
    ("Lowest to highest", "range", wording.span),
]


def compare_models(predictions: Binary, threshold: float | None, match: str | None) -> ComparisonResult[ComparedModel]:
    models = predictions.models
    match = match or ("threshold" if threshold is not None else fair_match(models))
    lead = next((index for index, model in enumerate(models) if not model.hard), 0)
    start = thresholds_for(predictions, threshold)[lead]
    return Comparison(predictions).result(*matched_thresholds(models, match, models[lead], start))


def intervals_at(model: BinaryModel, threshold: float) -> dict[str, Any]:
    counts, known = model.sweep.at(threshold), not model.why_no_intervals
    return {f"{key}_interval": metric_interval(counts, METRICS[key].of) if known else None for key in COMPARED}


def fold_spread(model: BinaryModel) -> FoldSpread | None:
    fold = model.rows.fold
    if fold is None or fold.categories is None or model.hard:
        return None
    codes = model.rows.of(fold.categories.codes)
    parts = [np.flatnonzero(codes == code) for code in range(len(fold.classes))]
    areas = np.array([model.take(indices).roc_auc for indices in parts if len(indices)])
    areas = areas[~np.isnan(areas)]
    if len(areas) < 2:
        return None
    return FoldSpread(
        name=model.name,
        folds=len(areas),
        mean=areas.mean(),
        deviation=areas.std(ddof=1),
        range=(areas.min(), areas.max()),
    )


class Comparison:
    """All that doesn't depend on a threshold is worked out once, when first asked for."""

    def __init__(self, predictions: Binary) -> None:
        self.predictions, self.models = predictions, predictions.models
        self.by_auc = not np.isnan(side_by_side(lambda model: model.roc_auc, self.models)).all()
        self.ranked = sorted(self.models, key=lambda model: -np.nan_to_num(self._standing(model), nan=-1))

    def _standing(self, model: BinaryModel) -> float:
        if all(other.hard for other in self.models):
            return float(model.sweep.at(model.starting_threshold).accuracy)
        return model.roc_auc if self.by_auc else model.average_precision

    @cached_property
    def average_precision_intervals(self) -> list[tuple[float, float] | None]:
        def interval(model: BinaryModel) -> tuple[float, float] | None:
            unknown = model.why_no_intervals or math.isnan(model.average_precision)
            return None if unknown else bootstrap.average_precision_interval(model.sweep)

        return side_by_side(interval, self.models)

    @cached_property
    def leaderboard(self) -> list[dict[str, Any]]:
        """The areas with their intervals, best model first."""
        intervals = dict(zip(self.models, self.average_precision_intervals, strict=True))
        return [
            {
                "name": model.name,
                "roc_auc_interval": auc_interval(model),
                "average_precision_interval": intervals[model],
            }
            | {key: model.area(key) for key in AREA_METRICS}
            for model in self.ranked
        ]

    @cached_property
    def pairs(self) -> list[Pair]:
        def tested(models: tuple[BinaryModel, ...]) -> Pair:
            pairwise = Pairwise(*models)
            p_value, interval = pairwise.auc_test
            return Pair(
                a=pairwise.a.name,
                b=pairwise.b.name,
                roc_auc_difference=pairwise.auc_difference,
                roc_auc_difference_interval=interval,
                p_value=p_value,
                paired=pairwise.paired,
                compared=pairwise.pairing.how,
            )

        side_by_side(lambda model: model.is_summary or model.influences, self.models)
        return adjusted(side_by_side(tested, list(itertools.combinations(self.models, 2))))

    @cached_property
    def folds(self) -> list[FoldSpread]:
        return list(filter(None, side_by_side(fold_spread, self.models)))

    @cached_property
    def verdict(self) -> list[str]:
        """The verdict, then what qualifies it, then what was compared."""
        first, second = self.ranked[:2]
        pairwise = Pairwise(first, second)
        headline = self._on_auc(pairwise) if not math.isnan(pairwise.auc_difference) else _without_auc(pairwise)
        sentences = [headline, pairwise.crossing(), pairwise.pairing.how]
        best_rare = max(self.models, key=lambda model: np.nan_to_num(model.average_precision))
        if best_rare.average_precision > first.average_precision:
            sentences.insert(1, (
                f"On average precision, which matters more when real cases are rare, {wording.quoted(best_rare.name)} "
                f"leads instead: {wording.figure(best_rare.average_precision)} against "
                f"{wording.figure(first.average_precision)}."
            ))  # fmt: skip
        return list(filter(None, sentences))

    def _on_auc(self, pairwise: Pairwise) -> str:
        first, second = wording.quoted(pairwise.a.name), wording.quoted(pairwise.b.name)
        against = {
            pair.b if pair.a == pairwise.a.name else pair.a: pair
            for pair in self.pairs
            if pairwise.a.name in (pair.a, pair.b)
        }
        p_value = against[pairwise.b.name].p_value_adjusted
        scores = (
            f"a ROC AUC of {wording.figure(pairwise.a.roc_auc)} against {wording.figure(pairwise.b.roc_auc)} for "
            f"{second}"
        )
        if math.isnan(p_value):
            why = pairwise.a.why_no_intervals or pairwise.b.why_no_intervals or "there are too few cases of one class"
            return f"{first} has {scores}. There is no test of that, because {why}."
        adjustment = ", adjusted for the number of pairs" if len(self.pairs) > 1 else ""
        evidence = f"95% interval {wording.span(pairwise.auc_test[1])}; {wording.p_value(p_value)}{adjustment}"
        gap = f"The gap of {wording.figure(abs(pairwise.auc_difference))}"
        close = [name for name, pair in against.items() if pair.p_value_adjusted >= LEVEL]
        if p_value >= LEVEL:
            return f"Too close to call. {first} has {scores}. {gap} could be chance ({evidence})."
        if pairwise.auc_difference < 0:
            return f"{second} wins on the rows that both have, where {first} has {scores} ({evidence})."
        if close:
            return (
                f"Too close to call between {first} and {wording.listing(close)}, though {first} has {scores} "
                f"({evidence})."
            )
        return f"{first} wins, with {scores}. {gap} is unlikely to be chance ({evidence})."

    def result(self, thresholds: Sequence[float], matched: str) -> ComparisonResult[ComparedModel]:
        base, at = evaluation_at(self.predictions, thresholds), dict(zip(self.models, thresholds, strict=True))
        models = [
            ComparedModel(**vars(figures), **intervals_at(model, at[model]), average_precision_interval=interval)
            for figures, model, interval in zip(base.models, self.models, self.average_precision_intervals, strict=True)
        ]

        def with_detail(job: tuple[Pair, tuple[BinaryModel, ...]]) -> Pair:
            pair, (a, b) = job
            # Resampling every pair would grow with the square of the models, so only the leader's are.
            if self.ranked[0] not in (a, b):
                return pair
            pairwise = Pairwise(a, b)
            detail = pairwise.differences((at[a], at[b]))
            if changes := pairwise.changes((at[a], at[b])):
                detail |= {
                    "fixed": changes.fixed_count,
                    "broken": changes.broken_count,
                    "mcnemar_p_value": changes.p_value,
                }
            return replace(pair, **detail)

        pairs = side_by_side(with_detail, list(zip(self.pairs, itertools.combinations(self.models, 2), strict=True)))
        by_fold = [TextTable.of(self.folds, FOLD_COLUMNS)] if self.folds else []
        return ComparisonResult(
            task=base.task,
            label=base.label,
            positive=base.positive,
            part=base.part,
            notes=[*base.notes, matched, *dict.fromkeys(pair.compared for pair in pairs)],
            models=models,
            verdict=" ".join(self.verdict),
            pairs=pairs,
            folds=self.folds,
            sentences=self.verdict,
            tables=[*base.tables, TextTable.of(pairs, PAIR_COLUMNS), *by_fold],
        )


def adjusted(pairs: Sequence[Pair]) -> list[Pair]:
    p_values = holm(np.array([pair.p_value for pair in pairs]))
    return [replace(pair, p_value_adjusted=float(p_value)) for pair, p_value in zip(pairs, p_values, strict=True)]


def _without_auc(pairwise: Pairwise) -> str:
    first, second = wording.quoted(pairwise.a.name), wording.quoted(pairwise.b.name)
    if not math.isnan(pairwise.a.average_precision + pairwise.b.average_precision):
        areas = f"{wording.figure(pairwise.a.average_precision)} against {wording.figure(pairwise.b.average_precision)}"
        return (
            f"{first} has an average precision of {areas} for {second}. With no true negatives there is no test of "
            "that."
        )
    changes = pairwise.changes((pairwise.a.starting_threshold, pairwise.b.starting_threshold))
    if changes is None or math.isnan(changes.p_value):
        return "There is no verdict: these models have no curves to compare, and their rows can't be tested in pairs."
    return paired_verdict(pairwise.a.name, pairwise.b.name, changes.broken_count, changes.fixed_count, changes.p_value)


def paired_verdict(first: str, second: str, only_first: float, only_second: float, p_value: float) -> str:
    """From the rows that only one of two models gets right."""
    if only_second > only_first:
        return paired_verdict(second, first, only_second, only_first, p_value)
    opening = f"{wording.quoted(first)} wins." if p_value < LEVEL else "Too close to call."
    return (
        f"{opening} Where they differ, {wording.quoted(first)} is right on {wording.plural(only_first, 'case')} and "
        f"{wording.quoted(second)} on {wording.count(only_second)} ({wording.p_value(p_value)})."
    )
