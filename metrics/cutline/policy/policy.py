"""A rule with all that it takes to apply it, and to check it on new data."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from cutline.core.arrays import Array
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.core.thresholds import spans_probabilities
from cutline.data.cells import class_name
from cutline.data.schema import Output, Schema
from cutline.data.table import Origin, Table
from cutline.errors import InputError, blaming
from cutline.formats.documents import DocumentFormat
from cutline.formats.project_zip import POLICY, ProjectZip, is_project
from cutline.formats.records import read_frame, refuse_unaligned
from cutline.formats.sources import Source
from cutline.formats.writing import save
from cutline.loading.build import class_score, rows_where, score_columns
from cutline.loading.replay import with_score_column
from cutline.policy.rule import DECISIONS, Rule
from cutline.wording import listing, quoted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Expected:
    """What the rule did on some labelled rows. For multilabel data, that is any label flagged against any true."""

    rows: str
    cases: float
    tp: float
    fp: float
    fn: float
    tn: float
    reviewed: float = 0
    unscored_share: float = 0
    precision: float | None = None
    recall: float | None = None
    limits_met: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Policy:
    """One model's rule, with the goal that it was chosen for, its figures, and how its data is read.

    `expected` opens with the rows that chose it. `positive` is the class that is flagged, unless each label has a rule.

    >>> import cutline
    >>> policy = cutline.choose({"label": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]}, min_recall=1).policy
    >>> policy.predict([0.3, 0.4]).tolist(), policy.apply({"score": [0.3, 0.4]}).tolist()
    ([False, True], ['pass', 'flag'])
    """

    model: str
    positive: str | None = None
    rule: Rule
    purpose: str | None = None
    goal: Goal | None = None
    production: Production = Production()
    expected: tuple[Expected, ...]
    data: tuple[Origin, ...]
    schema: Schema

    def __post_init__(self) -> None:
        outputs, label = self.schema.outputs, self.schema.label
        if len(outputs) != 1 or not (outputs[0].columns and label.columns and self.expected):
            raise InputError("A policy needs one model, its label and its expected figures.")
        is_binary, needs_classes = self.schema.task == "binary", outputs[0].form != "score"
        fits = is_binary == (label.positive is not None) and (needs_classes or is_binary) and "" not in self.classes
        if (
            not fits
            or label.positive not in (None, self.positive)
            or (self.rule.labels and self.schema.task != "multilabel")
        ):
            raise InputError("Its rule doesn't fit the kind of predictions that it is for.")
        if outputs[0].form == "class_scores" and (unknown := set(self.classes) - set(outputs[0].classes)):
            raise InputError(f"It has no score for {listing(sorted(unknown))}.")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Policy":
        """From a policy file, or from a project."""
        with blaming(str(path)):
            source = Source.from_path(path)
            if not is_project(source):
                return POLICY_FORMAT.loads(source.data)
            if POLICY not in (archive := ProjectZip(source.data)):
                raise InputError(
                    "This project has no policy. That needs a table of predictions, with no open question."
                )
            return POLICY_FORMAT.loads(archive[POLICY])

    def save(self, path: str | PathLike[str]) -> None:
        save(path, POLICY_FORMAT.dumps(self))

    @property
    def output(self) -> Output:
        return self.schema.outputs[0]

    @property
    def classes(self) -> list[str]:
        """The classes that it flags."""
        return [label.name for label in self.rule.labels] or [self.positive or ""]

    @property
    def columns(self) -> list[str]:
        """The columns that a row needs for a decision."""
        scores = [name for one in self.classes for name in score_columns(self.output, self.schema.task, one)]
        return list(dict.fromkeys([*scores, *self.rule.by]))

    def has_scores_in(self, table: Table) -> bool:
        return all(table.find(name) for name in self.columns if name not in self.rule.by)

    def with_score(self, column: str | None) -> "Policy":
        """For data that has the scores under another name."""
        return self if column is None else replace(self, schema=with_score_column(self.schema, column))

    def decide(self, table: Table) -> Array:
        """Codes of DECISIONS, of shape (classes, rows). In a long table, other models' rows have no score."""
        if missing := [name for name in self.columns if not table.find(name)]:
            is_score = missing[0] not in self.rule.by and self.schema.task == "binary"
            raise InputError(
                f"It has no column {listing(missing, last='or')}, which the policy needs.",
                option="scores" if is_score else None,
                candidates=[column.name for column in table.columns if column.is_fractional],
            )
        scores = [class_score(table, self.output, self.schema.task, name) for name in self.classes]
        codes = self._codes(np.array(scores, dtype=float), table)
        run = tuple(one for one in self.schema.where if one[0] in self.schema.model_columns and table.find(one[0]))
        return np.where(rows_where(table, run), codes, np.int8(-1))

    def _codes(self, scores: Array, groups: Table | None) -> Array:
        rule = self.rule
        if rule.overall is None:
            return np.array(list(map(rule.codes, scores, rule.labels, strict=True)))
        codes = rule.codes(scores[0], rule.overall)
        if rule.by:
            assert groups
            found = rule.group_codes(groups)
            order = found.argsort(kind="stable")
            _, *members = np.split(order, found[order].searchsorted(np.arange(len(rule.groups))))
            for cutoff, rows in zip(rule.groups, members, strict=True):
                codes[rows] = rule.codes(scores[0, rows], cutoff)
        return codes[None]

    def predict(self, scores: ArrayLike, groups: Any = None) -> Array:
        """Whether each row is flagged. A row with no score, or one for review, is not.

        scores: of shape (rows,), or (rows, classes) in the order of `output.classes`, as from `predict_proba`.
            A data frame is read by its columns' names.
        groups: for a rule by group, each row's group, or a data frame with those columns.

        With a rule for each label, the result has a column for each of `classes`.
        """
        by_column = groups if isinstance(groups, dict) else {"groups": groups}
        refuse_unaligned({**by_column, "scores": scores})
        if hasattr(scores, "columns") and self.has_scores_in(table := read_frame("scores", scores)):
            by_name = np.array([class_score(table, self.output, self.schema.task, name) for name in self.classes])
            return self._flags(by_name, scores if groups is None else groups)
        headers = {class_name(name): name for name in getattr(scores, "columns", ())}
        if headers.keys() == set(order := self.output.classes or self.schema.label.classes):
            scores = scores[[headers[name] for name in order]]  # type: ignore[index, call-overload]
        elif any(isinstance(name, str) for name in headers.values()):
            raise InputError(f"The columns should be named {listing(self.columns)}.")
        try:
            values = np.asarray(scores, dtype=float)
        except TypeError, ValueError:
            raise InputError("Scores must be numbers. For a table, use `apply`.") from None
        if values.ndim == 2:
            matrix = self._class_scores(values)
        elif values.ndim < 2 and not self.rule.labels:
            matrix = values.reshape(1, -1)
        else:
            raise InputError(f"Give a row for each case, with a score for each of {listing(self.output.classes)}.")
        return self._flags(matrix, groups)

    def _flags(self, matrix: Array, groups: Any) -> Array:
        flags = self._codes(matrix, self._groups(groups, matrix.shape[1])) == DECISIONS.index("flag")
        return np.asarray(flags.T if self.rule.labels else flags[0])

    def _class_scores(self, values: Array) -> Array:
        output = self.output
        if output.form != "class_scores" and values.shape[1] == 1:
            return values.T
        # A lone score that is high for the class to catch is one column of `predict_proba`.
        if output.form == "score" and self.rule.direction == "higher":
            output = Output(output.name, (), "class_scores", self.schema.label.classes)
        if values.shape[1] != len(output.classes):
            raise InputError(f"Give one score a row, or one for each of {listing(output.classes) or 'no classes'}.")
        self._refuse_other_scale(values)
        output = replace(output, columns=tuple(map(str, range(values.shape[1]))))
        table = read_frame("scores", dict(zip(output.columns, values.T, strict=True)))
        return np.array([class_score(table, output, self.schema.task, name) for name in self.classes])

    def _refuse_other_scale(self, values: Array) -> None:
        """Probabilities where it was chosen on logits, or the reverse, would be cut at a meaningless threshold."""
        known = values[~np.isnan(values).any(axis=1)]
        if not len(known) or self.schema.task == "multilabel":
            return
        is_margin = self.output.form == "score" and not all(0 <= one.threshold <= 1 for one in self.rule.cutoffs)
        if self.output.scale == "logit" or is_margin:
            if known.min() >= 0 and np.allclose(known.sum(axis=1), 1, atol=1e-4) and (known % 1).any():
                raise InputError("These are probabilities, and the policy was chosen on logits or margins.")
        elif known.min() < 0 and not spans_probabilities(known.min(), known.max()):
            raise InputError("These are logits or margins, and the policy was chosen on probabilities.")

    def _groups(self, groups: Any, rows: int) -> Table | None:
        if not self.rule.by:
            return None
        if groups is None:
            raise InputError(f"Its thresholds depend on {listing(self.rule.by)}.", option="groups")
        is_table = hasattr(groups, "columns") or isinstance(groups, dict)
        table = read_frame("groups", groups if is_table else {self.rule.by[0]: groups})
        if len(table) != rows:
            raise InputError(f"There are {rows:,} scores, and {len(table):,} values of {quoted(self.rule.by[0])}.")
        return table

    def apply(self, frame: Any) -> "pd.Series[Any]":
        """Each row's decision: "flag", "review", "pass", or None where it has no score.

        With a rule for each label, it is the strongest of the labels' decisions. `cutline.apply` gives them all.
        """
        import pandas as pd

        if isinstance(frame, str | PathLike):
            raise InputError("Give a data frame. `cutline.apply(policy, path)` reads files.")
        if isinstance(frame, np.ndarray | pd.Series | list):
            raise InputError("Give a data frame. `predict` takes an array of scores.")
        decisions = np.array([*DECISIONS, None])[strongest(self.decide(read_frame("frame", frame)))]
        index = frame.index if isinstance(frame, pd.DataFrame) else None
        return pd.Series(decisions, index=index, name="decision", dtype=object)


def strongest(codes: Array) -> Array:
    """A row's decision from those of its labels. It doesn't pass while one of them has no score."""
    best = codes.max(axis=0)
    return np.where((best == 0) & (codes.min(axis=0) < 0), np.int8(-1), best)


POLICY_FORMAT = DocumentFormat("policy", 1, Policy)
