"""Cells as people type them, read as numbers, classes, ids or vectors."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.core.arrays import Array
from cutline.data.repeats import is_dictionary_encoded, refuse_large_decoding
from cutline.errors import InputError
from cutline.wording import exact, quoted

MISSING = ("", "na", "nan", "n/a", "#n/a", "null", "<na>", "nat", "-nan", "\\n")
# These mean "no value" among numbers, but can be a class.
_NO_NUMBER = (*MISSING, "none", "-", "--", "–", "—", "?", ".", "missing")
_NUMBER = r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)"
_DECORATION = "[\\s\u00a0\u202f\u200b\ufeff$€£'*]"
_GROUPED = r"^[+-]?[1-9]\d{0,2}(MARK\d{3})+"
THOUSANDS = _GROUPED.replace("MARK", ",") + r"(\.\d*)?%?$"
# Accounts write a negative number in brackets.
BRACKETED_NEGATIVE = r"^\((\d+(?:,\d{3})*(?:\.\d+)?|\d+,\d+)\)$"
# As PyTorch and NumPy print one number.
_WRAPPED = r"^(?:tensor|np\.(?:float|int)\d+)\(([^\[,)]*)[,)].*"
NO_CODES, NO_VALUES = np.array([], dtype=int), pa.chunked_array([], pa.string())
_ASCII_IN_ANY_WIDTH = "^[ -~\u3000\uff01-\uff5e]*$"
_FIRST_ROWS = 4096
_SPACES = " \t\r\n\u00a0\u202f\u200b\ufeff"


def is_text(values: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(values.type) or pa.types.is_large_string(values.type))


def is_missing(cell: str) -> bool:
    return cell.strip(_SPACES).lower() in _NO_NUMBER


def looks_numeric(cell: str) -> bool:
    plain = re.sub(_WRAPPED, r"\1", re.sub(BRACKETED_NEGATIVE, r"\1", cell.strip())).lower().replace("−", "-")
    plain = unicodedata.normalize("NFKC", plain) if re.match(_ASCII_IN_ANY_WIDTH, plain) else plain
    plain = re.sub(f"{_DECORATION}|%|,(?=\\d)", "", plain)
    return re.fullmatch(_NUMBER, plain) is not None


def _floats(values: pa.ChunkedArray) -> Array:
    kind = values.type if values.type == pa.float32() else pa.float64()
    return np.asarray(pc.cast(values, kind, safe=False).to_numpy(zero_copy_only=False))


def _matches(text: pa.ChunkedArray, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(zero_copy_only=False))


def numbers(values: pa.ChunkedArray, *, decimal_comma: bool = False) -> tuple[Array, Array]:
    """Floats with NaN for no value, and the positions of the cells that hold something else.

    `decimal_comma` settles cells such as 1,234 where the column itself doesn't.
    """
    try:
        return _floats(values), np.array([], dtype=np.intp)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        if not is_text(values):
            return np.full(len(values), np.nan), np.flatnonzero(values.is_valid().to_numpy(zero_copy_only=False))
    # Only in cells of ASCII and its full-width forms, since the same folding would turn 10² into 102.
    values = pc.if_else(
        pc.match_substring_regex(values, _ASCII_IN_ANY_WIDTH), pc.utf8_normalize(values, "NFKC"), values
    )
    text = pc.utf8_lower(pc.utf8_trim(values, _SPACES))
    missing = pc.is_in(text.fill_null(""), pa.array(_NO_NUMBER)).to_numpy(zero_copy_only=False)
    text = pc.replace_substring_regex(pc.replace_substring_regex(text, "^(true|yes)$", "1"), "^(false|no)$", "0")
    text = pc.replace_substring_regex(text, _WRAPPED, r"\1")
    # Inner spaces go only where they group digits, so that "1 2" doesn't become 12.
    text = pc.replace_substring_regex(text, f"^{_DECORATION}+|{_DECORATION}+(%|\\d\\d\\d|$)", r"\1")
    text = _with_decimal_points(pc.replace_substring_regex(text, f"−|{BRACKETED_NEGATIVE}", r"-\1"), decimal_comma)
    # As an exponent, a percent keeps every digit: 57 / 100 is not always the float nearest 0.57.
    text = pc.replace_substring_regex(text, r"^([^e]*)%$", r"\1e-2")
    divisor = np.where(_matches(text, "%$"), 100, 1)
    text = pc.utf8_rtrim(text, "%")
    readable = _matches(text, f"^{_NUMBER}$")
    return _floats(pc.if_else(readable, text, None)) / divisor, np.flatnonzero(~readable & ~missing)


def _with_decimal_points(text: pa.ChunkedArray, decimal_comma: bool) -> pa.ChunkedArray:
    with_comma = _matches(text, r"^[+-]?[\d.]*,\d[\d.,e+%-]*$")
    if not with_comma.any():
        return text
    could_group = _matches(text, THOUSANDS)
    if (with_comma & ~could_group).any() or (decimal_comma and not _matches(text, r",\d+[.,]").any()):
        grouped = _matches(text, _GROUPED.replace("MARK", r"\.") + r"(,\d*)?%?$")
        return pc.replace_substring(pc.if_else(grouped, pc.replace_substring(text, ".", ""), text), ",", ".")
    if not _matches(text, r"\.|,.*,|^[+-]?\d{1,3}$").any():
        example = text[int(with_comma.argmax())].as_py()
        raise InputError(f"The comma in {quoted(example)} could mark decimals or thousands. Save it with a point.")
    return pc.replace_substring(text, ",", "")


def class_name(value: object) -> str | None:
    """One spelling for a class: 1, 1.0, "+1" and " 1,0" are all "1", but 1.10 is not 1.1. None for an empty cell."""
    text = re.sub(_WRAPPED, r"\1", " ".join(unicodedata.normalize("NFC", str(value)).strip(_SPACES).split()))
    if value is None or text.lower() in MISSING:
        return None
    if re.fullmatch(r"[+-]?\d+", text) and len(text) > 15:
        return text
    plain = text.lower().replace("−", "-").replace(",", ".")
    if re.fullmatch(_NUMBER, plain):
        return exact(float(plain)) if float(plain).is_integer() else plain
    return text.lower() if text.lower() in ("true", "false") else text


def class_index(names: Sequence[str], value: object) -> int | None:
    """The index of the class that `value` spells. An exact match comes before one that differs in letter case."""
    name = class_name(value) or ""
    if name in names:
        return names.index(name)
    return next((code for code, known in enumerate(names) if known.casefold() == name.casefold()), None)


@dataclass(frozen=True)
class Categories:
    """Each row's index in `names`, or -1 where it is empty."""

    codes: Array
    names: list[str]

    def find(self, value: object) -> int | None:
        return class_index(self.names, value)

    def recoded(self, names: Sequence[str]) -> Array:
        """Each row's index in other `names`, or -1."""
        indices = {name.casefold(): code for code, name in enumerate(names)} | {
            name: code for code, name in enumerate(names)
        }
        return np.array([*(indices.get(name, indices.get(name.casefold(), -1)) for name in self.names), -1])[self.codes]


