"""Which model is better, by how much, and how sure that is."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.decision import Decision
from cutline.analysis.evaluation import area_interval, auc_interval, evaluation_at, thresholds_for
from cutline.analysis.operating_points import fair_match, matched_thresholds
from cutline.analysis.pairing import SharedRows
from cutline.analysis.pairwise import COMPARED, Aligned, Pairwise
from cutline.analysis.records import ComparedModel, FoldSpread, Pair
from cutline.analysis.results import ComparisonResult
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.analysis.verdict import on_areas
from cutline.core.arrays import Interval
from cutline.core.metrics import MAIN_AREAS, METRICS
from cutline.core.parallel import thread_map
from cutline.core.stats.significance import holm, metric_intervals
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
    found = metric_intervals(model.sweep.at(threshold), [METRICS[key].of for key in COMPARED], model.effective_size)
    return {f"{key}_interval": interval for key, interval in zip(COMPARED, found, strict=True)}


def fold_spread(model: BinaryModel) -> FoldSpread | None:
    areas = np.array(list(model.fold_areas.values()))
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
    """All that doesn't depend on a threshold is worked out once, when first asked for.

    `judged` gives each model on the rows that all of them share. With a `decision`, its goal ranks them, on
    the rows that it was made on.
    """

    def __init__(self, predictions: Binary, decision: Decision | None = None) -> None:
        self.predictions, self.models, self.decision = predictions, predictions.models, decision
        self.shared = SharedRows(self.models)
        self.judged = dict(zip(self.models, self.shared.models, strict=True))
        self._aligned = Aligned(self.shared.models) if self.shared.is_paired else None
        self.by_auc = not np.isnan(thread_map(lambda model: model.roc_auc, self.shared.models)).all()
        by_area = sorted(self.models, key=lambda model: -np.nan_to_num(self._ranking_score(self.judged[model]), nan=-1))
        named = {model.name: model for model in self.models}
        by_goal = [named[one.model.name] for one in (decision.choices if decision else ()) if one.model.name in named]
        self.ranked = list(dict.fromkeys([*by_goal, *by_area]))
        self._intervals: dict[BinaryModel, Interval | None] = {}

    def _ranking_score(self, model: BinaryModel) -> float:
        if all(other.hard for other in self.models):
            return float(model.sweep.at(model.starting_threshold).accuracy)
        return model.roc_auc if self.by_auc else model.average_precision

    def _average_precision_intervals(self, models: Sequence[BinaryModel]) -> list[Interval | None]:
        def interval(model: BinaryModel) -> Interval | None:
            if model not in self._intervals:
                self._intervals[model] = area_interval(model, "average_precision")
            return self._intervals[model]

        return thread_map(interval, models)

    @cached_property
    def leaderboard(self) -> list[dict[str, Any]]:
        """The areas on the shared rows, with their intervals, best model first."""
        judged = [self.judged[model] for model in self.ranked]
        return [
            {"name": model.name, "roc_auc_interval": auc_interval(model), "average_precision_interval": interval}
            | {key: model.area(key) for key in MAIN_AREAS}
            for model, interval in zip(judged, self._average_precision_intervals(judged), strict=True)
        ]

    @cached_property
    def pairs(self) -> list[Pair]:
        def tested(models: tuple[BinaryModel, ...]) -> Pair:
            pairwise = Pairwise(models[0], models[1], self._aligned)
            p_value, interval = pairwise.auc_test
            return Pair(
                a=pairwise.a.name,
                b=pairwise.b.name,
                roc_auc_difference=pairwise.auc_difference,
                roc_auc_difference_interval=interval,
                p_value=p_value,
                delong_p_value=pairwise.delong_p_value,
                paired=pairwise.paired,
                compared=pairwise.pairing.how,
            )

        return adjusted(list(map(tested, itertools.combinations(self.shared.models, 2))))

    @cached_property
    def folds(self) -> list[FoldSpread]:
        return list(filter(None, thread_map(fold_spread, self.models)))

    @cached_property
    def verdict(self) -> list[str]:
        """The verdict, then what qualifies it, then what was compared."""
        ranked = [self.judged[model] for model in self.ranked]
        pairwise = Pairwise(ranked[0], ranked[1], self._aligned)
        opening = (
            [self.decision.verdict(), pairwise.crossing()]
            if self.decision
            else on_areas(ranked, self.pairs, self._aligned)
        )
        if self.decision and (part := self.decision.predictions.part) != self.predictions.part:
            chosen_on = f"That is on the rows of {wording.quoted(part)}, which choose the thresholds."
            opening.insert(1, f"{chosen_on} What follows is on the rows shown.")
        # Where only some models pair, the verdict may be about another two than these.
        is_told = self.shared.are_fewer or (self.shared.note and len(ranked) > 2)
        return list(filter(None, [*opening, None if is_told else pairwise.pairing.how, self.shared.note]))

    def result(self, thresholds: Sequence[float], matched: str) -> ComparisonResult[ComparedModel]:
        base, at = evaluation_at(self.predictions, thresholds), dict(zip(self.models, thresholds, strict=True))
        intervals = self._average_precision_intervals(self.models)
        models = [
            ComparedModel(**vars(figures), **intervals_at(model, at[model]), average_precision_interval=interval)
            for figures, model, interval in zip(base.models, self.models, intervals, strict=True)
        ]

        def with_detail(job: tuple[Pair, tuple[BinaryModel, ...]]) -> Pair:
            pair, (a, b) = job
            pairwise = Pairwise(self.judged[a], self.judged[b], self._aligned)
            detail = pairwise.differences((at[a], at[b]))
            if changes := pairwise.changes((at[a], at[b])):
                detail |= {
                    "fixed": changes.fixed_count,
                    "broken": changes.broken_count,
                    "mcnemar_p_value": changes.p_value,
                }
            return replace(pair, **detail)

        jobs = zip(self.pairs, itertools.combinations(self.models, 2), strict=True)
        # Resampling every pair would grow with the square of the models, so only the leader's are.
        detailed = thread_map(with_detail, [job for job in jobs if self.ranked[0] in job[1]])
        pairs = list({(pair.a, pair.b): pair for pair in (*self.pairs, *detailed)}.values())
        by_fold = [TextTable.of(self.folds, FOLD_COLUMNS)] if self.folds else []
        heading = ("On shared rows", "name", str)
        on_shared = (
            [TextTable.of(self.leaderboard, [heading, *LEADERBOARD_COLUMNS[1:]])] if self.shared.are_fewer else []
        )
        return ComparisonResult(
            task=base.task,
            label=base.label,
            positive=base.positive,
            part=base.part,
            notes=[
                *base.notes,
                *filter(None, [self.shared.note]),
                matched,
                *dict.fromkeys(pair.compared for pair in pairs),
            ],
            models=models,
            verdict=" ".join(self.verdict),
            pairs=pairs,
            folds=self.folds,
            sentences=self.verdict,
            tables=[*on_shared, *base.tables, TextTable.of(pairs, PAIR_COLUMNS), *by_fold],
        )


def adjusted(pairs: Sequence[Pair]) -> list[Pair]:
    p_values = holm(np.array([pair.p_value for pair in pairs]))
    return [replace(pair, p_value_adjusted=float(p_value)) for pair, p_value in zip(pairs, p_values, strict=True)]
