"""Multiclass and multilabel models side by side: their table, tests and verdict."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cutline import wording
from cutline.analysis.comparison import adjusted
from cutline.analysis.overview import CLASS_COLUMNS, Overview
from cutline.analysis.pairing import SharedRows, pair
from cutline.analysis.records import MulticlassResult, Pair
from cutline.analysis.results import ComparisonResult, Result
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.analysis.verdict import overtaker, paired_verdict, pairs_with
from cutline.core.metrics import METRICS
from cutline.core.stats.significance import paired_p
from cutline.tasks.classes import Multiclass

# For each model, by name: the thresholds that were set for its labels.
ByLabel = Mapping[str, Mapping[str, float]]

_MOST_CLASSES = 30
_OVERALL: list[TableColumn] = [
    ("Macro F1", "macro_f1", wording.percent),
    ("Micro F1", "micro_f1", wording.percent),
    ("Macro ROC AUC", "macro_roc_auc", wording.figure),
    ("Mean average precision", "mean_average_precision", wording.figure),
    ("Top 2", "top_2_accuracy", wording.percent),
    ("Top 5", "top_5_accuracy", wording.percent),
    ("MCC", "mcc", wording.figure),
    ("Kappa", "kappa", wording.figure),
    ("Jaccard by row", "jaccard", wording.percent),
]
PAIR_COLUMNS: list[TableColumn] = [
    ("A", "a", str),
    ("B", "b", str),
    ("Accuracy, A − B", "accuracy_difference", wording.percent),
    ("p", "p_value", wording.figure),
    ("p, adjusted", "p_value_adjusted", wording.figure),
]


def overall_table(overviews: list[Overview], heading: str = "Model") -> TextTable:
    records = [overview.figures for overview in overviews]
    accuracy = METRICS["accuracy"]
    columns: list[TableColumn] = [(heading, "name", str), (accuracy.name, accuracy.key, accuracy.write)]
    columns.append(("95% interval", "accuracy_interval", accuracy.span))
    columns += [
        (heading, key, write)
        for heading, key, write in _OVERALL
        if any(not math.isnan(record[key]) for record in records) and (key != "micro_f1" or overviews[0].is_multilabel)
    ]
    return TextTable.of(records, columns)


def on_shared_rows(overviews: Sequence[Overview]) -> list[Overview]:
    """Each on the rows that all of them share, or on its own if there are none."""
    shared = SharedRows([overview.model for overview in overviews])
    return list(map(Overview.of, overviews, shared.models, strict=True)) if shared.are_fewer else list(overviews)


def overall_tables(overviews: list[Overview]) -> list[TextTable]:
    """The figures that rank the models come first, where those are not each one's own."""
    if (judged := on_shared_rows(overviews)) == overviews:
        return [overall_table(overviews)]
    return [overall_table(judged, "On shared rows"), overall_table(overviews, "On its own rows")]


def most_accurate_first(overviews: Sequence[Overview]) -> list[Overview]:
    judged = dict(zip(overviews, on_shared_rows(overviews), strict=True))
    return sorted(overviews, key=lambda overview: -judged[overview].accuracy)


def _tested(a: Overview, b: Overview) -> Pair:
    pairing, fixed, broken, p_value = pair(a.model, b.model), math.nan, math.nan, math.nan
    if pairing.indices:
        lead = a.right[pairing.indices[0]].astype(np.int8) - b.right[pairing.indices[1]]
        weights = 1 if a.weights is None else a.weights[pairing.indices[0]]
        broken, fixed = (((lead == side) * weights).sum().item() for side in (1, -1))
        side = int(a.model.rows.groups is None)
        rows = (a, b)[side].model.take(pairing.indices[side]).rows
        p_value = paired_p(lead, rows.design, max(a.model.rows.refit_factor, b.model.rows.refit_factor))
        a, b = on_shared_rows([a, b])
    return Pair(
        a=a.model.name,
        b=b.model.name,
        paired=bool(pairing.indices),
        compared=pairing.how,
        accuracy_difference=a.figures.accuracy - b.figures.accuracy,
        roc_auc_difference=a.figures.macro_roc_auc - b.figures.macro_roc_auc,
        fixed=fixed,
        broken=broken,
        p_value=p_value,
    )