def natural_order(name: str) -> tuple[int, float, str]:
    return (0, float(name), "") if re.fullmatch(_NUMBER, name) else (1, 0, name)


def _two_valued(values: pa.ChunkedArray) -> tuple[Array, pa.Array] | None:
    """Most labels are two values, which two comparisons tell apart several times faster than a hash table does."""
    is_exact = pa.types.is_integer(values.type) or pa.types.is_boolean(values.type) or is_text(values)
    if not is_exact or values.null_count or len(pair := pc.unique(values.slice(0, _FIRST_ROWS))) != 2:
        return None
    is_first, is_second = (pc.equal(values, value) for value in pair)
    return (is_second.cast(pa.int32()).to_numpy(), pair) if pc.all(pc.or_(is_first, is_second)).as_py() else None


def distinct(values: pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """Each row's index among the distinct values, or -1 for null, and those values."""
    if is_dictionary_encoded(values):
        whole = values.unify_dictionaries().combine_chunks()
        codes, used = distinct(pa.chunked_array([whole.indices]))
        return codes, whole.dictionary.take(used)
    if len(values) > _FIRST_ROWS and (found := _two_valued(values)):
        return found
    encoded = pc.dictionary_encode(values)
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
    return codes.to_numpy(), encoded.dictionary


def categories(codes: Array, spellings: list[object]) -> Categories:
    """Classes in natural order, whatever their spacing and letter case."""
    names = [class_name(spelling) for spelling in spellings]
    folded = {name.casefold() for name in names if name}
    # In an alphabet, "a" and "A" are two classes.
    keeps_case = len(folded) > 2 and all(len(name) == 1 for name in folded)
    chosen: dict[str, str] = {}
    keys = [name and (name if keeps_case else name.casefold()) for name in names]
    # A class takes its commonest spelling, so the rows are counted only where one has several.
    is_varied = len(set(keys)) < len(set(names))
    uses = np.bincount(codes + 1, minlength=len(names) + 1)[1:] if is_varied else np.zeros(len(names))
    for index in sorted(range(len(names)), key=lambda index: (-uses[index], names[index] or "")):
        if (key := keys[index]) and (name := names[index]):
            chosen.setdefault(key, name)
    ordered = sorted(chosen, key=lambda key: natural_order(chosen[key]))
    indices = {key: code for code, key in enumerate(ordered)}
    lookup = np.array([*(indices.get(key or "", -1) for key in keys), -1], dtype=np.int32)
    return Categories(lookup[codes], [chosen[key] for key in ordered])


def as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Trimmed text, with null for an empty cell. 007 stays 007, and a whole float loses its decimals."""
    if is_dictionary_encoded(values) or values.type.num_fields:
        refuse_large_decoding(values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values]))
    if pa.types.is_floating(values.type):
        floats = _floats(values)
        known, values = floats[~np.isnan(floats)], pc.if_else(pc.is_nan(values), None, values)
        if ((known == np.floor(known)) & (np.abs(known) < 2**63)).all():
            values = pc.cast(pa.chunked_array([pa.array(floats, from_pandas=True)]), pa.int64(), safe=False)
    try:
        text = pc.utf8_trim(pc.cast(values, pa.large_string()), _SPACES)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        text = pa.chunked_array(
            [[None if cell is None else str(cell) for cell in values.to_pylist()]], pa.large_string()
        )
    return pc.if_else(pc.equal(text, ""), None, text)


def as_lists(values: pa.ChunkedArray, *, of_numbers: bool) -> tuple[Array, pa.ChunkedArray]:
    """Cells such as "[0.1 0.9]" or "cat; dog": each row's number of items (-1 if it is empty), and all the items."""
    if is_text(values):
        text = as_text(values)
        if of_numbers:
            text = pc.replace_substring_regex(text, r"(?:np\.)?(?:float|int)\d+\(([^)]*)\)", r"\1")
            text = pc.replace_substring_regex(text, r"^[^\[({]*[\[({]+|[\])}].*$", "")
            values = pc.split_pattern_regex(pc.utf8_trim(text, _SPACES + ","), r"[\s,;|]+")
        else:
            text = pc.replace_substring_regex(text, r"""^[\[({]|[\])}]$|["']""", "")
            values = pc.split_pattern_regex(text, "[,;|]")
    return pc.list_value_length(values).fill_null(-1).to_numpy(), pc.list_flatten(values)
