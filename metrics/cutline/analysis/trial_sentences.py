"""A trial in words and tables: whether the limits held, and by how much."""

import math
from collections.abc import Sequence
from typing import Any

from cutline import wording
from cutline.analysis.answers import outcome
from cutline.analysis.goal_sentences import RELATIONS, in_sentence
from cutline.analysis.records import LimitResult
from cutline.analysis.text_table import TextTable
from cutline.analysis.trial import Trial
from cutline.core.formula import named_metric
from cutline.core.goals import Limit
from cutline.core.metrics import AREA_METRICS, METRICS, WORKLOADS, Metric
from cutline.data.predictions import Predictions

_MOST_NAMED, _MOST_SEGMENTS = 3, 60
UNSCORED = "unscored_share"


def _name_and_form(key: str) -> tuple[str, bool]:
    """What a limit's figure is called, and whether it is said in percent."""
    if key in AREA_METRICS:
        return AREA_METRICS[key].name, AREA_METRICS[key].is_share
    if key == UNSCORED:
        return "Share of rows with no score", True
    if key.startswith(("macro_", "micro_", "weighted_", "top_", "mean_", "kappa")):
        metric = METRICS.get(key.partition("_")[2])
        return key.replace("_", " ").capitalize(), key.startswith("top_") or bool(metric and metric.is_share)
    named = WORKLOADS.get(key) or named_metric(key)
    return named.name, named.is_share


def _cells(check: LimitResult) -> tuple[str, str, str, str]:
    """The name, the limit, the figure and its interval."""
    name, as_percent = _name_and_form(check.metric)
    interval = wording.outwards(check.interval) if check.interval else ()
    value, *ends = (wording.beside(number, check.level, as_percent=as_percent) for number in (check.value, *interval))
    level = f"{RELATIONS[check.relation]} {wording.stated(check.level, as_percent=as_percent)}"
    return name, level, value, " to ".join(ends) or wording.UNDEFINED


def limits_table(checks: Sequence[LimitResult], heading: str = "Limit") -> TextTable:
    rows = []
    for check in sorted(checks, key=lambda check: check.met) if len(checks) > _MOST_SEGMENTS else checks:
        name, *cells = _cells(check)
        rows.append([f"{check.scope}: {name}" if check.scope else name, *cells, "met" if check.met else "NOT MET"])
    return TextTable([heading, "Wanted", "Found", "95% interval", "Result"], rows[:_MOST_SEGMENTS], lists_metrics=True)


def _could_be_chance(check: LimitResult) -> bool:
    return any(Limit(check.metric, check.relation, check.level).is_met_by(end) for end in check.interval or ())


def on_limits(checks: Sequence[LimitResult]) -> str:
    """The figures that fail their limits, or else those that meet them. It opens with a small letter."""
    failed = [check for check in checks if not check.met]
    if not failed and len(checks) > _MOST_NAMED:
        return f"all {len(checks):,} limits are met."
    parts = []
    for check in (failed or checks)[:_MOST_NAMED]:
        name, level, value, interval = _cells(check)
        found = "undefined" if math.isnan(check.value) else value + (f" ({interval})" if check.interval else "")
        scope = f" for {wording.quoted(check.scope)}" if check.scope else ""
        parts.append(f"{in_sentence(name)}{scope} {'are' if name.endswith('s') else 'is'} {found}, against {level}")
    parts += [f"{len(failed) - _MOST_NAMED:,} more fall short"] if len(failed) > _MOST_NAMED else []
    chance = " A gap that small could be chance." if failed and all(map(_could_be_chance, failed)) else ""
    return f"{'; '.join(parts)}.{chance}"


def on_terms(trial: Trial) -> str:
    """Says so where a total in a limit is not a plain count of these rows, and where a limit was not applied."""
    limits, sentences = trial.goal.limits_at_threshold if trial.goal else (), []
    has_totals = any(limit.metric.is_total for limit in limits)
    if has_totals and trial.production.volume:
        sentences.append("Counts in limits are for a day.")
    if has_totals and not math.isclose(trial.factor, 1):
        cases = wording.plural(trial.cases or 0, "case")
        sentences.append(f"Counts in limits are scaled to {cases}, which the goal was set for.")
    if trial.unjudged:
        sentences.append(f"There are too few cases to apply every limit to {wording.listing(trial.unjudged)}.")
    return " ".join(sentences)


