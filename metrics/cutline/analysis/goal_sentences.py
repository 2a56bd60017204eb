"""A goal in the client's words, and why no threshold meets it."""

import numpy as np

from cutline.core.goals import Budget, Floor, Goal, LowestCost, MinPrecision, MinRecall, Production, best_of
from cutline.core.metrics import Counts
from cutline.wording import count, percent, plural, quoted

_FLOORS = {
    "recall": "catch at least {} of the real cases",
    "precision": "be right at least {} of the time",
    "specificity": "pass at least {} of the cases that should pass",
}


def describe(goal: Goal, production: Production) -> str:
    """To follow "The goal is to". With a daily volume, a budget is a day's."""
    match goal:
        case Floor(level, confidence):
            sure = "" if confidence is None else f", with {percent(confidence)} confidence"
            return _FLOORS[goal.limited.key].format(percent(level)) + sure
        case Budget(flags) if goal.is_share:
            return f"review at most {percent(flags)} of all cases"
        case Budget(flags):
            return f"review at most {plural(flags, 'case')}" + (" a day" if production.volume else "")
        case LowestCost(fp, fn, amount=amount):
            miss = f"{'' if fn == 1 else f'{fn:,g} times '}its {quoted(amount)}" if amount else f"{fn:,g}"
            return f"get the lowest cost, where a false alarm costs {fp:,g} and a miss costs {miss}"
    return f"get the best {goal.objective.name}"


def shortfall(goal: Goal, counts: Counts) -> str:
    """Why none of these cuts meets the goal, and how close one gets."""
    match goal:
        case MinRecall() if np.isnan(counts.recall).all():
            return "Recall is undefined, because there are no real cases."
        case MinRecall():
            return f"No threshold reaches that recall. The best is {percent(counts.recall.max())}."
        case MinPrecision() if np.isnan(counts.precision + counts.recall).all():
            return "No precision can be reached, because there are no real cases or no scores."
        case MinPrecision(precision, confidence) if confidence and goal.allows(counts).any():
            return (
                f"No threshold can be guaranteed a precision of {percent(precision)}. Some reach it on these rows, but "
                "with too few flags to be sure. More cases are needed, or a lower precision or confidence."
            )
        case MinPrecision(precision):
            best = best_of(np.nan_to_num(counts.precision, nan=-1))
            return (
                f"No threshold reaches a precision of {percent(precision)}. The best is "
                f"{percent(counts.precision[best])}, which catches {percent(counts.recall[best])}."
            )
        case Budget() if goal.is_share and np.isnan(counts.total).any():
            return "Detections have no total number of cases, so give the budget as a count."
        case Budget() if not goal.allows(counts).any():
            return f"No threshold stays within the budget. The fewest flags are {count(counts.flagged.min())}."
    return f"{goal.objective.name} is undefined at every threshold, because {goal.objective.undefined_when}."
