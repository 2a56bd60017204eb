"""Columns as models' outputs: a score, a score for each class, or an answer with perhaps its confidence."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cutline.core.arrays import Array
from cutline.core.thresholds import spans_probabilities
from cutline.data import cells
from cutline.data.schema import Output
from cutline.data.table import Column
from cutline.errors import InputError
from cutline.loading import headers, names
from cutline.loading.profile import Draft, is_cut_of, is_indicator, is_probability, real_classes, sample_rows
from cutline.wording import quoted


def sample_matrix(columns: Sequence[Column]) -> Array:
    """Some rows' scores, of shape (columns or items, rows), without rows that lack one."""
    rows = sample_rows(len(columns[0]))
    matrix = columns[0].vectors[:, rows] if columns[0].is_vector else np.stack([one.numbers[rows] for one in columns])
    return np.asarray(matrix[:, ~np.isnan(matrix).any(axis=0)], dtype=float)


def _add_up(columns: Sequence[Column], slack: float = 0) -> bool:
    """Whether they are one distribution, as shares, percents or logarithms. Each may have been rounded."""
    matrix = sample_matrix(columns)
    digits = next((digits for digits in (2, 3) if np.allclose(matrix.round(digits), matrix, atol=1e-7, rtol=0)), 4)
    tolerance = slack + min(0.2, len(columns) * 0.51 * 10.0**-digits)
    with np.errstate(over="ignore", invalid="ignore"):
        sums = (matrix.sum(axis=0), matrix.sum(axis=0) / 100, np.exp(matrix).sum(axis=0))
    return matrix.size > 0 and any((np.abs(total - 1) <= tolerance).mean() > 0.9 for total in sums)


def _class_scores(name: str, columns: Sequence[Column], classes: Sequence[str] = ()) -> Output:
    """Scores within 0 and 1 are used as given, whether or not they add up. Only logits go through softmax."""
    matrix = sample_matrix(columns)
    low, high = (matrix.min(), matrix.max()) if matrix.size else (0, 1)
    is_logit = (low < 0 and not spans_probabilities(low, high)) or (high > 1 and names.says(name, names.LOGIT))
    is_percent = low >= 0 and high > 1.5 and bool(np.median(np.abs(matrix.sum(axis=0) - 100)) < 5)
    scale = "logit" if is_logit else "percent" if is_percent else "given"
    return Output(name, tuple(one.name for one in columns), "class_scores", tuple(classes), scale=scale)  # type: ignore[arg-type]


def is_top_k(columns: Sequence[Column]) -> bool:
    """Whether they hold the best score, the second best and so on, and not a score for each class."""
    matrix = sample_matrix(columns) if len(columns) > 2 else np.zeros((0, 0))
    return matrix.shape[1] >= 10 and bool((np.diff(matrix, axis=0) <= 0).all() and np.ptp(matrix, axis=1).any())


def _named_sets(draft: Draft, numeric: list[Column], known: list[str]) -> list[Output]:
    found: list[Output] = []
    left = dict.fromkeys(numeric)
    # Where the label too is one of pandas' numbered columns, the numbers are positions and not classes.
    if all(name.isdigit() or name == "index" or name.startswith("column ") for name in draft.table.names):
        return []
    spellings = headers.spellings_of(draft.classes) | {name: name for name in known}
    groups = headers.class_columns(numeric, spellings)
    for (prefix, suffix), group in sorted(
        groups.items(), key=lambda item: (-len(item[1]), len("".join(item[0])), item[0])
    ):
        if not all(column in left for column in group.values()):
            continue
        # A class that has no rows still has its column.
        members = set(group.values())
        extra = {
            cells.class_name(column.name[len(prefix) : len(column.name) - len(suffix)]) or "": column
            for column in left
            if column.name.startswith(prefix) and column.name.endswith(suffix) and column not in members
            if prefix or suffix or is_probability(column)
        }
        if extra and _add_up([*members, *extra.values()]) and sample_matrix([*extra.values()]).any():
            unscored = [name for name in draft.classes if name not in group]
            # Beside "NoAT", a "CanAT" that completes it is the other of two classes.
            is_other = len(draft.classes) == 2 and len(extra) == len(unscored) == 1 and not min(extra).isdigit()
            group = group | ({unscored[0]: extra[min(extra)]} if is_other else extra)
        # With labels 0 and 1, "model_0" and "model_1" are two models unless they add up.
        are_numbers = all(map(cells.looks_numeric, group)) and not draft.is_multilabel
        says_classes = len(draft.classes) > 2 or names.says(prefix + suffix, names.LOGIT | {"class"})
        are_classes = not are_numbers or (says_classes and names.words(prefix)[-1:] != ("model",))
        if len(group) > 1 and (are_classes or _add_up([*group.values()], 0.001)):
            order = sorted(group, key=cells.natural_order)
            found.append(_class_scores(headers.model_name((prefix, suffix)), [group[name] for name in order], order))
            left = {column: None for column in left if column not in group.values()}
    return found


