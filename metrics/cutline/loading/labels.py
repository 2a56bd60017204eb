"""The rules that find the true label."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from cutline import limits
from cutline.core.sweep import Sweep
from cutline.data import cells
from cutline.data.schema import Label
from cutline.data.table import Column, is_list
from cutline.errors import InputError
from cutline.loading import headers, names
from cutline.loading.profile import (
    Draft,
    is_cut_of,
    is_indicator,
    is_named_id,
    is_probability,
    is_two_valued,
    main_classes,
    sample_rows,
)
from cutline.wording import listing, quoted

_LABEL_AFFIX = names.LABEL | names.FILLER


def _outputs(draft: Draft) -> list[Column]:
    """The columns that look like a model's, by name or as fractions."""
    return [
        column
        for column in draft.scored.columns
        if names.says(column.name, names.OUTPUT) or column.is_fractional or column.is_vector
    ]


def _could_be_label(column: Column) -> bool:
    if not column.is_plain:
        return not column.is_picture
    return is_two_valued(column) if column.is_fractional else bool(column.classes)


def _is_id(column: Column) -> bool:
    """Whether it is named as an id. A "key" column that holds only two words is an answer key, and so is no id."""
    return is_named_id(column) and (column.is_number or not is_two_valued(column))


def candidates(draft: Draft, fits: Callable[[Column], bool] = lambda _: True) -> list[Column]:
    """Columns of classes that are nobody's prediction. "prob1_outcome" is one, though "predicted_label" is not."""

    def is_truth(name: str) -> bool:
        if names.says(name, names.PREDICTED - {"oof"}):
            return False
        if names.says(name, names.TRUTH):
            return True
        if names.says(name, names.OUTPUT - {"p", "pr"}):
            return names.says(name, names.LABEL) and not names.says(name, names.ALGORITHM)
        return not names.says(name, names.ALGORITHM | names.MODEL_COLUMN | names.FOLD)

    found = [one for one in draft.free if is_truth(one.name) and not _is_id(one) and fits(one)]
    return _without_copies(list(filter(_could_be_label, found)), draft)


def named_as_truth(draft: Draft) -> list[Column]:
    return candidates(draft, lambda column: names.says_only(column.name, names.TRUTH, _LABEL_AFFIX | names.LOOSE_LABEL))


def standard_name(draft: Draft) -> list[Column]:
    return candidates(draft, lambda column: names.says_only(column.name, names.LABEL))


def indicator_set(draft: Draft) -> list[Column]:
    """A 0-or-1 column for each class, such as "true_cat" and "true_dog", beside scores for the same classes."""
    flags = [one for one in draft.free if not names.says(one.name, names.OUTPUT) and is_indicator(one)]
    flags = [column for column in flags if not names.says_only(column.name, frozenset(["y"]))]
    for affixes, group in _indicator_groups(flags if len(flags) > 1 else []):
        others = [one for one in draft.scored.columns if one not in group.values()]
        usable = [column for column in others if column.is_number or is_indicator(column)]
        scored = max(headers.class_columns(usable, {name: name for name in group}).values(), key=len, default={})
        is_marked = names.says("".join(affixes), names.LABEL | {"y"})
        if is_marked and any(column.is_vector and len(column.vectors) == len(group) for column in others):
            return list(group.values())
        are_flags = draft.table is draft.scored and all(is_cut_of(group[name], scored[name]) for name in scored)
        if len(scored) > 1 and (names.says("".join(affixes), names.LABEL) or not are_flags):
            # Other yes-or-no columns may be features, unless their names mark them as labels too.
            return [column for name, column in group.items() if name in scored or is_marked]
    return []


