"""Arrays in place of a file. They become one table with every role stated, which the one loader then reads."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.api.keywords import refuse_wrong_types
from cutline.api.two_columns import are_probabilities, as_matrix, has_two_columns, refuse_two_models
from cutline.core.arrays import Array
from cutline.data.cells import class_index, class_name, is_text, natural_order
from cutline.data.table import Column, Table, free_name
from cutline.errors import InputError
from cutline.formats.columns import arrow_column, plain_columns, tidy_name
from cutline.formats.records import refuse_unaligned
from cutline.loading.classes import na_question
from cutline.loading.names import usual_positive
from cutline.policy.policy import Policy
from cutline.wording import listing

# The keywords that take one array beside `y_score`, and those that take several.
_ONE_ARRAY = ("weight", "count", "id", "unit", "fold", "split", "amount")
_SEVERAL = {"by": "group", "slices": "slice"}
_FOR_FILES = ("label", "scores", "model_column", "labels", "sheet", "truth")
_PLAIN = (str, bytes, PathLike)


def _is_frame(values: Any) -> bool:
    return hasattr(values, "columns") and hasattr(values, "shape")


def _name_of(values: Any, otherwise: str) -> str:
    """A series keeps its name, so that a policy finds the same column in new data."""
    name = None if _is_frame(values) else getattr(values, "name", None)
    return name if isinstance(name, str) and name.strip() else otherwise


def _columns_of(values: Any) -> dict[Any, Any]:
    return dict(values) if isinstance(values, Mapping) else {name: values[name] for name in values.columns}


def _as_numpy(name: str, values: Any) -> Array:
    if hasattr(values, "detach"):
        # NumPy has no bfloat16, which widens to float32 without loss.
        values = (values.float() if "bfloat" in str(values.dtype) else values).detach().cpu()
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        values = [one.tolist() if hasattr(one, "tolist") else one for one in values]
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError, TypeError, RuntimeError:
        raise InputError(f"`{name}` is not an array, or its rows differ in length.") from None
    if array.ndim and not array.size:
        raise InputError(f"`{name}` has no rows.")
    if not array.ndim:
        raise InputError(f"`{name}` must have a value for each row, and is a {type(values).__name__}.")
    return array[:, 0] if array.shape[1:] == (1,) else array


def _column(name: str, values: Any) -> pa.ChunkedArray:
    """A matrix becomes a vector in each cell."""
    # NumPy would turn a missing label among texts into the text "nan".
    is_flat_list = isinstance(values, list | tuple) and any(isinstance(one, str | None) for one in values[:20])
    if is_flat_list or ((hasattr(values, "iloc") or hasattr(values, "categories")) and values.ndim == 1):
        return arrow_column(values)
    if hasattr(values, "__arrow_c_stream__") and not _is_frame(values):
        return pa.chunked_array(values)
    array = _as_numpy(name, values)
    if array.ndim == 3 and array.shape[2] == 2 and isinstance(values, list):
        # A multi-output estimator gives a matrix of two classes for each label.
        array = array[:, :, 1].T
    if array.ndim > 2:
        raise InputError(f"`{name}` has the shape {array.shape}, where a vector or a matrix is needed.")
    array = array.astype(np.float32) if array.dtype == np.float16 else array
    items = pa.array(array.ravel()) if array.dtype.kind in "fiub" else arrow_column(array.ravel()).combine_chunks()
    return pa.chunked_array([items if array.ndim == 1 else pa.FixedSizeListArray.from_arrays(items, array.shape[1])])


def _plain(name: str, values: Any) -> Column:
    return plain_columns([name], [_column(name, values)])[0]


def _named_labels(frame: Any) -> pa.ChunkedArray:
    """A column of 0 and 1 for each label, as the list of each row's labels."""
    holds = _as_numpy("y_true", frame)
    if not ((holds == 0) | (holds == 1)).all():
        raise InputError("With several columns, `y_true` must hold only 0 and 1, in a column for each label.")
    names = pa.array(list(map(str, frame.columns))).take(np.nonzero(holds)[1])
    return pa.chunked_array([pa.LargeListArray.from_arrays(np.append(0, (holds == 1).sum(axis=1).cumsum()), names)])


