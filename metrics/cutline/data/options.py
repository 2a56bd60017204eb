"""What a person said about a file. The Data page, the command line and Python all fill in this one record."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from cutline.errors import InputError
from cutline.wording import quoted


def _several() -> Any:
    return field(default=None, metadata={"several": True})


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a choice to the loader. An empty text or tuple says that there is no such column or value."""

    label: str | None = None
    positive: str | None = None
    ignore_label: tuple[str, ...] | None = _several()
    scores: tuple[str, ...] | None = _several()
    lower: tuple[str, ...] | None = _several()
    # The classes of unnamed scores or of numbered answers, in their order, as one line of CSV.
    classes: str | None = None
    model_column: tuple[str, ...] | None = _several()
    weight: str | None = None
    count: str | None = None
    id: str | None = None
    unit: str | None = None
    fold: str | None = None
    split: str | None = None
    # Each is COLUMN=VALUE.
    where: tuple[str, ...] | None = _several()
    date_order: str | None = None
    # Whether all the file's rows are for training, validation or test.
    part: str | None = None
    # The ids of the files that hold its labels, and its true boxes or roads.
    labels: str | None = None
    truth: str | None = None
    image_column: str | None = None
    class_column: str | None = None
    box: tuple[str, ...] | None = _several()
    box_format: str | None = None
    image_numbers: str | None = None
    class_numbers: str | None = None
    metres_per_unit: float | None = None
    transform: tuple[float, ...] | None = None

    def updated(self, values: Mapping[str, Any]) -> Options:
        """With those of `values` that are options. One value stands for a list of one, and a number for its text."""
        return replace(self, **{name: _stored(name, value) for name, value in values.items() if name in OPTION_NAMES})


OPTION_NAMES = tuple(option.name for option in fields(Options))
REPEATABLE = frozenset(option.name for option in fields(Options) if option.metadata)


def _stored(name: str, value: Any) -> Any:
    if value is None or name == "metres_per_unit":
        return value
    if name == "transform":
        return tuple(value)
    if isinstance(value, Mapping):
        value = [f"{column}={item}" for column, wanted in value.items() for item in _items(wanted)]
    if name in REPEATABLE:
        return tuple(str(item) for item in _items(value) if item != "")
    if name == "classes" and not isinstance(value, str):
        return class_line(_items(value))
    if np.ndim(value):
        raise InputError(f"The option {quoted(name)} takes one name, and not a list or an array.")
    return str(value)


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def class_line(classes: Iterable[object]) -> str:
    """The value of the `classes` option that gives this order."""
    names = map(str, classes)
    return ",".join('"' + name.replace('"', '""') + '"' if {",", '"'} & set(name) else name for name in names)


def class_order(line: str) -> list[str]:
    import csv

    return [name.strip() for name in next(csv.reader([" ".join(line.splitlines())], skipinitialspace=True), [])]