def _in_class_order(draft: Draft, members: list[Column], ends: list[str]) -> list[Column]:
    """Of two columns, the positive class's is named after it or after the label: "home_win_prob" for "home_win"."""
    label, positive = draft.column("label"), names.usual_positive(draft.classes)
    if len(members) != 2 or len(draft.classes) != 2 or not (label and positive) or any(map(str.isdigit, ends)):
        return members
    about = names.subject(label.name)
    named = [bool(about) and about == names.subject(column.name) for column in members]
    if names.are_opposites(*ends):
        named = [end == names.usual_positive(ends) for end in ends]
    return members[::-1] if sum(named) == 1 and named.index(True) != draft.classes.index(positive) else members


def _unnamed_sets(draft: Draft, numeric: list[Column]) -> list[Output]:
    """Columns that are one model's class scores, though their headers don't name the classes."""
    by_stem: dict[str, list[Column]] = defaultdict(list)
    for column in numeric:
        by_stem[re.sub(r"\d+(?=\D*$)", "", column.name)].append(column)
    for members in by_stem.values():
        members.sort(key=lambda column: [int(part) for part in re.findall(r"\d{1,9}", column.name)])
    by_prefix: dict[str, list[Column]] = defaultdict(list)
    fractions = [column for column in numeric if column.is_fractional]
    for column in fractions:
        by_prefix["".join(names.words(column.name)[:1])].append(column)
    shares = list(filter(is_probability, fractions))
    unrelated = [*by_prefix.items(), ("", shares), ("", fractions)]
    unrelated += [("", list(pair)) for pair in itertools.combinations(shares if len(shares) <= 8 else [], 2)]
    # Two scores that were asked for by name are two models, even if they happen to add up.
    are_models = draft.options.scores and len(draft.classes) <= 2 and not draft.options.classes
    found: list[Output] = []
    for stem, members in [*by_stem.items(), *([] if are_models else unrelated)]:
        if len(members) < 2 or any(column.name in output.columns for output in found for column in members):
            continue
        vocabulary = names.LOGIT if len(members) == 2 else names.OUTPUT | {"class"}
        is_named = stem in by_stem and len(members) == len(draft.classes) and names.says(stem, vocabulary)
        # "logit_safe" and "logit_unsafe" say which is the positive class, though the labels are 0 and 1.
        ends = [" ".join(names.words(column.name)[1:]) for column in members]
        is_pair = len(ends) == 2 and names.says(stem, names.OUTPUT) and names.are_opposites(*ends)
        if is_named or is_pair or _add_up(members, 0.001):
            found.append(_class_scores(headers.model_name((stem, "")), _in_class_order(draft, members, ends)))
    return found


