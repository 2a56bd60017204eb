"""The rules that find weights, splits, folds, runs, ids and units."""

import itertools
from collections.abc import Iterable

import numpy as np

from cutline import limits
from cutline.core.arrays import Array, run_starts
from cutline.data.schema import SAMPLE_WEIGHT, TEST, TRAIN, VALIDATION
from cutline.data.table import INDEX, Column
from cutline.errors import InputError
from cutline.loading import names
from cutline.loading.profile import (
    Draft,
    codes_of,
    combined,
    id_candidates,
    is_indicator,
    is_named_id,
    is_row_number,
    label_set_codes,
)
from cutline.wording import listing, quoted

# The share of cases that a run may lack, and the share of rows that may be doubled or mislabelled.
_MISSING_CASES, _ODD_ROWS = 0.25, 0.01
_MOST_FACTORS = 12
_FEWEST_UNITS, _FEWEST_GROUPS = 8, 20
_DOUBTFUL_FLAGS = {(*start, word) for start in ((), ("is",)) for word in ("valid", "fit", "external", "tune")} | {
    ("test",)
}


def sample_weight(draft: Draft) -> list[Column]:
    return [one for one in draft.free if "".join(names.words(one.name)) == SAMPLE_WEIGHT.replace("_", "")]


def tally(draft: Draft) -> list[Column]:
    """Asks whether a column such as "count" holds each row's cases. It never picks one, since it may be a feature."""
    for column in draft.free:
        if (
            names.says_only(column.name, names.COUNT, names.ENTITY | {"of"})
            and column.is_number
            and not column.is_fractional
        ):
            rest = [other for other in draft.table.columns if other is not column and other.is_plain]
            is_table_of_counts = len(rest) <= 4 and not any(map(is_named_id, rest)) and column.range[1] > 1
            is_table_of_counts = is_table_of_counts and not (len(column) > 20 and is_row_number(column))
            is_table_of_counts = (
                is_table_of_counts and len(column) <= 1000 and not any(one.is_unique and len(one) > 20 for one in rest)
            )
            if is_table_of_counts and not draft.roles.get("weight") and combined(codes_of(rest))[1] == len(column):
                cause = f"Does each row stand for as many cases as its {quoted(column.name)} says?"
                raise InputError(cause, option="count", candidates=[column.name, ""])
    return []


def parts_of(column: Column) -> dict[str, str]:
    """The part that each value of a split column stands for. A value that names none is a part of its own."""
    flagged = names.part_named(column.name) if is_indicator(column) else None
    if flagged:
        other, yes = TEST if flagged == TRAIN else TRAIN, names.usual_positive(column.classes)
        return {value: flagged if value == yes else other for value in column.classes}
    parts = {value: names.part_named(value) for value in column.classes}
    if "validation" in map(str.casefold, parts) and TRAIN not in parts.values():
        # In medicine, a model is fitted on the development cohort.
        parts |= {value: TRAIN for value in parts if value.casefold() == "development"}
    uses = list(parts.values())
    return {
        value: part if part and (part == TRAIN or uses.count(part) == 1) else value for value, part in parts.items()
    }


def _flags_a_part(column: Column) -> bool:
    rest = [word for word in names.words(column.name) if word not in ("is", "in", "set", "data", "mask", "flag")]
    return len(rest) == 1 and names.part_named(rest[0]) is not None


def doubtful_split(draft: Draft) -> list[Column]:
    """Asks whether a flag or a short code marks the training rows. It never picks a column.

    fastai's "is_valid" marks validation rows, but the same name could be a feature's. Codes could be folds.
    """
    for column in draft.free:
        is_flag = _flags_a_part(column) and is_indicator(column) and len(column.classes) == 2
        is_coded = names.says_only(column.name, names.SPLIT, names.FILLER | {"part", "ind"}) and column.is_plain
        is_coded = is_coded and 2 <= len(column.classes) <= 3 and max(map(len, column.classes)) <= 2
        if is_flag or is_coded:
            cause = f"Does {quoted(column.name)} say which rows the model was trained on?"
            raise InputError(cause, option="split", candidates=[column.name, ""])
    return []


