"""What the public functions return: strict JSON for programs, and tables for a terminal or a notebook."""

import html
import math
import textwrap
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from cutline.analysis.records import CheckedModel, FoldSpread, Pair, Record
from cutline.analysis.text_table import TextTable
from cutline.wording import printable

if TYPE_CHECKING:
    import pandas as pd

    from cutline.policy.policy import Policy

AnyRecord = TypeVar("AnyRecord", bound=Record, covariant=True)
_NOT_IN_JSON = {"not in the JSON": True}


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Generic[AnyRecord]):
    """Each key of `to_dict()` is an attribute: `result.models[0].f1`, `result.notes`. Undefined is NaN there."""

    task: str
    label: str | None = None
    positive: str | None = None
    # Which rows the figures are of, where the data is split.
    part: str | None = None
    notes: list[str]
    models: Sequence[AnyRecord]
    sentences: Sequence[str] = field(default=(), metadata=_NOT_IN_JSON)
    tables: Sequence[TextTable] = field(default=(), metadata=_NOT_IN_JSON)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. Undefined is None, and an infinite threshold is the text "inf" or "-inf"."""
        return {one.name: _plain(getattr(self, one.name)) for one in fields(self) if not one.metadata}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each model."""
        import pandas as pd

        return pd.DataFrame(map(asdict, self.models)).set_index("name")

    def __repr__(self) -> str:
        def wrapped(lines: Sequence[str], mark: str) -> str:
            return "\n".join(
                textwrap.fill(mark + printable(line), 110, subsequent_indent=" " * len(mark)) for line in lines
            )

        parts = [wrapped(self.sentences, ""), *map(str, self.tables), wrapped(self.notes, "- ")]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        sentences = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self.sentences)
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f"{sentences}{''.join(table.html() for table in self.tables)}<ul>{notes}</ul>"


@dataclass(frozen=True, kw_only=True, repr=False)
class ComparisonResult(Result[AnyRecord]):
    verdict: str
    pairs: Sequence[Pair]
    folds: Sequence[FoldSpread] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class ChoiceResult(Result[AnyRecord]):
    goal: str
    objective: str
    # None where models tie.
    winner: str | None
    verdict: str | None
    # The best model's rule. Detections have none.
    policy: "Policy | None" = field(default=None, metadata=_NOT_IN_JSON)


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckResult(Result[CheckedModel]):
    passed: bool


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {key: _plain(item) for key, item in vars(value).items()}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