def class_sets(draft: Draft, columns: list[Column]) -> list[Output]:
    """The sets of columns, and the vectors, that hold a score for each class."""
    label = draft.column("label")
    known = label.classes if label and label.is_plain and len(draft.roles["label"]) == 1 else []
    numeric = [one for one in columns if one.is_number or (draft.is_multilabel and is_indicator(one))]
    numeric = [one for one in numeric if draft.is_multilabel or not is_answer(one, draft.classes)]
    found = _named_sets(draft, numeric, known)
    used = {name for output in found for name in output.columns}
    found += _unnamed_sets(draft, [column for column in numeric if column.name not in used])
    return found + [_class_scores(one.name, [one]) for one in columns if one.is_vector and len(one.vectors) > 1]


def answer_class(value: str) -> str:
    """Hugging Face pipelines answer LABEL_0 for the class 0."""
    return re.sub(r"^LABEL_(?=\d+$)", "", value)


def is_answer(column: Column, classes: Sequence[str]) -> bool:
    """Whether the column holds predicted classes, and not scores."""
    is_scored = names.says(column.name, names.OUTPUT - names.PREDICTED - {"decision"})
    if not column.is_plain or column.is_fractional or (is_scored and column.is_number) or not column.classes:
        return False
    known = {name.casefold() for name in classes}
    shared = sum(answer_class(name).casefold() in known or name.casefold() in known for name in column.classes)
    if len(classes) > 2:
        is_named = names.says(column.name, names.PREDICTED) and len(column.classes) <= len(classes)
        return is_named or 2 * shared >= min(len(column.classes), len(classes))
    if column.is_number:
        return is_indicator(column) or shared == len(column.classes)
    return (
        shared > 0 or names.usual_positive([answer_class(name) for name in real_classes(column)] or ["?"]) is not None
    )


def is_confidence_in(answer: Column, score: Column, classes: Sequence[str]) -> bool:
    """A score of the positive class is low for one answer and high for the other. A confidence is high for both."""
    if len(classes) > 2:
        return True
    low, high = score.range
    is_high = (low >= 0.5 and high <= 1) or (low >= 50 and high <= 100)
    return (is_high or (low >= 0 and names.says(score.name, names.CONFIDENCE))) and not (
        is_cut_of(answer, score) or len(answer.classes) < 2
    )


def with_confidences(answers: list[Column], scores: list[Column], classes: Sequence[str]) -> dict[Column, Column]:
    """Each answer with how sure the model was of it. With several, their names must say which goes with which."""
    if len(answers) == len(scores) == 1:
        pairs = {answers[0]: scores[0]}
    else:
        by_subject = {names.subject(score.name): score for score in scores}
        pairs = {one: by_subject[names.subject(one.name)] for one in answers if names.subject(one.name) in by_subject}
    return {answer: score for answer, score in pairs.items() if is_confidence_in(answer, score, classes)}


def outputs_in(draft: Draft, columns: list[Column]) -> list[Output]:
    """The models in the columns that have the role of scores, in the file's order."""
    found = class_sets(draft, columns)
    used = {name for output in found for name in output.columns}
    rest = [column for column in columns if column.name not in used]
    answers = [one for one in rest if is_answer(one, draft.classes) or (draft.is_multilabel and not one.is_number)]
    scores = [column for column in rest if column not in answers]
    for column in scores:
        if not (column.is_number or column.is_vector):
            cause = f"The score {quoted(column.name)} holds text such as {quoted(column.sample[0])}, not numbers."
            raise InputError(cause, option="scores", candidates=[one.name for one in draft.free if one.is_fractional])
    sure = with_confidences(answers, scores, draft.classes)
    for answer in answers:
        confidence = sure.get(answer)
        is_percent = (
            confidence is not None
            and confidence.range[1] > 1.5
            and 0 <= confidence.range[0] <= confidence.range[1] <= 100
        )
        found.append(
            Output(
                answer.name,
                (answer.name,),
                "answer",
                confidence=confidence.name if confidence else None,
                scale="percent" if is_percent else "given",
            )
        )
    found += [Output(column.name, (column.name,)) for column in scores if column not in sure.values()]
    order = {column.name: index for index, column in enumerate(columns)}
    return sorted(found, key=lambda output: min(order[name] for name in output.columns))
