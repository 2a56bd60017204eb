"""Predictions of any size as a small weighted table, counted by the engine that holds them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from cutline import limits
from cutline.analysis import summary_sources
from cutline.analysis.binning import count_by_score, to_edges
from cutline.analysis.summary_sources import Counted
from cutline.data.files import File
from cutline.data.options import Options
from cutline.data.schema import EFFECTIVE_CASES, FOLD, HIGHEST_SCORE, SAMPLE_WEIGHT, SCORE_DIRECTION, TRAIN
from cutline.data.table import Column, Table, free_name
from cutline.errors import InputError, blaming
from cutline.formats.columns import arrow_column
from cutline.formats.engines import duckdb_connection, engine_table
from cutline.loading import large, names
from cutline.loading.combine import file_parts, model_names
from cutline.loading.inputs import as_list, files_for, load_or_ask, open_files
from cutline.loading.loader import Loaded, matching_parts
from cutline.loading.reading import WHOLE, split_up
from cutline.loading.roles import default_part
from cutline.loading.rules import propose
from cutline.tasks.binary import BinaryModel
from cutline.wording import listing, plural, quoted

_OWN_COLUMNS = ["model", "label", "score", SAMPLE_WEIGHT, HIGHEST_SCORE]


@dataclass(frozen=True)
class _Piece:
    """One model's rows of the summary, on one part of the data."""

    name: str
    by_column: bool
    part: str
    rows: pd.DataFrame


def summary_of(
    data: Any,
    options: Options,
    *,
    on: str | None,
    slices: Sequence[str],
    progress: Callable[[float], None] | None,
    renamed: Mapping[str, str | None],
    **files: Any,
) -> pd.DataFrame:
    """`files` are the `labels`, `test` and `sheet` of `open_files`. A model that is `renamed` to None is left out."""
    if clashes := [name for name in slices if name in (*_OWN_COLUMNS, SCORE_DIRECTION, EFFECTIVE_CASES)]:
        raise InputError(f"A slice can't be called {listing(clashes)}, which the summary uses itself.", option="slices")
    notes: list[str] = []
    with duckdb_connection(progress) as connection:
        sources = list(_sources(connection, data, options, slices, files))
        pieces = []
        for source in sources:
            with blaming(source.path):
                pieces.append([piece for score in source.scores for piece in _pieces(source, score, slices, notes)])
    summary = _assembled(sources, pieces, on, renamed, notes)
    summary.attrs["notes"] = list(dict.fromkeys(notes))
    return summary


def _sources(
    connection: Any, data: Any, options: Options, slices: Sequence[str], files: dict[str, Any]
) -> Iterator[Counted]:
    if isinstance(data, Loaded):
        yield from _in_memory(connection, data, slices)
        return
    items, tests = as_list(data), as_list(files["test"])
    if len(items) == 1 and isinstance(nw.from_native(items[0], pass_through=True), nw.LazyFrame):
        if tests or files["labels"] is not None:
            raise InputError("A lazy frame must hold its labels and its test rows itself.")
        with blaming("frame"):
            yield summary_sources.unseen(engine_table("frame", items[0]), options, slices)
        return
    found = [large.listings(items), large.listings(tests)]
    are_paths = all(large.listings([item]) for item in (*items, *tests))
    if are_paths and files["labels"] is None and large.needs_engine([*found[0], *found[1]]):
        main, test = ({large.sample_of(one): one for one in large.scan_all(connection, held)} for held in found)
        # A value to narrow by may be missing from the sample.
        loaded = load_or_ask(files_for(list(main), replace(options, where=None), test=list(test)))
        if not any(reading.labels for reading in loaded.readings.values()):
            for reading in loaded.readings.values():
                with blaming(reading.table.name):
                    yield summary_sources.in_engine((main | test)[reading.file.table], reading, options, slices)
            return
    yield from _in_memory(connection, load_or_ask(open_files(data, options, **files)), slices)


def _in_memory(connection: Any, loaded: Loaded, slices: Sequence[str]) -> Iterator[Counted]:
    readings = [
        reading for reading in loaded.readings.values() if any(reading.file.id == one.id for one in loaded.used)
    ]
    if not readings:
        raise InputError("A summary is of a table of predictions, and not of boxes or roads.")
    for reading in readings:
        with blaming(reading.table.name):
            yield summary_sources.in_memory(connection, reading, reading.file.options, slices)


def _counts(source: Counted, score: str) -> pd.DataFrame:
    value, is_weighted = nw.col(source.scores[score]), "weight" in source.frame.collect_schema()
    frame = source.frame.with_columns(score=nw.when(nw.col("weight") > 0).then(value) if is_weighted else value)
    counts = count_by_score(frame, list(source.keys.values()), is_lower=score in source.lower)
    if is_weighted and ((counts["lightest"] < 0).any() or np.isinf(counts["mass"].astype(float)).any()):
        raise InputError("Weights can't be negative or infinite, and some are.")
    if not len(counts):
        raise InputError("It has no rows of data.")
    return counts.sort_values(list(source.keys.values())[1:], kind="stable", ignore_index=True)


