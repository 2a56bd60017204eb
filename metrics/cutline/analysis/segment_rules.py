"""A threshold for each label, or for each group of the rows, from one goal."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cutline import limits, wording
from cutline.analysis.choosing import Choice, cutoff_of
from cutline.analysis.trial import FEWEST_IN_GROUP, in_groups, is_small
from cutline.core.allocation import allocate
from cutline.core.goals import Goal
from cutline.core.metrics import Counts
from cutline.core.parallel import thread_map
from cutline.core.production import Production
from cutline.data.cells import natural_order
from cutline.errors import InputError
from cutline.policy.rule import Cutoff, GroupCutoff, LabelCutoff, Rule, combinations
from cutline.tasks.binary import BinaryModel
from cutline.tasks.classes import ClassModel

_MOST_REFUSALS = 3


def _attempt(model: BinaryModel, goal: Goal, production: Production, candidates: int) -> Choice | str:
    try:
        return Choice(model, goal, production, candidates)
    except InputError as error:
        if error.option:
            raise
        return error.cause


def on_unmet(unmet: dict[str, str]) -> str:
    causes = [f"For {wording.quoted(name)}: {cause}" for name, cause in unmet.items()]
    more = [f"{len(causes) - _MOST_REFUSALS:,} more can't meet it either."] if len(causes) > _MOST_REFUSALS else []
    return " ".join([*causes[:_MOST_REFUSALS], *more])


def rule_by_label(model: ClassModel, goal: Goal, production: Production, models: int) -> tuple[Rule, dict[str, str]]:
    if production.prevalence:
        raise InputError(
            "Each label has its own share of real cases. Pick one label.", option="positive", candidates=model.classes
        )

    def attempt(name: str) -> Choice | str:
        binary = model.against_rest(name)
        assert binary
        return _attempt(binary, goal, production, models * len(model.classes))

    found = dict(zip(model.classes, thread_map(attempt, model.classes), strict=True))
    labels = [LabelCutoff(name=name, **vars(one.cutoff)) for name, one in found.items() if isinstance(one, Choice)]
    unmet = {name: cause for name, cause in found.items() if isinstance(cause, str)}
    if not labels:
        raise InputError(on_unmet(unmet))
    return Rule(direction="higher", labels=tuple(labels)), unmet


class GroupRule(NamedTuple):
    """`members` are the model on the rows with no group, and then on each group's."""

    rule: Rule
    overall_meets_goal: bool
    members: list[BinaryModel]


def rule_by_group(model: BinaryModel, by: Sequence[str], goal: Goal, production: Production, models: int) -> GroupRule:
    table = model.rows.table
    columns = tuple(dict.fromkeys(table.column(name, "by").name for name in by))
    if model.missed is not None or model.hard or not model.rows.roles.isdisjoint(columns):
        raise InputError(
            "A threshold for each group needs rows with scores, and a column that describes them.", option="by"
        )
    for column in map(table.column, columns):
        if column.is_fractional or not column.is_plain or pa.types.is_timestamp(column.values.type):
            cause = f"Engines write the values of {wording.quoted(column.name)} differently. Save its groups as text."
            raise InputError(cause)
    codes, values = combinations(table, columns)
    limits.refuse_above(len(values), limits.GROUPS, f"groups in {wording.listing(columns)}")
    rest, *found = in_groups(model, codes, len(values))
    members = {
        key: one
        for key, one in sorted(zip(values, found, strict=True), key=lambda pair: list(map(natural_order, pair[0])))
        if len(one.rows)
    }
    tuned = {key: member for key, member in members.items() if not is_small(member)}
    # Rows with no group are judged together, so if they are many they choose the overall threshold.
    tuned |= {(): rest} if len(rest.rows) and not is_small(rest) else {}
    # The key of the rows with no group is the empty tuple, which `any` passes over.
    if not any(tuned):
        raise InputError(
            f"No group has the {FEWEST_IN_GROUP} cases of each class that a threshold of its own needs.", option="by"
        )
    overall = _overall(model, goal, production, models)
    whole, candidates = model.sweep.at(np.inf), models * len(tuned)
    own = replace(goal, budget=None, limits=tuple(limit for limit in goal.limits if not limit.is_area))
    own = own if goal.budget is None or goal.costs or goal.review else replace(own, maximize=goal.maximize or "recall")
    attempts = thread_map(
        lambda one: _attempt(one, own, production.for_group(one.sweep.at(np.inf), whole), candidates),
        list(tuned.values()),
    )
    if unmet := {
        ", ".join(key) or "no group": cause
        for key, cause in zip(tuned, attempts, strict=True)
        if isinstance(cause, str)
    }:
        raise InputError(on_unmet(unmet))
    choices = [choice for choice in attempts if isinstance(choice, Choice)]
    cutoffs = [choice.cutoff for choice in choices]
    if goal.budget is not None:
        fixed = [one for one in (rest, *members.values()) if len(one.rows) and one not in tuned.values()]
        cutoffs = _sharing_the_budget(choices, fixed, overall, goal, whole)
    chosen = dict(zip(tuned, cutoffs, strict=True))
    groups = [
        GroupCutoff(
            name=", ".join(key), values=key, is_small=key not in chosen, **vars(chosen.get(key, overall.cutoff))
        )
        for key in members
    ]
    rule = Rule(direction=model.direction, overall=chosen.get((), overall.cutoff), by=columns, groups=tuple(groups))
    return GroupRule(rule, () in chosen or overall.goal is goal, [rest, *members.values()])


def _overall(model: BinaryModel, goal: Goal, production: Production, models: int) -> Choice:
    if goal.budget is not None and (goal.review or goal.maximize not in (None, "recall")):
        raise InputError("Groups can share a budget of flags only to catch the most, or at the lowest cost.")
    found = _attempt(model, goal, production, models)
    if isinstance(found, Choice):
        return found
    # Groups on different scales can each meet a goal that no one threshold does.
    return Choice(model, Goal(maximize="f1", review=goal.review, budget=0 if goal.review else None), production)


def _sharing_the_budget(
    choices: Sequence[Choice], fixed: Sequence[BinaryModel], overall: Choice, goal: Goal, whole: Counts
) -> list[Cutoff]:
    """The `fixed` rows take the overall threshold, and the groups share what that leaves."""
    assert goal.budget is not None
    production = overall.production
    budget = goal.budget * production.project(whole).total if 0 < goal.budget < 1 else goal.budget
    spent = sum(
        production.for_group(counts, whole).project(counts).flagged
        for counts in (model.sweep.at(overall.threshold) for model in fixed)
    )
    flags, values = [], []
    for choice in choices:
        counts, merit = choice.projector(choice.cuts.counts), choice.search.merit(choice.cuts.counts)
        flags.append(np.asarray(counts.flagged, dtype=float))
        values.append(merit if goal.costs else np.where(np.isfinite(merit), counts.tp, -np.inf))
    picks = allocate(flags, values, budget - spent)
    if picks is None:
        least = spent + sum(own[np.isfinite(value)].min() for own, value in zip(flags, values, strict=True))
        raise InputError(
            f"To keep the limits in every group takes {wording.count(math.ceil(least))} alerts, which is over "
            "the budget."
        )
    return [
        cutoff_of(choice.model, choice.model.shown_threshold(choice.cuts.thresholds[pick]))
        for choice, pick in zip(choices, picks, strict=True)
    ]
