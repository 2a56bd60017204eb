"""From a goal to one model's threshold, and how that fares when it is chosen again on resampled rows."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.counting import Counter
from cutline.analysis.goal_sentences import figure_for, in_sentence, level_of, phrase, shortfall
from cutline.analysis.projection import Projector
from cutline.core.arrays import Array, Interval, Values, evenly
from cutline.core.goals import Goal
from cutline.core.guarantees import guarantee_for
from cutline.core.metrics import Counts
from cutline.core.out_of_bag import BootstrapChoices, bootstrap_search, pooled, split_blocks, split_counts
from cutline.core.production import Production
from cutline.core.search import Search
from cutline.core.stats.bootstrap import bins_by_block, class_bins
from cutline.core.sweep import Cuts
from cutline.core.thresholds import landmarks
from cutline.errors import InputError
from cutline.policy.rule import Cutoff
from cutline.tasks.binary import BinaryModel

# Thresholds whose objective is within this share of the best are about as good.
NEAR_BEST = 0.02
_CURVE_POINTS = 500


class Choice:
    """One model's threshold for a goal, and with bands its `review_from`. `counts` are in production's terms.

    `candidates` is the number of choices that a guarantee must cover together, this one among them.
    """

    def __init__(self, model: BinaryModel, goal: Goal, production: Production, candidates: int = 1) -> None:
        self.model, self.goal, self.production, sweep = model, goal, production, model.sweep
        self.projector, self.counter = Projector(model, production, goal), Counter(model, goal.costs)
        self._refuse_unfit_model()
        guarantee = guarantee_for(goal, production, sweep.at(np.inf), model.effective_size, candidates)
        self.search = Search(goal, self.projector, guarantee)
        self.cuts = self._cuts()
        upper, lower, is_met = self.search.best(self.cuts.counts)
        if not is_met:
            raise InputError(self._why_unmet())
        self.threshold = self._shown(self.cuts.thresholds[upper])
        self.review_from = self._shown(self.cuts.thresholds[lower]) if goal.review else None
        self.sample_counts = self.counter.at(self.threshold, self.review_from)
        self.counts = self.projector(self.sample_counts)
        self.value = float(goal.objective.of(self.counts))

    def _refuse_unfit_model(self) -> None:
        model, goal = self.model, self.goal
        if goal.needs_true_negatives and not model.sweep.has_true_negatives:
            raise InputError("That goal needs true negatives, and detections have none.")
        if goal.review and model.hard:
            raise InputError("Its answers are yes or no, and three bands need scores.")
        for limit in goal.limits:
            if limit.is_area and not limit.is_met_by(area := model.area(limit.key)):
                raise InputError(
                    f"Its {in_sentence(limit.name)} is {figure_for(limit, area)}, and not {level_of(limit)}."
                )

    def _cuts(self) -> Cuts:
        """The candidate thresholds, with their counts. A model of yes-or-no answers has only one."""
        model, sweep = self.model, self.model.sweep
        if model.hard:
            cuts = Cuts(thresholds := np.array([model.starting_threshold]), sweep.at(thresholds))
        else:
            cuts = sweep.cuts if self.search.needs_every_cut or not sweep.positives.total else sweep.corner_cuts
        return Cuts(cuts.thresholds, self.counter.priced(cuts.counts, cuts.thresholds))

    def _shown(self, threshold: Values) -> float:
        return float(threshold) if self.model.hard else self.model.shown_threshold(threshold)

    @property
    def file_threshold(self) -> float:
        return float(self.model.to_file_units(self.threshold))

    @property
    def cutoff(self) -> Cutoff:
        return cutoff_of(self.model, self.threshold, self.review_from)

    def _why_unmet(self) -> str:
        goal, counts = self.goal, self.projector(self.cuts.counts)
        if self.model.hard and (
            missed := [one for one in goal.all_limits if not one.is_area and not one.allows(counts)]
        ):
            figure = figure_for(missed[0], float(missed[0].metric.of(counts)[0]))
            return (
                f"Its answers are yes or no, so there is no threshold to move, and they don't give "
                f"{phrase(missed[0], self.production)}. The figure is {figure}."
            )
        is_extrapolated = self.projector.is_extrapolated and not goal.review
        if is_extrapolated and (lacking := self.projector.negatives_lacking(goal, self.cuts.thresholds)):
            return (
                "That takes a false alarm rate lower than "
                f"{wording.plural(self.model.sweep.negatives.total, 'negative')} "
                f"can show. At least {lacking:,} more cases that should pass are needed."
            )
        bound = " Where the file has few false alarms, these figures take their upper bound."
        return shortfall(goal, counts, self.production) + bound * self.projector.is_extrapolated

    @cached_property
    def near_best(self) -> Interval:
        """The lowest and the highest threshold that are about as good."""
        if self.goal.review or self.model.hard:
            return self.threshold, self.threshold
        merit, searched = self.search.merit(self.cuts.counts), self.cuts.thresholds
        level = merit.max() - NEAR_BEST * abs(merit.max())
        first, last = np.flatnonzero(merit >= level)[[0, -1]]
        low = searched[last]
        if not self.search.needs_every_cut:
            # The range can run on among the false alarms that the search passed over.
            others, ends = self.model.sweep.negatives.scores, np.append(searched, -np.inf)[[last + 1, last]]
            skipped = evenly(others[slice(*others.searchsorted(ends))], _CURVE_POINTS)
            low = skipped[self.search.merit(self.counter.at(skipped)) >= level].min(initial=low)
        return self.model.shown_threshold(low), self.model.shown_threshold(searched[first])

    def counts_at(self, thresholds: Any) -> Counts:
        return self.projector(self.counter.at(thresholds))

    def curve_thresholds(self) -> Array:
        """Rising thresholds that trace the goal's curve, the chosen one among them."""
        marks = np.unique([*landmarks([self.model.sweep], _CURVE_POINTS), self.threshold, *self.near_best])
        return np.asarray(marks[np.isfinite(marks)])

    @cached_property
    def bootstrap_choices(self) -> BootstrapChoices:
        return self.bootstrap_search()

    @property
    def unseen(self) -> Counts:
        """The file's counts as the rows that were left out of each resample suggest them."""
        return pooled(self.bootstrap_choices.left_out)

    def ranges(self) -> str | None:
        return self.projector.ranges(self.sample_counts, self.unseen) if self.production else None

    def _resampled_thresholds(self) -> Array:
        """The grid that each resample searches, highest first. It is finest around the chosen threshold."""
        every = self.cuts.thresholds
        marks = [every[:1]] if self.model.hard else [every[:1], landmarks([self.model.sweep], 200)]
        for edge in {self.threshold, self.review_from} - {None}:
            at = np.count_nonzero(every >= edge)
            reach = 50 + 8 * math.isqrt(at)
            marks.append(evenly(every[max(0, at - reach) : at + reach], 120))
        return np.unique(np.concatenate(marks))[::-1]

    def bootstrap_search(self, blocks: tuple[Array, int] | None = None, seed: int = 0) -> BootstrapChoices:
        """Repeats the search on bootstrap resamples of the counts, or of `blocks` of rows if those are given."""
        model, sweep, thresholds = self.model, self.model.sweep, self._resampled_thresholds()
        bins, amounts = class_bins(sweep, thresholds), None
        if tally := self.counter.amounts:
            amounts = np.diff(tally.at_or_above(thresholds), prepend=0, append=tally.total)
        if blocks is None:
            split = split_counts(bins, model.effective_size, seed)
        else:
            split = split_blocks(bins_by_block(model.labels, model.rows.weights, model.scores, thresholds, blocks))
        found = bootstrap_search(
            self.search, thresholds, bins, split, amounts, has_true_negatives=sweep.has_true_negatives
        )
        return found if model.hard else replace(found, thresholds=model.shown_thresholds(found.thresholds))


def cutoff_of(model: BinaryModel, threshold: float, review_from: float | None = None) -> Cutoff:
    """Converts a model's thresholds, which are negated where low scores mean positive, to the file's units."""
    lower = None if review_from is None else float(model.to_file_units(review_from))
    return Cutoff(threshold=float(model.to_file_units(threshold)), review_from=lower)
