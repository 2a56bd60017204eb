"""Labels that come in a file of their own."""

import itertools
import weakref
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.core.arrays import Array
from cutline.data import cells
from cutline.data.notes import Note
from cutline.data.schema import Join
from cutline.data.table import INDEX, Column, Matched, Table, base_name, free_name
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.profile import (
    codes_of,
    combined,
    id_candidates,
    is_named_id,
    is_row_number,
    label_set_codes,
    sample_rows,
)
from cutline.wording import listing, plural, quoted

Pair = tuple[Column, Column]


def _keys(columns: Sequence[Column], *, loose: bool) -> pa.ChunkedArray:
    texts = [column.text for column in columns]
    if loose:
        # An id that went through a spreadsheet loses its zeros, and one that went through floats gains ".0".
        pattern = r"^(?:.*[/\\])?0*(.+?)(?:\.0|\.[a-z][a-z0-9]{1,3})?$"
        texts = [pc.replace_substring_regex(pc.utf8_lower(text), pattern, r"\1") for text in texts]
    return texts[0] if len(texts) == 1 else pc.binary_join_element_wise(*texts, pa.scalar("\0", pa.large_string()))


def _overlap(pair: Pair, *, loose: bool) -> float:
    """The share of a sample of the shorter column that the longer one holds too."""
    shorter, longer = sorted(pair, key=len)
    sample = pc.unique(_keys([shorter.take(sample_rows(len(shorter)))], loose=loose).drop_null())
    keys = _keys([longer], loose=loose)
    return len(pc.unique(keys.filter(pc.is_in(keys, sample)))) / max(1, len(sample))


def _candidates(table: Table, labels: Sequence[str]) -> list[Column]:
    plain = [one for one in table.columns if one.is_plain and one.name not in labels and not one.is_fractional]
    likely = id_candidates(plain)
    varied = [one for one in plain if one not in likely and not names.says(one.name, names.OUTPUT) and one.is_unique]
    return [*likely, *varied][:6]


def propose_join(scores: Table, labels: Table, label_columns: tuple[str, ...], asked: str | None) -> Join:
    """Ids are matched by their values, whatever their names. Row order serves only where there are none."""
    here, there = _candidates(scores, label_columns), _candidates(labels, label_columns)
    if asked:
        left, right = scores.find(asked), labels.find(asked)
        if not (left or right):
            raise InputError(f"Neither file has a column {quoted(asked)}.", option="id", candidates=scores.names)
        here, there = [left] if left else here, [right] if right else there
    pairs = [] if asked == "" else [(left, right) for left in here for right in there]
    shared = [
        (column, other)
        for column in scores.columns
        if (other := labels.find(column.name)) and other.name not in (*label_columns, INDEX)
        if column.is_plain and other.is_plain and not other.is_fractional and asked != ""
    ]
    found = _best_pair(pairs, is_asked=bool(asked))
    if (
        asked != ""
        and not (found and found[0][1].is_unique)
        and (keys := _composite_key(scores, labels, label_columns))
    ):
        return Join(tuple((left.name, right.name) for left, right in keys), label_columns)
    if found and (found[0][1].is_unique or not found[0][0].text.equals(found[0][1].text)):
        (left, right), loose = found
        return Join(((left.name, right.name),), label_columns, loose)
    if asked and not found:
        cause = f"No column of the other file holds the values of {quoted(asked)}."
        raise InputError(cause, option="id", candidates=[*scores.names, ""])
    if not found:
        _refuse_row_order(scores, labels, pairs, shared)
    return Join((), label_columns)


