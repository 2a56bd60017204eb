"""The made-up cases that the lessons need."""

import numpy as np

from cutline.core.arrays import Array, Values
from cutline.core.metrics import Counts
from cutline.data.predictions import Rows
from cutline.formats.records import read_frame
from cutline.tasks.binary import BinaryModel

# F. J. Anscombe, "Graphs in Statistical Analysis", The American Statistician 27 (1973).
_X = (10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5)
ANSCOMBE = np.array(
    [
        (_X, (8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68)),
        (_X, (9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74)),
        (_X, (7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73)),
        ((8, 8, 8, 8, 8, 8, 8, 19, 8, 8, 8), (6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.50, 5.56, 7.91, 6.89)),
    ]
)
_POSITIVES, _NEGATIVES, _AUC = 100, 900, 0.8


def line_of_best_fit(x: Array, y: Array) -> tuple[float, float, float]:
    """The slope, the intercept and the correlation."""
    slope, intercept = np.polyfit(x, y, 1)
    return float(slope), float(intercept), float(np.corrcoef(x, y)[0, 1])


def counts_with(precision: Values, recall: Values) -> Counts:
    """Counts that have this precision and this recall, both above 0."""
    return Counts(precision * recall, (1 - precision) * recall, precision * (1 - recall), np.nan)


def same_auc_models() -> list[BinaryModel]:
    """Four rankings of the same 1,000 cases, each with a ROC AUC of exactly 0.8."""
    share = (np.arange(_POSITIVES) + 0.5) / _POSITIVES
    # For each positive, the share of negatives that outscore it. The mean of that is 1 less the AUC.
    outscored = {
        "Steady": share**4,
        "Blind spot": (share > _AUC) * 1.0,
        "Fooled at the top": np.full(_POSITIVES, 1 - _AUC),
        "Sure, then guessing": np.maximum(0, (share - 0.6) / 0.4),
    }
    labels = np.arange(_POSITIVES + _NEGATIVES) < _POSITIVES
    rows, models = Rows(read_frame("lesson", {"label": labels})), []
    for colour, (name, shares) in enumerate(outscored.items()):
        above = np.round(shares * _NEGATIVES)
        above[-1] += round((1 - _AUC) * _POSITIVES * _NEGATIVES) - above.sum()
        ranks = np.append(above - 0.5, np.arange(_NEGATIVES)).argsort(kind="stable").argsort()
        models.append(
            BinaryModel(
                name=name,
                id=name,
                colour=colour,
                rows=rows,
                labels=labels,
                scores=(len(ranks) - 1 - ranks) / len(ranks),
            )
        )
    return models