class _Arrays:
    """Gathers the columns of one table."""

    def __init__(self, y_true: Any, y_score: Any) -> None:
        self.given: dict[str, Any] = {}
        self.columns: dict[str, pa.ChunkedArray] = {}
        self.classes: list[str] | None = None
        has_named_labels = _is_frame(y_true) and y_true.shape[1] > 1
        if has_named_labels:
            self.classes = list(map(str, y_true.columns))
        models = (
            {str(key): one for key, one in y_score.items()}
            if isinstance(y_score, Mapping)
            else {_name_of(y_score, "y_score"): y_score}
        )
        if not models:
            raise InputError("`y_score` holds no model.")
        self.label = free_name(_name_of(y_true, "y_true"), models)
        self.add(self.label, y_true, _named_labels(y_true) if has_named_labels else None)
        self.scores = [self.add(name, values, self._scores(name, values)) for name, values in models.items()]
        self.truth = plain_columns([self.label], [self.columns[self.label]])[0]
        self.spellings = pc.unique(self.truth.values).drop_null().to_pylist() if is_text(self.truth.values) else []

    def add(self, name: str, values: Any, column: pa.ChunkedArray | None = None) -> str:
        name = free_name(tidy_name(name, 1), self.columns)
        self.given[name], self.columns[name] = values, _column(name, values) if column is None else column
        return name

    def _scores(self, name: str, values: Any) -> pa.ChunkedArray:
        if not _is_frame(values) or values.shape[1] == 1 or list(values.columns) == list(range(values.shape[1])):
            return _column(name, values)
        names = list(map(str, values.columns))
        self.classes = self.classes or names
        if sorted(names) != sorted(self.classes):
            raise InputError(f"The columns of `{name}` should be {listing(self.classes)}.")
        return _column(name, _as_numpy(name, values)[:, list(map(names.index, self.classes))])

    def class_order(self) -> list[str] | None:
        """That of the columns of a matrix, where it isn't the usual one: scikit-learn sorts "10" before "2"."""
        has_matrix = any(pa.types.is_nested(self.columns[name].type) for name in self.scores)
        if self.classes or not (has_matrix and self.spellings):
            return self.classes
        known = [name for name in map(class_name, sorted(self.spellings)) if name]
        return None if known == sorted(known, key=natural_order) else known

    def refuse_misleading(self, given: Mapping[str, Any]) -> None:
        if "NA" in self.spellings and "NA" not in np.ravel(given.get("ignore_label") or ()):
            raise na_question(self.label)
        if self.truth.is_fractional and not any(_plain(name, self.columns[name]).is_fractional for name in self.scores):
            raise InputError("The labels hold fractions, and the scores don't. Give the true labels first.")
        for name in self.pairs if given["classes"] is None and self.classes is None else ():
            if len(self.truth.classes) == 2 and not are_probabilities(self.columns[name]):
                refuse_two_models(name, self.columns[name], self.truth)

    @property
    def pairs(self) -> list[str]:
        return [name for name in self.scores if has_two_columns(self.columns[name])]

    def pair_order(self) -> list[str]:
        """The two classes of a pair of columns, where their names or scikit-learn's order settle that."""
        classes = self.truth.classes if self.pairs and self.truth.is_plain else []
        is_settled = set(map(class_name, self.classes)) == set(classes) if self.classes else not self.class_order()
        return classes if len(classes) == 2 and is_settled else []

    def keep_column(self, order: list[str], positive: object) -> None:
        """Of two probabilities, the one to catch. A policy then takes one plain score, in SQL too."""
        wanted = usual_positive(order) if positive is None else positive
        if (index := class_index(order, wanted)) is not None:
            for name in filter(lambda name: are_probabilities(self.columns[name]), self.pairs):
                own = index if self.classes is None else list(map(class_name, self.classes)).index(order[index])
                self.columns[name] = pa.chunked_array([as_matrix(self.columns[name])[:, own]])

    def refuse_unpaired(self) -> None:
        refuse_unaligned(self.given)
        sizes = {key: len(column) for key, column in self.columns.items()}
        if odd := next((key for key, size in sizes.items() if size != sizes[self.label]), None):
            raise InputError(f"`{self.label}` has {sizes[self.label]:,} rows, and `{odd}` has {sizes[odd]:,}.")

    def table(self, name: str) -> Table:
        self.refuse_unpaired()
        return Table(name, plain_columns(list(self.columns), self.columns.values()), lines=0)


def _models_in(y_true: Any, y_score: Any) -> Any:
    """A frame whose columns aren't the classes is several models, and whole classes are a model's answers."""
    if _is_frame(y_score) and y_score.shape[1] > 1 and len(np.shape(y_true)) == 1:
        named, labels = set(map(class_name, y_score.columns)), _plain("y_true", y_true).classes
        is_matrix = named.issuperset(labels) or list(y_score.columns) == list(range(y_score.shape[1]))
        return y_score if is_matrix else _columns_of(y_score)
    if isinstance(y_score, Mapping) or "float" in str(getattr(y_score, "dtype", "")).lower():
        return y_score
    answers = _plain("y_score", y_score)
    are_answers = answers.is_plain and answers.classes and not answers.is_fractional
    if are_answers and set(answers.classes) <= set(_plain("y_true", y_true).classes):
        return {"y_pred": y_score}
    return y_score