def _composite_key(scores: Table, labels: Table, label_columns: Sequence[str]) -> Sequence[Pair]:
    """The fewest pairs of columns that together tell the labels' rows apart, and match most of the scores' rows."""

    def usable(table: Table) -> list[Column]:
        found = [one for one in table.columns if one.is_plain and not one.is_fractional and one.name != INDEX]
        return [one for one in found if one.name not in label_columns and not names.says(one.name, names.OUTPUT)][:12]

    def likeness(pair: Pair) -> float:
        first, second = (column.keys[1] for column in pair)
        shared = len(first.filter(pc.is_in(first, second)))
        return 2 * (pair[0].name == pair[1].name) + shared / max(1, len(first), len(second))

    pairs = sorted(itertools.product(usable(scores), usable(labels)), key=likeness, reverse=True)
    pairs = [pair for pair in pairs[:8] if likeness(pair) >= 0.5]
    rows = sample_rows(len(scores))
    for number in range(2, 5):
        shares = {}
        for keys in itertools.combinations(pairs, number):
            here, there = zip(*keys, strict=True)
            if len(set(here)) == len(set(there)) == number and combined(codes_of(there))[1] == len(labels):
                sample = _keys([column.take(rows) for column in here], loose=False)
                shares[keys] = pc.mean(pc.is_in(sample, _keys(there, loose=False).combine_chunks())).as_py()
        best = [keys for keys, share in shares.items() if share == max(shares.values()) >= 0.5]
        if best and not all(left.name == right.name for left, right in best[0]):
            # Columns that hold the same values, as the two ends of a pair do, could be matched either way round.
            sides = [set(itertools.chain(*keys)) for keys in best]
            if sides.count(sides[0]) > 1:
                cause = f"{listing(left.name for left, _ in best[0])} match the labels' ids in several ways."
                raise InputError(f"{cause} Give them the same names in both files.", option="id", candidates=[""])
        if best:
            return best[0]
    return ()


def _best_pair(pairs: list[Pair], *, is_asked: bool) -> tuple[Pair, bool] | None:
    """The columns whose values match, and whether they do so only loosely."""

    def names_agree(pair: Pair) -> bool:
        first, second = (set(names.words(column.name)) for column in pair)
        return first == second or bool((first & second) - names.ID) or all(map(is_named_id, pair))

    def matches(pair: Pair, share: float) -> bool:
        if names_agree(pair) or is_asked:
            return share > 0
        # Small whole numbers, such as ages, are found among numbered ids by chance.
        return share >= 0.5 and (not pair[0].is_number or all(column.is_unique for column in pair))

    pairs = [pair for pair in pairs if is_asked or _says_more_than_order(pair)]
    shares = {pair: _overlap(pair, loose=False) for pair in pairs}
    loosely = {pair: _overlap(pair, loose=True) for pair in pairs} if max(shares.values(), default=1) < 1 else shares
    found = [pair for pair in pairs if matches(pair, max(shares[pair], loosely[pair]))]

    def merit(pair: Pair) -> tuple[bool, bool, bool, bool, float]:
        share = max(shares[pair], loosely[pair])
        return share >= 0.5, pair[1].is_unique, not any(map(is_row_number, pair)), names_agree(pair), share

    best = max(found, key=merit, default=None)
    if best is None:
        return None
    stays_distinct = loosely[best] > shares[best] and len(pc.unique(_keys([best[1]], loose=True).drop_null())) == len(
        best[1].keys[1]
    )
    return best, stays_distinct


def _says_more_than_order(pair: Pair) -> bool:
    """A frame's index that only counts its rows is no id, unless the other file holds some of those rows."""
    counting = [column for column in pair if is_row_number(column)]
    if len(counting) == 2:
        is_same = pair[0].name == pair[1].name != INDEX or len(pair[0]) != len(pair[1])
        return is_same and pair[0].numbers[0] == pair[1].numbers[0] and INDEX not in (pair[0].name, pair[1].name)
    return not counting or counting[0].name != INDEX or len(counting[0]) > min(map(len, pair))


def _refuse_row_order(scores: Table, labels: Table, pairs: list[Pair], shared: list[Pair]) -> None:
    file = quoted(base_name(labels.name))
    if len(scores) != len(labels):
        named = [pair for pair in pairs if all(is_named_id(one) and one.name != INDEX for one in pair)]
        if not named:
            cause = f"It has {len(scores):,} rows, {file} has {len(labels):,}, and they share no id column."
            raise InputError(cause, option="id", candidates=[left.name for left, _ in pairs])
        pairs = named
    for left, right in [*pairs, *shared]:
        if left.text.equals(right.text) or (is_row_number(left) and is_row_number(right) and left.name != right.name):
            continue
        is_shuffled = INDEX in (left.name, right.name) and _overlap((left, right), loose=False) >= 0.9
        are_ids = all(one.name != INDEX and (is_named_id(one) or one.is_unique) for one in (left, right))
        if (
            is_shuffled
            or (left, right) in shared
            or (are_ids and (left.is_number == right.is_number or (is_named_id(left) and is_named_id(right))))
        ):
            first, second = (listing(column.text.slice(0, 3).to_pylist()) for column in (left, right))
            cause = (
                f"Its {quoted(left.name)} ({first}) has other values than {quoted(right.name)} in {file} ({second}), "
                "or has them in another order. Is it an id? With none, rows are matched by their order."
            )
            raise InputError(cause, option="id", candidates=[left.name, ""])


