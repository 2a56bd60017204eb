"""A table with what a person said about it."""

import secrets
from dataclasses import dataclass, field

from cutline.data.options import Options
from cutline.data.table import Table, base_name


@dataclass(frozen=True, eq=False)
class File:
    """Its `id` stays when its options or its sheet change."""

    table: Table
    options: Options = field(default_factory=Options)
    id: str = field(default_factory=lambda: secrets.token_hex(6))

    @property
    def name(self) -> str:
        return base_name(self.table.name)