def _pair(given: Mapping[str, Any]) -> tuple[Any, Any]:
    data, y_true, y_score = given["data"], given["y_true"], given["y_score"]
    if data is not None and y_true is not None:
        raise InputError("Give `data`, or `y_true` with `y_score`, and not both.")
    y_true = data if y_true is None else y_true
    if y_true is None or y_score is None:
        raise InputError(
            f"Arrays need both `y_true` and `y_score`, and `{'y_true' if y_true is None else 'y_score'}` is missing."
        )
    if isinstance(y_true, _PLAIN) or isinstance(y_score, _PLAIN):
        raise InputError(
            "`y_true` and `y_score` take arrays. Give files as a list, and columns as `label=` and `scores=`."
        )
    if misplaced := [name for name in _FOR_FILES if given.get(name) is not None]:
        raise InputError(f"`{misplaced[0]}` is for files and data frames, and has no use beside `y_score`.")
    return y_true, y_score


def _refuse_loose_arrays(given: Mapping[str, Any]) -> None:
    data = given["data"]
    first = data[0] if isinstance(data, list | tuple) and data else data
    if data is None or isinstance(first, int | float | np.number | np.ndarray) or len(getattr(data, "shape", ())) == 1:
        raise InputError("Give a path or a data frame, or two arrays: the true labels and the scores.")
    for role in (*_ONE_ARRAY, *_SEVERAL):
        if hasattr(given.get(role), "shape") or isinstance(given.get(role), Mapping):
            raise InputError(f"Beside a table, `{role}` takes the name of a column. Arrays go with `y_score`.")


def with_arrays(given: Mapping[str, Any], policy: Policy | None = None) -> dict[str, Any]:
    """A function's keywords, with any arrays as a table in `data` and as the names of its columns.

    With a `policy`, scores take the form that it reads.
    """
    refuse_wrong_types(given)
    if given["y_score"] is None and given["y_true"] is None:
        _refuse_loose_arrays(given)
        return dict(given)
    y_true, y_score = _pair(given)
    arrays, names = _Arrays(y_true, _models_in(y_true, y_score)), dict[str, Any]()
    for role in (role for role in (*_ONE_ARRAY, *_SEVERAL) if role in given):
        if (values := given[role]) is None or (isinstance(values, str | tuple) and not values):
            names[role] = values if role in ("amount", *_SEVERAL) else ""
        elif isinstance(values, str):
            raise InputError(f"Beside `y_score`, `{role}` takes an array with a value for each row, and not a name.")
        elif role in _SEVERAL and (isinstance(values, Mapping) or _is_frame(values)):
            names[role] = [arrays.add(str(name), one) for name, one in _columns_of(values).items()]
        elif role in _SEVERAL and isinstance(values, np.ndarray) and values.ndim == 2:
            names[role] = [arrays.add(f"{_SEVERAL[role]} {number}", one) for number, one in enumerate(values.T, 1)]
        else:
            names[role] = arrays.add(_name_of(values, _SEVERAL.get(role, role)), values)
    arrays.refuse_unpaired()
    arrays.refuse_misleading(given)
    takes_pairs = policy.output.form != "score" if policy else given["classes"] is not None
    order, positive = [] if takes_pairs else arrays.pair_order(), policy.positive if policy else given.get("positive")
    arrays.keep_column(order, positive)
    read: dict[str, Any] = {
        "label": arrays.label,
        "scores": arrays.scores,
        "model_column": "",
        "data": arrays.table("arrays"),
    }
    if given["classes"] is None and any(pa.types.is_nested(arrays.columns[name].type) for name in arrays.scores):
        read["classes"] = arrays.class_order()
    if (test := given["test"]) is not None:
        if not (isinstance(test, tuple | list) and len(test) == 2) or len(arrays.columns) > 1 + len(arrays.scores):
            raise InputError(
                "Beside `y_score`, `test` takes a pair of labels and scores. With more arrays, use `split`."
            )
        later = _Arrays(test[0], _models_in(*test))
        later.keep_column(order, positive)
        table, is_lone = later.table("test arrays"), len(later.scores) == len(arrays.scores) == 1
        alike = [arrays.label, *(arrays.scores if is_lone else later.scores)]
        read["test"] = replace(table, columns=plain_columns(alike, later.columns.values()))
    return {**given, **names, **read}
