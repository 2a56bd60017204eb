"""What the public functions return: strict JSON for programs, and tables for a terminal or a notebook."""

import html
import math
import shutil
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from cutline.analysis.records import CheckedModel, FoldSpread, Pair, Record
from cutline.analysis.text_table import TextTable
from cutline.errors import InputError
from cutline.wording import printable

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

    from cutline.policy.policy import Policy

Plot = Literal["roc", "pr", "thresholds", "matrix", "gain", "lift", "calibration", "decision_curve", "map"]
_FIRST_PLOTS: dict[str, Plot] = {"detection": "pr", "roads": "map"}
_NOT_IN_JSON = {"not in the JSON": True}
_WIDEST_TEXT = 110


@dataclass(frozen=True, kw_only=True, repr=False)
class Result[AnyRecord: Record]:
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
    # Draws a kind of chart, for the model of a name. It holds the rows, and so is left out of a pickle.
    draw: "Callable[[Plot, str | None], Figure] | None" = field(default=None, compare=False, metadata=_NOT_IN_JSON)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"draw": None}

    def plot(self, kind: Plot | None = None, model: str | None = None) -> "Figure":
        """A plotly Figure, with the threshold marked.

        kind: "roc", "pr", "thresholds", "matrix", "gain", "lift", "calibration", "decision_curve", or for roads "map".
            The default is the ROC curve where there is one. With several classes, each has a curve.
        model: the one to draw. Curves otherwise show all the models, and other charts the first or the winner.
        """
        if self.draw is None:
            raise InputError("A result that was pickled or copied holds no rows to draw.")
        return self.draw(kind or _FIRST_PLOTS.get(self.task, "roc"), model)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. Undefined is None, and an infinite threshold is the text "inf" or "-inf"."""
        return {one.name: _plain(getattr(self, one.name)) for one in fields(self) if not one.metadata}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each model."""
        import pandas as pd

        return pd.DataFrame(map(asdict, self.models)).set_index("name")

    def __repr__(self) -> str:
        # A pipe has no width, and gets each table whole.
        columns = shutil.get_terminal_size((0, 0)).columns
        width = max(20, min(columns or _WIDEST_TEXT, _WIDEST_TEXT))

        def wrapped(lines: Sequence[str], mark: str) -> str:
            indent = " " * len(mark)
            return "\n".join(textwrap.fill(mark + printable(line), width, subsequent_indent=indent) for line in lines)

        tables = [table.text(columns or None) for table in self.tables]
        parts = [wrapped(self.sentences, ""), *tables, wrapped(self.notes, "- ")]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        sentences = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self.sentences)
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f"{sentences}{''.join(table.html() for table in self.tables)}<ul>{notes}</ul>"


@dataclass(frozen=True, kw_only=True, repr=False)
class ComparisonResult[AnyRecord: Record](Result[AnyRecord]):
    verdict: str
    pairs: Sequence[Pair]
    folds: Sequence[FoldSpread] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class ChoiceResult[AnyRecord: Record](Result[AnyRecord]):
    goal: str
    objective: str
    # None where models tie.
    winner: str | None
    verdict: str | None
    # The policy, or why there is none, as for detections.
    shipped: "Policy | str" = field(metadata=_NOT_IN_JSON)

    @property
    def policy(self) -> "Policy":
        """The rule of the best model, or of the one that was asked for."""
        if isinstance(self.shipped, str):
            raise InputError(self.shipped)
        return self.shipped


@dataclass(frozen=True, kw_only=True, repr=False)
class CheckResult(Result[CheckedModel]):
    passed: bool

    def __bool__(self) -> bool:
        return self.passed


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
