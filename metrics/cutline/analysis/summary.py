"""Predictions of any size as a small weighted table, counted by the engine that holds them."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from cutline import limits
from cutline.analysis.binning import as_number, count_by_score, to_edges
from cutline.data.cells import THOUSANDS, is_text
from cutline.data.options import Columns
from cutline.data.predictions import Binary
from cutline.data.table import Column, Table, arrow_column, plain_columns
from cutline.errors import InputError, blaming
from cutline.formats.engines import files_at, lazy_frame
from cutline.formats.writing import refuse_overwriting, save
from cutline.loading import names
from cutline.loading.loader import as_list
from cutline.loading.roles import find_sides
from cutline.readers.binary import read_outcomes
from cutline.readers.interpreting import interpret
from cutline.wording import listing, plural, quoted

_GUESSING_ROWS = 20_000
_ONE_SCORE = "A summary needs one plain number a row, the score of one class. Pick or work that out first."
_OWN_COLUMNS = ["model", "label", "score", names.SAMPLE_WEIGHT, names.HIGHEST_SCORE]


def summarize(
    data: Any,
    *,
    label: str | None = None,
    positive: object = None,
    scores: str | Sequence[str] | None = None,
    weight: str | None = None,
    model_column: str | None = None,
    slices: str | Sequence[str] = (),
    output: str | PathLike[str] | None = None,
    progress: Callable[[float], None] | None = None,
) -> pd.DataFrame:
    """Counts by score, as a predictions table that every page and command opens. Its notes are in `.attrs["notes"]`.

    `data` is a file, a folder, a glob or a list of them, which DuckDB reads; or a DuckDB, PySpark, Polars or pandas
    frame. A lazy frame needs `label` and `scores`, since guessing would take rows out of it.
    """
    files = files_at(data)
    if output is not None:
        refuse_overwriting(output, files)
    options = Columns(
        label,
        None if positive is None else str(positive),
        tuple(as_list(scores)) if scores else None,
        weight,
        model_column,
    )
    notes: list[str] = []
    with blaming(str(as_list(data)[0]) if files else "frame"), lazy_frame(data, progress) as (frame, headers):
        may_sample = bool(files) or isinstance(nw.from_native(data), nw.DataFrame)
        rows = frame.head(_GUESSING_ROWS if may_sample else 0).collect(backend="pyarrow").to_arrow()
        head = Table("", plain_columns(headers, (rows[name] for name in rows.column_names)))
        options = _settled(head, options, may_sample)
        summary = _summary(frame, _Columns(headers, rows.column_names, head), options, as_list(slices), notes)
    summary.attrs["notes"] = notes
    if output is not None:
        sink = io.BytesIO()
        summary.to_parquet(sink) if str(output).endswith(".parquet") else sink.write(_csv(summary))
        save(output, sink.getvalue())
    return summary


class _Columns:
    """The engine's columns by the user's names. `head` holds their first rows, as the file readers read them."""

    def __init__(self, headers: list[str], engine_names: list[str], head: Table) -> None:
        self._table, self._head = Table("", plain_columns(headers, [arrow_column([])] * len(headers))), head
        self._engine_names = dict(zip(self._table.columns, engine_names, strict=True))

    def source(self, name: str, option: str) -> str:
        return self._engine_names[self._table.column(name, option)]

    def with_number(self, frame: nw.LazyFrame[Any], name: str, option: str, alias: str) -> nw.LazyFrame[Any]:
        """The engine knows fewer spellings than the file readers do, so the first rows must read the same in both."""
        source, head = self.source(name, option), self._head.find(name)
        if head is None or head.is_vector:
            raise InputError(_ONE_SCORE)
        texts = head.text.drop_null().to_pylist() if is_text(head.values) else []
        grouped = [bool(re.match(THOUSANDS, text)) for text in texts if "," in text]
        frame = as_number(frame, source, alias, thousands=bool(texts) and all(grouped))
        if texts:
            read = frame.select(alias).head(len(head.values)).collect(backend="pyarrow")[alias].to_numpy()
            if len(unlike := np.flatnonzero((read != head.numbers) & ~np.isnan(head.numbers))):
                raise InputError(f"Save {quoted(head.name)} as plain numbers, not as {quoted(head.values[unlike[0]])}.")
        return frame


def _csv(summary: pd.DataFrame) -> bytes:
    import pyarrow as pa

    from cutline.analysis.rows import spreadsheet_csv

    return spreadsheet_csv(pa.Table.from_pandas(summary, preserve_index=False)).removeprefix(b"\xef\xbb\xbf")


def _settled(head: Table, options: Columns, may_sample: bool) -> Columns:
    """The options with the label, scores, weight and model column all known."""
    if may_sample and not len(head):
        raise InputError("It has no rows of data.")
    if head.find(names.HIGHEST_SCORE) and head.find(names.SAMPLE_WEIGHT):
        raise InputError("It is a summary already.")
    if not (options.label and options.scores):
        if not may_sample:
            raise InputError(
                "Name the label and the scores of a lazy frame.",
                option="scores" if options.label else "label",
                candidates=head.names,
            )
        reading = interpret(head, replace(options, model_column=""))
        found = tuple(model.name for model in reading.predictions.models)
        if not isinstance(reading.predictions, Binary) or not all(
            (own := head.find(model.name)) and np.array_equal(model.rows.of(own.numbers), model.scores)
            for model in reading.predictions.models
        ):
            raise InputError(_ONE_SCORE, option="scores", candidates=[c.name for c in head.columns if c.is_number])
        options = replace(options, label=reading.chosen.label, scores=found)
    sides = find_sides(head, options, [])
    # A table may be sorted by model, and then its first rows show only one.
    unseen = [c for c in sides.rest if names.is_model_column(c.name) and len(c.classes) == min(1, len(head))]
    unseen = [
        c for c in unseen if c.name not in (options.label, *(options.scores or ())) and options.model_column is None
    ]
    weight, model = (
        column.name if column else "" for column in (sides.weight, sides.model or next(iter(unseen), None))
    )
    return replace(options, weight=weight, model_column=model)


def _summary(
    frame: nw.LazyFrame[Any], columns: _Columns, options: Columns, slices: list[str], notes: list[str]
) -> pd.DataFrame:
    assert options.label and options.scores
    if clashes := [name for name in slices if name in _OWN_COLUMNS]:
        raise InputError(f"A slice can't be called {listing(clashes)}, which the summary uses itself.", option="slices")
    parts = {f"slice{place}": name for place, name in enumerate(dict.fromkeys(slices))}
    keys = {"label": columns.source(options.label, "label")} | {
        key: columns.source(name, "slices") for key, name in parts.items()
    }
    keys |= {"part": columns.source(options.model_column, "model_column")} if options.model_column else {}
    frame = frame.with_columns(nw.col(source).alias(key) for key, source in keys.items())
    if options.weight:
        frame = columns.with_number(frame, options.weight, "weight", "weight")
        notes.append(f"Rows are weighted by {quoted(options.weight)}.")
    models = []
    for score in options.scores:
        scored = columns.with_number(frame, score, "scores", "score")
        if options.weight:
            scored = scored.with_columns(score=nw.when(nw.col("weight") > 0).then(nw.col("score")))
        counts = count_by_score(scored, list(keys), bool(options.weight))
        if options.weight and ((counts["lightest"] < 0).any() or np.isinf(counts["mass"].astype(float)).any()):
            raise InputError(f"Weights can't be negative or infinite, and some in {quoted(options.weight)} are.")
        label = Column(options.label, arrow_column(counts["label"]))
        if not label.classes:
            raise InputError(f"The label {quoted(label.name)} is empty, or has too many values.", option="label")
        outcome, _, _ = read_outcomes(label, [], options.positive, counts["rows"].to_numpy(), notes)
        counts = counts.assign(
            label=outcome, part=counts["part"].astype("str").str.strip() if options.model_column else ""
        )
        for part, own in counts.groupby("part"):
            name = f"{part!s} {score}" if part and len(options.scores) > 1 else str(part or score)
            usable = own["bin"].notna() & (own["label"] >= 0)
            if not usable.any():
                raise InputError(f"No rows are left for {quoted(name)}: none has both a label and a score.")
            if dropped := own["rows"][~usable].sum():
                notes.append(
                    f"Left out {plural(dropped, 'row')} for {quoted(name)}, with no usable label, score or weight."
                )
            models.append(to_edges(own[usable], ["label", *parts]).assign(model=name))
            limits.refuse_above(len(models), limits.MODELS, "models")
    if not models:
        raise InputError("It has no rows of data.")
    notes[:] = dict.fromkeys(notes)
    return pd.concat(models, ignore_index=True)[[*_OWN_COLUMNS, *parts]].rename(columns=parts)
