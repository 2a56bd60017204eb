"""Array types and the few array steps that every part shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# One number or an array of them: a metric serves one threshold or many.
Values = Any
Interval = tuple[float, float]


def ratio(top: Values, bottom: Values) -> Values:
    """`top / bottom`, where 0 / 0 is NaN: undefined, never 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(top, bottom)


def run_starts(ordered: Array) -> Array:
    """Where each run of equal values begins."""
    starts = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return np.flatnonzero(starts)


def evenly(values: Array, most: int) -> Array:
    """At most `most` evenly spaced elements, with the first and the last."""
    if len(values) <= most:
        return values
    return values[np.linspace(0, len(values) - 1, most).round().astype(np.intp)]
