"""Yes-or-no predictions from a table's roles."""

import numpy as np

from cutline.core.arrays import Array
from cutline.data import cells
from cutline.data.predictions import Binary, Model
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.outputs import Output, are_probabilities, class_columns, classes_by_position
from cutline.loading.roles import Sides
from cutline.readers.selection import Selector
from cutline.wording import listing, quoted, with_examples


def main_classes(label: Column, rows: Array | None = None) -> list[str]:
    """The label's classes, less a few stray values beside what is plainly a pair."""
    assert label.categories
    classes = label.classes
    if not 2 < len(classes) <= 12:
        return classes
    sizes = np.bincount(label.categories.codes + 1, rows, len(classes) + 1)[1:]
    order = np.argsort(-sizes, kind="stable")
    pair, strays = [classes[code] for code in sorted(order[:2])], [classes[code] for code in order[2:]]
    few = sizes[order[2:]].sum()
    usual = names.usual_positive(pair) is not None
    # A 2 beside 0 and 1 may be a class of its own. A 0.5 or a "?" is not.
    unlike = usual and all(name.lstrip("-").isdigit() for name in pair) != all(name.isdigit() for name in strays)
    is_rare = few <= max(1, (0.2 if unlike else 0.02 if usual else 0.005) * sizes.sum())
    return pair if is_rare and (few < sizes[order[1]] or unlike) else classes


def _positive_class(label: Column, classes: list[str], outputs: list[Output], asked: str | None) -> str:
    assert label.categories
    if asked is not None:
        place = label.categories.find(asked)
        if place is None and len(classes) > 1:
            raise InputError(
                f"The label {quoted(label.name)} has no value {quoted(asked)}.", option="positive", candidates=classes
            )
        return asked if place is None else label.classes[place]
    # A lone "p_churn" says which class it scores.
    alone = [output.columns[0] for output in outputs if not output.is_by_class and not output.hard]
    named = {name: column for group in class_columns(alone, classes).values() for name, column in group.items()}
    scored = {name for name in named if not cells.looks_numeric(name)}
    positive = names.usual_positive(classes)
    # So does "prob_0", though "model_0" doesn't.
    against = {name for name in named if name in scored or named[name].says(names.PROBABILITY)} - {positive}
    ends = {names.words(column.name)[-1:] for column in alone}
    if positive and not any(ends == {names.words(name)} for name in against):
        return positive
    if len(scored) == 1 and not positive:
        return scored.pop()
    if len(classes) > 2:
        cause = (
            f"The label {quoted(label.name)} has {len(classes):,} classes and the scores are for one. Which is "
            "positive?"
        )
    else:
        cause = f"Which class of {quoted(label.name)} is the positive one, that the model should catch?"
    raise InputError(cause, option="positive", candidates=classes)


def _flags(column: Column, classes: list[str], positive: str) -> Array:
    """Predicted classes as 1, 0, or NaN where the cell names no class."""
    assert column.categories
    codes = column.categories.recoded([positive, *(name for name in classes if name != positive)])
    own_positive, usual = names.usual_positive(column.classes), names.usual_positive(classes)
    if own_positive and (codes[column.categories.codes >= 0] < 0).any():
        # Its own spelling, such as 0 and 1 beside labels no and yes.
        is_positive = column.categories.codes == column.categories.find(own_positive)
        return np.where(column.categories.codes < 0, np.nan, is_positive == (usual in (None, positive)))
    return np.where(codes < 0, np.nan, codes == 0)


