"""A result with each model's groups, or with its strengths and weaknesses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cutline.analysis.findings import HEADINGS, findings, why_no_findings
from cutline.analysis.groups import Groups, group_table
from cutline.analysis.records import InspectedModel, ModelResult
from cutline.analysis.results import Result
from cutline.analysis.slices import slicing_by
from cutline.errors import InputError
from cutline.tasks.binary import Binary
from cutline.wording import quoted


def with_groups[AnyResult: Result[Any]](
    result: AnyResult, subject: Binary, by: Sequence[str], every: str | None
) -> AnyResult:
    if not by and every is None:
        return result
    records, sentences, tables = [], [], []
    dated = [column.name for column in subject.models[0].rows.table.columns if column.is_date] if not by else []
    if not by and len(dated) != 1:
        raise InputError("A period needs one column of dates.", option="by", candidates=dated)
    slicings = {one.rows.table: one for one in subject.models}
    sliced = {table: slicing_by(model, by or dated, every) for table, model in slicings.items()}
    for model, record in zip(subject.models, result.models, strict=True):
        groups, threshold = Groups(model, sliced[model.rows.table]), model.from_file_units(record.threshold)
        records.append(replace(record, groups=(found := groups.records(threshold)), gaps=groups.gaps(threshold)))
        opening = f"{quoted(model.name)}: " if subject.models[1:] else ""
        sentences.append(opening + groups.sentence(threshold))
        tables.append(group_table(opening + ", ".join(groups.slicing.columns), found))
    return replace(result, models=records, sentences=[*result.sentences, *sentences], tables=[*result.tables, *tables])


def inspection(result: Result[ModelResult], subject: Binary) -> Result[InspectedModel]:
    if why := why_no_findings(subject.models[0]):
        raise InputError(f"Strengths and weaknesses can’t be looked for, because {why}.")
    records, sentences, notes = [], [], list(result.notes)
    for model, record in zip(subject.models, result.models, strict=True):
        found = findings(model, model.from_file_units(record.threshold))
        records.append(InspectedModel(**vars(record), **vars(found)))
        for key, heading in HEADINGS.items():
            if lines := [f"- {one.sentence}" for one in getattr(found, key)]:
                sentences += [f"{heading}, for {quoted(model.name)}:", *lines]
        sentences += (
            []
            if found.weaknesses
            else [f"For {quoted(model.name)}, no weakness stands out beyond chance in the columns that were searched."]
        )
        notes.append(found.coverage())
    changed: dict[str, Any] = {"models": records, "sentences": sentences, "notes": list(dict.fromkeys(notes))}
    return Result(**(vars(result) | changed))
