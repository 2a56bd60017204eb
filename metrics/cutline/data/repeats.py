"""Long texts that repeat, such as a prompt on every row. They stay dictionary-encoded until they are needed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline import limits
from cutline.errors import InputError

# A text counts as long above this many bytes a cell. Labels, ids and groups are all shorter.
LONG = 200


def is_dictionary_encoded(values: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_dictionary(values.type))


def leaves(values: pa.Array) -> list[pa.Array]:
    """The flat arrays inside lists and records, in the order of Parquet's columns."""
    kind = values.type
    if isinstance(kind, pa.BaseExtensionType):
        return leaves(values.storage)
    if pa.types.is_struct(kind):
        return [leaf for part in values.flatten() for leaf in leaves(part)]
    if pa.types.is_map(kind):
        return leaves(values.values)
    return leaves(values.flatten()) if kind.num_fields and hasattr(values, "flatten") else [values]


def has_bytes(values: pa.Array) -> bool:
    return values.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def decoded_size(values: pa.ChunkedArray) -> int:
    """The bytes that its dictionary-encoded texts would take once decoded."""
    packed = (leaf for chunk in values.chunks for leaf in leaves(chunk) if is_dictionary_encoded(leaf))
    sizes = (pc.binary_length(one.dictionary).take(one.indices) for one in packed if has_bytes(one.dictionary))
    return int(np.sum([pc.sum(size, min_count=0).as_py() for size in sizes]))


def should_stay_encoded(values: pa.ChunkedArray) -> bool:
    """Whether its texts are long, and decoding them would take much more memory."""
    size = decoded_size(values)
    return size > max(LONG * (len(values) - values.null_count), 4 * values.nbytes, 2**24)


def refuse_large_decoding(values: pa.ChunkedArray) -> None:
    if not limits.fits(size := decoded_size(values)):
        raise InputError(
            f"Spelt out on every row, its long texts take {size / limits.GB:,.1f} GB, and there is no room for that. "
            "Take fewer rows. “cutline apply” can also write Parquet."
        )
