"""Which model is better, by how much, and how sure that is."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.evaluation import area_figures, evaluation_at, thresholds_for
from cutline.analysis.operating_points import fair_match, matched_thresholds
from cutline.analysis.pairing import restricted
from cutline.analysis.pairwise import COMPARED, LEVEL, Duel
from cutline.analysis.results import Figures, Result, Shown, TextTable
from cutline.core.lazy import cached_property
from cutline.core.metrics import METRICS
from cutline.core.parallel import side_by_side
from cutline.core.stats import bootstrap
from cutline.core.stats.significance import holm, metric_interval
from cutline.data.predictions import Binary, Model, Multiclass
from cutline.errors import InputError
from cutline.loading.loader import load

PAIR_COLUMNS: list[Shown] = [
    ("A", "a", str),
    ("B", "b", str),
    ("ROC AUC, A − B", "roc_auc_difference", wording.figure),
    ("95% interval", "roc_auc_difference_interval", wording.span),
    ("p", "p_value", wording.figure),
    ("p, adjusted", "p_value_adjusted", wording.figure),
    ("Paired", "paired", lambda paired: "yes" if paired else "no"),
]
LEADERBOARD_COLUMNS: list[Shown] = [
    ("Model", "name", str),
    ("Average precision", "average_precision", wording.figure),
    ("95% interval", "average_precision_interval", wording.span),
    ("ROC AUC", "roc_auc", wording.figure),
    ("95% interval", "roc_auc_interval", wording.span),
]
FOLD_COLUMNS: list[Shown] = [
    ("Model", "name", str),
    ("Folds", "folds", wording.count),
    ("Mean ROC AUC", "mean", wording.figure),
    ("Standard deviation", "deviation", wording.figure),
    ("Lowest to highest", "range", wording.span),
]


def compare(data: Any, *, threshold: float | None = None, match: str | None = None, **columns: Any) -> Result:
    """`evaluate`, with a test for each pair of models and a verdict.

    `match` is "threshold", "recall", "precision", "flagged" or "own": the other models do what the first does
    at `threshold`. It defaults to "threshold", or to "flagged" where scores are on different scales.
    """
    predictions = load(data, **columns)
    models: Sequence[Any] = predictions.models
    if len(models) < 2:
        raise InputError("There is only one model. Give several files, or several score columns.", option="scores")
    if isinstance(predictions, Multiclass):
        from cutline.analysis.multiclass import evaluate_classes

        return evaluate_classes(predictions, threshold, compared=True)
    match = match or ("threshold" if threshold is not None else fair_match(models))
    lead = next((place for place, model in enumerate(models) if not model.hard), 0)
    start = thresholds_for(predictions, threshold)[lead]
    thresholds, matched = matched_thresholds(models, match, models[lead], start)
    return Comparison(predictions).result(thresholds, matched)


def intervals_at(model: Model, threshold: float) -> Figures:
    counts, known = model.sweep.at(threshold), not model.why_no_intervals
    return Figures({f"{key}_interval": metric_interval(counts, METRICS[key].of) if known else None for key in COMPARED})


def fold_spread(model: Model) -> Figures | None:
    fold = model.rows.fold
    if fold is None or fold.categories is None or model.hard:
        return None
    codes = model.rows.of(fold.categories.codes)
    parts = [np.flatnonzero(codes == code) for code in range(len(fold.classes))]
    areas = np.array([restricted(model, places).roc_auc for places in parts if len(places)])
    areas = areas[~np.isnan(areas)]
    if len(areas) < 2:
        return None
    return Figures(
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

    def _standing(self, model: Model) -> float:
        if all(other.hard for other in self.models):
            return float(model.sweep.at(model.starting_threshold).accuracy)
        return model.roc_auc if self.by_auc else model.average_precision

    @cached_property
    def average_precision_intervals(self) -> list[tuple[float, float] | None]:
        def interval(model: Model) -> tuple[float, float] | None:
            unknown = model.why_no_intervals or math.isnan(model.average_precision)
            return None if unknown else bootstrap.average_precision_interval(model.sweep)

        return side_by_side(interval, self.models)

    @cached_property
    def leaderboard(self) -> list[Figures]:
        """The areas with their intervals, best model first."""
        intervals = dict(zip(self.models, self.average_precision_intervals, strict=True))
        return [
            Figures(area_figures(model), name=model.name, average_precision_interval=intervals[model])
            for model in self.ranked
        ]

    @cached_property
    def pairs(self) -> list[Figures]:
        def tested(models: tuple[Model, ...]) -> Figures:
            duel = Duel(*models)
            p_value, interval = duel.auc_test
            return Figures(
                a=duel.a.name,
                b=duel.b.name,
                roc_auc_difference=duel.auc_difference,
                roc_auc_difference_interval=interval,
                p_value=p_value,
                paired=duel.paired,
                compared=duel.pairing.how,
            )

        side_by_side(lambda model: model.is_summary or model.influences, self.models)
        pairs = side_by_side(tested, list(itertools.combinations(self.models, 2)))
        for figures, adjusted in zip(pairs, holm(np.array([figures.p_value for figures in pairs])), strict=True):
            figures["p_value_adjusted"] = float(adjusted)
        return pairs

    @cached_property
    def folds(self) -> list[Figures]:
        return list(filter(None, side_by_side(fold_spread, self.models)))

    @cached_property
    def verdict(self) -> list[str]:
        """The verdict, then what qualifies it, then what was compared."""
        first, second = self.ranked[:2]
        duel = Duel(first, second)
        headline = self._on_auc(duel) if not math.isnan(duel.auc_difference) else _without_auc(duel)
        sentences = [headline, duel.crossing(), duel.pairing.how]
        best_rare = max(self.models, key=lambda model: np.nan_to_num(model.average_precision))
        if best_rare.average_precision > first.average_precision:
            sentences.insert(1, (
                f"On average precision, which matters more when real cases are rare, {wording.quoted(best_rare.name)} "
                f"leads instead: {wording.figure(best_rare.average_precision)} against "
                f"{wording.figure(first.average_precision)}."
            ))  # fmt: skip
        return list(filter(None, sentences))

    def _on_auc(self, duel: Duel) -> str:
        first, second = wording.quoted(duel.a.name), wording.quoted(duel.b.name)
        against = {
            pair.b if pair.a == duel.a.name else pair.a: pair for pair in self.pairs if duel.a.name in (pair.a, pair.b)
        }
        p_value = against[duel.b.name].p_value_adjusted
        scores = f"a ROC AUC of {wording.figure(duel.a.roc_auc)} against {wording.figure(duel.b.roc_auc)} for {second}"
        if math.isnan(p_value):
            why = duel.a.why_no_intervals or duel.b.why_no_intervals or "there are too few cases of one class"
            return f"{first} has {scores}. There is no test of that, because {why}."
        adjusted = ", adjusted for the number of pairs" if len(self.pairs) > 1 else ""
        evidence = f"95% interval {wording.span(duel.auc_test[1])}; {wording.p_value(p_value)}{adjusted}"
        gap = f"The gap of {wording.figure(abs(duel.auc_difference))}"
        close = [name for name, pair in against.items() if pair.p_value_adjusted >= LEVEL]
        if p_value >= LEVEL:
            return f"Too close to call. {first} has {scores}. {gap} could be chance ({evidence})."
        if duel.auc_difference < 0:
            return f"{second} wins on the rows that both have, where {first} has {scores} ({evidence})."
        if close:
            return (
                f"Too close to call between {first} and {wording.listing(close)}, though {first} has {scores} "
                f"({evidence})."
            )
        return f"{first} wins, with {scores}. {gap} is unlikely to be chance ({evidence})."

    def result(self, thresholds: Sequence[float], matched: str) -> Result:
        result = evaluation_at(self.predictions, thresholds)
        at = dict(zip(self.models, thresholds, strict=True))
        for figures, model, interval in zip(result.models, self.models, self.average_precision_intervals, strict=True):
            figures |= intervals_at(model, at[model]) | {"average_precision_interval": interval}

        def with_detail(job: tuple[Figures, tuple[Model, ...]]) -> Figures:
            pair, (a, b) = job
            # Resampling every pair would grow with the square of the models, so only the leader's are.
            if self.ranked[0] not in (a, b):
                return pair
            duel = Duel(a, b)
            detail = Figures(pair | duel.differences((at[a], at[b])))
            if changes := duel.changes((at[a], at[b])):
                detail |= {
                    "fixed": changes.fixed_count,
                    "broken": changes.broken_count,
                    "mcnemar_p_value": changes.p_value,
                }
            return detail

        pairs = side_by_side(with_detail, list(zip(self.pairs, itertools.combinations(self.models, 2), strict=True)))
        result.fields |= {"pairs": pairs, "verdict": " ".join(self.verdict), "folds": self.folds}
        result.fields["notes"] += [matched, *dict.fromkeys(pair.compared for pair in pairs)]
        result.sentences = self.verdict
        result.tables += [
            TextTable.of(pairs, PAIR_COLUMNS),
            *([TextTable.of(self.folds, FOLD_COLUMNS)] if self.folds else []),
        ]
        return result


def _without_auc(duel: Duel) -> str:
    first, second = wording.quoted(duel.a.name), wording.quoted(duel.b.name)
    if not math.isnan(duel.a.average_precision + duel.b.average_precision):
        areas = f"{wording.figure(duel.a.average_precision)} against {wording.figure(duel.b.average_precision)}"
        return (
            f"{first} has an average precision of {areas} for {second}. With no true negatives there is no test of "
            "that."
        )
    changes = duel.changes((duel.a.starting_threshold, duel.b.starting_threshold))
    if changes is None or math.isnan(changes.p_value):
        return "There is no verdict: these models have no curves to compare, and their rows can't be tested in pairs."
    return paired_verdict(duel.a.name, duel.b.name, changes.broken_count, changes.fixed_count, changes.p_value)


def paired_verdict(first: str, second: str, only_first: float, only_second: float, p_value: float) -> str:
    """From the rows that only one of two models gets right."""
    if only_second > only_first:
        return paired_verdict(second, first, only_second, only_first, p_value)
    opening = f"{wording.quoted(first)} wins." if p_value < LEVEL else "Too close to call."
    return (
        f"{opening} Where they differ, {wording.quoted(first)} is right on {wording.plural(only_first, 'case')} and "
        f"{wording.quoted(second)} on {wording.count(only_second)} ({wording.p_value(p_value)})."
    )
