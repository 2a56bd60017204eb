"""Numbers and lists as they read in tables and sentences. panel.js paints numbers by the same rules."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import SupportsFloat

UNDEFINED = "–"
# So that a half always rounds up, here as in the browser.
_NUDGE = 1 + 1e-14
# Names can differ anywhere, so a sentence gives them whole, within reason.
_LONGEST_NAME = 250
# What follows a threshold, by the direction of the scores.
FLAG_RULES = {"higher": "or more", "lower": "or less"}


def figure(value: float) -> str:
    """A metric to three decimals. Nearly perfect never reads as perfect, nor nearly nothing as nothing."""
    if math.isnan(value):
        return UNDEFINED
    if 0 < value < 0.0005:
        return "<0.001"
    return ">0.999" if 0.9995 <= value < 1 else f"{value * _NUDGE:,.3f}"


def percent(share: float) -> str:
    if math.isnan(share):
        return UNDEFINED
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share * 100 * _NUDGE:z.1f}".removesuffix(".0") + "%"


def count(value: float) -> str:
    """A count or an amount, with decimals only where it has them."""
    if math.isnan(value):
        return UNDEFINED
    return f"{value * _NUDGE + 0.0:,.{0 if abs(value) >= 1000 else 2}f}".removesuffix(".00")


def amount(value: float) -> str:
    """A figure of any size, such as a cost or the value of a formula."""
    return figure(value) if abs(value) < 10 else count(value)


def exact(value: float) -> str:
    """The shortest text that reads back as this very number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def stated(value: float, *, as_percent: bool = False) -> str:
    """A number that a person gave, with all its digits and no exponent."""
    if not math.isfinite(value):
        return exact(value)
    number = Decimal(f"{value + 0.0:.13g}").scaleb(2 * as_percent).normalize()
    return f"{number:,f}" + "%" * as_percent


def beside(value: float, level: float, *, as_percent: bool) -> str:
    """A figure to read against a limit, with as many digits as it takes to show which side it is on."""
    if not math.isfinite(value):
        return UNDEFINED
    places = 3 if as_percent or abs(value) < 10 else 1 if abs(value) < 1000 else 0
    while places < 12 and (round(value, places) - level) * (value - level) <= 0 and not math.isclose(value, level):
        places += 1
    return stated(round(value, places), as_percent=as_percent)


def money_sign(currency: str) -> str:
    """A sign such as $ stands against the number, and a code such as CHF apart from it."""
    return currency + " " * currency[-1:].isalpha()


def money(value: float, currency: str, write: Callable[[float], str] = count) -> str:
    return f"{'−' * bool(value < 0)}{money_sign(currency)}{write(abs(value))}"


def span(interval: tuple[float, float] | None, write: Callable[[float], str] = amount) -> str:
    return UNDEFINED if interval is None else " to ".join(map(write, interval))


def outwards(interval: tuple[float, float]) -> tuple[float, float]:
    """An interval of a count or a cost, in whole numbers where it is so wide that their parts say nothing."""
    low, high = interval
    return (math.floor(low), math.ceil(high)) if 10 <= high - low < math.inf else interval


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def plural(number: SupportsFloat, noun: str, many: str | None = None) -> str:
    return f"{count(float(number))} {noun if number == 1 else many or noun + 's'}"


def shortened(text: str, most: int) -> str:
    """Cut in the middle, since names often differ only at one end."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]}…{text[1 - most // 3 :]}"


def quoted(text: object, longest: int = _LONGEST_NAME) -> str:
    return f"“{shortened(' '.join(str(text).split()), longest)}”"


def listing(items: Iterable[object], *, last: str = "and", most: int = 6, longest: int = _LONGEST_NAME) -> str:
    names = [quoted(item, longest) for item in items]
    if len(names) > most:
        names[most:] = [f"{len(names) - most:,} more"]
    return joined(names, last)


def joined(parts: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
