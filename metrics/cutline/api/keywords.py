"""Names a keyword whose value is of the wrong type."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from cutline.errors import InputError

_NUMBERS = (
    *("threshold", "max_fpr", "iou", "min_recall", "min_precision", "min_specificity", "budget", "confidence"),
    *("cost_fp", "cost_fn", "cost_tp", "cost_tn", "cost_review", "current_threshold", "prevalence", "volume"),
)


def refuse_wrong_types(given: Mapping[str, Any]) -> None:
    for name in _NUMBERS:
        if isinstance(value := given.get(name), str | bytes | list | tuple):
            raise InputError(f"`{name}` takes one number, and not a {type(value).__name__}.")
    if isinstance(given.get("lower"), bool):
        raise InputError('`lower` takes the names of the models whose low scores are positive, such as "y_score".')
    if not isinstance(given.get("output"), str | PathLike | None):
        raise InputError("`output` takes a path. Here, give arrays by name, as `y_true=` and `y_score=`.")
