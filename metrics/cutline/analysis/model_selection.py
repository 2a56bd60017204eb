"""Bootstraps the choice of the best model, to measure its selection bias and test its lead over the others."""

import math
from collections.abc import Sequence

import numpy as np

from cutline.analysis.choosing import Choice
from cutline.analysis.evidence import unseen_figures
from cutline.analysis.pairwise import LEVEL, Pairwise
from cutline.core.arrays import Array
from cutline.core.out_of_bag import BootstrapChoices
from cutline.core.parallel import thread_map
from cutline.core.stats.delong import two_sided_p

# A model that trails with an adjusted p-value under this, in the unpaired test, would never win a resample.
# It is left out of the paired bootstrap, which is slow.
_OUT_OF_REACH = 1e-4


def _standard_error(values: Array) -> float:
    known = values[~np.isnan(values)]
    # A goal that is often unmet leaves the figure unknown.
    return float(known.std()) if 2 * len(known) > len(values) else math.inf


class ModelSelection:
    """`choices` come best first. If `is_paired`, they are of the same cases, in the same order."""

    def __init__(self, choices: Sequence[Choice], *, is_paired: bool, models: int) -> None:
        self.best, self._pairs = choices[0], models * (models - 1) / 2
        errors = thread_map(lambda choice: _standard_error(choice.bootstrap_choices.values), choices)
        corrections = thread_map(self._correction, choices)
        # For each model: the factor on the standard error of its gap, and its degrees of freedom.
        self._corrections = {
            one: (math.sqrt(factor), freedom) for one, (factor, freedom) in zip(choices, corrections, strict=True)
        }
        self.contenders = [
            choice
            for choice, error in zip(choices, errors, strict=True)
            if choice is self.best or self._p_value(choice, math.hypot(error, errors[0])) * self._pairs > _OUT_OF_REACH
        ]
        self._bootstrap_choices = (
            self._resampled(is_paired) if len(self.contenders) > 1 else [self.best.bootstrap_choices]
        )

    def _correction(self, choice: Choice) -> tuple[float, float]:
        best, model = self.best.model, choice.model
        if best.rows.folds is None and model.rows.folds is None:
            return 1.0, min(best.effective_size.freedom, model.effective_size.freedom)
        return Pairwise(best, model).refit_correction

    def _gap(self, choice: Choice) -> float:
        return abs(self.best.value - choice.value)

    def _p_value(self, choice: Choice, error: float) -> float:
        widening, freedom = self._corrections[choice]
        return two_sided_p(self._gap(choice), (widening * error) ** 2, freedom)

    def _resampled(self, is_paired: bool) -> list[BootstrapChoices]:
        model = self.best.model
        if not is_paired or model.rows.design.counts is not None:
            return thread_map(lambda job: job[1].bootstrap_search(seed=job[0]), list(enumerate(self.contenders)))
        # By class and by score, so that the order of the file changes nothing.
        order = model.scores.argsort()
        blocks = model.rows.design.blocks(order[model.labels[order].argsort(kind="stable")])
        return thread_map(lambda choice: choice.bootstrap_search(blocks), self.contenders)

    def selection_bias(self) -> dict[str, float]:
        """How much the winner's figures are flattered by its having been picked among several models.

        That is its out-of-bag figures, less those of whichever model wins each resample.
        """
        sign = 1 if self.best.goal.objective.higher_is_better else -1
        picked = np.nan_to_num([sign * one.values for one in self._bootstrap_choices], nan=-np.inf).argmax(axis=0)
        left_out = np.array([one.left_out for one in self._bootstrap_choices])
        own, fair = (
            unseen_figures(self.best, rows) for rows in (left_out[0], left_out[picked, np.arange(len(picked))])
        )
        return {part: float(np.nan_to_num(own[part] - fair[part])) for part in own}

    def within_chance_of_best(self) -> list[Choice]:
        """The others whose gap to the best could be chance, allowing for every pair of models."""
        return [
            choice
            for choice, bootstrap_choices in zip(self.contenders[1:], self._bootstrap_choices[1:], strict=True)
            if not self._p_value(choice, _standard_error(self._bootstrap_choices[0].values - bootstrap_choices.values))
            * self._pairs
            < LEVEL
        ]
