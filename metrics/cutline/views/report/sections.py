"""The report's own sentences and tables."""

import math

from cutline.analysis.choosing import Choice
from cutline.analysis.comparison import LEADERBOARD_COLUMNS, Comparison
from cutline.analysis.goal_sentences import describe
from cutline.analysis.projection import Projector
from cutline.analysis.rows import outcomes_of, pick_rows, rows_table, why_no_rows
from cutline.analysis.text_table import TextTable
from cutline.core.goals import Goal, Production
from cutline.tasks.binary import BinaryModel
from cutline.wording import count, exact, percent, plural, quoted

_MISTAKES, _COLUMNS, _LONGEST_CELL = 20, 12, 80


def summary(
    model: BinaryModel, threshold: float, choice: Choice | None, goal: Goal | None, production: Production
) -> list[str]:
    """The threshold, the goal behind it, and the trade-off that it accepts."""
    counts = model.sweep.at(threshold)
    rule = "" if model.hard else f", and flag scores of {exact(model.to_file_units(threshold))} {model.flag_rule}"
    sentences = [
        f"Use {quoted(model.name)}{rule}.",
        f"The goal is to {describe(goal, production)}."
        if goal
        else "The threshold was not derived from a stated goal.",
        f"In this data it catches {count(counts.tp)} of the {count(counts.positives)} real cases "
        f"({percent(counts.recall)}). "
        f"The price is {plural(counts.fn, 'miss', 'misses')} and {plural(counts.fp, 'false alarm')}"
        + ("." if math.isnan(counts.precision) else f": {percent(counts.precision)} of the flags are right."),
    ]
    if production and model.sweep.has_true_negatives:
        projector = Projector(model, production)
        expected = projector(counts)
        alerts, caught, missed = (
            count(production.written(number)) for number in (expected.flagged, expected.tp, expected.fn)
        )
        period = f"With {count(production.volume)} cases a day" if production.volume else "In production"
        sentences.append(
            f"{period}, of which {percent(expected.positives / expected.total)} are real, expect "
            f"{alerts} alerts, {caught} caught and {missed} missed"
            + (f", so {percent(expected.precision)} of the alerts will be right." if expected.flagged else ".")
        )
        sentences.append(projector.ranges(threshold, choice.unseen if choice else None))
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
