"""A model's counts in production, without resting on a false alarm rate that the file is too small to show."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.records import Projection
from cutline.core.arrays import Array, Interval, Values, evenly
from cutline.core.goals import Goal
from cutline.core.metrics import OUTCOMES, Counts, PolicyCounts
from cutline.core.production import Production
from cutline.core.search import allowed_by
from cutline.core.stats.significance import metric_interval
from cutline.errors import InputError
from cutline.tasks.binary import BinaryModel

# Fewer false alarms than this don't pin their rate down.
FEW_ALARMS = 20
# Once production has more than this many times the file's negatives, a small count of false alarms takes its bound.
_MOST_EXTRAPOLATION = 1.5
_RANGED = {"flagged": "alerts", "tp": "caught", "fn": "missed", "fp": "false alarms"}
_RANGED_WITH_BANDS = {"flagged": "alerts", "reviewed.flagged": "reviews", "kept.fn": "missed", "fp": "false alarms"}


def _upper_bound(alarms: Values, negatives: float) -> Values:
    """Few false alarms become their one-sided 95% bound, but no more than `FEW_ALARMS`."""
    from scipy.special import betaincinv

    seen = np.arange(min(FEW_ALARMS, math.ceil(negatives)))
    bounds = np.minimum(betaincinv(seen + 1, negatives - seen, 0.95) * negatives, FEW_ALARMS)
    return np.maximum(alarms, np.interp(alarms, seen, bounds))


class Projector:
    """Scales a file's counts to production's volume and prevalence.

    It `is_extrapolated` where production has far more negatives than the file, in all or for each positive. A small
    count of false alarms is then replaced by its upper confidence bound.
    """

    def __init__(self, model: BinaryModel, production: Production, goal: Goal | None = None) -> None:
        self.model, self.production, sweep = model, production, model.sweep
        if production and not sweep.has_true_negatives:
            raise InputError("Detections have no total number of cases, so they can't be scaled to production.")
        if production.prevalence and not (sweep.real_cases and sweep.negatives.total):
            raise InputError("The rows are all of one class, so another share of positives can't be worked out.")
        here = sweep.at(np.inf)
        there, self.is_extrapolated = production.project(here), False
        # A volume alone changes no rate, so it must not decide whether a precision can be had.
        is_about_rates = goal and not production.prevalence and any(one.key == "precision" for one in goal.limits)
        if production and here.positives and here.negatives and not is_about_rates:
            self.is_extrapolated = bool(
                there.negatives / here.negatives > _MOST_EXTRAPOLATION * min(there.positives / here.positives, 1)
            )

    def __call__(self, counts: Counts, times: float = 1) -> Counts:
        """`times` asks what a file with that many times the negatives, at the same rates, would show."""
        if self.is_extrapolated:
            share = self.model.effective_size.per_negative * times
            negatives, reviewed = self.model.sweep.negatives.total * share, counts.reviewed.fp
            alarms = _upper_bound(counts.fp * share, negatives) / share
            if isinstance(counts, PolicyCounts) and np.any(reviewed):
                counts = replace(
                    counts, reviewed_negatives=_upper_bound(counts.kept.fp * share, negatives) / share - alarms
                )
            counts = replace(counts, fp=alarms, tn=counts.negatives - alarms)
        return self.production.project(counts)

    def uses_bound(self, counts: Counts) -> bool:
        return bool(self(counts).fp > self.production.project(counts).fp * (1 + 1e-9))

    def negatives_lacking(self, goal: Goal, thresholds: Array) -> int:
        """How many more negatives the file needs for the bound on false alarms to meet the goal, at the same rates.

        It is 0 where no number of them would be enough.
        """
        sweep = self.model.sweep
        limits = goal.limits_at_threshold
        plain = allowed_by(limits, self.production.project(sweep.at(thresholds)))
        counts, held = sweep.at(evenly(thresholds[plain], 2000)), float(sweep.negatives.total)
        lacking = bisect(
            range(10**15), False, key=lambda more: bool(np.any(allowed_by(limits, self(counts, 1 + more / held))))
        )
        return lacking % 10**15

    def interval(
        self, counts: Counts, figure: Callable[[Counts], Values], unseen: Counts | None = None
    ) -> Interval | None:
        """A chosen threshold looks too good where it was chosen, so the range also covers its `unseen` counts."""
        size = self.model.effective_size
        found = [
            metric_interval(one, lambda drawn: figure(self.production.project(drawn)), size)
            for one in filter(None, (counts, unseen))
        ]
        ends = [float(figure(self(counts))), *(end for interval in found for end in interval or ())]
        return found[0] and (min(ends), max(ends))

    def record(self, counts: Counts, unseen: Counts | None = None) -> Projection:
        expected = self(counts)
        figures: dict[str, Any] = {key: getattr(expected, key) for key in (*OUTCOMES, "flagged", "precision")}
        figures |= {f"{key}_interval": self.interval(counts, attrgetter(key), unseen) for key in _RANGED}
        return Projection(**figures, reviewed=expected.reviewed.flagged, fp_is_bound=self.uses_bound(counts))

    def ranges(self, counts: Counts, unseen: Counts | None = None) -> str:
        """A sentence on how far the expected figures could be off."""
        written = self.production.written
        spans = [
            f"{' to '.join(wording.count(written(end)) for end in ends)} {name}"
            for key, name in (_RANGED_WITH_BANDS if counts.reviewed.flagged else _RANGED).items()
            if (ends := self.interval(counts, attrgetter(key), unseen))
        ]
        period = "An average day" if self.production.volume else "Production"
        text = f"{period} could have {', '.join(spans[:-1])} and {spans[-1]} (95% ranges)."
        if self.uses_bound(counts):
            text += " Too few false alarms are seen to show their rate, so figures for production take its upper bound."
        return text
