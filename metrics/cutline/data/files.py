"""A table with what a person said about it."""

import secrets
from dataclasses import dataclass, field

from cutline.data.options import Options
from cutline.data.schema import Schema
from cutline.data.table import Table, base_name


@dataclass(frozen=True, eq=False)
class File:
    """Its `id` stays when its options or its sheet change. With a stored `schema`, that is how it is read."""

    table: Table
    options: Options = field(default_factory=Options)
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    schema: Schema | None = None

    @property
    def name(self) -> str:
        return base_name(self.table.name)
