"""A model's figures within groups of rows, and the groups where it does clearly better or worse."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.text_table import TableColumn
from cutline.core.arrays import Array, evenly, ratio
from cutline.core.metrics import Counts
from cutline.core.stats.significance import holm, wilson
from cutline.data.cells import natural_order
from cutline.data.table import Column
from cutline.loading import names
from cutline.loading.profile import is_probability, is_two_valued
from cutline.tasks.binary import BinaryModel

MOST_SLICES = 50
BINS = 5
# A finding about fewer cases could point to one person.
SMALLEST_FINDING = 20
_MOST_SEARCHED_COLUMNS = 200
_FALSE_DISCOVERY = 0.05
# A mistake rate must differ by this factor to be worth a sentence, however certain the difference.
_NOTABLE = 1.25
_PEOPLE = frozenset(
    [
        "name",
        "surname",
        "email",
        "mail",
        "phone",
        "address",
        "patient",
        "customer",
        "user",
        "person",
        "client",
        "subject",
    ]
)

SLICE_COLUMNS: list[TableColumn] = [
    ("Slice", "slice", str),
    ("Cases", "cases", wording.count),
    ("Real cases", "positives", wording.count),
    ("Recall", "recall", wording.figure),
    ("Recall, 95% interval", "recall_interval", wording.span),
    ("Precision", "precision", wording.figure),
    ("Precision, 95% interval", "precision_interval", wording.span),
    ("F1", "f1", wording.figure),
    ("False positive rate", "false_positive_rate", wording.figure),
]


def slice_columns(model: BinaryModel) -> list[Column]:
    """The columns that describe a row, as opposed to labelling, scoring or picturing it."""
    return [column for column in model.rows.table.columns if column.name not in model.rows.roles and column.is_plain]


def _slices(column: Column) -> tuple[Array, list[str]]:
    """Each table row's slice, and the slices' names. Numbers are binned, and rare values are pooled."""
    if column.is_number and not (len(set(column.sample)) <= 2 * BINS and 0 < len(column.classes) <= 2 * BINS):
        values = column.numbers
        known = evenly(values[np.isfinite(values)], 100_000)
        quantiles = np.quantile(known, np.arange(1, BINS) / BINS) if len(known) else known
        edges = np.unique([float(f"{edge:.3g}") for edge in quantiles])
        edges = edges if len(edges) == len(set(quantiles)) else np.unique(quantiles)
        shown = [wording.exact(edge) for edge in edges] or ["0"]
        titles = [
            f"under {shown[0]}",
            *(f"{low} to under {high}" for low, high in pairwise(shown)),
            f"{shown[-1]} or more",
        ]
        return np.where(np.isnan(values), len(titles), edges.searchsorted(values, side="right")), [*titles, "(empty)"]
    codes, texts = column.keys
    common = np.argsort(-np.bincount(codes + 1, minlength=len(texts) + 1)[1:], kind="stable")[:MOST_SLICES]
    titles = texts.take(common).to_pylist()
    order = sorted(range(len(common)), key=lambda index: natural_order(titles[index]))
    indices = np.append(np.full(len(texts), len(common)), len(common) + 1)
    indices[common[order]] = np.arange(len(common))
    return indices[codes], [*(titles[index] for index in order), "(all others)", "(empty)"]


def _counts_by_slice(model: BinaryModel, outcomes: Array, column: Column) -> tuple[list[str], Counts]:
    codes, titles = _slices(column)
    cells = np.bincount(model.rows.of(codes) * 4 + outcomes, model.rows.weights, 4 * len(titles)).reshape(-1, 4)
    used = np.flatnonzero(cells.sum(axis=1))
    tn, fp, fn, tp = cells[used].T
    return [titles[index] for index in used], Counts(tp, fp, fn, tn)


def _outcomes(model: BinaryModel, threshold: float) -> Array:
    return np.asarray(model.labels * np.int8(2) + model.flags(threshold))


def slice_figures(model: BinaryModel, threshold: float, column: Column) -> list[dict[str, Any]]:
    titles, counts = _counts_by_slice(model, _outcomes(model, threshold), column)
    figures = {"cases": counts.total} | {
        key: getattr(counts, key) for key in ("positives", "recall", "precision", "f1", "false_positive_rate")
    }
    records = [
        {key: values[index] for key, values in figures.items()} | {"slice": title} for index, title in enumerate(titles)
    ]
    for key, tries in (("recall", counts.positives), ("precision", counts.flagged)):
        for record, low, high in zip(records, *wilson(counts.tp, tries), strict=True):
            record[f"{key}_interval"] = None if model.why_no_intervals or np.isnan(low) else (low, high)
    return records


@dataclass(frozen=True)
class Finding:
    sentence: str
    is_weakness: bool
    p_value: float


def why_no_findings(model: BinaryModel) -> str | None:
    if model.missed is not None:
        return "detections have no rows that describe the missed objects"
    return model.why_no_intervals or (None if _searched(model) else "the data has no other columns to search")


def _searched(model: BinaryModel) -> list[Column]:
    """Not ids or names, and not what is only another spelling of a label or a prediction."""
    telling = names.OUTPUT | names.LOOSE_SCORE | names.LABEL
    return [
        column
        for column in slice_columns(model)
        if not (
            names.is_id(column.name) or column is model.rows.id or (names.words(column.name) or ("",))[-1] in _PEOPLE
        )
        and not (names.says(column.name, telling) and (is_probability(column) or is_two_valued(column)))
        and (column.is_number or len(set(column.sample)) <= 2 * MOST_SLICES)
    ][:_MOST_SEARCHED_COLUMNS]


def findings(model: BinaryModel, threshold: float) -> list[Finding]:
    """Slices whose miss rate or false alarm rate differs from the rest, surest first.

    Each is Fisher's exact test, and Holm's adjustment keeps the chance of any false finding under 5%.
    """
    from scipy.stats import hypergeom

    if why_no_findings(model):
        return []
    outcomes, tests = _outcomes(model, threshold), []
    for column in _searched(model):
        titles, counts = _counts_by_slice(model, outcomes, column)
        for kind, wrong, cases in (("miss", counts.fn, counts.positives), ("alarm", counts.fp, counts.negatives)):
            inside, outside = ratio(wrong, cases), ratio(wrong.sum() - wrong, cases.sum() - cases)
            testable = (counts.total >= SMALLEST_FINDING) & ~np.isnan(inside + outside)
            # Two slices are each other's rest, so only the weaker is named.
            testable &= inside >= outside if np.count_nonzero(cases) == 2 else True
            for index in np.flatnonzero(testable):
                draw = (int(cases.sum()), int(wrong.sum()), int(cases[index]))
                is_weak = inside[index] > outside[index]
                notable = max(inside[index], outside[index]) > _NOTABLE * min(inside[index], outside[index])
                tail = (
                    1.0
                    if not notable
                    else hypergeom.sf(wrong[index] - 1, *draw)
                    if is_weak
                    else hypergeom.cdf(wrong[index], *draw)
                )
                sentence = _sentence(column, titles[index], kind, inside[index], outside[index], cases[index])
                tests.append((sentence, bool(is_weak), min(1.0, 2 * float(tail))))
    adjusted = holm(np.array([p_value for _, _, p_value in tests]))
    found = [
        Finding(sentence, weak, p)
        for (sentence, weak, _), p in zip(tests, adjusted, strict=True)
        if p < _FALSE_DISCOVERY
    ]
    return sorted(found, key=lambda finding: finding.p_value)


def _sentence(column: Column, title: str, kind: str, inside: float, outside: float, cases: float) -> str:
    where = f"Where {wording.quoted(column.name)} is {wording.quoted(title)}"
    if kind == "miss":
        return (
            f"{where}, it catches {wording.percent(1 - inside)} of the {wording.plural(cases, 'real case')}, against "
            f"{wording.percent(1 - outside)} elsewhere."
        )
    return (
        f"{where}, it raises a false alarm on {wording.percent(inside)} of the cases that should pass, against "
        f"{wording.percent(outside)} elsewhere."
    )
