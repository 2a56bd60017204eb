"""A matrix of two columns beside two classes: the output of `predict_proba`, or two models by mistake."""

import math

import numpy as np
import pyarrow as pa

from cutline.core.arrays import Array, evenly
from cutline.core.sweep import Sweep
from cutline.data.table import Column
from cutline.errors import InputError

_ROWS, _STANDARD_ERRORS = 5_000, 3


def has_two_columns(scores: pa.ChunkedArray) -> bool:
    kind = scores.type
    is_whole = scores.num_chunks == 1 and not scores.null_count and pa.types.is_fixed_size_list(kind)
    return bool(is_whole and kind.list_size == 2 and pa.types.is_floating(kind.value_type))


def as_matrix(scores: pa.ChunkedArray) -> Array:
    return np.asarray(scores.chunk(0).flatten().to_numpy(zero_copy_only=False).reshape(-1, 2))


def are_probabilities(scores: pa.ChunkedArray) -> bool:
    """Whether the two columns are probabilities that add up to 1, so that one of them is enough."""
    pairs = evenly(as_matrix(scores), _ROWS)
    return not ((pairs < 0).any() or (np.abs(pairs[:, 0] + pairs[:, 1] - 1) > 0.011).any())


def refuse_two_models(name: str, scores: pa.ChunkedArray, label: Column) -> None:
    """The scores of two classes rank the rows in opposite ways. Two columns that rank them alike are two models."""
    rows = evenly(np.arange(len(scores)), _ROWS)
    pairs = as_matrix(scores)[rows]
    known = ~np.isnan(pairs).any(axis=1)
    flags = label.holds(label.classes[0])[rows][known]
    gini = [2 * Sweep(flags, column).roc_auc - 1 for column in pairs[known].T]
    chance = _STANDARD_ERRORS * math.sqrt((len(flags) + 1) / max(1, 3 * flags.sum() * (~flags).sum()))
    is_unit = not ((pairs < 0) | (pairs > 1)).any()
    if gini[0] * gini[1] > 0 and (is_unit or min(map(abs, gini)) > chance):
        raise InputError(
            f"Both columns of `{name}` rise with the same class. If they are two models, give them as a dict. If "
            "each is the score of a class, in which order are they?",
            option="classes",
        )