def scale_of_totals(trial: Trial) -> str:
    """What follows a total that is in the goal's terms, and not a plain count of the rows."""
    is_scaled = not math.isclose(trial.factor, 1)
    return f" per {wording.plural(trial.cases or 0, 'case')}" if is_scaled else trial.production.period


def confirmation(trial: Trial) -> str:
    """Whether a rule held on rows that had no say in choosing it."""
    rows = f"the {wording.count(len(trial.model.rows))} rows of {wording.quoted(trial.part)}"
    done = outcome(trial.production.project(trial.counts), None if trial.rule.labels else trial.goal, trial.production)
    if trial.goal and trial.goal.costs and not trial.rule.labels and not math.isclose(trial.factor, 1):
        # A plain total over fewer rows would look like a better result.
        done += f", or {wording.money(trial.objective, trial.goal.costs.currency)}{scale_of_totals(trial)}"
    if trial.checks:
        verdict = f"It {'held' if trial.held else 'did not hold'} on {rows}: {on_limits(trial.checks)}"
        # The verdict is about the limits alone, and must not seem to confirm the other figures.
        return f"{verdict} There it {done}. {on_terms(trial)}".strip()
    if not trial.goal or trial.goal.costs or trial.rule.labels:
        return f"On {rows}, it {done}."
    value, interval = trial.figure(objective := trial.goal.objective)
    figure = objective.write(value) + (f" ({objective.span(interval)})" if interval else "")
    return f"On {rows}, {in_sentence(objective.name)} is {figure}. It {done}."


def on_test_rows(fit: Trial, test: Trial | None, rows: Predictions[Any] | None) -> str | None:
    """The confirmation, or why there is none though the data is split."""
    if test:
        return confirmation(test)
    if rows and fit.counterpart_in(rows):
        return f"It is not confirmed: rows that it was chosen on are among those of {wording.quoted(rows.part)} too."
    if rows:
        return (
            f"It is not confirmed: the rows of {wording.quoted(rows.part)} have no model of their own called "
            f"{wording.quoted(fit.model.name)} whose scores point the same way. Name the columns or the files alike."
        )
    return (
        f"It was chosen on the rows of {wording.quoted(fit.part)}, and no test rows are left to confirm it."
        if fit.part
        else None
    )


def confirmation_table(fit: Trial, test: Trial) -> TextTable:
    """The figures of all the rows, where the rule was chosen and where it is confirmed."""
    assert fit.goal
    limits = [] if fit.rule.labels else [limit.metric for limit in fit.goal.limits_at_threshold]
    objective = [] if fit.rule.labels else [fit.goal.objective]
    metrics: dict[str, Metric] = {}
    for metric in (*objective, *limits, METRICS["precision"], Limit("recall", ">=", 0).metric):
        metrics.setdefault(metric.name, metric)
    rows = []
    for name, metric in metrics.items():
        value, interval = test.figure(metric)
        rows.append(
            [
                name + scale_of_totals(test) * metric.is_total,
                metric.write(metric.of(fit.expected(fit.counts))),
                metric.write(value),
                metric.span(interval),
            ]
        )
    heading = "Any label" if fit.rule.labels else fit.model.name
    return TextTable([heading, f"On {fit.part}", f"On {test.part}", "95% interval"], rows, lists_metrics=True)


def segment_table(trial: Trial, most: int | None = _MOST_SEGMENTS) -> TextTable:
    """Each group or label at its own threshold, and then all of them."""
    day, has_bands = trial.production.period, trial.rule.has_bands
    lines = [(one.name or "", one.cutoff, trial.in_production(one.counts, one)) for one in trial.segments[:most]]
    rows = []
    for name, cutoff, counts in [
        *lines,
        ("Any label" if trial.rule.labels else "All", None, trial.in_production(trial.counts)),
    ]:
        edges = [wording.exact(at) for _, at in cutoff.edges] if cutoff else [""] * (1 + has_bands)
        numbers = [counts.flagged, *[counts.reviewed.flagged] * has_bands, counts.kept.tp, counts.kept.fn, counts.fp]
        written = [wording.count(trial.production.written(number)) for number in numbers]
        rows.append([name, *edges, *written, *map(wording.percent, (counts.precision, counts.kept.recall))])
    caught = ["Reviews", "Caught or reviewed"] if has_bands else ["Caught"]
    counted = [heading + day for heading in ("Alerts", *caught, "Missed", "False alarms")]
    first = "Label" if trial.rule.labels else ", ".join(trial.rule.by)
    return TextTable([first, "Threshold", *["Review from"] * has_bands, *counted, "Precision", "Recall"], rows)
