"""The one error that users see."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cutline.wording import listing


class InputError(ValueError):
    """Bad or ambiguous input.

    `option` is the keyword that settles it, and `candidates` are its likely values, likeliest first. An empty
    candidate stands for none. `suggested` is for an option that takes several values: the likeliest set of them.
    """

    def __init__(
        self,
        cause: str,
        *,
        option: str | None = None,
        candidates: Sequence[str] = (),
        suggested: Sequence[str] = (),
        file: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.option = option
        self.candidates = list(dict.fromkeys([*suggested, *candidates]))
        self.suggested = tuple(suggested)
        self.file = file

    def message(self, option_as_typed: str | None = None) -> str:
        """The file and the cause, then the option in the spelling of the interface that shows it."""
        text = f"{self.file}: {self.cause}" if self.file else self.cause
        if option_as_typed is None:
            return text
        named = [name for name in self.candidates if name]
        number = "" if len(named) == 1 else "any of " if self.suggested else "one of "
        hints = [number + listing(named, last="or", most=12, longest=400)] if named else []
        hints += ["'' for none"] if "" in self.candidates else []
        return f"{text} Set it with {option_as_typed}" + (f" ({', or '.join(hints)})." if hints else ".")

    def detached(self) -> InputError:
        """A copy to keep: a raised error holds its frames, and with them whole files."""
        return InputError(**vars(self))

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
        raise InputError("It doesn't fit in memory. Reduce it with “cutline summarize” first.", file=file) from None


def require(name: str, value: float, low: float, high: float = math.inf, *, ends: bool = True) -> None:
    """Refuse a value outside its range, and give the range."""
    if math.isfinite(value) and (low <= value <= high if ends else low < value < high):
        return
    if math.isinf(low):
        raise InputError(f"The {name} must be a finite number.")
    if math.isinf(high):
        allowed = f"{low:g} or more" if ends else f"above {low:g}"
    else:
        allowed = f"between {low:g} and {high:g}" + ("" if ends else ", without the ends")
    raise InputError(f"The {name} must be {allowed}, not {value:g}.")
