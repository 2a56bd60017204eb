"""Which columns could point to a person, and so are named in no report."""

import re

from cutline.analysis.slices import MOST_SLICES
from cutline.data.table import Column
from cutline.loading import names

# A rate over fewer cases, or fewer units, could tell of one person.
SMALLEST_SHARED = 20
# What may stand beside the word for a thing, as in site_name and camera_id.
_NAMING = frozenset({"name", "id", "code", "number", "no"})
# An e-mail address, or a code with a run of digits that is no year.
_IDENTIFIER = re.compile(r"@|\d{5}|[^\W\d][-_ #]?(?!(19|20)\d\d\b)\d{3}")


def _is_full_name(text: str) -> bool:
    """Such as "Ada King", "King, A." and "Dr de la Cruz"."""
    parts = re.findall(r"[^\W\d_]+", text)
    return 1 < len(parts) <= 5 and parts[0][0].isupper() and parts[-1][0].isupper() and not re.search(r"\d", text)


def could_identify(column: Column) -> bool:
    if names.says_only(column.name, names.NOT_PEOPLE, _NAMING):
        return any("@" in str(cell) for cell in column.sample)
    if names.is_id(column.name) or names.is_personal(column.name):
        return True
    if column.is_date:
        return False
    if column.is_number and len(set(column.sample)) > MOST_SLICES:
        return False
    if column.is_number:
        # A few long whole numbers are codes.
        return not column.is_fractional and column.range[0] >= 10_000 and len(column.classes) <= MOST_SLICES
    if column.sample_distinct > 2 * MOST_SLICES or len(column.keys[1]) > 2 * MOST_SLICES:
        return True
    values = column.keys[1].to_pylist()
    are_names = 2 * sum(map(_is_full_name, values)) >= len(values) and not names.says(column.name, names.NOT_PEOPLE)
    has_common_names = len(names.COMMON_NAMES.intersection(value.casefold() for value in values)) >= min(2, len(values))
    return (
        are_names
        or (has_common_names and not names.says(column.name, names.NOT_PEOPLE))
        or any(map(_IDENTIFIER.search, values))
    )
