"""What the loader has to say, and to ask. Both are plain data, which each interface shows in its own way."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    """A value for one option, its wording on a button, and a few cells to recognise it by."""

    option: str
    value: str | tuple[str, ...]
    text: str
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Note:
    """A sentence on how the data was read. `examples` quotes ids or cells, which a report leaves out.

    A note that `is_doubt` puts the figures in doubt. Its `remedy` is for the files in `file_ids`.
    """

    text: str
    examples: str = ""
    is_doubt: bool = False
    remedy: Answer | None = None
    file_ids: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.text} Look at {self.examples}." if self.examples else self.text

    def with_option(self) -> str:
        """For the command line and Python, where no button offers the remedy."""
        return f"{self} The option “{self.remedy.option}” changes that." if self.remedy else str(self)


@dataclass(frozen=True)
class Question:
    """Why a file can't be used yet. `option` would settle it, and `answers` come likeliest first."""

    file_id: str
    cause: str
    option: str | None = None
    answers: tuple[Answer, ...] = ()
