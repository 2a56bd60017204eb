"""ARFF, as Weka and OpenML write it."""

import csv
import io
import re

from cutline.data.table import Table
from cutline.errors import InputError
from cutline.formats.columns import arrow_column, plain_columns

_ATTRIBUTE = r"""(?im)^[ \t]*@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"([^"]*)"|([^\s{]+))"""


def is_arff(utf8: bytes) -> bool:
    return re.match(rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\s", utf8) is not None


def read_arff(name: str, utf8: bytes) -> Table:
    """SciPy's reader refuses text attributes, which ids are."""
    head, *body = re.split(r"(?im)^[ \t]*@data\s*?$", utf8.decode(), maxsplit=1)
    headers, text = ["".join(match) for match in re.findall(_ATTRIBUTE, head)], "".join(body)
    text = re.sub(r"(?m)^[ \t]*%.*", "", text)
    if text.lstrip().startswith("{"):
        raise InputError("It is sparse ARFF. Save it with every value written out.")
    quote = re.search(r"""(?m)(?:^|,)[ \t]*(['"])""", text)
    reader = csv.reader(
        io.StringIO(text, newline=""), quotechar=quote[1] if quote else "'", escapechar="\\", skipinitialspace=True
    )
    rows = [row for row in reader if "".join(row).strip()]
    for number, row in enumerate(rows, 1):
        if len(row) != len(headers):
            raise InputError(f"Row {number:,} of its data has {len(row):,} values, for {len(headers):,} attributes.")
    columns = ([None if row[index].strip() == "?" else row[index] for row in rows] for index in range(len(headers)))
    return Table(name, plain_columns(headers, map(arrow_column, columns)))
