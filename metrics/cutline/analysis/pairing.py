"""Whether two models were scored on the same cases, and which row of one is which row of the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.core.arrays import Array
from cutline.data.predictions import Rows
from cutline.data.table import INDEX
from cutline.loading import names
from cutline.tasks.binary import BinaryModel
from cutline.tasks.classes import ClassModel
from cutline.wording import listing, plural, quoted

_FEWEST_CASES, _FEWEST_UNITS = 10, 5
# The share of a class by which two summaries may differ, and still be of the same rows.
_NEGLIGIBLE = 0.001


@dataclass(frozen=True)
class Pairing:
    """`indices` are among each model's rows, or None where the models can't be paired. `how` says which, and why."""

    indices: tuple[Array, Array] | None
    how: str


def _why_no_rows_to_pair(model: BinaryModel | ClassModel) -> str | None:
    if isinstance(model, ClassModel):
        return None
    if model.is_summary:
        return "a summary has no rows to pair"
    return None if model.missed is None else "each detector draws boxes of its own"


def pair(a: BinaryModel | ClassModel, b: BinaryModel | ClassModel) -> Pairing:
    if why := _why_no_rows_to_pair(a) or _why_no_rows_to_pair(b):
        return Pairing(None, f"Not paired: {why}.")
    first, second = a.rows, b.rows
    same_rows = first.table is second.table and np.array_equal(first.offered, second.offered)  # type: ignore[arg-type]
    by_id = None if same_rows else _by_id(first, second)
    in_order = same_rows or np.array_equal(_offered_labels(first), _offered_labels(second))
    has_real_ids = all(rows.id and rows.id.name != INDEX and names.is_id(rows.id.name) for rows in (first, second))
    if by_id is not None and first.id and len(by_id[0]) and _agree(a, b, by_id):
        indices, how = by_id, f"Paired by {quoted(first.id.name)}"
    elif in_order and (same_rows or not has_real_ids) and _agree(a, b, indices := _by_order(first, second)):
        how = "Paired row for row" if same_rows else "Paired by row order, since the labels agree row for row"
    elif by_id is not None and has_real_ids:
        why = "their labels or weights disagree on the same ids" if len(by_id[0]) else "they share no ids"
        return Pairing(None, f"Not paired: {why}.")
    elif repeats := _repeated_ids(a) or _repeated_ids(b):
        return Pairing(None, f"Not paired: {repeats}, so it is unclear which rows belong together.")
    else:
        return Pairing(None, "Not paired: they were scored on different rows, or in another order with no id to match.")
    if len(indices[0]) < max(len(first), len(second)):
        return Pairing(indices, f"{how}, on the {plural(len(indices[0]), 'row')} that both have.")
    return Pairing(indices, f"{how}, on {plural(len(indices[0]), 'row')}.")


def _repeated_ids(model: BinaryModel | ClassModel) -> str | None:
    """A clause that counts them, with examples. The loader takes an id that repeats for the unit."""
    if (column := model.rows.id or model.rows.unit) is None:
        return None
    codes, texts = column.keys
    if not len(repeated := np.flatnonzero(np.bincount(model.rows.of(codes) + 1)[1:] > 1)):
        return None
    examples = listing(texts.take(repeated[:3]).to_pylist())
    values = f"{plural(len(repeated), 'value')} of {quoted(column.name)}"
    return f"{quoted(model.name)} has several rows for {values} ({examples})"


class SharedRows[Paired: (BinaryModel, ClassModel)]:
    """`models` are on the cases that all of them have, in one order. If they can't be paired, they stay as they are.

    Where their rows differ, `note` says which they are ranked on.
    """

    is_paired = False
    note = ""

    def __init__(self, models: Sequence[Paired]) -> None:
        self.models: list[Paired] = list(models)
        first, *others = models
        if all(other.rows.table is first.rows.table and other.rows.index is first.rows.index for other in others):
            self.is_paired = True
            return
        found: list[tuple[Array, Array]] = [rows for other in others if (rows := pair(first, other).indices)]
        times_found = np.bincount(
            np.concatenate([np.empty(0, int), *(own for own, _ in found)]), minlength=len(first.rows)
        )
        is_shared: Array = times_found == len(others)
        if not is_shared.any():
            if all(_why_no_rows_to_pair(model) is None for model in models):
                self.note = (
                    "No rows can be paired across all the models. So each is ranked on its own rows, which may be "
                    "easier or harder than the others’."
                )
            return
        indices = [np.flatnonzero(is_shared), *(theirs[is_shared[own]] for own, theirs in found)]
        self.models, self.is_paired = [model.take(rows) for model, rows in zip(models, indices, strict=True)], True
        if (count := len(indices[0])) < (most := max(len(model.rows) for model in models)):
            self.note = (
                f"The models have different rows, so they are ranked on the {plural(count, 'row')} that they share, "
                f"of up to {most:,}."
            )

    @property
    def are_fewer(self) -> bool:
        """Whether some model has been cut down to them."""
        return self.is_paired and bool(self.note)


def _offered_labels(rows: Rows) -> Array:
    return np.array([]) if rows.table_labels is None else rows.of_offered(rows.table_labels)


def _agree(a: BinaryModel | ClassModel, b: BinaryModel | ClassModel, indices: tuple[Array, Array]) -> bool:
    truths, weights = [], []
    for model, rows in zip((a, b), indices, strict=True):
        truth = model.labels[..., rows]
        if isinstance(model, ClassModel) and truth.ndim == 1:
            known = list(dict.fromkeys(name.casefold() for other in (a, b) for name in getattr(other, "classes", ())))
            truth = np.array([known.index(name.casefold()) for name in model.classes])[truth]
        truths.append(truth)
        weights.append(1 if model.rows.weights is None else model.rows.weights[rows])
    return bool(len(indices[0]) and np.array_equal(truths[0], truths[1]) and np.all(weights[0] == weights[1]))


def _by_order(first: Rows, second: Rows) -> tuple[Array, Array]:
    """Among rows offered in the same order, those that neither model left out."""
    if first.index is second.index and first.offered is second.offered:
        return (every := np.arange(len(first))), every
    places = []
    for rows in (first, second):
        place = np.full(len(rows.table), -1)
        place[rows.in_table(np.arange(len(rows)))] = np.arange(len(rows))
        places.append(rows.of_offered(place))
    kept = (places[0] >= 0) & (places[1] >= 0)
    order = places[0][kept].argsort(kind="stable")
    return places[0][kept][order], places[1][kept][order]


def _by_id(first: Rows, second: Rows) -> tuple[Array, Array] | None:
    if first.id is None or second.id is None:
        return None
    if (own := first.id.matched) and (other := second.id.matched) and own.among is other.among:
        places = np.full(max(own.rows.max(), other.rows.max()) + 1, -1)
        places[second.of(other.rows)] = np.arange(len(second))
        return _found_rows(places[first.of(own.rows)])
    # In repeated cross-validation, an id comes once in each fold.
    for with_fold in (False, True) if first.fold and second.fold else (False,):
        keys = [_keys(rows, with_fold=with_fold) for rows in (first, second)]
        if keys[0].equals(keys[1]):
            return np.arange(len(first)), np.arange(len(first))
        if all(len(pc.unique(ids.drop_null())) == len(ids) - ids.null_count for ids in keys):
            return _found_rows(pc.index_in(keys[0], keys[1], skip_nulls=True).fill_null(-1).to_numpy())
    return None


def _found_rows(found: Array) -> tuple[Array, Array]:
    """From each row's place among another model's, or -1: the rows that have one, and those places."""
    return np.flatnonzero(found >= 0), found[found >= 0]


def _keys(rows: Rows, *, with_fold: bool) -> pa.ChunkedArray:
    assert rows.id
    keys = rows.id.text
    if with_fold and rows.fold:
        keys = pc.binary_join_element_wise(keys, rows.fold.text, pa.scalar("\0", pa.large_string()))
    return keys if rows.index is None else keys.take(rows.index)


def why_no_winner(models: Sequence[BinaryModel]) -> str | None:
    """The reason why a test between these models can't be trusted whatever its p-value, or None if it can."""
    counts = [model.sweep.at(np.inf) for model in models]
    sizes = np.array([(one.positives, one.negatives) for one in counts])
    if any(model.is_summary for model in models) and not np.allclose(sizes, sizes[0], rtol=_NEGLIGIBLE):
        return "they were scored on different rows, which a summary can't match up"
    if any(model.effective_size.freedom + 1 < _FEWEST_UNITS for model in models):
        return f"a class has fewer than {_FEWEST_UNITS} units"
    cases = [model.effective_size.of(one) for model, one in zip(models, counts, strict=True)]
    if any(round(one.positives) < _FEWEST_CASES or np.round(one.negatives) < _FEWEST_CASES for one in cases):
        return f"a class has fewer than {_FEWEST_CASES} independent cases"
    return None
