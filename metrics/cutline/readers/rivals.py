"""A check of the guessed label against the scores. It only ever raises a question, and never picks by the result."""

import math

import numpy as np

from cutline.core.arrays import Array, evenly
from cutline.core.sweep import Sweep
from cutline.data.table import Column, Table
from cutline.loading import names

_ROWS = 20_000
_BEYOND_CHANCE = 4
_PLAIN = names.LABEL | {"y", "class", "ground", "test", "val"}


def rival_labels(table: Table, label: Column, others: list[Column], outputs: list[Column]) -> list[Column]:
    """Yes-or-no columns that may be the truth instead.

    That is so where the guess is only the model's own answer, or has a vague name and follows the scores less.
    """
    scores = [column for column in outputs if column.is_number and not column.is_whole]
    others = [column for column in others if column is not label and column.is_two_valued and len(column.classes) == 2]
    others = [column for column in others if not column.says(names.ALGORITHM | names.SPLIT)]
    if not scores or not others or (len(label.classes) != 2 and len(outputs) > 1):
        return []
    rows = evenly(np.arange(len(table)), _ROWS)
    score = scores[-1].numbers[rows]
    if len(label.classes) == 2 and label.categories and np.fmin.reduce(score) >= 0.5 and scores[-1].is_unit:
        # Such a score may be the confidence in the label, if that is an answer.
        score = np.where(label.categories.codes[rows] == 1, score, 1 - score) if len(outputs) == 1 else score
    own = _lead(label, rows, score) if len(label.classes) == 2 else 0
    if own == 1:
        return [column for column in others if 0 < _lead(column, rows, score) < 1]
    if set(names.words(label.name)) <= _PLAIN and label.says(names.LABEL | {"y"}):
        return []
    # A feature can follow the scores more than the truth does, but seldom by far.
    return [
        column
        for column in others
        if own * (1 if column.says(names.POSITIVE_CLASS) else 3) < _lead(column, rows, score) < 1
    ]


def _lead(column: Column, rows: Array, score: Array) -> float:
    """How well the score tells its two classes apart: 1 is perfectly, and 0 is no better than chance could."""
    assert column.categories
    codes = column.categories.codes[rows]
    known = (codes >= 0) & ~np.isnan(score)
    sweep = Sweep(codes[known] == 1, score[known])
    lead, pairs = abs(2 * sweep.roc_auc - 1), sweep.positives.total * sweep.negatives.total
    return lead if pairs and lead > _BEYOND_CHANCE * math.sqrt((known.sum() + 1) / (3 * pairs)) else 0
