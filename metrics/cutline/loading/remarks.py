"""A Schema and its rows in plain sentences: each choice, and each row that is left out."""

from collections.abc import Iterator, Sequence

import numpy as np

from cutline.data.notes import Note
from cutline.data.predictions import TableModel
from cutline.data.schema import Output, Schema
from cutline.loading import names
from cutline.loading.profile import is_indicator
from cutline.loading.rules import Proposal
from cutline.wording import listing, plural, quoted

# Leaving out more of a model's rows than this can change what its figures mean.
_MANY_ROWS = 0.2


def on_schema(proposal: Proposal) -> Iterator[Note]:
    schema, table, draft = proposal.schema, proposal.table, proposal.draft
    yield from table.notes
    yield from _on_label(proposal)
    for output in schema.outputs:
        yield from map(Note, _on_output(output, schema))
    if "scores" in proposal.rules and not schema.is_summary:
        used = [name for output in schema.outputs for name in output.used_columns]
        others = [column.name for column in draft.free if column.is_fractional]
        yield Note(f"Scores are read from {listing(used)}" + (f", and not from {listing(others)}." if others else "."))
    if all(output.form == "answer" and not output.confidence for output in schema.outputs):
        for column in draft.free:
            if names.says(column.name, names.PROBABILITY - {"p", "pr"} | names.LOGIT) and not column.is_number:
                yield Note(
                    f"{quoted(column.name)} can't be read as scores, so only the answers are used.", is_doubt=True
                )
    if schema.lower:
        yield Note(f"For {listing(schema.lower)}, a low score means {quoted(schema.label.positive)}.")
    if schema.model_columns and not schema.is_summary:
        yield Note(f"Each value of {listing(schema.model_columns)} is a model.")
    if nameless := sum(table[name].text.null_count for name in schema.model_columns if table[name].keys[0].min() < 0):
        yield Note(f"Left out {plural(nameless, 'row')} with no model name.")
    if schema.split and (unplaced := np.count_nonzero(table[schema.split].holds(""))):
        yield Note(f"Left out {plural(unplaced, 'row')} with no value in {quoted(schema.split)}.")
    if schema.weight:
        yield Note(f"Rows are weighted by {quoted(schema.weight)}.")
    elif draft.options.weight is None:
        for column in draft.free:
            if names.says_only(column.name, names.WEIGHT | names.COUNT) and column.is_number:
                yield Note(f"{quoted(column.name)} is not used as a weight unless you choose it.")
    if schema.count and not schema.is_summary:
        yield Note(f"Each row stands for as many cases as its {quoted(schema.count)} says.")
    if schema.where:
        yield on_where(schema)
    numeric = [name for output in schema.outputs for name in output.used_columns if table[name].is_number]
    for column in map(table.column, [*numeric, *filter(None, (schema.weight, schema.count))]):
        if len(column.unreadable):
            text = (
                f"Left out {plural(len(column.unreadable), 'cell')} of {quoted(column.name)} that can't be read as "
                "a number."
            )
            yield Note(text, table.describe_cells(column, column.unreadable))


def on_where(schema: Schema) -> Note:
    return Note(f"Only rows with {listing(f'{name}={value}' for name, value in schema.where)} are used.")


def _on_label(proposal: Proposal) -> Iterator[Note]:
    label, table = proposal.schema.label, proposal.table
    name, size = quoted(label.name), len(label.classes)
    if label.positive is not None:
        yield Note(f"The label is {name}, and {quoted(label.positive)} is the positive class.")
        if size > 2:
            yield Note(f"The other {size - 1:,} classes all count as negative.")
    elif proposal.schema.task == "multiclass":
        yield Note(f"The label is {name}, and holds {plural(size, 'class', 'classes')}.")
    else:
        yield Note(f"A row can have several of the {size:,} labels in {name}.")
    if label.form == "indicators" and (unscored := [one.name for one in proposal.draft.free if is_indicator(one)]):
        unscored = [name for name in unscored if not names.says(name, names.OUTPUT)]
        if unscored:
            yield Note(f"{listing(unscored)} has no score column, and so is not taken for a label.", is_doubt=True)
    if label.ignored and label.form == "class":
        column = table[label.columns[0]]
        rows = np.flatnonzero(column.categories.recoded(label.ignored) >= 0) if column.categories else np.array([])
        text = f"{plural(len(rows), 'row')} with the label {listing(label.ignored, last='or')} count as having none."
        yield Note(text, table.describe_cells(column, rows))
    elif label.ignored:
        yield Note(f"Left out the label {listing(label.ignored)}.")


def _on_output(output: Output, schema: Schema) -> Iterator[str]:
    name, positive = quoted(output.name), schema.label.positive
    if output.by_position:
        yield (
            f"The scores in {listing(output.columns)} are matched to the classes by position: "
            f"{listing(output.classes)}."
        )
    if output.form == "class_scores" and positive is not None and output.scale != "logit" and output.columns[1:]:
        yield f"{listing(output.columns)}: one model, whose score for {quoted(positive)} is {name}."
    if output.scale == "logit":
        use = "go through softmax" if positive is None else "are ranked by their difference"
        yield (
            f"The scores of {name} are logits, and so {use}."
            if schema.task != "multilabel"
            else f"{name} holds logits."
        )
    if output.scale == "percent" and (positive is None or output.confidence):
        yield f"The scores of {name} are read as percents."
    if output.confidence and positive is not None:
        yield f"{quoted(output.confidence)} is the confidence in each answer, so a “no” scores 1 less it."
    if renamed := [
        f"{one} = {other}" for one, other in zip(output.answers, output.classes, strict=False) if one != other
    ]:
        yield f"The answers in {name} are read as {listing(renamed)}."


def on_rows(models: Sequence[TableModel], schema: Schema) -> Iterator[Note]:
    for model in models:
        rows = model.rows
        if rows.dropped:
            lacking = {what: int(np.count_nonzero(~rows.of_offered(found))) for what, found in rows.present.items()}
            text = f"Left out {plural(rows.dropped, 'row')} for {quoted(model.name)}: {causes(lacking)}."
            # Rows that are marked as having no label, or no weight, were meant to be left out.
            unmeant = lacking["score"] + (lacking["label"] if schema.join else 0)
            yield Note(text, is_doubt=bool(unmeant > _MANY_ROWS * (len(rows) + rows.dropped)))


def causes(lacking: dict[str, int]) -> str:
    return ", ".join(f"{number:,} with no usable {what}" for what, number in lacking.items() if number)