def _class_scores(
    output: Output, classes: list[str], positive: str, is_positive: Array, notes: list[str]
) -> tuple[str, Array]:
    """The positive class's part of a score for each class, and the name of its column."""
    matrix, usual = output.matrix(), names.usual_positive(classes)
    if output.classes or (len(output.columns) == 1 and not usual):
        order = classes_by_position(output, len(matrix), classes, notes)
        place = order.index(positive) if positive in order else None
    else:
        place = _place_by_convention(output, len(matrix), usual)
        is_numbered = len(output.columns) == 1 or output.columns[1].name[-1].isdigit()
        if place == 1 and is_numbered and len(classes) == 2 and usual == classes[0]:
            # scikit-learn puts "fraud" before "legit", and others put the positive class last.
            notes.append(f"The order of the classes in {quoted(output.name)} is taken from which fits the labels.")
            gaps = np.nan_to_num(np.tanh(matrix[1] - matrix[0]))
            place = int(gaps @ (is_positive - is_positive.mean()) >= 0)
        elif place is not None and usual != positive:
            place = 1 - place
    if place is None:
        raise InputError(
            f"{listing(column.name for column in output.columns)} hold a score for each class. Which is that of "
            f"{quoted(positive)}?",
            option="scores",
            candidates=[column.name for column in output.columns],
        )
    name = output.columns[place].name if len(output.columns) > 1 else output.name
    taken = quoted(name) if len(output.columns) > 1 else f"item {place + 1} of {len(matrix)}"
    notes.append(
        f"{listing(column.name for column in output.columns)}: one model, whose score for {quoted(positive)} is "
        f"{taken}."
    )
    if (
        len(matrix) != 2
        or (are_probabilities(matrix) | are_probabilities(matrix, 100) | np.isnan(matrix[0])).mean() > 0.5
    ):
        return name, matrix[place]
    notes.append(f"The two scores of {quoted(output.name)} are not probabilities, so their difference is used.")
    with np.errstate(invalid="ignore", over="ignore"):
        return output.name, matrix[place] - matrix[1 - place]


def _place_by_convention(output: Output, width: int, usual: str | None) -> int | None:
    """Where the usual positive class stands in a pair of scores: second, or under a name such as "pos"."""
    if width != 2 or usual is None:
        return None
    if len(output.columns) == 1 or output.columns[0].name.removeprefix("column ").isdigit():
        return 1
    ends = [(names.words(column.name) or ("",))[-1] for column in output.columns]
    positive = names.usual_positive(ends)
    return ends.index(positive) if positive in ends else None


def read_outcomes(
    label: Column, outputs: list[Output], asked: str | None, sizes: Array | None, notes: list[str]
) -> tuple[Array, list[str], str]:
    """Each row as 1, 0, or -1 for no usable label; the classes; and the positive one.

    `sizes` is the number of rows that each stands for, where they were counted elsewhere.
    """
    assert label.categories
    classes = main_classes(label, sizes)
    if (
        asked is not None
        and (place := label.categories.find(asked)) is not None
        and label.classes[place] not in classes
    ):
        classes = label.classes
    positive = _positive_class(label, classes, outputs, asked)
    notes.append(f"The label is {quoted(label.name)}, and {quoted(positive)} is the positive class.")
    if strays := [name for name in label.classes if name not in classes]:
        notes.append(f"Left out the stray label {listing(strays)}, which is neither {listing(classes, last='nor')}.")
    elif len(classes) > 2:
        notes.append(f"The other {len(classes) - 1:,} classes all count as negative.")
    outcomes = np.array([*(name == positive if name in classes else -1 for name in label.classes), -1], dtype=np.int8)
    return outcomes[label.categories.codes], classes, positive


def read_binary(
    table: Table, sides: Sides, label: Column, outputs: list[Output], asked: str | None, notes: list[str]
) -> Binary:
    assert label.categories
    outcome, classes, positive = read_outcomes(label, outputs, asked, None, notes)
    if len(classes) < len(label.classes):
        strays = np.flatnonzero((outcome < 0) & (label.categories.codes >= 0))
        notes[-1] = with_examples(notes[-1], table.describe_cells(label, strays))
    selector = Selector(table, sides, outcome, [label], outputs, notes)
    is_positive, models = outcome == 1, []
    for output in outputs:
        if output.hard:
            scores = _flags(output.columns[0], classes, positive)
            if output.confidence:
                sure = output.confidence.numbers
                scores = np.where(scores == 1, sure, np.where(scores == 0, 1 - sure, np.nan))
                notes.append(
                    f"{quoted(output.confidence.name)} is the confidence in each answer, so a “no” scores 1 less it."
                )
        elif output.is_by_class:
            name, scores = _class_scores(output, classes, positive, is_positive, notes)
            output = Output(name, output.columns)
        else:
            scores = output.matrix()[0]
        for name, rows in selector.models(output, ~np.isnan(scores)):
            highest = rows.of(sides.highest_score.numbers) if sides.highest_score else None
            hard = output.hard and not output.confidence
            models.append(Model(name, rows, rows.of(is_positive), rows.of(scores), hard, highest))
    return Binary(models, label.name, positive, notes=notes)
