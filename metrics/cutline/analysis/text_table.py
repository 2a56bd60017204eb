"""A table of figures as text, for a terminal, a notebook or a page."""

import html
import textwrap
import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from cutline.wording import printable, shortened

# A column's heading, the key of its figure, and how that is written.
TableColumn = tuple[str, str, Callable[[Any], str]]
# In a terminal. A group can be named by a whole prompt.
_LONGEST_CELL = 200


def _width(text: str) -> int:
    """In a terminal, where Chinese and Japanese letters take two columns."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(one) else 1 + (unicodedata.east_asian_width(one) in "WF") for one in text)


@dataclass(frozen=True)
class TextTable:
    headings: list[str]
    rows: list[list[str]]
    # Whether its first column names metrics, where another vocabulary may rename them.
    lists_metrics: bool = False

    @classmethod
    def of(cls, records: Iterable[Any], columns: Sequence[TableColumn]) -> TextTable:
        rows = [[write(record[key]) for _, key, write in columns] for record in records]
        return cls([heading for heading, _, _ in columns], rows)

    def within(self, letters: int) -> list[TextTable]:
        """As several tables that are each no wider than this, with the first column repeated. Text can wrap."""
        widths = [
            2 + max([*map(_width, heading.split()), *map(_width, cells), 1])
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

    def text(self, width: int | None = None) -> str:
        """To fit a `width`, its headings and first column wrap, and then it is split."""
        whole = self._lines(None)
        if width is None or max(map(_width, whole)) <= width:
            return "\n".join(whole)
        return "\n\n".join("\n".join(part._lines(width)) for part in self.within(width))

    def _lines(self, width: int | None) -> list[str]:
        rows = [[printable(shortened(cell, _LONGEST_CELL)) for cell in row] for row in (self.headings, *self.rows)]
        columns = list(zip(*rows, strict=True))
        sizes = [max(map(_width, column)) for column in columns]
        if width is not None:
            sizes[1:] = [max(1, *map(_width, [*head.split(), *cells])) for head, *cells in columns[1:]]
            sizes[0] = max(1, min(sizes[0], max(width // 4, width - sum(sizes[1:]) - 2 * len(sizes[1:]))))
            sizes[1:] = [min(size, max(4, width - sizes[0] - 2)) for size in sizes[1:]]
        lines = []
        for row in rows:
            cells = [
                [cell] if _width(cell) <= size else textwrap.wrap(cell, max(1, size // max(map(_width, cell))))
                for cell, size in zip(row, sizes, strict=True)
            ]
            for first, *rest in zip_longest(*cells, fillvalue=""):
                padded = (" " * (size - _width(cell)) + cell for cell, size in zip(rest, sizes[1:], strict=True))
                lines.append("  ".join([first + " " * (sizes[0] - _width(first)), *padded]).rstrip())
        return lines

    def __str__(self) -> str:
        return self.text()

    def html(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(line("td", row) for row in self.rows)
        return f"<table><thead>{line('th', self.headings)}</thead><tbody>{body}</tbody></table>"
