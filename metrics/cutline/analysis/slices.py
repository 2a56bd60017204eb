"""A model's figures within groups of rows."""

from itertools import pairwise
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.text_table import TableColumn
from cutline.core.arrays import Array, evenly
from cutline.core.metrics import Counts
from cutline.core.stats.significance import wilson
from cutline.data.cells import natural_order
from cutline.data.table import Column
from cutline.tasks.binary import BinaryModel

MOST_SLICES = 50
BINS = 5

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


def group_columns(model: BinaryModel) -> list[Column]:
    """Those that look like a few groups, judged by their first rows."""
    schema = model.rows.schema
    if schema is None or model.hard:
        return []
    columns = [one for one in slice_columns(model) if one.name not in (schema.split, schema.fold, schema.id)]
    return [
        one
        for one in columns
        if 1 < one.sample_distinct <= min(MOST_SLICES, len(one.sample) / 5)
        or (one.sample_distinct == 1 and len(one.classes) > 1)
    ]


def slices_of(column: Column) -> tuple[Array, list[str]]:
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


def slice_figures(model: BinaryModel, threshold: float, column: Column) -> list[dict[str, Any]]:
    codes, titles = slices_of(column)
    codes, flags = model.rows.of(codes), model.flags(threshold)
    cells = np.bincount(codes * 4 + model.labels * np.int8(2) + flags, model.rows.weights, 4 * len(titles))
    tn, fp, fn, tp = cells.reshape(-1, 4).T
    counts = Counts(tp, fp, fn, tn)
    figures = {"cases": counts.total} | {
        key: getattr(counts, key) for key in ("positives", "recall", "precision", "f1", "false_positive_rate")
    }
    records = [
        {key: values[index] for key, values in figures.items()} | {"slice": title} for index, title in enumerate(titles)
    ]
    for key, tried, hit in (("recall", model.labels, flags), ("precision", flags, model.labels)):
        sizes = model.rows.design.take(tried).sizes_within(hit[tried], codes[tried], len(titles))
        for record, low, high in zip(records, *wilson(figures[key] * sizes, sizes), strict=True):
            record[f"{key}_interval"] = None if np.isnan(low) else (low, high)
    return [record for record in records if record["cases"]]
