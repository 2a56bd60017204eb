"""A goal in the client's words, and why no threshold meets it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cutline.core.arrays import Array
from cutline.core.goals import Costs, Goal, Limit
from cutline.core.metrics import Counts
from cutline.core.production import Production
from cutline.core.search import Search, allowed_by, best_of
from cutline.wording import beside, count, joined, money, percent, quoted, stated

_FLOORS = {
    "recall": "catch at least {} of the real cases",
    "precision": "be right at least {} of the time",
    "specificity": "pass at least {} of the cases that should pass",
}
RELATIONS = {">=": "at least", "<=": "at most"}
_WORK = {"flagged": "alert", "reviewed": "review"}


def in_sentence(name: str) -> str:
    """A metric's name with a small letter, unless it is an abbreviation or somebody's."""
    return name if name[:2].isupper() or name.startswith(("Youden", "Jaccard")) else name[:1].lower() + name[1:]


def _is_share(limit: Limit) -> bool:
    return limit.measure.is_share


def level_of(limit: Limit) -> str:
    return f"{RELATIONS[limit.relation]} {stated(limit.level, as_percent=_is_share(limit))}"


def figure_for(limit: Limit, value: float) -> str:
    return beside(value, limit.level, as_percent=_is_share(limit))


def phrase(limit: Limit, production: Production, *, has_bands: bool = False) -> str:
    day = production.period if not limit.is_area and limit.metric.is_total else ""
    if limit.key in _WORK:
        return f"{level_of(limit)} {_WORK[limit.key]}{'s' * (limit.level != 1)}{day}"
    if limit.key.removesuffix("_share") in _WORK:
        return f"{level_of(limit)} of all cases {limit.key.removesuffix('_share')}"
    band = " counting the reviews" if has_bands and limit.key == "recall" else ""
    return f"{in_sentence(limit.name)} {level_of(limit)}{day}{band}"


def _on_costs(costs: Costs, *, has_bands: bool) -> str:
    def price(value: float) -> str:
        return f"{'gains' if value < 0 else 'costs'} {money(abs(value), costs.currency, stated)}"

    times = "" if costs.fn == 1 else f"{stated(costs.fn)} times "
    miss = f"costs {times}its {quoted(costs.amount)}" if costs.amount else price(costs.fn)
    parts = [f"a false alarm {price(costs.fp)}", f"a miss {miss}"]
    parts += [f"a {name} {price(cost)}" for name, cost in (("catch", costs.tp), ("correct pass", costs.tn)) if cost]
    return f"get the lowest cost, where {joined([*parts, *[f'a review {price(costs.review)}'] * has_bands])}"


def describe(goal: Goal, production: Production) -> str:
    """The goal as words that complete "The goal is to". With a daily volume, a budget is stated per day."""
    limits, objective = goal.all_limits, goal.objective
    sure = "" if goal.confidence is None else f"{stated(goal.confidence, as_percent=True)} confidence"
    if len(limits) == 1 and goal.maximize is None and not goal.costs:
        if limits[0].is_guaranteed:
            return _FLOORS[limits[0].key].format(stated(limits[0].level, as_percent=True)) + (sure and f", with {sure}")
        if limits[0] == goal.budget_limit:
            cases = "of all cases" if _is_share(limits[0]) else "case" + "s" * (goal.budget != 1)
            return f"review {level_of(limits[0])} {cases}" + ("" if _is_share(limits[0]) else production.period)
    if goal.costs:
        opening = _on_costs(goal.costs, has_bands=goal.review)
    elif goal.maximize is not None:
        opening = f"get the {'best' if objective.higher_is_better else 'lowest'} {in_sentence(objective.name)}"
    else:
        openings = {"reviewed": "review the fewest cases", "precision": "get the best precision"}
        opening = openings.get(objective.key, "catch the most real cases")
    phrases = joined([phrase(limit, production, has_bands=goal.review) for limit in limits])
    return opening + (phrases and f", with {phrases}") + (sure and f", at {sure}")


def on_scaling(production: Production) -> str:
    """A sentence on what counts stand for, where that isn't the rows themselves."""
    share = production.prevalence and f"{stated(production.prevalence, as_percent=True)} real cases"
    scales = [production.volume and f"{stated(production.volume)} cases a day", share]
    return f"Counts are scaled to {', with '.join(filter(None, scales))}." if production else ""  # type: ignore[arg-type]


def _nearest(limit: Limit, counts: Counts, among: Array) -> int | None:
    """The cut that comes closest to a limit. Among equals it catches the most."""
    values = limit.metric.of(counts) * (1 if limit.relation == ">=" else -1)
    merit = np.where(among & ~np.isnan(values), values, -np.inf)
    return int(best_of(np.where(merit == merit.max(), counts.tp, -np.inf))) if np.isfinite(merit).any() else None


