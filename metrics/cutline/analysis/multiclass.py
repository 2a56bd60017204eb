"""Multiclass and multilabel models side by side: their table, tests and verdict."""

import itertools
import math

import numpy as np

from cutline import wording
from cutline.analysis.comparison import paired_verdict
from cutline.analysis.overview import CLASS_COLUMNS, Overview, has_independent_rows
from cutline.analysis.pairing import pair
from cutline.analysis.results import Figures, Result, Shown, TextTable
from cutline.core.stats.significance import holm, mcnemar_p
from cutline.data.predictions import Multiclass

_OVERALL = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "micro_f1": "Micro F1",
    "macro_roc_auc": "Macro ROC AUC",
    "mean_average_precision": "Mean average precision",
    "top_2_accuracy": "Top 2",
    "top_5_accuracy": "Top 5",
    "mcc": "MCC",
    "kappa": "Kappa",
    "jaccard": "Jaccard by row",
}
PAIR_COLUMNS: list[Shown] = [
    ("A", "a", str),
    ("B", "b", str),
    ("Accuracy, A − B", "accuracy_difference", wording.figure),
    ("p", "p_value", wording.figure),
    ("p, adjusted", "p_value_adjusted", wording.figure),
]


def overall_table(overviews: list[Overview]) -> TextTable:
    records = [dict.fromkeys(_OVERALL, math.nan) | overview.figures for overview in overviews]
    columns: list[Shown] = [
        (heading, key, wording.figure)
        for key, heading in _OVERALL.items()
        if any(not math.isnan(record[key]) for record in records) and (key != "micro_f1" or overviews[0].is_multilabel)
    ]
    return TextTable.of(
        records, [("Model", "name", str), columns[0], ("95% interval", "accuracy_interval", wording.span), *columns[1:]]
    )


def accuracy_pairs(overviews: list[Overview]) -> list[Figures]:
    """McNemar's test on each pair of models that share their rows."""
    pairs = []
    for a, b in itertools.combinations(overviews, 2):
        pairing = pair(a.model, b.model)
        figures = Figures(
            a=a.model.name, b=b.model.name, paired=bool(pairing.places), compared=pairing.how, p_value=math.nan
        )
        figures["accuracy_difference"] = a.figures.accuracy - b.figures.accuracy
        figures["roc_auc_difference"] = a.figures.macro_roc_auc - b.figures.macro_roc_auc
        if pairing.places and has_independent_rows(a.model) and has_independent_rows(b.model):
            lead = a.right[pairing.places[0]].astype(np.int8) - b.right[pairing.places[1]]
            weights = 1 if a.weights is None else a.weights[pairing.places[0]]
            figures["broken"], figures["fixed"] = (((lead == side) * weights).sum().item() for side in (1, -1))
            figures["p_value"] = mcnemar_p(figures.fixed, figures.broken)
        pairs.append(figures)
    for figures, adjusted in zip(pairs, holm(np.array([figures.p_value for figures in pairs])), strict=True):
        figures["p_value_adjusted"] = float(adjusted)
    return pairs


def accuracy_verdict(overviews: list[Overview], pairs: list[Figures]) -> str:
    first, second = sorted((overview.figures for overview in overviews), key=lambda figures: -figures.accuracy)[:2]
    top = next(figures for figures in pairs if {figures.a, figures.b} == {first.name, second.name})
    accuracies = (
        f"Accuracy is {wording.percent(first.accuracy)} for {wording.quoted(first.name)} and "
        f"{wording.percent(second.accuracy)} for {wording.quoted(second.name)}."
    )
    if math.isnan(top.p_value):
        return f"{accuracies} There is no test of that, which needs the same, independent rows. {top.compared}"
    return f"{paired_verdict(top.a, top.b, top.broken, top.fixed, top.p_value_adjusted)} {accuracies} {top.compared}"


def _overviews(predictions: Multiclass, threshold: float | None) -> list[Overview]:
    return [
        Overview(model, None if threshold is None else dict.fromkeys(model.classes, threshold))
        for model in predictions.models
    ]


def evaluate_classes(predictions: Multiclass, threshold: float | None, *, compared: bool = False) -> Result:
    """`threshold` is that of every label in multilabel data, and the confidence needed to answer in multiclass data."""
    overviews = _overviews(predictions, threshold)
    notes = [*predictions.notes, *dict.fromkeys(overview.coverage() for overview in overviews)]
    fields = Figures(task=predictions.task, label=predictions.label, positive=None, notes=notes)
    result = Result(Figures(fields, models=[overview.figures for overview in overviews]), [overall_table(overviews)])
    for overview in overviews:
        if threshold is not None and (answering := overview.answering()):
            counts = answering.sweep.at(threshold)
            overview.figures.update(
                threshold=threshold, coverage=counts.flagged_share, accuracy_when_answering=counts.precision
            )
            notes.append(
                f"At a confidence of {wording.exact(threshold)}, {wording.quoted(answering.name)} answers "
                f"{wording.percent(counts.flagged_share)} of the rows, and is right on "
                f"{wording.percent(counts.precision)} of those."
            )
    if compared:
        pairs = accuracy_pairs(overviews)
        result.sentences = [accuracy_verdict(overviews, pairs)]
        result.fields |= {"pairs": pairs, "verdict": result.sentences[0]}
        result.tables.append(TextTable.of(pairs, PAIR_COLUMNS))
    elif len(overviews) == 1:
        result.tables.append(TextTable.of(overviews[0].classes[:30], CLASS_COLUMNS))
        if len(overviews[0].classes) > 30:
            notes.append("The table shows the 30 worst classes. The JSON holds them all.")
    return result
