"""Figures of a ROC curve's shape. The curve is its vertices from (0, 0) to (1, 1), joined by straight lines."""

from typing import NamedTuple

import numpy as np

from cutline.core.arrays import Array

MAX_FPR = 0.1


class Roc(NamedTuple):
    """One curve, or one in each row."""

    fpr: Array
    tpr: Array

    def figures(self, max_fpr: float = MAX_FPR) -> dict[str, Array]:
        """By their keys in AREA_METRICS."""
        return {
            "partial_roc_auc": self._partial_auc(max_fpr),
            "ks": np.abs(self.tpr - self.fpr).max(axis=-1),
            "equal_error_rate": _first_reaching(1, self.fpr + self.tpr, self.fpr),
        }

    def _partial_auc(self, max_fpr: float) -> Array:
        """Rescaled so that chance is 0.5 and perfect is 1 (McClish, 1989), as scikit-learn does."""
        end = int((self.fpr >= max_fpr).argmax(axis=-1).max()) + 1
        fpr, tpr = self.fpr[..., :end], self.tpr[..., :end]
        last = _first_reaching(max_fpr, fpr, tpr)[..., None]
        area = np.trapezoid(np.minimum(tpr, last), np.minimum(fpr, max_fpr))
        chance = max_fpr**2 / 2
        return np.asarray((1 + (area - chance) / (max_fpr - chance)) / 2)


def _first_reaching(level: float, x: Array, y: Array) -> Array:
    """`y` where the rising `x` first reaches `level`, on the line between two vertices. `np.interp` takes one row."""
    after = (x >= level).argmax(axis=-1, keepdims=True)
    (x0, x1), (y0, y1) = ([np.take_along_axis(one, at, -1)[..., 0] for at in (after - 1, after)] for one in (x, y))
    return np.asarray(y0 + (y1 - y0) * (level - x0) / (x1 - x0))
