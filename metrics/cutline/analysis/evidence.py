"""Whether a choice will hold: how far chance could have moved its figures, and what to expect of new rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cutline import wording
from cutline.analysis.choosing import Choice
from cutline.analysis.text_table import TextTable
from cutline.core.arrays import Array, Interval
from cutline.core.metrics import METRICS, Metric
from cutline.core.out_of_bag import OutOfBag, pooled


@dataclass(frozen=True)
class Evidence:
    precision: Interval | None
    recall: Interval | None
    objective: Interval | None
    out_of_bag: OutOfBag | None


def _metrics(choice: Choice) -> dict[str, Metric]:
    return {"objective": choice.goal.objective, "precision": METRICS["precision"], "recall": METRICS["recall"]}


def unseen_figures(choice: Choice, left_out: Array) -> dict[str, float]:
    counts = choice.projector(pooled(left_out))
    return {part: float(metric.of(counts)) for part, metric in _metrics(choice).items()}


def evidence_for(choice: Choice, selection_bias: Mapping[str, float] | None = None) -> Evidence:
    """`selection_bias` is how much of each figure comes from this model's having been picked among others."""
    bootstrap_choices, intervals = choice.bootstrap_choices, dict[str, Interval | None]()
    unseen = unseen_figures(choice, bootstrap_choices.left_out)
    for part, metric in _metrics(choice).items():
        ends = metric.range
        unseen[part] = float(np.clip(unseen[part] - (selection_bias[part] if selection_bias else 0), *ends))
        found = choice.projector.interval(choice.sample_counts, metric.of)
        if found:
            # The figure was picked for looking good, so its range reaches as far around the fairer one.
            shift = float(np.nan_to_num(unseen[part] - metric.of(choice.counts)))
            found = max(ends[0], found[0] + min(shift, 0)), min(ends[1], found[1] + max(shift, 0))
        intervals[part] = found
    thresholds, resampled = bootstrap_choices.thresholds[~np.isnan(bootstrap_choices.values)], None
    if len(thresholds):
        low, high = map(float, np.quantile(thresholds, [0.025, 0.975], method="nearest"))
        resampled = OutOfBag(**unseen, threshold_range=choice.model.span_in_file_units((low, high)))
    return Evidence(**intervals, out_of_bag=resampled)


def evidence_table(choice: Choice, found: Evidence) -> TextTable:
    rows = {}
    for part, metric in _metrics(choice).items():
        name = metric.name + " of the flags alone" * (choice.goal.review and part == "recall")
        write, span = metric.write, metric.span(getattr(found, part))
        rows[name] = [name, write(metric.of(choice.counts)), span, write(getattr(found.out_of_bag, part, math.nan))]
    if found.out_of_bag and not choice.model.hard:
        ends = " to ".join(map(wording.exact, found.out_of_bag.threshold_range))
        rows[""] = ["Threshold", wording.exact(choice.file_threshold), ends, ""]
    seen = "In production" if choice.production else "On these rows"
    return TextTable([choice.model.name, seen, "95% range", "On unseen rows"], list(rows.values()), lists_metrics=True)


def which_to_trust(chosen_on: str | None, tested_on: str | None) -> str:
    """What to expect of new rows. The arguments name the parts of the data, if it has any."""
    caution = "A model and a threshold look best on the rows that chose them."
    if tested_on:
        return (
            f"{caution} The {tested_on} rows had no say, so expect their figures in production. “On unseen rows” is "
            f"a second estimate, from resampling the {chosen_on} rows alone."
        )
    return (
        f"{caution} “On unseen rows” chooses again many times, each time judging on rows that were left out. "
        "Expect that figure in production."
    )
