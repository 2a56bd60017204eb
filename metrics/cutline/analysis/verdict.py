"""Which model is better when there is no goal to judge by, in sentences."""

import math
from collections.abc import Sequence

import numpy as np

from cutline.analysis.pairing import why_no_winner
from cutline.analysis.pairwise import LEVEL, Aligned, Pairwise, significance_phrase
from cutline.analysis.records import Pair
from cutline.tasks.binary import BinaryModel
from cutline.wording import count, figure, listing, p_value, plural, quoted, span


def on_areas(ranked: Sequence[BinaryModel], pairs: Sequence[Pair], among: Aligned | None) -> list[str | None]:
    """The headline, then what qualifies it."""
    first, second = ranked[:2]
    pairwise = Pairwise(first, second, among)
    if math.isnan(pairwise.auc_difference):
        return [_without_auc(pairwise, len(pairs)), pairwise.crossing()]
    answers = [model.name for model in ranked if model.hard]
    against = {name: pair for name, pair in pairs_with(first.name, pairs).items() if name not in answers}
    unranked = answers and f"Yes-or-no answers have no ROC AUC, so this leaves out {listing(answers)}."
    if why := why_no_winner([first, second]):
        areas = (
            f"{figure(first.roc_auc)} for {quoted(first.name)} and {figure(second.roc_auc)} for {quoted(second.name)}"
        )
        return [f"No winner can be named, because {why}. ROC AUC is {areas}."]
    if name := overtaker(against, "roc_auc_difference"):
        rival = next(model for model in ranked if model.name == name)
        return [_when_overtaken(Pairwise(first, rival, among), against[name], len(pairs)), unranked or None]
    best_by_ap = max(ranked, key=lambda model: np.nan_to_num(model.average_precision))
    by_ap = Pairwise(first, best_by_ap, among) if best_by_ap.name in against else None
    if by_ap and by_ap.b.average_precision > by_ap.a.average_precision + 1e-12:
        return [*_when_areas_disagree(by_ap, against[best_by_ap.name], len(pairs)), unranked or None]
    return [_on_auc(pairwise, against, len(pairs)), pairwise.crossing(), unranked or None]


def _evidence(pairwise: Pairwise, pair: Pair, pairs: int) -> str:
    adjustment = ", adjusted for the number of pairs" if pairs > 1 else ""
    return f"95% interval {span(pairwise.auc_test[1])}; {p_value(pair.p_value_adjusted)}{adjustment}"


def pairs_with(name: str, pairs: Sequence[Pair]) -> dict[str, Pair]:
    """One model's pairs, by the name of the other model."""
    return {pair.b if pair.a == name else pair.a: pair for pair in pairs if name in (pair.a, pair.b)}


def overtaker(against: dict[str, Pair], difference: str) -> str | None:
    """Where only some models pair, the one that is most surely ahead of the first on the rows that the two share."""
    ahead = [name for name, pair in against.items() if pair[difference] * (1 if pair.a == name else -1) > 1e-12]
    return min(ahead, key=lambda name: against[name].p_value_adjusted, default=None)


def _when_overtaken(pairwise: Pairwise, pair: Pair, pairs: int) -> str:
    first, rival = quoted(pairwise.a.name), quoted(pairwise.b.name)
    opening = f"{rival} beats {first}" if pair.p_value_adjusted < LEVEL else f"Too close to call. {rival} leads {first}"
    return (
        f"{opening}{pairwise.on_fewer_rows}, though it ranks lower. There, "
        f"{first} has a ROC AUC of {figure(pairwise.a.roc_auc)} against {figure(pairwise.b.roc_auc)} "
        f"({_evidence(pairwise, pair, pairs)})."
    )


def _when_areas_disagree(pairwise: Pairwise, pair: Pair, pairs: int) -> list[str | None]:
    a, b = pairwise.a, pairwise.b
    headline = (
        f"It depends on the goal. {quoted(a.name)} leads on ROC AUC, {figure(a.roc_auc)} against {figure(b.roc_auc)}. "
        f"{quoted(b.name)} leads on average precision, {figure(b.average_precision)} against "
        f"{figure(a.average_precision)}{pairwise.on_fewer_rows}."
    )
    meaning = (
        "ROC AUC rewards ranking nearly every real case high. Average precision rewards being right at the top of the "
        "list, which matters more when real cases are rare."
    )
    tested = f"The gap in ROC AUC {significance_phrase(pair.p_value_adjusted)} ({_evidence(pairwise, pair, pairs)})."
    return [headline, pairwise.crossing(), meaning, tested]


def _on_auc(pairwise: Pairwise, against: dict[str, Pair], pairs: int) -> str:
    first, second, pair = quoted(pairwise.a.name), quoted(pairwise.b.name), against[pairwise.b.name]
    if abs(pairwise.auc_difference) < 1e-12:
        return f"Too close to call. {first} and {second} tie, with a ROC AUC of {figure(pairwise.a.roc_auc)}."
    scores = f"a ROC AUC of {figure(pairwise.a.roc_auc)} against {figure(pairwise.b.roc_auc)} for {second}"
    scores += pairwise.on_fewer_rows
    evidence, gap = _evidence(pairwise, pair, pairs), f"The gap of {figure(abs(pairwise.auc_difference))}"
    if not pair.p_value_adjusted < LEVEL:
        return f"Too close to call. {first} has {scores}. {gap} could be chance ({evidence})."
    if close := [name for name, other in against.items() if not other.p_value_adjusted < LEVEL]:
        return f"Too close to call between {first} and {listing(close)}, though {first} has {scores} ({evidence})."
    return f"{first} wins, with {scores}. {gap} is unlikely to be chance ({evidence})."


def _without_auc(pairwise: Pairwise, pairs: int) -> str:
    a, b = pairwise.a, pairwise.b
    if a.average_precision == b.average_precision:
        return f"{quoted(a.name)} and {quoted(b.name)} tie, with an average precision of {figure(a.average_precision)}."
    if not math.isnan(a.average_precision + b.average_precision):
        return (
            f"{quoted(a.name)} has an average precision of {figure(a.average_precision)} against "
            f"{figure(b.average_precision)} for {quoted(b.name)}. With no true negatives there is no test of that."
        )
    changes = pairwise.changes((a.starting_threshold, b.starting_threshold))
    if changes is None:
        return "There is no verdict: these models have no curves to compare, and their rows can't be tested in pairs."
    return paired_verdict(a.name, b.name, changes.broken_count, changes.fixed_count, min(1, changes.p_value * pairs))


def paired_verdict(first: str, second: str, only_first: float, only_second: float, p: float) -> str:
    """A sentence on McNemar's test, from the number of cases that only the first or only the second gets right."""
    if only_second > only_first:
        return paired_verdict(second, first, only_second, only_first, p)
    opening = f"{quoted(first)} wins." if p < LEVEL else "Too close to call."
    return (
        f"{opening} Where they differ, {quoted(first)} is right on {plural(only_first, 'case')} and "
        f"{quoted(second)} on {count(only_second)} ({p_value(p)})."
    )