def _closest_figure(limit: Limit, counts: Counts, at: int) -> str:
    figure = figure_for(limit, float(limit.metric.of(counts)[at]))
    return figure if limit.key == "recall" else f"{figure}, which catches {percent(counts.recall[at])}"


def _out_of_reach(limit: Limit, counts: Counts, production: Production) -> str:
    at = _nearest(limit, counts, np.array(True))
    if at is None:
        return f"{limit.name} is undefined at every threshold, because {limit.metric.undefined_when}."
    return f"No threshold gives {phrase(limit, production)}. The best is {_closest_figure(limit, counts, at)}."


def _clash(limits: Sequence[Limit], counts: Counts, production: Production) -> str:
    def listed(some: Sequence[Limit]) -> str:
        return joined([phrase(limit, production) for limit in some])

    def nearest(limit: Limit, among: Sequence[Limit]) -> int | None:
        return _nearest(limit, counts, allowed_by((other for other in among if other != limit), counts))

    clashing = limits
    for spare in limits[::-1]:
        if not allowed_by(rest := [limit for limit in clashing if limit != spare], counts).any():
            clashing = rest
    sentences = [f"No threshold gives {listed(clashing)} together."]
    # What is offered must keep all the other limits. Those that make no difference to it go unnamed.
    options = [(limit, at) for limit in clashing if (at := nearest(limit, limits)) is not None]
    for limit, at in options or [(limit, at) for limit in clashing if (at := nearest(limit, clashing)) is not None]:
        held = [other for other in (clashing if at == nearest(limit, clashing) else limits) if other != limit]
        figure = figure_for(limit, float(limit.metric.of(counts)[at]))
        sentences.append(f"With {listed(held)}, the nearest for {in_sentence(limit.name)} is {figure}.")
    return " ".join(sentences if options else [*sentences, "Even then, the other limits can't be met."])


def _band_shortfall(goal: Goal, counts: Counts, production: Production) -> str:
    unlimited = goal.budget is not None and (goal.costs or any(limit.is_of_passed for limit in goal.limits))
    upper, lower, is_met = Search(replace(goal, budget=None) if unlimited else goal).best(counts)
    if not (is_met and goal.budget_limit):
        return "No review band keeps those limits together."
    limits = [limit for limit in goal.limits if not limit.is_area]
    if goal.costs:
        upper, lower, _ = Search(
            replace(goal, budget=None, costs=replace(goal.costs, fp=0, fn=0, tp=0, tn=0, review=1))
        ).best(counts)
    needed = float(counts.flagged[lower] - counts.flagged[upper])
    loose = replace(
        goal,
        costs=None,
        maximize=goal.maximize or "recall",
        limits=tuple(one for one in limits if not one.is_of_passed),
    )
    within = (
        "" if goal.costs else f" Within it, recall reaches {percent(counts.recall[Search(loose).best(counts)[1]])}."
    )
    return (
        f"Keeping {joined([phrase(limit, production, has_bands=True) for limit in limits])} takes "
        f"{count(np.ceil(needed - 1e-9))} reviews{production.period} "
        f"({percent(needed / counts.total[0])} of all cases), which is over the budget.{within}"
    )


def shortfall(goal: Goal, counts: Counts, production: Production) -> str:
    """Why none of these cuts meets the goal, and the nearest that can be had."""
    plain = replace(goal, confidence=None)
    if goal.confidence and Search(plain).best(counts)[2]:
        floors = joined([phrase(limit, production) for limit in goal.limits_at_threshold])
        return (
            f"No threshold can be guaranteed to give {floors}. Some do on these rows, but by too little to be sure. "
            "More cases are needed, or looser limits, or a lower confidence."
        )
    if not goal.review and goal.budget_limit and _is_share(goal.budget_limit) and np.isnan(counts.total).any():
        return "Detections have no total number of cases, so give the budget as a count."
    limits = [limit for limit in goal.limits_at_threshold if not (goal.review and limit == goal.budget_limit)]
    if lone := [limit for limit in limits if not limit.allows(counts).any()]:
        return _out_of_reach(lone[0], counts, production)
    for side in (False, True):
        together = [limit for limit in limits if not goal.review or limit.is_of_passed == side]
        if not allowed_by(together, counts).any():
            return _clash(together, counts, production)
    if goal.review and np.any(counts.positives):
        return _band_shortfall(plain, counts, production)
    objective = goal.objective
    return f"{objective.name} is undefined wherever the limits are met, because {objective.undefined_when}."
