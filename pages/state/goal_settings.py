"""A stored goal as the values of the controls on Decide."""

from typing import Any

from cutline.core.formula import metric_key, named_metric
from cutline.core.goals import Goal, Limit
from cutline.core.metrics import METRICS
from pages.state.tabs import KEYS

# What the form shows before anything is entered.
FIRST_GOAL = Goal(limits=(Limit("recall", ">=", 0.9),))


def _opening(goal: Goal, limits: list[Limit]) -> dict[str, Any] | None:
    """The form's first clause. The `limits` that it states are taken out of the list."""

    def take(*keys: str) -> Limit | None:
        found = next((limit for limit in limits if limit.is_guaranteed and limit.key in keys), None)
        return limits.pop(limits.index(found)) if found else None

    if costs := goal.costs:
        prices = {"cost fp": costs.fp, "cost times" if costs.amount else "cost fn": costs.fn, "cost tp": costs.tp}
        prices |= {"cost tn": costs.tn} | ({"cost review": costs.review} if goal.review else {})
        kind = {"goal": "bands", "bands by": "costs"} if goal.review else {"goal": "cost"}
        return {**kind, **prices, "amount": costs.amount or "", "currency": costs.currency}
    if goal.review:
        upper, lower = take("precision", "specificity"), take("recall")
        if not (upper and lower) or goal.maximize is not None:
            return None
        return {
            "goal": "bands",
            "bands by": "floors",
            "flag by": upper.key,
            upper.key: upper.level,
            "band recall": lower.level,
        }
    if goal.maximize is not None:
        metric = named_metric(goal.maximize)
        beta = {"beta": float(metric_key(goal.maximize)[1:])} if metric.key == "fbeta" else {}
        return {"goal": "metric", "metric": metric.key, **beta}
    if floor := take("recall", "precision", "specificity"):
        return {"goal": floor.key, floor.key: floor.level}
    if goal.budget is None:
        return None
    return {"goal": "budget"} | (
        {"budget unit": "share", "budget share": goal.budget}
        if 0 < goal.budget < 1
        else {"budget unit": "count", "budget": goal.budget}
    )


def settings_for(goal: Goal) -> dict[str, Any]:
    """A goal that only the command line can state is shown as it is, with no controls."""
    limits = list(goal.limits)
    settings = _opening(goal, limits)
    is_whole = goal.budget is None or goal.budget % 1 == 0 or (goal.budget < 1 and not goal.review)
    if settings is None or not is_whole or any(limit.key not in METRICS for limit in limits):
        return {"goal": "saved", "saved goal": goal, "limits": []}
    if goal.review:
        settings["reviews"] = goal.budget
    elif goal.budget_limit and settings["goal"] != "budget":
        limits.append(goal.budget_limit)
    settings |= {"limits": [next(KEYS) for _ in limits], "guarantee": goal.confidence is not None}
    for number, limit in zip(settings["limits"], limits, strict=True):
        name = f"limit {number}"
        settings |= {name: limit.key, f"{name} {limit.key}": limit.level, f"{name} {limit.key} side": limit.relation}
    return settings | ({} if goal.confidence is None else {"confidence": goal.confidence})