def matching_rows(scores: Table, labels: Table, join: Join) -> tuple[Array, Array]:
    """For each row of the scores, its row among the labels or -1; and the rows of ids whose labels disagree."""
    if not join.keys:
        if len(scores) != len(labels):
            raise InputError(f"It has {len(scores):,} rows, and its labels have {len(labels):,}.", option="id")
        return np.arange(len(scores)), np.array([], dtype=int)
    here, there = ([table[pair[side]] for pair in join.keys] for side, table in enumerate((scores, labels)))
    is_plain = len(there) == 1 and not join.loose
    codes, known = there[0].keys if is_plain else cells.distinct(_keys(there, loose=join.loose))
    named = np.flatnonzero(codes >= 0)
    first = np.full(len(known) + 1, -1)
    first[codes[named[::-1]]] = named[::-1]
    disputed = np.array([], dtype=int)
    if len(known) < len(named):
        truth = label_set_codes(map(labels.column, join.columns))
        ids, expected = codes[named], truth[first]
        differs = truth[named] != expected[ids]
        disputed = np.unique(ids[differs])
    if len(disputed) > max(3, 0.1 * len(known)):
        cause = (
            f"In {quoted(base_name(labels.name))}, {len(disputed):,} values of {quoted(there[0].name)} have several "
            "labels, so it is no id."
        )
        raise InputError(cause, option="id", candidates=labels.names)
    examples, first[disputed] = first[disputed], -1
    return first[pc.index_in(_keys(here, loose=join.loose), known).fill_null(-1).to_numpy()], examples


def joined(scores: Table, labels: Table, join: Join) -> Table:
    """The scores' rows, never more of them, with the other file's columns beside each. The label's come last."""
    rows, disputed = matching_rows(scores, labels, join)
    keys = [there for _, there in join.keys]
    if len(keys) == 1 and (rows >= 0).all() and np.bincount(rows).max(initial=0) == 1:
        scores[join.keys[0][0]].matched = Matched(weakref.ref(labels[keys[0]]), rows)
    others = [one for one in labels.columns if one.name not in (*join.columns, *keys) and not scores.find(one.name)]
    columns, indices = list(scores.columns), pa.array(rows, mask=rows < 0)
    for column in [*others, *map(labels.column, join.columns)]:
        columns.append(column.take(indices, free_name(column.name, [taken.name for taken in columns])))
    if (rows < 0).all():
        raise InputError(f"None of its ids is among those of {quoted(base_name(labels.name))}.", option="id")
    notes = (*scores.notes, *labels.notes, *join_notes(scores, labels, join, rows, disputed))
    return replace(scores, columns=columns, notes=notes, origins=(*scores.origins, *labels.origins))


def join_notes(scores: Table, labels: Table, join: Join, rows: Array, disputed: Array) -> list[Note]:
    file = quoted(base_name(labels.name))
    if not join.keys:
        return [Note(f"The labels come from {file}, matched by row order.")]
    here, there = scores[join.keys[0][0]], labels[join.keys[0][1]]
    on = listing(left if left == right else f"{left} = {right}" for left, right in join.keys)
    notes = [Note(f"The labels come from {file}, joined on {on}.")]
    lone = np.flatnonzero(rows < 0)
    if len(disputed):
        notes.append(
            Note(
                f"Left out {plural(len(disputed), 'id')} whose labels disagree.",
                listing(there.text.take(disputed[:3]).to_pylist()),
            )
        )
        lone = lone[~pc.is_in(here.text.take(lone), there.text.take(disputed).combine_chunks()).to_numpy()]
    if len(lone):
        notes.append(
            Note(
                f"{plural(len(lone), 'unmatched id')} with a score and no label.",
                listing(here.text.take(lone[:3]).to_pylist()),
            )
        )
    distinct = len(there.keys[1]) if len(join.keys) == 1 else len(labels)
    if (unused := distinct - len(disputed) - np.count_nonzero(np.bincount(rows[rows >= 0]))) > 0:
        notes.append(Note(f"{plural(unused, 'unmatched id')} with a label and no score."))
    if repeats := len(labels) - there.text.null_count - distinct:
        notes.append(Note(f"{plural(repeats, 'repeated id')} in {file}: each label counts once."))
    return notes
