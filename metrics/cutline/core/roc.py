"""Figures of a ROC curve's shape. The curve is its vertices from (0, 0) to (1, 1), joined by straight lines."""

from typing import NamedTuple

import numpy as np

from cutline.core.arrays import Array

MAX_FPR = 0.1


class Roc(NamedTuple):
    fpr: Array
    tpr: Array

    def figures(self, max_fpr: float = MAX_FPR) -> dict[str, float]:
        """By their keys in AREA_METRICS."""
        return {
            "partial_roc_auc": self._partial_auc(max_fpr),
            "ks": float(np.abs(self.tpr - self.fpr).max()),
            "equal_error_rate": float(np.interp(1, self.fpr + self.tpr, self.fpr)),
        }

    def _partial_auc(self, max_fpr: float) -> float:
        """Rescaled so that chance is 0.5 and perfect is 1 (McClish, 1989), as scikit-learn does."""
        end = int(self.fpr.searchsorted(max_fpr))
        last = np.interp(max_fpr, self.fpr[end - 1 : end + 1], self.tpr[end - 1 : end + 1])
        area = np.trapezoid(np.append(self.tpr[:end], last), np.append(self.fpr[:end], max_fpr))
        chance = max_fpr**2 / 2
        return float((1 + (area - chance) / (max_fpr - chance)) / 2)
