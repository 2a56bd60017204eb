"""Labels that come in a file of their own."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.core.arrays import Array
from cutline.data.options import Columns
from cutline.data.table import Column, Table, free_name
from cutline.errors import InputError, blaming
from cutline.formats.sources import base_name
from cutline.loading import names
from cutline.loading.roles import find_label, find_sides
from cutline.wording import listing, plural, quoted, with_examples


def _id_columns(scores: Table, labels: Table, asked: str | None, label: Column) -> tuple[Column, Column] | None:
    if asked == "":
        return None
    if asked:
        own, other = scores.find(asked), labels.find(asked)
        own, other = own or _only_id(scores), other or _only_id(labels)
        if own is None or other is None or not (scores.find(asked) or labels.find(asked)):
            raise InputError(f"Both files need a column {quoted(asked)}.", option="id", candidates=scores.names)
        return own, other
    shared = [
        (column, other) for column in scores.columns if (other := labels.find(column.name)) and other is not label
    ]
    shared = [pair for pair in shared if pair[1].name != "index"]
    named = [pair for pair in shared if names.is_id(pair[1].name)]
    if likely := named or [pair for pair in shared if len(pair[1].keys[1]) > 0.9 * len(labels)]:
        return max(likely, key=lambda pair: len(pair[1].keys[1]))
    own, other = _only_id(scores), _only_id(labels)
    if not (own and other):
        return None
    counting = [column for column in (own, other) if column.name == "index" and _only_counts_rows(column)]
    if not counting or own.text.equals(other.text):
        return own, other
    if len(scores) == len(labels) and pc.all(pc.is_in(own.text, other.keys[1])).as_py():
        cause = "One file's index counts its rows, and the other's is in another order. Is it an id? If not, give none."
        raise InputError(cause, option="id", candidates=[own.name])
    return None


def _only_counts_rows(column: Column) -> bool:
    return column.is_whole and column.numbers[0] in (0, 1) and bool((np.diff(column.numbers) == 1).all())


def _only_id(table: Table) -> Column | None:
    ids = [column for column in table.columns if names.is_id(column.name)]
    ids = [column for column in ids if column.name != "index"] or ids
    return ids[0] if len(ids) == 1 else None


def join_labels(scores: Table, labels: Table, options: Columns) -> tuple[Table, Columns]:
    """The scores' rows, never more of them, with the label file's columns beside each."""
    with blaming(labels.name):
        alone = Columns(label=options.label, positive=options.positive)
        label = find_label(labels, find_sides(labels, alone, []).rest, alone)
    notes = [*scores.notes, *labels.notes]
    ids = _id_columns(scores, labels, options.id, label)
    if ids:
        rows = _matching_rows(ids, labels, label, notes)
    elif len(scores) == len(labels):
        rows = np.arange(len(scores))
        notes.append(f"With no id, the labels of {quoted(base_name(labels.name))} are matched by row order.")
    else:
        cause = f"It has {len(scores):,} rows, the labels have {len(labels):,}, and they share no id column."
        raise InputError(cause, option="id", candidates=scores.names)
    # A competition's submission names its answers after the label.
    answers = [column for column in scores.columns if not names.is_id(column.name)]
    if not options.scores and answers == [scores.find(label.name)]:
        options = replace(options, scores=(answers[0].name,))
    columns, places = list(scores.columns), pa.array(rows, mask=rows < 0)
    for column in labels.columns:
        if column is label or not scores.find(column.name):
            name = free_name(column.name, [taken.name for taken in columns])
            columns.append(Column(name, column.values.take(places), column.decimal_comma))
            options = replace(options, label=name) if column is label else options
    table = replace(scores, columns=columns, notes=notes, origins=[*scores.origins, *labels.origins])
    return table, replace(options, id=ids[0].name if ids else options.id)


def _matching_rows(ids: tuple[Column, Column], labels: Table, label: Column, notes: list[str]) -> Array:
    """For each row of the scores, its row among the labels, or -1."""
    own, other = ids
    codes, known = other.keys
    named = np.flatnonzero(codes >= 0)
    file = quoted(base_name(labels.name))
    if len(known) < len(named) and own.text.equals(other.text):
        notes.append(f"The labels come from {file}, whose ids agree row for row.")
        return np.arange(len(codes))
    first = np.full(len(known) + 1, -1)
    first[codes[named[::-1]]] = named[::-1]
    values = label.categories.codes if label.categories else label.keys[0]
    disputed = np.unique(codes[named][values[named] != values[first[codes[named]]]])
    if len(disputed) > max(3, 0.1 * len(known)):
        cause = f"In {file}, {len(disputed):,} values of {quoted(other.name)} have several labels, so it is no id."
        raise InputError(cause, option="id", candidates=labels.names)
    first[disputed] = -1
    places = pc.index_in(own.text, known).fill_null(-1).to_numpy()
    if (places < 0).all():
        # An id that went through a float column comes back as 7.0.
        whole = (pc.replace_substring_regex(texts, r"^(\d+)\.0$", r"\1") for texts in (own.text, known))
        places = pc.index_in(*whole).fill_null(-1).to_numpy()
    if (places < 0).all():
        samples = [listing(column.text.slice(0, 3).to_pylist()) for column in ids]
        raise InputError(f"None of its ids ({samples[0]}) is among those of {file} ({samples[1]}).", option="id")
    notes.append(f"The labels come from {file}, joined on {quoted(own.name)}.")
    if unmatched := np.count_nonzero(places < 0):
        examples = own.text.take(np.flatnonzero(places < 0)[:3]).to_pylist()
        notes.append(
            with_examples(f"{plural(unmatched, 'unmatched id')} with a score and no label.", listing(examples))
        )
    if unused := len(known) - np.count_nonzero(np.bincount(places[places >= 0])):
        notes.append(f"{plural(unused, 'unmatched id')} with a label and no score.")
    if repeats := len(named) - len(known):
        notes.append(f"{plural(repeats, 'repeated id')} in {file}: each label counts once.")
    if len(disputed):
        examples = known.take(disputed[:3]).to_pylist()
        notes.append(with_examples(f"Left out {plural(len(disputed), 'id')} whose labels disagree.", listing(examples)))
    return np.asarray(first[places])