def holds_parts(draft: Draft) -> list[Column]:
    def fits(column: Column) -> bool:
        if not column.is_plain or column.sample_distinct > 8:
            return False
        if _flags_a_part(column) and is_indicator(column):
            return names.words(column.name) not in _DOUBTFUL_FLAGS
        is_named = names.says_only(column.name, names.LOOSE_SPLIT, names.FILLER | {"data", "type"})
        # The sample rules most columns out before all their rows are read.
        if column.is_number or not (is_named or any(names.part_named(str(cell)) for cell in set(column.sample))):
            return False
        parts = [names.part_named(part) for part in parts_of(column).values()]
        if is_named:
            return TRAIN in parts or (bool(parts) and all(parts))
        return all(parts) and len(set(parts)) > 1 and all(len(names.words(value)) <= 3 for value in column.classes)

    return list(filter(fits, draft.free))


def _numbered_by(draft: Draft, vocabulary: frozenset[str]) -> list[Column]:
    named = [one for one in draft.free if names.says(one.name, vocabulary) and not names.says(one.name, names.OUTPUT)]
    found = [one for one in named if one.is_plain and not one.is_fractional and 1 < len(one.classes) <= 200]
    return sorted(found, key=lambda column: (not names.says(column.name, frozenset(["fold"])), column.name))


def folds(draft: Draft) -> list[Column]:
    return _numbered_by(draft, names.FOLD)


def reruns(draft: Draft) -> list[Column]:
    return _numbered_by(draft, names.RERUN)


def _is_model_name(column: Column, vocabulary: frozenset[str] = names.MODEL_COLUMN | names.LOOSE_MODEL_COLUMN) -> bool:
    return names.says_only(column.name, vocabulary, frozenset(["name", "id", "version", "type"]))


def _factors(draft: Draft) -> list[Column]:
    """The columns whose values could name runs, likeliest first."""
    found = [
        column
        for column in draft.free
        if column.is_plain
        and not names.says(column.name, names.OUTPUT)
        and column.sample_distinct <= min(limits.MODELS, len(column.sample) / 2)
    ]
    return sorted(found, key=lambda column: (not _is_model_name(column), column.is_number, column.name))


def _labels(draft: Draft) -> Array:
    return label_set_codes(draft.roles["label"])


def runs_by_id(draft: Draft) -> list[Column]:
    """The columns within whose values each case comes once, whatever they are called."""
    context = codes_of([*draft.roles.get("fold", ()), *draft.roles.get("split", ())])
    for key in [column for column in id_candidates(draft.free) if not column.is_unique][:3]:
        for cases, size in map(combined, ([key.keys[0]], *([[key.keys[0], *context]] if context else []))):
            if found := _crossed(cases, size, [column for column in _factors(draft) if column is not key]):
                labels, first = _labels(draft), np.zeros(size, dtype=int)
                first[cases] = labels
                agree = (first[cases] != labels).mean() <= _ODD_ROWS
                is_occasion = any(names.says(column.name, names.OCCASION) for column in found)
                if agree and not is_occasion:
                    return found
                if agree or not (is_occasion or key.name == INDEX or any(map(_is_model_name, found))):
                    raise _runs_question(found, f"Each {quoted(key.name)} comes once for each")
    return []


def _crossed(cases: Array, size: int, factors: list[Column]) -> list[Column]:
    """The fewest factors that tell a case's rows apart, and whose values nearly every case has."""
    repeats = len(cases) / size
    if repeats < 1 + _MISSING_CASES:
        return []
    factors = [one for one in factors if 1 < len(one.keys[1]) <= repeats / (1 - _MISSING_CASES)]
    # A feature of the case is the same in all its rows.
    factors = [one for one in factors if combined([cases, one.keys[0]])[1] > size][:_MOST_FACTORS]
    for number in range(1, 5):
        for chosen in itertools.combinations(factors, number):
            runs, count = combined(codes_of(chosen))
            is_full = repeats * (1 - _ODD_ROWS) <= count <= repeats / (1 - _MISSING_CASES)
            if is_full and combined([cases, runs])[1] >= (1 - _ODD_ROWS) * len(cases):
                return list(chosen)
    return []


