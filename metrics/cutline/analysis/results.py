"""A result: strict JSON for programs, and tables for a terminal or a notebook."""

import html
import math
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.wording import printable

if TYPE_CHECKING:
    import pandas as pd


class Figures(dict[str, Any]):
    """Named figures, readable as `figures["f1"]` or `figures.f1`."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]


# A column's heading, the key of its figure, and how that is written.
Shown = tuple[str, str, Callable[[Any], str]]


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]], columns: Sequence[Shown]) -> "TextTable":
        rows = [[write(record[key]) for _, key, write in columns] for record in records]
        return cls([heading for heading, _, _ in columns], rows)

    def __str__(self) -> str:
        lines = [[printable(cell) for cell in row] for row in (self.headings, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip() for line in lines
        )

    def html(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(line("td", row) for row in self.rows)
        return f"<table><thead>{line('th', self.headings)}</thead><tbody>{body}</tbody></table>"


@dataclass(repr=False)
class Result:
    """Each key of `to_dict()` is an attribute: `result.models[0].f1`, `result.notes`. Undefined is NaN there."""

    fields: Figures
    tables: list[TextTable]
    sentences: list[str] = field(default_factory=list)

    def __getattr__(self, key: str) -> Any:
        return getattr(self.__dict__.get("fields", Figures()), key)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. Undefined is None, and an infinite threshold is the text "inf" or "-inf"."""
        return {key: _plain(value) for key, value in self.fields.items()}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each model."""
        import pandas as pd

        return pd.DataFrame(self.fields["models"]).set_index("name")

    def __repr__(self) -> str:
        def wrapped(lines: list[str], mark: str) -> str:
            return "\n".join(
                textwrap.fill(mark + printable(line), 110, subsequent_indent=" " * len(mark)) for line in lines
            )

        parts = [wrapped(self.sentences, ""), *map(str, self.tables), wrapped(self.fields["notes"], "- ")]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        sentences = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in self.sentences)
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.fields["notes"])
        return f"{sentences}{''.join(table.html() for table in self.tables)}<ul>{notes}</ul>"


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
