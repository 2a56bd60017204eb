"""The one error that users see."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cutline.wording import listing


class InputError(ValueError):
    """Bad or ambiguous input.

    `option` is the keyword that settles it and `candidates` are its likely values: the CLI names them,
    and the Data page asks with a control.
    """

    def __init__(
        self, cause: str, *, option: str | None = None, candidates: Sequence[str] = (), file: str | None = None
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.option = option
        self.candidates = list(candidates)
        self.file = file

    def message(self, option_as_typed: str | None = None) -> str:
        """The file and the cause, then the option in the spelling of the interface that shows it."""
        text = f"{self.file}: {self.cause}" if self.file else self.cause
        if option_as_typed is None:
            return text
        choices = f" (one of {listing(self.candidates, last='or', most=12)})" if self.candidates else ""
        return f"{text} Set it with {option_as_typed}{choices}."

    def detached(self) -> "InputError":
        """A copy to keep: a raised error holds its frames, and with them whole files."""
        return InputError(self.cause, option=self.option, candidates=self.candidates, file=self.file)

    def __str__(self) -> str:
        return self.message(f"{self.option}=" if self.option else None)


@contextmanager
def blaming(file: str) -> Iterator[None]:
    """Name `file` in any InputError raised inside that names none yet."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise
    except MemoryError:
        raise InputError("It doesn't fit in memory. Reduce it with `cutline summarize` first.", file=file) from None