def runs_by_order(draft: Draft) -> list[Column]:
    """With no id: columns whose values each hold the same labels, in the same irregular order."""

    def is_laid_out(column: Column) -> bool:
        head, period = column.sample[:24], column.sample_distinct
        return len(set(head[:8])) == 1 or head[period:] == head[:-period]

    factors = [one for one in _factors(draft) if is_laid_out(one) and 1 < len(one.keys[1]) <= limits.MODELS]
    factors = [one for one in factors if np.ptp(np.bincount(one.keys[0] + 1)[1:]) == 0][:_MOST_FACTORS]
    finest: tuple[int, list[Column]] = (0, [])
    for chosen in [*([column] for column in factors), *([factors] if len(factors) > 1 else [])]:
        runs, count = combined(codes_of(chosen))
        if count > finest[0] and np.ptp(np.bincount(runs)) == 0:
            labels = _labels(draft)[runs.astype(np.min_scalar_type(count)).argsort(kind="stable")].reshape(count, -1)
            streaks = np.diff(run_starts(labels[0]))
            is_irregular = len(streaks) >= 8 and (len(set(streaks[:1000])) > 2 or len(set(labels[0, :1000])) > 2)
            if is_irregular and (labels == labels[0]).all():
                finest = count, chosen
    return finest[1]


def doubtful_runs(draft: Draft) -> list[Column]:
    """Asks whether the values of a setting, such as a seed, are separate models. It never picks a column.

    With no id and no shared order, the only sign is that each value has as many cases of each class.
    """
    named = [one for one in _factors(draft) if names.says(one.name, names.RERUN | names.SETTING) or one.is_fractional]
    found = [one for one in named if len(one.keys[1]) > 1 and _holds_same_labels(draft, one, slack=0)]
    if found and not any(column.is_unique for column in id_candidates(draft.free) if not is_row_number(column)):
        raise _runs_question(found, "The same number of cases comes for each")
    return []


def named_models(draft: Draft) -> list[Column]:
    """A column such as "model" whose values are models. Where the rows don't confirm that, it asks.

    Pooling several models and splitting one both give wrong results, and a "model" may be a car's.
    """
    named = [one for one in draft.free if _is_model_name(one) and one.is_plain and not one.is_fractional]
    for column in sorted(named, key=lambda one: (len(one.classes) == 1, one.name)):
        codes, values = column.keys
        if not len(values) or (is_indicator(column) and not _holds_same_labels(draft, column)):
            continue
        is_firm = _is_model_name(column, names.MODEL_COLUMN)
        if len(values) == 1:
            return [column] if is_firm else []
        is_algorithm = [names.is_model_name(value) for value in values[: limits.MODELS].to_pylist()]
        if 2 * sum(is_algorithm) >= len(is_algorithm) or _holds_same_labels(draft, column):
            return [column]
        ids = [one for one in draft.free if is_named_id(one) and one.name != INDEX and one.sample_distinct > 20]
        if any(not one.is_unique and combined([one.keys[0], codes])[1] == len(codes) for one in ids):
            return [column]
        if not any(one.is_unique for one in ids):
            raise _runs_question([column], "The rows differ in")
    return []


def _holds_same_labels(draft: Draft, column: Column, slack: float = 0.02) -> bool:
    """Whether each value has about the same number of cases of each class, as models of the same cases do."""
    (codes, values), labels = column.keys, _labels(draft)
    if len(values) > limits.MODELS:
        return False
    classes = int(labels.max()) + 1
    sizes = draft.sizes(np.where(codes < 0, -1, codes * classes + labels), len(values) * classes).reshape(-1, classes)
    # Rows that were dealt out at random differ by about the square root of their number.
    return bool((np.ptp(sizes, axis=0) <= slack * np.sqrt(sizes.max(axis=0))).all())


