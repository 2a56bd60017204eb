"""A table of figures as text, for a terminal, a notebook or a page."""

import html
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cutline.wording import printable

# A column's heading, the key of its figure, and how that is written.
TableColumn = tuple[str, str, Callable[[Any], str]]


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[str]]
    # Whether its first column names metrics, where another vocabulary may rename them.
    lists_metrics: bool = False

    @classmethod
    def of(cls, records: Iterable[Any], columns: Sequence[TableColumn]) -> "TextTable":
        rows = [[write(record[key]) for _, key, write in columns] for record in records]
        return cls([heading for heading, _, _ in columns], rows)

    def within(self, letters: int) -> list["TextTable"]:
        """As several tables that are each no wider than this, with the first column repeated. Text can wrap."""
        widths = [
            2 + max([*map(len, heading.split()), *map(len, cells), 1])
            for heading, *cells in zip(self.headings, *self.rows, strict=True)
        ]
        room = letters - min(widths[0], letters // 4)

        def packed(most: int) -> list[list[int]]:
            parts = [[0]]
            for index in range(1, len(widths)):
                if parts[-1][1:] and sum(widths[at] for at in (*parts[-1][1:], index)) > most:
                    parts.append([0])
                parts[-1].append(index)
            return parts

        # The narrowest packing into as few parts, so that the last is not a lone column.
        fewest = len(packed(room))
        parts = packed(bisect(range(room), False, key=lambda most: len(packed(most)) <= fewest))
        picked = ([[line[at] for at in part] for line in (self.headings, *self.rows)] for part in parts)
        return [replace(self, headings=headings, rows=rows) for headings, *rows in picked]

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
