"""Goals from the keywords of Python and the command line, and back."""

from collections.abc import Iterable, Mapping
from typing import Any

from cutline.core.goals import GUARANTEED, Costs, Goal, Limit
from cutline.core.metrics import OUTCOMES
from cutline.errors import InputError
from cutline.loading.inputs import as_list
from cutline.wording import stated


def in_usual_order(limits: Iterable[Limit]) -> tuple[Limit, ...]:
    """Floors first, and each limit once, so that a goal is the same however it was entered."""
    return tuple(
        sorted(
            dict.fromkeys(limits), key=lambda one: GUARANTEED.index(one.key) if one.is_guaranteed else len(GUARANTEED)
        )
    )


def limits_from(given: Mapping[str, Any]) -> tuple[Limit, ...]:
    floors = [Limit(key, ">=", given[f"min_{key}"]) for key in GUARANTEED if given.get(f"min_{key}") is not None]
    return in_usual_order([*floors, *(Limit.parse(str(text)) for text in as_list(given.get("require")))])


def _costs_from(given: Mapping[str, Any]) -> Costs | None:
    costs = {key: cost for key in (*OUTCOMES, "review") if (cost := given[f"cost_{key}"]) is not None}
    if given["amount"] is not None:
        costs.setdefault("fn", 1.0)
    if not costs and given["current_threshold"] is None:
        return None
    for key in ("fp", "fn"):
        if key not in costs:
            raise InputError("The costs of a false alarm and of a miss are both needed.", option=f"cost_{key}")
    if given["review"] and "review" not in costs:
        raise InputError("Three bands by their costs need the cost of a review.", option="cost_review")
    if "review" in costs and not given["review"]:
        raise InputError("The cost of a review is for three bands.", option="review")
    return Costs(
        **costs,
        amount=given["amount"],
        currency=given["currency"].strip(),
        current_threshold=given["current_threshold"],
    )


def goal_from(given: Mapping[str, Any]) -> Goal | None:
    """The goal that the keywords name, if any."""
    plain = {name: given[name] for name in ("maximize", "budget", "confidence", "review")}
    goal = Goal(**plain, costs=_costs_from(given), limits=limits_from(given))
    return None if goal == Goal() else goal


def goal_keywords(goal: Goal) -> dict[str, Any]:
    """The keywords from which `goal_from` builds this goal again."""
    given: dict[str, Any] = {"maximize": goal.maximize, "require": []}
    if costs := goal.costs:
        given |= {"cost_fp": costs.fp, "cost_fn": costs.fn, "cost_tp": costs.tp or None, "cost_tn": costs.tn or None}
        given |= {"cost_review": costs.review if goal.review else None, "amount": costs.amount}
        given |= {"currency": costs.currency or None, "current_threshold": costs.current_threshold}
    for limit in goal.limits:
        if limit.is_guaranteed and f"min_{limit.key}" not in given:
            given[f"min_{limit.key}"] = limit.level
        else:
            given["require"].append(f"{limit.key} {limit.relation} {stated(limit.level).replace(',', '')}")
    given |= {"budget": goal.budget, "confidence": goal.confidence, "review": goal.review or None}
    return {name: value for name, value in given.items() if value is not None}
