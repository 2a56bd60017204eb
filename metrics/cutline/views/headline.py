"""A rule's outcome in a few large figures and one picture, for Decide and for the report's first page."""

from dataclasses import dataclass, replace

import numpy as np

from cutline.analysis.trial import Trial
from cutline.core.goals import Costs
from cutline.core.metrics import Counts, PolicyCounts
from cutline.core.production import Production
from cutline.policy.rule import Rule
from cutline.views.words import Words
from cutline.wording import count, exact, money, percent, plural


@dataclass(frozen=True)
class BigFigure:
    name: str
    value: str
    meaning: str


@dataclass(frozen=True)
class Bar:
    """A whole, and its parts: each a key of a colour, a text and a share."""

    title: str
    parts: list[tuple[str, str, float]]


def rule_figure(rule: Rule) -> BigFigure:
    if rule.overall is None or rule.by:
        return BigFigure(
            "Thresholds", count(len(rule.labels or rule.groups)), f"one for each {'group' if rule.by else 'label'}"
        )
    side, edge = rule.flag_rule, rule.overall.review_from
    band = "" if edge is None else f", and review from {exact(edge)}"
    return BigFigure("Threshold", exact(rule.overall.threshold), f"flag scores of this {side}{band}")


def all_counts(fit: Trial) -> Counts:
    """In production's terms. Labels are added up, since “any label” would flatter each of them."""
    if not fit.rule.labels:
        return fit.in_production(fit.counts)
    return PolicyCounts.summed(fit.in_production(one.counts, one) for one in fit.segments)


def of_labels(words: Words) -> Words:
    """For the counts of all labels, in which a case is one label of one row."""
    return replace(words, item="label check", plural="", event="")


def big_figures(counts: Counts, production: Production, costs: Costs | None, words: Words) -> list[BigFigure]:
    """Recall, precision, and the cost or else the work. The counts are in production's terms."""
    kept, day = counts.kept, production.period
    caught, real, alarms, flags, reviews = map(
        production.written, (kept.tp, counts.positives, counts.fp, counts.flagged, counts.reviewed.flagged)
    )
    band = f", and {plural(reviews, 'review')}" if reviews else ""
    share = "boxes" if np.isnan(counts.total) else f"{percent(counts.flagged_share)} of all {words.items}"
    last = BigFigure(words.term(f"Alerts{day}"), count(flags), share + band)
    if costs:
        last = BigFigure(f"Cost{day}", money(costs.of(counts), costs.currency), f"with {plural(flags, 'alert')}{band}")
    right = words.applied(f"of the flags are right, with {plural(alarms, 'false alarm')}{day}")
    name, found = words.term("Recall"), f"catches {count(caught)}"
    if reviews:
        name += ", with reviews"
        found = (
            f"flags {count(production.written(counts.tp))} and reviews {count(production.written(counts.reviewed.tp))}"
        )
    return [
        BigFigure(name, percent(kept.recall), f"{found} of {count(real)} {words.real_cases}{day}"),
        BigFigure(words.term("Precision"), percent(counts.precision), right),
        last,
    ]


def outcome_bars(counts: Counts, production: Production, words: Words) -> list[Bar]:
    names, reviewed, kept = words.outcomes | {"review": "Reviewed"}, counts.reviewed, counts.kept
    wholes = {
        words.present: {"tp": counts.tp, "review": reviewed.tp, "fn": kept.fn},
        words.term("Flagged"): {"tp": counts.tp, "fp": counts.fp},
        words.absent: {"tn": kept.tn, "review": reviewed.fp, "fp": counts.fp},
    }
    bars = []
    for title, cells in wholes.items():
        if (total := sum(cells.values())) > 0:
            shown = {key: value for key, value in cells.items() if value > 0 or key != "review"}
            parts = [
                (key, f"{names[key]}: {count(production.written(value))}", value / total)
                for key, value in shown.items()
            ]
            bars.append(Bar(f"{title}: {count(production.written(total))}" + production.period, parts))
    return bars
