"""What a summary counts: for each file, a frame in an engine, and the roles of its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from cutline.analysis.binning import as_number
from cutline.data.cells import THOUSANDS, is_text
from cutline.data.options import Options
from cutline.data.schema import FOLD, SAMPLE_WEIGHT
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.formats.engines import EngineTable
from cutline.loading import names
from cutline.loading.build import label_codes, positive_scores
from cutline.loading.reading import Reading
from cutline.loading.roles import unit_candidates
from cutline.loading.rules import condition_column
from cutline.wording import quoted

_ONE_SCORE = "A summary needs one number a row, the score of one class. Pick or work that out first."

# More would crowd the scores out of a summary.
_MOST_FOLDS = 20


@dataclass(frozen=True)
class Counted:
    """`keys` and `scores` map real names to the frame's. The first key is the label, and `options` read the counts.

    The frame has a column "weight" unless each row is one independent case. Where rows are weighted or share units,
    it also has "square": each row's part in the variance of the total weight, if the rows of a unit are all alike.
    """

    path: str
    frame: nw.LazyFrame[Any]
    keys: dict[str, str]
    scores: dict[str, str]
    options: Options
    lower: tuple[str, ...]
    # Some of the rows, in their order, where that is known.
    rows: Table | None = None
    # The key that holds the folds, which a comparison must allow for.
    fold: str | None = None


def _with_weights(
    frame: nw.LazyFrame[Any], weight: bool, count: bool, unit: str | None, apart: Sequence[str]
) -> nw.LazyFrame[Any]:
    """From the columns "importance" and "cases", where they exist. A unit is taken within each value of `apart`."""
    importance, cases = nw.col("importance") if weight else nw.lit(1.0), nw.col("cases") if count else nw.lit(1.0)
    frame = frame.with_columns(weight=importance * cases) if weight or count or unit else frame
    shared = importance
    if unit:
        shared = nw.when(nw.col(unit).is_null()).then(importance).otherwise(nw.col("weight").sum().over(unit, *apart))
    return frame.with_columns(square=nw.col("weight") * shared) if weight or unit else frame


def _named_unit(table: Table, options: Options, found: str | None = None) -> Column | None:
    """A sample can miss that a unit repeats, so its name is enough. One that never does changes nothing."""
    if options.unit is not None:
        return table.column(options.unit, "unit") if options.unit else None
    named = [column for column in table.columns if names.is_unit(column.name) and column.is_plain]
    named = [one for one in named if not len(table) or one in unit_candidates([one])]
    return table[found] if found else min(named, key=lambda column: len(column.keys[1]), default=None)


def _fold(reading: Reading) -> str | None:
    name = reading.schema.fold
    return name if name and len(reading.table[name].classes) <= _MOST_FOLDS else None


def _positive(reading: Reading) -> str:
    schema = reading.schema
    if schema.is_summary:
        raise InputError("It is a summary already.")
    if schema.task == "multilabel" or any(
        one.form == "answer" and (not one.confidence or schema.task != "binary") for one in schema.outputs
    ):
        raise InputError(
            _ONE_SCORE, option="scores", candidates=[one.name for one in reading.table.columns if one.is_fractional]
        )
    asked = next(iter(reading.parts.values())).binary(reading.file.options.positive).positive
    return next((name for name in schema.outputs[0].classes if name.casefold() == asked.casefold()), asked)


def _key_columns(table: Table, roles: Sequence[str | None], options: Options, slices: Sequence[str]) -> list[Column]:
    narrowing = [condition_column(table, text)[0] for text in options.where or ()]
    found = [*map(table.column, filter(None, roles)), *narrowing, *(table.column(name, "slices") for name in slices)]
    if nested := [column.name for column in found[1:] if not column.is_plain]:
        raise InputError(f"{quoted(nested[0])} holds lists or images, and can't be a slice.", option="slices")
    return list(dict.fromkeys(found))


def _settled(reading: Reading, options: Options, label: str) -> Options:
    """The counts are read by the same rules as the rows, with every column's role given."""
    schema = reading.schema
    is_sure = len(schema.label.classes) > 1 or schema.outputs[0].form != "score"
    return Options(
        label=label,
        positive=_positive(reading) if is_sure else options.positive,
        ignore_label=options.ignore_label,
        lower=schema.lower if schema.lower or options.lower == () else None,
        model_column=schema.model_columns,
        split=schema.split or "",
        where=options.where,
        part=reading.file.options.part,
    )


def in_memory(connection: Any, reading: Reading, options: Options, slices: Sequence[str]) -> Counted:
    table, schema, positive = reading.table, reading.schema, _positive(reading)
    label, *others = _key_columns(
        table, [schema.label.columns[0], *schema.model_columns, schema.split, _fold(reading)], options, slices
    )
    truth = label.values
    if schema.label.form != "class" or schema.task != "binary":
        codes = label_codes(table, schema.label, list(schema.label.classes))
        truth = pa.array(schema.label.classes).take(pa.array(codes, mask=codes < 0))
    keys = {column.name: f"key{index}" for index, column in enumerate([label, *others])}
    scores = {output.name: f"score{index}" for index, output in enumerate(schema.outputs)}
    values = dict(zip(keys.values(), [truth, *(column.values for column in others)], strict=True))
    values |= {f"raw_{scores[one.name]}": positive_scores(table, one, positive) for one in schema.outputs}
    factors = {alias: name for alias, name in (("importance", schema.weight), ("cases", schema.count)) if name}
    values |= {f"raw_{alias}": table[name].numbers for alias, name in factors.items()}
    if schema.unit:
        codes = table[schema.unit].keys[0]
        values["unit"] = pa.array(codes, mask=codes < 0)
    frame = nw.from_native(connection.from_arrow(pa.table(values)))
    for name in [*scores.values(), *factors]:
        frame = as_number(frame, f"raw_{name}", name, thousands=False)
    apart = [keys[name] for name in (label.name, *schema.model_columns, schema.split) if name]
    frame = _with_weights(frame, bool(schema.weight), bool(schema.count), "unit" if schema.unit else None, apart)
    settled = _settled(reading, options, label.name)
    settled = settled if schema.task == "binary" else replace(settled, ignore_label=(), lower=())
    return Counted(table.name, frame, keys, scores, settled, schema.lower, table, _fold(reading))


