"""The layouts of known tools, whose column names would mislead the general rules."""

import re
from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa

from cutline.data.cells import is_text
from cutline.data.options import Options
from cutline.data.schema import FOLD, HIGHEST_SCORE, SAMPLE_WEIGHT
from cutline.data.table import Column, Table
from cutline.formats.geojson import HEADERS
from cutline.formats.writing import unescape_formulas
from cutline.loading.names import words
from cutline.loading.profile import is_cut_of


def is_summary(table: Table) -> bool:
    return {"model", "label", "score", SAMPLE_WEIGHT, HIGHEST_SCORE} <= set(table.names)


def as_summarized(table: Table) -> Table:
    """A summary's models, slices and groups get back the names that writing it as CSV had guarded."""
    if not is_summary(table):
        return table
    titles = unescape_formulas(pa.array(table.names)).to_pylist()
    columns = [
        Column(title, unescape_formulas(one.values) if is_text(one.values) else one.values, one.decimal_comma)
        for title, one in zip(titles, table.columns, strict=True)
    ]
    return replace(table, columns=columns)


def _summary(table: Table) -> Options | None:
    if not is_summary(table):
        return None
    fold = FOLD if FOLD in table.names else ""
    return Options(
        label="label", scores=("score",), model_column=("model",), count=SAMPLE_WEIGHT, weight="", id="", fold=fold
    )


def _openml(table: Table) -> Options | None:
    return (
        Options(label="correct") if {"repeat", "fold", "row_id", "prediction", "correct"} <= set(table.names) else None
    )


def _pycaret(table: Table) -> Options | None:
    """PyCaret 2 calls its answer "Label", and its confidence in that "Score"."""
    if not {"Label", "Score"} <= set(table.names) or not table["Score"].is_number:
        return None
    answer, score = table["Label"], table["Score"]
    has_truth = any(
        one is not answer and one.classes and set(one.classes) >= set(answer.classes) for one in table.columns
    )
    is_confidence = score.range[0] * len(answer.classes) >= 1 >= score.range[1] and not is_cut_of(answer, score)
    return Options(scores=("Label", "Score")) if has_truth and is_confidence else None


def _sas(table: Table) -> Options | None:
    """SAS writes the class that a row is from as F_ and the one that it is put into as I_."""
    targets = [name[2:] for name in table.names if name.startswith("F_") and f"I_{name[2:]}" in table.names]
    return Options(label=targets[0] if table.find(targets[0]) else f"F_{targets[0]}") if len(targets) == 1 else None


def _spss(table: Table) -> Options | None:
    """SPSS saves each fit's probability as PRE_1, PRE_2 and so on, and its answer as PGR_1."""
    fits = [name for name in table.names if name.startswith("PRE_") and f"PGR_{name[4:]}" in table.names]
    return Options(scores=tuple(fits)) if fits else None


def _ml_net(table: Table) -> Options | None:
    is_known = {"Label", "Assigned", "#1 Score"} <= set(table.names)
    return Options(label="Label", scores=("Assigned", "#1 Score")) if is_known else None


LAYOUTS: dict[str, Callable[[Table], Options | None]] = {
    "a Cutline summary": _summary,
    "OpenML": _openml,
    "PyCaret": _pycaret,
    "SAS": _sas,
    "SPSS": _spss,
    "ML.NET": _ml_net,
}


def road_column(table: Table) -> Column | None:
    """The column of a road network's lines."""

    def fits(column: Column) -> bool:
        is_wkt = any(
            re.match(r"(?i)\s*(MULTI)?LINESTRING", cell) for cell in column.sample[:1] if isinstance(cell, str)
        )
        return is_wkt or (table.names == HEADERS and column.name == "geojson") or "wkt" in words(column.name)

    return next(filter(fits, table.columns), None)