def _indicator_groups(flags: list[Column]) -> list[tuple[headers.Affixes, dict[str, Column]]]:
    groups: dict[headers.Affixes, dict[str, Column]] = defaultdict(dict)
    for column in flags:
        for affixes, middle in headers.splits(column.name):
            if middle[0].isalnum() and middle[-1] != "." and set(names.words(" ".join(affixes))) <= _LABEL_AFFIX:
                groups[affixes][cells.class_name(middle) or middle] = column
    return sorted(groups.items(), key=lambda item: (-len("".join(item[0])), item[0]))


def agrees_with_a_score(draft: Draft) -> list[Column]:
    """Such as "is_late" beside "proba_late". "lasso" beside "lasso_prob" is only that model's own flag."""
    outputs = [column for column in draft.scored.columns if names.says(column.name, names.OUTPUT | {"risk"})]
    if draft.table is not draft.scored:
        # A competition's submission names its answers after the label.
        outputs = draft.scored.columns

    def agrees(column: Column) -> bool:
        about = names.subject(column.name)
        named = [one for one in outputs if one is not column and about and about <= set(names.words(one.name))]
        # One probability, such as "prob_home", is not about a column of many classes, such as the team at "home".
        is_too_wide = named and all(map(is_probability, named)) and len(main_classes(column)) > max(2, len(named))
        return bool(named) and not (is_too_wide or _is_models_flag(draft, column) or column.is_unique)

    return candidates(draft, agrees)


def names_the_scores(draft: Draft) -> list[Column]:
    """Its classes are what the score columns are called, or what a column of predictions holds."""
    outputs = _outputs(draft)
    answers = [set(one.classes) for one in outputs if not one.is_number and names.says(one.name, names.PREDICTED)]

    def fits(column: Column) -> bool:
        if column.is_number or is_indicator(column) or not 1 < len(column.classes) < len(column):
            return False
        classes = main_classes(column)
        if any(2 * len(known.intersection(classes)) > len(classes) for known in answers):
            return True
        groups = (
            headers.class_columns(outputs, {name: name for name in classes}) if len(classes) <= 2 * len(outputs) else {}
        )
        return any(len(group) > 1 and 2 * len(group) > len(classes) for group in groups.values())

    return candidates(draft, fits)


def has_a_label_word(draft: Draft) -> list[Column]:
    return candidates(draft, lambda column: names.says(column.name, names.LABEL))


def loosely_named(draft: Draft) -> list[Column]:
    return candidates(draft, lambda column: names.says_only(column.name, names.LOOSE_LABEL) and not column.is_unique)


def names_an_outcome(draft: Draft) -> list[Column]:
    return [one for one in _two_valued(draft) if names.says_only(one.name, names.OUTCOME)]


def _two_valued(draft: Draft) -> list[Column]:
    found = candidates(draft, is_two_valued)
    found = [column for column in found if not _is_models_flag(draft, column)] or found
    positive = draft.options.positive
    return [column for column in found if positive and column.holds(positive).any()] or found


def yes_or_no(draft: Draft) -> list[Column]:
    return [column for column in _two_valued(draft) if names.usual_positive(main_classes(column))] or _two_valued(draft)


def only_classes(draft: Draft) -> list[Column]:
    """In a file of labels, or one without headers, any column of classes will do."""
    is_numbered = all(name.startswith("column ") or name.isdigit() for name in draft.table.names)
    if draft.table is draft.scored and not (is_numbered and len(draft.table.columns) > 1):
        return []
    return candidates(
        draft, lambda column: not column.is_plain or not column.is_unique or len(draft.table.columns) == 1
    )


def _is_models_flag(draft: Draft, column: Column) -> bool:
    own_words = set(names.words(column.name))
    scores = [one for one in _outputs(draft) if one.is_fractional and own_words < set(names.words(one.name))]
    return draft.table is draft.scored and any(is_cut_of(column, score) for score in scores)


