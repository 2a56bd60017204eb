"""A table of figures as text, for a terminal, a notebook or a page."""

import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from cutline.wording import printable

# A column's heading, the key of its figure, and how that is written.
TableColumn = tuple[str, str, Callable[[Any], str]]


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, records: Iterable[Any], columns: Sequence[TableColumn]) -> "TextTable":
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