def _pieces(source: Counted, score: str, slices: Sequence[str], notes: list[str]) -> Iterator[_Piece]:
    """The counts are a table of predictions themselves, so the loader splits them into models and parts."""
    counts = _counts(source, score)
    columns = [Column(name, arrow_column(counts[key])) for name, key in source.keys.items()]
    score_name, count_name = free_name(score, source.keys), free_name("rows", [*source.keys, score])
    columns += [Column(score_name, arrow_column(counts["lowest"])), Column(count_name, arrow_column(counts["rows"]))]
    table = Table(source.path, columns)
    fixed = {"scores": (score_name,), "count": count_name, "weight": "", "id": "", "unit": "", "fold": ""}
    schema = propose(table, source.options.updated(fixed)).schema
    notes.append(
        f"The label is {quoted(schema.label.name)}, and {quoted(schema.label.positive)} is the positive class."
    )
    kept = {source.keys[column.name]: column.name for column in map(table.column, slices)}
    if source.fold and FOLD not in kept.values():
        kept.setdefault(source.keys[source.fold], FOLD)
    for part, predictions in split_up(table, schema).items():
        for model in _in_file_order(predictions.binary().models, source, schema.model_columns):
            name = f"{model.name} {score}" if schema.model_columns and len(source.scores) > 1 else model.name
            if (
                dropped := model.rows.of_offered(counts["rows"].to_numpy()).sum()
                - model.rows.of(counts["rows"].to_numpy()).sum()
            ):
                notes.append(
                    f"Left out {plural(dropped, 'row')} for {quoted(name)}, with no usable label, score or weight."
                )
            used = counts.iloc[model.rows.in_table(np.arange(len(model.rows)))].assign(
                label=model.labels.astype(np.int8)
            )
            rows = to_edges(used, ["label", *kept])[[*_OWN_COLUMNS[1:], EFFECTIVE_CASES, *kept]].rename(columns=kept)
            yield _Piece(name, bool(schema.model_columns), part, rows.assign(**{SCORE_DIRECTION: model.direction}))


def _in_file_order(models: Sequence[BinaryModel], source: Counted, columns: Sequence[str]) -> list[BinaryModel]:
    def first_row(model: BinaryModel) -> int:
        if source.rows is None or not columns:
            return 0
        row = int(model.rows.in_table(np.array([0]))[0])
        held = np.logical_and.reduce(
            [source.rows[name].holds(model.rows.table[name].text[row].as_py()) for name in columns]
        )
        return int(held.argmax()) if held.any() else len(held)

    return sorted(models, key=first_row)


def _assembled(
    sources: Sequence[Counted],
    pieces: Sequence[Sequence[_Piece]],
    on: str | None,
    renamed: Mapping[str, str | None],
    notes: list[str],
) -> pd.DataFrame:
    whole_files = file_parts([File(Table(source.path, []), source.options) for source in sources])
    pieces = [
        [replace(one, part=one.part or part) for one in held] for held, part in zip(pieces, whole_files, strict=True)
    ]
    parts = [part for part in dict.fromkeys(one.part for held in pieces for one in held) if part != WHOLE] or [WHOLE]
    wanted = matching_parts(parts, on) if on else [part for part in parts if names.part_named(part) != TRAIN] or parts
    if not wanted:
        raise InputError(f"No rows are those of {quoted(on)}.", option="on", candidates=parts)
    if aside := [part for part in parts if part not in wanted]:
        notes.append(f"Left out the rows of {listing(aside)}.")
    frames = []
    for part in wanted:
        members = [
            (one.path, [piece for piece in held if piece.part in (part, WHOLE)])
            for one, held in zip(sources, pieces, strict=True)
        ]
        members = [(path, held) for path, held in members if held]
        titles = model_names(
            [(path, [one.name for one in held], held[0].by_column) for path, held in members], is_split=any(whole_files)
        )
        limits.refuse_above(sum(map(len, titles)), limits.MODELS, "models")
        for (_, held), named in zip(members, titles, strict=True):
            for piece, title in zip(held, named, strict=True):
                split = {free_name("split", piece.rows.columns): part} if len(wanted) > 1 else {}
                if (name := renamed.get(title, title)) is not None:
                    frames.append(piece.rows.assign(model=name, **split))
    summary = pd.concat(frames, ignore_index=True)
    summary = summary.drop(columns=SCORE_DIRECTION) if (summary[SCORE_DIRECTION] == "higher").all() else summary
    if np.allclose(summary[EFFECTIVE_CASES], summary[SAMPLE_WEIGHT], rtol=1e-9, atol=0):
        summary = summary.drop(columns=EFFECTIVE_CASES)
    summary = summary[[*_OWN_COLUMNS, *(name for name in summary.columns if name not in _OWN_COLUMNS)]]
    summary.attrs["part"] = default_part(wanted, choosing=False)[0] if len(wanted) > 1 else None
    return summary