def _without_copies(columns: list[Column], draft: Draft) -> list[Column]:
    """A label and its coded copy are one choice. The copy that the scores or the usual classes explain goes first."""
    if len(columns) < 2:
        return columns
    spoken = {word for column in _outputs(draft) for word in names.words(column.name)}
    answered = [
        one.classes for one in _outputs(draft) if names.says(one.name, names.PREDICTED) and not one.is_fractional
    ]

    def doubt(column: Column) -> tuple[bool, bool, bool, str]:
        is_known = column.classes in answered or all(set(names.words(name)) <= spoken for name in column.classes)
        return not is_known, names.usual_positive(column.classes) is None, not column.is_number, column.name

    kept: list[Column] = []
    for column in sorted(columns, key=doubt) if len(columns) < 20 else []:
        if not any(_same_classes(column, other) for other in kept):
            kept.append(column)
    return [column for column in columns if column in kept] or columns


def _same_classes(first: Column, second: Column) -> bool:
    if not (first.categories and second.categories) or len(first.classes) != len(second.classes):
        return False
    positives = [names.usual_positive(main_classes(column)) or "" for column in (first, second)]
    if all(positives):
        both = zip((first.categories, second.categories), positives, strict=True)
        ours, theirs = (one.codes == one.find(name) for one, name in both)
        return np.array_equal(ours, theirs)
    pairs = first.categories.codes.astype(np.int64) * limits.COLUMNS + second.categories.codes
    return len(np.unique(pairs[first.categories.codes >= 0])) == len(first.classes)


def likeliest_first(draft: Draft, columns: list[Column]) -> list[Column]:
    """For a question. A column that follows the scores comes early, unless it is only a cut of one."""
    rows = sample_rows(len(draft.table))
    scores = list(filter(is_probability, draft.table.columns))[:20]

    def fit(column: Column) -> float:
        if not is_two_valued(column) or any(is_cut_of(column, score) for score in scores):
            return 0
        flags = column.holds(main_classes(column)[0])[rows]
        areas = [Sweep(flags, np.nan_to_num(score.numbers[rows])).roc_auc for score in scores]
        return float(np.nanmax([0, *np.abs(np.subtract(areas, 0.5))]))

    return sorted(columns, key=fit, reverse=True) if len(columns) <= 100 else columns


def no_label(draft: Draft) -> InputError:
    cause = "No column looks like the true label."
    if named := [column for column in draft.free if names.says_only(column.name, names.LABEL)]:
        cause = (
            f"The label {quoted(named[0].name)} is empty, holds measurements, or has over {limits.CLASSES:,} classes."
        )
    likely = candidates(draft, lambda column: not column.is_unique)
    likely.sort(key=lambda column: (len(column.classes) < 2, len(column.classes)))
    return InputError(
        f"{cause} If the labels are in a file of their own, add that file.",
        option="label",
        candidates=[column.name for column in likely],
    )


def label_of(columns: list[Column], originals: list[Column]) -> Label:
    """The form of the label in these columns. `originals` have the names that they had before any join."""
    held = tuple(column.name for column in columns)
    if len(columns) == 1:
        return Label(originals[0].name, held, "list" if _holds_lists(columns[0]) else "class")
    (prefix, suffix), group = next(item for item in _indicator_groups(originals) if len(item[1]) == len(columns))
    name = f"{prefix}…{suffix}" if prefix or suffix else listing(group).replace("“", "").replace("”", "")
    return Label(name, held, "indicators", column_classes=tuple(group))


def _holds_lists(column: Column) -> bool:
    if is_list(column.values.type) or column.is_vector:
        return True
    texts = {cell.strip() for cell in column.sample if isinstance(cell, str)}
    texts = {cell for cell in texts if not cells.looks_numeric(cell)}
    # "Smith, J" is one class, unless "Smith" is a class too, or an item both opens and closes a list.
    firsts, lasts = ({cell.split(";")[end].strip() for cell in texts if ";" in cell} for end in (0, -1))
    return not firsts.isdisjoint(lasts) or any(
        (cell.startswith("[") and cell.endswith("]"))
        or any(mark in cell and cell.split(mark)[0].strip() in texts for mark in ",;|")
        for cell in texts
    )
