"""A file with several sheets, kept so that another can be chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from cutline.data.table import Table
from cutline.errors import InputError
from cutline.formats.sources import Source
from cutline.formats.tables import read_table
from cutline.wording import quoted

# Runs a parser, and gives its table. The dashboard's does so in another process.
RunParser = Callable[[Callable[[], Table]], Table]


@dataclass(frozen=True)
class Workbook:
    source: Source
    run_parser: RunParser

    def sheet(self, name: str) -> Table:
        try:
            return self.run_parser(partial(read_table, self.source, name, digest=True))
        except InputError as error:
            error.file = f"{self.source.name}, sheet {quoted(name)}"
            raise
