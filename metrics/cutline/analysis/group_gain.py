"""What a threshold for each group gains over one for all, on rows that had no say in either."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from cutline import wording
from cutline.analysis.choosing import Choice
from cutline.analysis.goal_sentences import in_sentence
from cutline.analysis.records import GroupGain
from cutline.analysis.segment_rules import rule_by_group
from cutline.analysis.trial import Trial
from cutline.analysis.trial_sentences import scale_of_totals
from cutline.core.metrics import Counts, PolicyCounts
from cutline.errors import InputError
from cutline.policy.rule import Cutoff
from cutline.tasks.binary import BinaryModel

_FOLDS = 3


def _with_single_cutoff(trial: Trial, cutoff: Cutoff) -> Trial:
    groups = tuple(replace(group, **vars(cutoff)) for group in trial.rule.groups)
    return replace(trial, rule=replace(trial.rule, overall=cutoff, groups=groups)).split_as(trial.members)


def _held_out_trials(fit: Trial, test: Trial | None, models: int) -> Iterator[tuple[Trial, Trial]]:
    """Pairs of trials on held-out rows: the rule with a threshold for each group, and the rule with one for all.

    With test rows there is one pair. Otherwise both rules are cross-validated, which gives a pair for each fold.
    """
    model, goal, production = fit.model, fit.goal, fit.production
    assert isinstance(model, BinaryModel) and goal
    if test:
        yield test, _with_single_cutoff(test, Choice(model, goal, production, models).cutoff)
        return
    if goal.budget and goal.budget >= 1 and not production.volume:
        goal = replace(goal, budget=min(goal.budget / fit.counts.total, 1 - 1e-9))
    folds = model.rows.design.blocks()[0]
    folds = np.random.default_rng(0).permutation(folds.max() + 1)[folds] % _FOLDS
    for fold in range(_FOLDS):
        rest, held_out = (model.take(np.flatnonzero(rows)) for rows in (folds != fold, folds == fold))
        trial = replace(fit, model=held_out, rule=rule_by_group(rest, fit.rule.by, goal, production, models).rule)
        yield trial, _with_single_cutoff(trial, Choice(rest, goal, production, models).cutoff)


def group_gain(fit: Trial, test: Trial | None, models: int) -> GroupGain | None:
    """None where one threshold can't meet the goal, or where there are no rows to hold out."""
    assert fit.goal
    try:
        trial_pairs = (
            [] if fit.model.rows.design.counts is not None and not test else list(_held_out_trials(fit, test, models))
        )
    except InputError:
        return None
    figures, tuned = [], {group.name for group in fit.rule.groups if not group.is_small}
    for trials in zip(*trial_pairs, strict=True):
        by_group: dict[str | None, list[Counts]] = defaultdict(list)
        for segment in (segment for trial in trials for segment in trial.segments):
            by_group[segment.name].append(segment.counts)
        total = PolicyCounts.summed(trial.counts for trial in trials)
        recalls = [PolicyCounts.summed(held).kept.recall for name, held in by_group.items() if name in tuned]
        figures.append(
            (float(fit.goal.objective.of((test or fit).expected(total))), float(np.fmin.reduce([*recalls, np.nan])))
        )
    if not figures:
        return None
    (objective, lowest), (objective_with_one, lowest_with_one) = figures
    return GroupGain(
        objective=objective,
        lowest_recall=lowest,
        objective_with_one=objective_with_one,
        lowest_recall_with_one=lowest_with_one,
    )


def on_gain(gain: GroupGain, fit: Trial, test: Trial | None) -> str:
    assert fit.goal
    objective, rows = (
        fit.goal.objective,
        f"the rows of {wording.quoted(test.part)}" if test else "rows left out of the choice",
    )
    write = partial(wording.money, currency=fit.goal.costs.currency) if fit.goal.costs else objective.write
    scale = scale_of_totals(test or fit) * objective.is_total
    return (
        f"On {rows}, a threshold for each group gives {in_sentence(objective.name)} of {write(gain.objective)}{scale}, "
        f"against {write(gain.objective_with_one)} with one for all. The lowest group’s recall is "
        f"{wording.percent(gain.lowest_recall)}, against {wording.percent(gain.lowest_recall_with_one)}."
    )
