"""The column options, the same on the Data page, the command line and in Python."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Columns:
    """Each is guessed where it is None. An empty text says that there is no such column."""

    label: str | None = None
    positive: str | None = None
    scores: tuple[str, ...] | None = None
    weight: str | None = None
    model_column: str | None = None
    id: str | None = None
