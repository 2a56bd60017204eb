"""The report's own sentences and tables."""

import math

from cutline.analysis.answers import band_table, outcome, savings
from cutline.analysis.choosing import cutoff_of
from cutline.analysis.comparison import LEADERBOARD_COLUMNS, Comparison
from cutline.analysis.counting import Counter
from cutline.analysis.decision import Decision
from cutline.analysis.goal_sentences import describe
from cutline.analysis.projection import Projector
from cutline.analysis.rows import outcomes_of, pick_rows, rows_table, why_no_rows
from cutline.analysis.text_table import TextTable
from cutline.analysis.trial_sentences import confirmation, segment_table
from cutline.tasks.binary import Binary, BinaryModel
from cutline.views.report.brief import Brief
from cutline.wording import count, exact, joined, listing, percent, plural, quoted

_MISTAKES, _COLUMNS, _LONGEST_CELL = 20, 12, 80


def _edges(brief: Brief) -> tuple[float, float | None]:
    return brief.focus.exact_threshold(brief.thresholds[brief.focus]), brief.review_from[
        brief.focus
    ] if brief.review_from else None


def bands(brief: Brief) -> TextTable | None:
    if not brief.review_from:
        return None
    model, edges = brief.focus, _edges(brief)
    counts = Projector(model, brief.production)(Counter(model).at(*edges))
    return band_table(model, cutoff_of(model, *edges), counts, brief.production)


def whole_rule(brief: Brief, subject: Binary) -> tuple[list[str], TextTable] | None:
    """Where each label or group has a threshold, all of them, since the rest of the report shows only one."""
    if brief.whole is None:
        return None
    fit, test = brief.whole
    kind = "label" if fit.rule.labels else listing(fit.rule.by)
    done = outcome(fit.in_production(fit.counts), None, fit.production)
    shown = f"the label {quoted(subject.positive)} alone" if fit.rule.labels else "the overall threshold on all rows"
    sentences = [
        f"Use {quoted(fit.model.name)} with a threshold for each {kind}.",
        f"The goal is to {describe(fit.goal, fit.production)}." if fit.goal else "",
        f"{'Taking any label as one' if fit.rule.labels else 'In all'}, it {done}.",
        confirmation(test) if test and test.goal else "",
        f"The rest of this report shows {shown}.",
    ]
    return list(filter(None, sentences)), segment_table(fit)


def summary(brief: Brief, decision: Decision | None) -> list[str]:
    """The threshold, the goal behind it, the trade-off that it accepts, and whether it held on test rows."""
    model, goal, production, (threshold, review_from) = brief.focus, brief.goal, brief.production, _edges(brief)
    choice = decision.choice_for(model) if decision and goal else None
    counts, cutoff = Counter(model).at(threshold, review_from), cutoff_of(model, threshold, review_from)
    rule = "" if model.hard else f", and flag scores of {exact(cutoff.threshold)} {model.flag_rule}"
    band = "" if cutoff.review_from is None else f" Review the others of {exact(cutoff.review_from)} {model.flag_rule}."
    kept, reviews = counts.kept, [plural(counts.reviewed.flagged, "review")] if band else []
    sentences = [
        f"Use {quoted(model.name)}{rule}.{band}",
        f"The goal is to {describe(goal, production)}."
        if goal
        else "The threshold was not derived from a stated goal.",
        f"In this data it catches {count(kept.tp)} of the {count(counts.positives)} real cases "
        f"({percent(kept.recall)}). "
        f"The price is {joined([plural(kept.fn, 'miss', 'misses'), *reviews, plural(counts.fp, 'false alarm')])}"
        + ("." if math.isnan(counts.precision) else f": {percent(counts.precision)} of the flags are right."),
    ]
    if decision and choice:
        sentences += filter(None, [*savings(choice, decision.predictions.part), decision.confirmation(choice)])
    if production and model.sweep.has_true_negatives:
        projector = Projector(model, production)
        expected = projector(counts)
        numbers = expected.flagged, expected.reviewed.flagged, expected.kept.tp, expected.kept.fn
        alerts, reviewed, caught, missed = (count(production.written(number)) for number in numbers)
        period = f"With {count(production.volume)} cases a day" if production.volume else "In production"
        sentences.append(
            f"{period}, of which {percent(expected.positives / expected.total)} are real, expect "
            f"{alerts} alerts, {f'{reviewed} reviews, ' if band else ''}{caught} caught and {missed} missed"
            + (f", so {percent(expected.precision)} of the alerts will be right." if expected.flagged else ".")
        )
        sentences.append(projector.ranges(counts, choice.unseen if choice else None))
    return sentences


def leaderboard(comparison: Comparison) -> TextTable:
    return TextTable.of(comparison.leaderboard, LEADERBOARD_COLUMNS[: None if comparison.by_auc else -2])


def mistakes(model: BinaryModel, threshold: float) -> TextTable | None:
    if why_no_rows(model):
        return None
    indices = pick_rows(model, threshold, "mistakes")[:_MISTAKES]
    table = rows_table(model.rows, indices, {"Outcome": outcomes_of(model, threshold, indices)})
    table = table.select(range(min(_COLUMNS, table.num_columns)))
    rows = [["" if cell is None else str(cell)[:_LONGEST_CELL] for cell in row.values()] for row in table.to_pylist()]
    return TextTable([name[:_LONGEST_CELL] for name in table.column_names], rows)