def accuracy_pairs(overviews: Sequence[Overview]) -> list[Pair]:
    """McNemar's test on each pair: on the rows that all the models share, or else on those that the two do."""
    return adjusted([_tested(a, b) for a, b in itertools.combinations(on_shared_rows(overviews), 2)])


def accuracy_verdict(overviews: Sequence[Overview], pairs: Sequence[Pair]) -> str:
    shared = SharedRows([overview.model for overview in overviews])
    first, *others = most_accurate_first(overviews)
    against = pairs_with(first.model.name, pairs)
    name = overtaker(against, "accuracy_difference") or others[0].model.name
    top, second = against[name], next(one for one in others if one.model.name == name)
    judged = dict(zip(overviews, shared.models, strict=True))
    first, second = on_shared_rows([first.of(judged[first]), second.of(judged[second])])
    accuracies = (
        f"Accuracy is {wording.percent(first.accuracy)} for {wording.quoted(first.model.name)} and "
        f"{wording.percent(second.accuracy)} for {wording.quoted(second.model.name)}."
    )
    if math.isnan(top.p_value):
        return f"{accuracies} There is no test of that, which needs the same rows. {top.compared}"
    headline = paired_verdict(top.a, top.b, top.broken, top.fixed, top.p_value_adjusted)
    return " ".join(filter(None, [headline, accuracies, None if shared.are_fewer else top.compared, shared.note]))


def _overviews(predictions: Multiclass, threshold: float | None, own: ByLabel) -> list[Overview]:
    return [
        Overview(model, own.get(model.name) if threshold is None else dict.fromkeys(model.classes, threshold))
        for model in predictions.models
    ]


def _evaluation(
    predictions: Multiclass, overviews: list[Overview], threshold: float | None
) -> Result[MulticlassResult]:
    notes = [*map(str, predictions.notes), *dict.fromkeys(overview.coverage() for overview in overviews)]
    notes += filter(None, (overview.unlike_scikit_learn() for overview in overviews))
    models, tables = [overview.figures for overview in overviews], [overall_table(overviews)]
    for index, overview in enumerate(overviews):
        if threshold is not None and (answering := overview.answering()):
            counts = answering.sweep.at(threshold)
            models[index] = replace(
                models[index],
                threshold=threshold,
                coverage=counts.flagged_share,
                accuracy_when_answering=counts.precision,
            )
            notes.append(
                f"At a confidence of {wording.exact(threshold)}, {wording.quoted(answering.name)} answers "
                f"{wording.percent(counts.flagged_share)} of the rows, and is right on "
                f"{wording.percent(counts.precision)} of those."
            )
    if len(overviews) == 1:
        tables.append(TextTable.of(overviews[0].classes[:_MOST_CLASSES], CLASS_COLUMNS))
        if len(overviews[0].classes) > _MOST_CLASSES:
            notes.append(f"The table shows the {_MOST_CLASSES} worst classes. The JSON holds them all.")
    return Result(
        task=predictions.task, label=predictions.label, part=predictions.part, notes=notes, models=models, tables=tables
    )


def evaluate_classes(predictions: Multiclass, threshold: float | None, own: ByLabel) -> Result[MulticlassResult]:
    """`threshold` is that of every label in multilabel data, and the confidence needed to answer in multiclass data."""
    return _evaluation(predictions, _overviews(predictions, threshold, own), threshold)


def compare_classes(
    predictions: Multiclass, threshold: float | None, own: ByLabel
) -> ComparisonResult[MulticlassResult]:
    overviews = _overviews(predictions, threshold, own)
    base, pairs = _evaluation(predictions, overviews, threshold), accuracy_pairs(overviews)
    verdict = accuracy_verdict(overviews, pairs)
    return ComparisonResult(
        task=base.task,
        label=base.label,
        part=base.part,
        notes=base.notes,
        models=base.models,
        verdict=verdict,
        pairs=pairs,
        sentences=[verdict],
        tables=[*overall_tables(overviews), TextTable.of(pairs, PAIR_COLUMNS)],
    )
