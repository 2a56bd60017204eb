"""A model's counts at any thresholds, with a review band and with the amounts that it misses."""

from typing import Any

import numpy as np

from cutline.core.goals import Costs
from cutline.core.metrics import Counts, PolicyCounts
from cutline.core.sweep import Tally
from cutline.errors import InputError
from cutline.tasks.binary import BinaryModel


class Counter:
    """Thresholds are the model's own, which rise towards flagging less."""

    def __init__(self, model: BinaryModel, costs: Costs | None = None) -> None:
        self.model = model
        self.amounts = _amounts(model, costs.amount) if costs and costs.amount else None

    def priced(self, counts: Counts, thresholds: Any) -> Counts:
        if self.amounts is None:
            return counts
        return PolicyCounts(**vars(counts), missed_amount=self.amounts.total - self.amounts.at_or_above(thresholds))

    def at(self, thresholds: Any, review_from: float | None = None) -> Counts:
        counts = self.priced(self.model.sweep.at(thresholds), thresholds)
        return counts if review_from is None else PolicyCounts.of(counts, self.at(review_from))

    def flagging_nothing(self) -> Counts:
        return PolicyCounts(
            **vars(self.model.sweep.counts(0, 0)), missed_amount=self.amounts.total if self.amounts else 0
        )


def _amounts(model: BinaryModel, name: str) -> Tally:
    """The positives' amounts, summed from the highest score down."""
    if model.missed is not None or model.is_summary:
        raise InputError("An amount for each row needs the rows, which summaries and detections don't have.")
    table = model.rows.table
    column = table.column(name, "amount")
    positives = np.flatnonzero(model.labels)
    amounts = column.numbers[model.rows.in_table(positives)].astype(float)
    unusable = np.flatnonzero(~(np.isfinite(amounts) & (amounts >= 0)))
    if len(unusable):
        cells = table.describe_cells(column, model.rows.in_table(positives[unusable]))
        raise InputError(f"Each real case needs an amount of 0 or more: {cells}.")
    return Tally(
        model.scores[positives], amounts if model.rows.weights is None else amounts * model.rows.weights[positives]
    )
