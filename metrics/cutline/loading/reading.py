"""One file of predictions: its Schema is proposed, built, narrowed and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cutline.core.parallel import thread_map
from cutline.data.files import File
from cutline.data.schema import Schema
from cutline.data.table import Table
from cutline.errors import InputError, blaming
from cutline.loading import remarks
from cutline.loading.build import build, rows_in_part, rows_where
from cutline.loading.checks import check
from cutline.loading.replay import replayed
from cutline.loading.roles import default_part
from cutline.loading.rules import propose
from cutline.tasks.binary import Binary
from cutline.tasks.classes import Multiclass
from cutline.wording import quoted

# The part of a file that is not split.
WHOLE = ""


@dataclass(frozen=True, eq=False)
class Reading:
    """`table` has the labels joined on. `reasons` says, by role, why a rule chose its columns."""

    file: File
    labels: File | None
    table: Table
    schema: Schema
    reasons: Mapping[str, str]
    # Whether the scores were chosen for want of better, and not by their names.
    has_weak_scores: bool
    parts: Mapping[str, Binary | Multiclass]


def split_up(table: Table, schema: Schema) -> dict[str, Binary | Multiclass]:
    """The models on each part of the rows that has any. This needs only the Schema."""
    whole = build(table, schema)
    if not any(len(model.rows) for model in whole.models):
        lacking = {what: int(np.count_nonzero(~found)) for what, found in whole.models[0].rows.present.items()}
        raise InputError(f"No rows are left for {quoted(whole.models[0].name)}: {remarks.causes(lacking)}.")
    if empty := [model.name for model in whole.models if not len(model.rows)]:
        raise InputError(
            f"No rows are left for {quoted(empty[0])}: none has both a label and a score.", option="scores"
        )
    if schema.where:
        whole = whole.narrowed(partial(rows_where, conditions=schema.where))
    names = dict.fromkeys(name for _, name in schema.parts)
    parts = {name: whole.narrowed(partial(rows_in_part, schema=schema, part=name)) for name in names} or {WHOLE: whole}
    parts = {name: part for name, part in parts.items() if part.models}
    if not parts:
        raise InputError("None of the rows that were asked for has both a label and a score.", option="where")
    return parts


def _read_as_stored(file: File, table: Table, labels: File | None, stored: Schema) -> Reading:
    table, schema, notes = replayed(table, labels.table if labels else None, stored, file.options)
    parts = {
        name: replace(part, notes=(*notes, *remarks.on_rows(part.models, schema)))
        for name, part in split_up(table, schema).items()
    }
    return Reading(file, labels, table, schema, {}, False, parts)


def read(file: File, labels: File | None = None) -> Reading:
    with blaming(file.table.name):
        if file.table.sheets and file.table.sheet is None:
            raise InputError(
                "Several sheets hold data. Which has the predictions?", option="sheet", candidates=file.table.sheets
            )
        if not len(file.table):
            raise InputError("It has no rows of data.")
        order = file.options.date_order
        table = file.table if order is None else replace(file.table, date_order=order)
        if file.schema:
            return _read_as_stored(file, table, labels, file.schema)
        proposal = propose(table, file.options, labels.table if labels else None)
        parts = split_up(proposal.table, proposal.schema)
        shown = parts[default_part(list(parts), choosing=False)[0]]
        if isinstance(shown, Binary):
            thread_map(lambda model: model.sweep.roc_auc, shown.models)
        doubts = [replace(note, file_ids=(file.id,)) for note in check(proposal, shown)]
        notes = list(remarks.on_schema(proposal))
        parts = {
            name: replace(part, notes=(*notes, *remarks.on_rows(part.models, proposal.schema), *doubts))
            for name, part in parts.items()
        }
    reasons = {role: rule.reason for role, rule in proposal.rules.items()}
    is_weak = "scores" in proposal.rules and not proposal.rules["scores"].firm
    return Reading(file, labels, proposal.table, proposal.schema, reasons, is_weak, parts)
