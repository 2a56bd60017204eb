"""The one parser for numbers that a person types."""

import math
import re

from cutline.errors import InputError
from cutline.wording import quoted

_GROUPED = r"[+-]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"


def typed_number(text: str, *, in_percent: bool = False) -> float:
    """Reads 1,000 as a thousand, 0,35 as 0.35 and 35% as 0.35. With `in_percent`, the sign may be left out."""
    plain = " ".join(text.replace("−", "-").split())
    plain, is_percent = plain.removesuffix("%").strip(), in_percent or plain.endswith("%")
    plain = re.sub("[,' ]", "", plain) if re.fullmatch(_GROUPED, plain) else plain.replace(",", ".")
    try:
        number = float(plain)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise InputError(f"{quoted(text)} is not a number. Type one such as 0.35 or 1,000.")
    # Through text, because 57 / 100 is not always the number nearest to 0.57.
    return float(f"{number / 100:.14g}") if is_percent else number