def _runs_question(columns: list[Column], opening: str) -> InputError:
    held = [column.name for column in columns]
    cause = f"{opening} {listing(held)}. Is each of its values a model to judge apart?"
    return InputError(cause, option="model_column", candidates=[*held, ""], suggested=held if len(held) > 1 else ())


def refuse_classes_as_runs(draft: Draft) -> None:
    """A row for each case and class looks like a row for each case and model."""
    narrowed = {text.partition("=")[0].strip() for text in draft.options.where or ()}
    for column in draft.roles["model_column"]:
        are_classes = len(draft.classes) > 1 and set(draft.classes) <= set(column.classes)
        is_numbering = column.is_number and not names.says(column.name, names.LOOSE_LABEL | names.LABEL)
        if are_classes and not is_numbering and column.name not in narrowed:
            cause = (
                f"It has a row for each case and each class in {quoted(column.name)}. To judge all classes together, "
                "save a score column for each. Otherwise, which class's rows are to be used?"
            )
            raise InputError(cause, option="where", candidates=[f"{column.name}={name}" for name in column.classes])


def _is_unique_within(column: Column, others: list[Column]) -> bool:
    if column.is_unique or not others:
        return column.is_unique
    known = column.keys[0] >= 0
    return bool(known.any()) and combined([codes[known] for codes in codes_of([column, *others])])[1] == known.sum()


def _ids(draft: Draft) -> list[Column]:
    """Not the columns that a join brought in, whose ids say nothing of the scores' own rows."""
    return id_candidates(column for column in draft.free if draft.scored.find(column.name))[:6]


def _runs(draft: Draft) -> list[Column]:
    return [*draft.roles.get("model_column", ()), *draft.roles.get("split", ())]


def unique_id(draft: Draft) -> list[Column]:
    """In a long table, an id that comes back in each run pairs them, and a running number doesn't."""
    candidates, runs = _ids(draft), _runs(draft)
    if draft.roles.get("model_column"):
        candidates.sort(key=lambda column: column.is_unique)
    for within in (runs, [*runs, *draft.roles.get("fold", ())]):
        found = (one for one in candidates if one.name != INDEX and _is_unique_within(one, within))
        if column := next(found, None):
            return [column]
    return []


def repeating_id(draft: Draft) -> list[Column]:
    """A column with few values, such as a store's id, names a group and not a case."""
    named = [one for one in _ids(draft) if is_named_id(one) and one.name != INDEX]
    named = [one for one in named if len(one.keys[1]) > min(20, len(one) / 5)]
    return sorted(named, key=lambda column: -len(column.keys[1]))[:1]


def row_labels(draft: Draft) -> list[Column]:
    return [one for one in _ids(draft) if one.name == INDEX and _is_unique_within(one, _runs(draft))]


def unit_candidates(columns: Iterable[Column]) -> list[Column]:
    """The columns that are named as a unit, such as a patient, and have enough values to be one.

    A "customer" with a few values is a kind of customer, where a "customer_id" is not.
    """

    def fewest(name: str) -> int:
        if names.says(name, frozenset(["group", "groups"])):
            return _FEWEST_GROUPS
        return 2 if len(names.words(name)) > 1 and names.says(name, names.PERSON) else _FEWEST_UNITS

    named = [one for one in columns if one.is_plain and names.is_unit(one.name) and not one.is_fractional]
    return [one for one in named if len(one.keys[1]) >= fewest(one.name)]


def repeated_unit(draft: Draft) -> list[Column]:
    """Of the ids that repeat, the one with the fewest values: a patient holds its images."""
    found = [*unit_candidates(draft.free), *draft.roles.get("id", ())]
    repeated = [column for column in found if not _is_unique_within(column, _runs(draft))]
    return sorted(repeated, key=lambda column: (len(column.keys[1]), column.name))[:1]


def default_part(parts: list[str], *, choosing: bool) -> list[str]:
    """The parts to show unless asked otherwise. More than one is a toss-up."""
    for wanted in (VALIDATION, TEST, None) if choosing else (TEST, VALIDATION, None):
        if found := [part for part in parts if names.part_named(part) == wanted]:
            return found
    return parts
