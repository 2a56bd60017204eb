"""Which columns hold what the models said: a score, a score for each class, a vector, or just the answer."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from cutline.core.arrays import Array
from cutline.data import cells
from cutline.data.table import Column, Table
from cutline.errors import InputError
from cutline.loading import names
from cutline.wording import listing, quoted

_NAMED = names.SCORE | names.PREDICTED
# Probabilities that were rounded when saved still count as adding up to 1.
_SUM_TOLERANCE = 0.021


@dataclass(frozen=True)
class Output:
    """One model's columns. `classes` names each of a set of class columns, where their headers do."""

    name: str
    columns: list[Column]
    classes: list[str] = field(default_factory=list)
    hard: bool = False
    confidence: Column | None = None

    @property
    def is_by_class(self) -> bool:
        return len(self.columns) > 1 or (self.columns[0].is_vector and len(self.columns[0].vectors) > 1)

    def matrix(self) -> Array:
        """Shape (columns or items, rows)."""
        first = self.columns[0]
        if first.is_vector:
            return first.vectors
        return np.stack([column.numbers for column in self.columns]) if self.is_by_class else first.numbers[None]


def are_probabilities(matrix: Array, total: float = 1) -> Array:
    """For each row of the table, whether its scores are shares of `total`."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.asarray((np.abs(matrix.sum(axis=0) / total - 1) <= _SUM_TOLERANCE) & (matrix.min(axis=0) >= 0))


def _add_up(table: Table, columns: list[Column], tolerance: float = _SUM_TOLERANCE) -> bool:
    rows = table.sample_rows()
    matrix = np.stack([column.numbers[rows] for column in columns])
    with np.errstate(all="ignore"):
        known = matrix[:, ~np.isnan(matrix).any(axis=0)]
        sums = (known.sum(axis=0), known.sum(axis=0) / 100, np.exp(known).sum(axis=0))
        return known.size > 0 and any((np.abs(total - 1) <= tolerance).mean() > 0.9 for total in sums)


def split_header(header: str) -> list[tuple[str, str, str]]:
    """Every way to read a header as a prefix, a class and a suffix, cut between its words."""
    cuts = {0, len(header)}
    for part in re.finditer(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+", header):
        cuts |= {part.start(), part.end()}
    cuts |= {mark.start() for mark in re.finditer(r"-(?=\d)", header)}
    ordered = sorted(cuts)[:24]
    return [(header[:start], header[start:end], header[end:]) for start in ordered for end in ordered if start < end]


def _loose(name: str) -> str:
    name = cells.class_name(name) or ""
    return name if re.fullmatch(r"[-\d.]+|.", name) else " ".join(names.words(name)) or name


def class_columns(columns: list[Column], classes: list[str]) -> dict[tuple[str, str], dict[str, Column]]:
    """The columns that are named after classes, grouped by what stands before and after the class."""
    known = {_loose(name).casefold(): name for name in classes} | {_loose(name): name for name in classes}
    groups: dict[tuple[str, str], dict[str, Column]] = defaultdict(dict)
    for column in columns:
        for prefix, middle, suffix in split_header(column.name):
            if middle[-1].isalnum() or not suffix:
                key = _loose(middle)
                name = known.get(key, known.get(key.casefold()))
                if name is not None and (middle[0].isalnum() or middle.startswith(name[0])):
                    groups[prefix, suffix].setdefault(name, column)
    return groups


def _class_groups(table: Table, numeric: list[Column], classes: list[str], multilabel: bool) -> list[Output]:
    found: list[Output] = []
    used: set[Column] = set()
    # Where the label too is one of pandas' numbered columns, the numbers are places and not classes.
    is_numbered = all(name.isdigit() or name == "index" for name in table.names)
    for (prefix, suffix), group in sorted(class_columns(numeric, classes).items(), key=lambda item: -len(item[1])):
        if used & set(group.values()) or prefix == "column " or is_numbered:
            continue
        # A class that has no rows still has its column.
        taken = {*used, *group.values()}
        wider = {
            cells.class_name(column.name[len(prefix) : len(column.name) - len(suffix)]) or "": column
            for column in numeric
            if column.name.startswith(prefix) and column.name.endswith(suffix) and column not in taken
        } if len(group) < len(numeric) else {}  # fmt: skip
        for extra in (
            wider,
            {name: column for name, column in wider.items() if column.is_unit and not column.is_whole},
        ):
            if (
                extra
                and not _add_up(table, list(group.values()), 1e-6)
                and _add_up(table, [*group.values(), *extra.values()])
            ):
                group = group | extra
                break
        members = list(group.values())
        # With labels 0 and 1, "model_0" and "model_1" are two models unless they add up.
        are_classes = (
            multilabel
            or len(group) > 2
            or names.says(prefix + suffix, names.LOGIT)
            or not all(map(cells.looks_numeric, group))
        )
        is_algorithm = names.says(prefix, frozenset({"model"})) and names.words(prefix)[-1] == "model"
        if len(group) > 1 and ((are_classes and not is_algorithm) or _add_up(table, members)):
            ordered = sorted(group, key=cells.natural_order)
            found.append(
                Output((prefix + suffix).strip(" ._-()[]:=") or "model", [group[name] for name in ordered], ordered)
            )
            used |= set(members)
    return found


def _positional_groups(table: Table, numeric: list[Column], classes: int) -> list[Output]:
    """Columns that are one model's class scores, though their headers don't name the classes."""
    by_stem: dict[str, list[Column]] = defaultdict(list)
    for column in numeric:
        by_stem[re.sub(r"(?i)\d+(?=\D*$)|(?<=[\W_])(neg|pos|negative|positive|no|yes)$", "", column.name)].append(
            column
        )
    fractional = [column for column in numeric if not column.is_whole]
    found: list[Output] = []
    for stem, members in [*by_stem.items(), ("model", [c for c in fractional if c.is_unit]), ("model", fractional)]:
        fresh = not any(set(members) & set(output.columns) for output in found)
        is_logits = len(members) == classes and names.says(stem, names.LOGIT if classes == 2 else _NAMED)
        if (
            fresh
            and len(members) > 1
            and (is_logits or _add_up(table, members, 1e-3 if classes == 2 else _SUM_TOLERANCE))
        ):
            if stem != "model":
                members = sorted(members, key=lambda column: [int(part) for part in re.findall(r"\d+", column.name)])
            found.append(Output(stem.strip(" ._-()[]:=") or "model", members))
    return found


def is_answer(column: Column, classes: list[str]) -> bool:
    """Whether the column holds predicted classes, not scores."""
    if column.is_vector or (column.is_number and not column.is_whole) or not column.classes:
        return False
    if len(classes) <= 2 and (column.is_indicator or (not column.is_number and names.usual_positive(column.classes))):
        return not column.says(names.SCORE - {"decision"})
    known = {name.casefold() for name in classes}
    shared = sum(name.casefold() in known for name in column.classes)
    if column.is_number and len(classes) <= 2:
        return shared == len(column.classes) and not column.says(names.SCORE - {"decision"})
    return 2 * shared >= min(len(column.classes), len(classes)) and not column.says(names.SCORE - {"decision"})


def find_outputs(
    table: Table,
    candidates: list[Column],
    classes: list[str],
    asked: tuple[str, ...] | None,
    *,
    multilabel: bool = False,
) -> list[Output]:
    if asked:
        candidates = list(dict.fromkeys(table.column(name, "scores") for name in asked))
    candidates = [_by_class_number(column, classes) for column in candidates]
    answering = names.PREDICTED | names.ALGORITHM | {"decision"}
    answers = [column for column in candidates if (asked or column.says(answering)) and is_answer(column, classes)]
    answers = [] if multilabel else answers
    numeric = [column for column in candidates if column.is_number and column not in answers]
    outputs = _class_groups(table, numeric, classes, multilabel)
    numeric = _without(numeric, outputs)
    if not asked:
        numeric = [column for column in numeric if not _is_feature(column)]
    if not (asked and len(classes) <= 2) and not (outputs and len(classes) > 2):
        outputs += _positional_groups(table, numeric, max(2, len(classes)))
        numeric = _without(numeric, outputs)
    vectors = [column for column in candidates if column.is_vector]
    vectors = [column for column in vectors if asked or not names.is_about_a_score(column.name)] or vectors
    fitting = [column for column in vectors if asked or column.says(_NAMED | names.ALGORITHM)]
    if not (fitting or outputs):
        fitting = [column for column in vectors if len(column.vectors) == len(classes)]
    outputs += [Output(column.name, [column]) for column in fitting]

    if asked:
        unreadable = [
            column for column in candidates if not (column.is_number or column.is_vector or column in answers)
        ]
        if unreadable:
            example = next(iter(unreadable[0].sample), "")
            raise InputError(
                f"The score {quoted(unreadable[0].name)} holds text such as {quoted(example)}, not numbers."
            )
    scores = numeric if asked else _likely_scores(numeric, answers, has_others=bool(outputs))
    # Beside the truth, a second column called "label" is the model's.
    labels = [c for c in candidates if names.words(c.name) == ("label",) and not multilabel and is_answer(c, classes)]
    confident = _with_confidence(answers or labels, scores, classes) if not outputs else []
    if confident:
        return confident
    if len(classes) <= 2 or not (outputs or answers):
        outputs += [Output(column.name, [column]) for column in scores]
    if asked or not outputs:
        outputs += [Output(column.name, [column], hard=True) for column in answers]
    if not outputs:
        others = [column.name for column in candidates if column.is_number]
        cause = (
            "Several columns could be a model's scores."
            if len(others) > 1
            else "No column looks like a model's scores. If it holds only labels, give it as another file's labels."
        )
        raise InputError(cause, option="scores", candidates=others or [column.name for column in candidates])
    order = {column: place for place, column in enumerate(candidates)}
    return sorted(outputs, key=lambda output: order[output.columns[0]])


def _by_class_number(column: Column, classes: list[str]) -> Column:
    """Hugging Face pipelines answer LABEL_0 for the class 0."""
    first = column.sample[0] if column.sample else None
    if not (isinstance(first, str) and re.fullmatch(r"LABEL_\d+", first)) or set(column.classes) & set(classes):
        return column
    return Column(column.name, pc.replace_substring(column.text, "LABEL_", ""))


def _is_feature(column: Column) -> bool:
    if names.is_about_a_score(column.name):
        return True
    if column.says(names.ALGORITHM):
        return column.says(names.FEATURE) and not (column.is_unit or column.says(_NAMED))
    return column.says(names.FEATURE | {"v"}) and not column.says(_NAMED)


def _without(columns: list[Column], outputs: list[Output]) -> list[Column]:
    used = {column for output in outputs for column in output.columns}
    return [column for column in columns if column not in used]


def _likely_scores(numeric: list[Column], answers: list[Column], *, has_others: bool) -> list[Column]:
    named = [
        column
        for column in numeric
        if column.says(_NAMED | names.ALGORITHM) or re.search("(?i)pred|prob|score", column.name)
    ]
    if has_others or any(not column.is_whole for column in named):
        # Beside a real score, whole numbers such as a "credit_score" are features.
        named = [column for column in named if not column.is_whole or column.says(names.ALGORITHM | names.PREDICTED)]
    fractions = [column for column in numeric if column.is_unit and not column.is_whole]
    if answers and not named and not has_others:
        return [column for column in numeric if any(answer.is_cut_of(column) for answer in answers)]
    if any(column.says(_NAMED) for column in named) or has_others:
        # A name such as "xgboost" says that its neighbours may be models too. A name such as "score" doesn't.
        return (
            named
            if any(not column.is_whole for column in named) or not fractions or has_others
            else [*named, *fractions]
        )
    if named or fractions:
        return [column for column in numeric if column in named or column in fractions]
    varied = [column for column in numeric if not column.is_indicator]
    return varied if len(varied) == 1 else []


def _with_confidence(answers: list[Column], scores: list[Column], classes: list[str]) -> list[Output]:
    """Predicted classes, each with how sure the model was of that answer."""
    sure = [column for column in scores if column.is_unit or len(classes) > 2]
    if not answers or len(sure) != len(answers):
        return []
    if len(classes) <= 2 and not all(map(_is_confidence_in, answers, sure)):
        return []
    return [
        Output(answer.name, [answer], hard=True, confidence=column)
        for answer, column in zip(answers, sure, strict=True)
    ]


def _is_confidence_in(answer: Column, score: Column) -> bool:
    """A score of the positive class is low for one answer and high for the other. A confidence is high for both."""
    return len(answer.classes) == 2 and np.fmin.reduce(score.numbers) >= 0.5 and not answer.is_cut_of(score)


def classes_by_position(output: Output, width: int, classes: list[str], notes: list[str]) -> list[str]:
    """The class of each column or vector item."""
    # Columns numbered from 0, beside classes numbered from 1, say only their order.
    shifted = len(classes) == width > 2 and set(classes) != set(output.classes)
    if output.classes and not (shifted and all(map(cells.looks_numeric, [*classes, *output.classes]))):
        return output.classes
    for first in (0, 1):
        numbered = [str(number) for number in range(first, first + width)]
        if set(classes) <= set(numbered) and len(classes) != width:
            classes = numbered
    if len(classes) != width:
        raise InputError(
            f"{quoted(output.name)} has {width:,} scores a row, and the label has {len(classes):,} classes "
            f"({listing(classes)}), so they can't be matched. Name each score column after its class."
        )
    notes.append(f"The scores of {quoted(output.name)} are matched to the classes by position: {listing(classes)}.")
    return classes
