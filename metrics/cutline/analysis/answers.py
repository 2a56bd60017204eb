"""A choice in sentences: the rule, what it does, and what it saves."""

from collections.abc import Callable, Iterator

import numpy as np

from cutline.analysis.choosing import Choice
from cutline.analysis.counting import Counter
from cutline.analysis.text_table import TextTable
from cutline.analysis.trial import Trial
from cutline.core.goals import Costs, Goal
from cutline.core.metrics import Counts
from cutline.core.production import Production
from cutline.policy.rule import Cutoff
from cutline.tasks.binary import BinaryModel
from cutline.wording import count, exact, money, percent, plural, quoted


def instruction(model: BinaryModel, cutoff: Cutoff) -> str:
    """What to do with the model's scores, with a small first letter."""
    name, threshold = quoted(model.name), exact(cutoff.threshold)
    if model.hard:
        return f"use the yes-or-no answers of {name}, which have no threshold to set"
    if cutoff.review_from is None:
        return f"use {name} at a threshold of {threshold}" + f" {model.flag_rule}" * (model.direction == "lower")
    if cutoff.review_from == cutoff.threshold:
        return f"use {name}: flag scores of {threshold} {model.flag_rule}, and pass the rest. None needs a review"
    return (
        f"use {name}: flag scores of {threshold} {model.flag_rule}, review the others of {exact(cutoff.review_from)} "
        f"{model.flag_rule}, and pass the rest"
    )


def outcome(counts: Counts, goal: Goal | None, production: Production, *, is_bound: bool = False) -> str:
    """A clause such as "catches 9 of 10 real cases", from counts that are already projected to production."""
    kept, day = counts.kept, production.period
    caught, alarms, positives, reviews = map(
        production.written, (kept.tp, counts.fp, counts.positives, counts.reviewed.flagged)
    )
    band = f" and {plural(reviews, 'review')}" if reviews else ""
    cost = f", at a cost of {money(goal.costs.of(counts), goal.costs.currency)}" if goal and goal.costs else ""
    return (
        f"catches {count(caught)} of {count(positives)} real cases ({percent(kept.recall)}){day}, "
        f"with {'up to ' * is_bound}{plural(alarms, 'false alarm')}{band}{cost}"
    )


def outcome_of(choice: Choice) -> str:
    is_bound = choice.projector.uses_bound(choice.sample_counts)
    return outcome(choice.counts, choice.goal, choice.production, is_bound=is_bound)


def catches_nothing(choice: Choice) -> bool:
    return not choice.model.hard and bool(choice.model.sweep.positives.total) and not choice.sample_counts.kept.flagged


def why_nothing(choice: Choice) -> str:
    """Explains why it is best to flag nothing, from what the strictest threshold that catches anything would flag."""
    model, sweep = choice.model, choice.model.sweep
    top = float(sweep.positives.scores[-1])
    counts, tied = choice.counts_at(top), sweep.at(top).flagged - sweep.at(sweep.just_above(top)).flagged
    flags = plural(choice.production.written(counts.flagged), "case") + choice.production.period
    text = (
        f"The strictest threshold that catches anything flags {flags}, of which {percent(counts.precision)} are real."
    )
    if np.count_nonzero(model.scores == top) > 1 and not model.is_summary:
        score = exact(model.to_file_units(model.shown_threshold(top)))
        text += f" {count(tied)} cases are tied at a score of {score}, and a threshold takes all of a tie or none."
    return text


def savings(choice: Choice, part: str | None) -> Iterator[str]:
    if costs := choice.goal.costs:
        yield from _savings(choice.value, costs, choice.counter, choice.counts_at, choice.production, part)


def savings_of_rule(fit: Trial) -> Iterator[str]:
    """For a threshold for each group. Today's is one for all the rows."""
    if fit.goal and (costs := fit.goal.costs) and isinstance(fit.model, BinaryModel):
        counter = Counter(fit.model, costs)
        yield from _savings(
            fit.objective, costs, counter, lambda at: fit.expected(counter.at(at)), fit.production, fit.part
        )


def _savings(
    cost: float,
    costs: Costs,
    counter: Counter,
    counts_at: Callable[[float], Counts],
    production: Production,
    part: str | None,
) -> Iterator[str]:
    model, others = counter.model, {"flagging nothing": production.project(counter.flagging_nothing())}
    if costs.current_threshold is not None and not model.hard:
        today = model.exact_threshold(model.from_file_units(costs.current_threshold))
        others[f"today’s threshold of {exact(costs.current_threshold)}"] = counts_at(today)
    for name, counts in others.items():
        saved, day = costs.of(counts) - cost, production.period
        amount = money(abs(saved), costs.currency) + day
        opening = f"On the rows of {quoted(part)}, against" if part else "Against"
        yield f"{opening} {name}, it {f'saves {amount}' if saved >= 0 else f'costs {amount} more'}."


def band_table(model: BinaryModel, cutoff: Cutoff, counts: Counts, production: Production) -> TextTable:
    """A row each for flag, review and pass, from counts that are already projected to production."""
    assert cutoff.review_from is not None
    day, reviewed, kept = production.period, counts.reviewed, counts.kept
    upper, lower = exact(cutoff.threshold), exact(cutoff.review_from)
    beyond = "over" if model.direction == "lower" else "under"
    bands = [
        ("Flag", f"{upper} {model.flag_rule}", counts.flagged, counts.tp),
        ("Review", f"{lower} to just {beyond} {upper}" if lower != upper else "none", reviewed.flagged, reviewed.tp),
        ("Pass", f"{beyond} {lower}", kept.total - kept.flagged, kept.fn),
    ]
    rows = [
        [
            name,
            scores,
            count(production.written(cases)),
            percent(cases / counts.total),
            count(production.written(real)),
            percent(real / cases if cases > 1e-9 else np.nan),
        ]
        for name, scores, cases, real in bands
    ]
    return TextTable(["Band", "Scores", f"Cases{day}", "Share of all", f"Real cases{day}", "Rate of real cases"], rows)
