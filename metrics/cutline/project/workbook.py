"""A file with several sheets, kept so that another can be chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cutline.data.table import Table
from cutline.formats.sources import Source
from cutline.formats.tables import read_table

# Runs a parser, and gives its table. The dashboard's does so in another process.
RunParser = Callable[[Callable[[], Table]], Table]


@dataclass(frozen=True)
class Workbook:
    source: Source
    run_parser: RunParser

    def sheet(self, name: str | None) -> Table:
        return self.run_parser(partial(read_table, self.source, name, digest=True))