def _with_number(table: EngineTable, frame: nw.LazyFrame[Any], sample: Column, alias: str) -> nw.LazyFrame[Any]:
    """The engine knows fewer spellings than the file readers do, so the first rows must read the same in both."""
    if not sample.is_plain or sample.name not in table.columns:
        raise InputError(_ONE_SCORE)
    texts = [cell for cell in sample.sample if cell.strip()] if is_text(sample.values) else []
    thousands = (
        bool(texts) and not table.decimal_comma and all(re.match(THOUSANDS, text) for text in texts if "," in text)
    )
    if texts:
        head = Column(sample.name, pa.chunked_array([texts]), sample.decimal_comma)
        probe = as_number(nw.from_native(pa.table({"text": texts})).lazy(), "text", "number", thousands=thousands)
        read = probe.collect()["number"].to_numpy()
        if len(unlike := np.flatnonzero((read != head.numbers) & ~np.isnan(head.numbers))):
            raise InputError(f"Save {quoted(sample.name)} as plain numbers, not as {quoted(texts[unlike[0]])}.")
    return as_number(frame, table.columns[sample.name], alias, thousands=thousands)


def _counted(
    table: EngineTable,
    keys: list[Column],
    scores: dict[str, Column],
    factors: tuple[Column | None, Column | None],
    unit: Column | None,
    slices: Sequence[str],
    options: Options,
    rows: Table | None,
) -> Counted:
    frame, aliases = table.frame, {name: f"score{index}" for index, name in enumerate(scores)}
    if unknown := [column.name for column in keys if column.name not in table.columns]:
        raise InputError(f"{quoted(unknown[0])} is inside a nested record. Save it as a column of its own.")
    for name, column in scores.items():
        frame = _with_number(table, frame, column, aliases[name])
    for factor, alias in zip(factors, ("importance", "cases"), strict=True):
        frame = _with_number(table, frame, factor, alias) if factor else frame
    named = {column.name: table.columns[column.name] for column in keys}
    apart = [alias for name, alias in named.items() if name.casefold() not in map(str.casefold, slices)]
    frame = _with_weights(
        frame, bool(factors[0]), bool(factors[1]), table.columns.get(unit.name) if unit else None, apart
    )
    return Counted(table.name, frame, named, aliases, options, options.lower or (), rows)


def in_engine(table: EngineTable, reading: Reading, options: Options, slices: Sequence[str]) -> Counted:
    """`reading` is that of a sample of the rows."""
    sample, schema, positive = reading.table, reading.schema, _positive(reading)
    scores = {}
    for output in schema.outputs:
        is_column = output.form == "score" or (output.columns[1:] and output.scale == "given")
        if not is_column or schema.label.form != "class":
            raise InputError(_ONE_SCORE)
        scores[output.name] = sample[output.columns[output.classes.index(positive) if output.classes else 0]]
    keys = _key_columns(
        sample, [schema.label.columns[0], *schema.model_columns, schema.split, _fold(reading)], options, slices
    )
    weight, count = (sample[name] if name else None for name in (schema.weight, schema.count))
    unit, settled = _named_unit(sample, options, schema.unit), _settled(reading, options, keys[0].name)
    kept = [*slices, *filter(None, [_fold(reading)])]
    return replace(_counted(table, keys, scores, (weight, count), unit, kept, settled, sample), fold=_fold(reading))


def unseen(table: EngineTable, options: Options, slices: Sequence[str]) -> Counted:
    """A lazy frame, from which no row is taken. Columns named for models or splits are judged by their counts."""
    if not (options.label and options.scores):
        option = "scores" if options.label else "label"
        raise InputError(
            "Name the label and the scores of a lazy frame.", option=option, candidates=list(table.columns)
        )
    header = table.collected([table.frame.head(0)])
    scores = {column.name: column for column in (header.column(name, "scores") for name in options.scores)}
    telling = names.MODEL_COLUMN | names.LOOSE_MODEL_COLUMN | names.LOOSE_SPLIT
    named = [
        one.name for one in header.columns if names.says_only(one.name, telling, names.FILLER | {"version", "type"})
    ]
    folds = header.column(options.fold, "fold") if options.fold else header.find(FOLD) if options.fold is None else None
    fold = folds.name if folds else None
    roles = [header.column(options.label, "label").name, *(options.model_column or ()), options.split, fold]
    keys = _key_columns(header, [*roles, *(name for name in named if name not in scores)], options, slices)
    weight = (
        header.find(SAMPLE_WEIGHT)
        if options.weight is None
        else options.weight and header.column(options.weight, "weight")
    )
    factors = weight or None, header.column(options.count, "count") if options.count else None
    kept = [*slices, *filter(None, [fold])]
    return replace(_counted(table, keys, scores, factors, _named_unit(header, options), kept, options, None), fold=fold)
