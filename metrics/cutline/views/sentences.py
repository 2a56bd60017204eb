"""One line on how the data was read, or on an open policy, for the top of a page."""

from typing import Any

from cutline.data.predictions import Predictions
from cutline.data.schema import Schema
from cutline.loading.reading import Reading
from cutline.policy.policy import Policy
from cutline.project.project import Project
from cutline.wording import exact, listing, plural, quoted

_MOST_NAMES = 3


def how_it_was_read(project: Project, predictions: Predictions[Any]) -> str:
    used = project.loaded.used
    files = ", ".join(file.name for file in used[:_MOST_NAMES])
    files += f" and {len(used) - _MOST_NAMES} more" if len(used) > _MOST_NAMES else ""
    readings = [project.loaded.readings[file.id] for file in used if file.id in project.loaded.readings]
    if not readings:
        return f"{files}. The truth is {used[0].name}."
    rows = [f"Rows of {quoted(predictions.part)}."] if predictions.part else []
    return " ".join([f"{files}.", *_on_readings(readings), *rows])


def on_policy(policy: Policy) -> str:
    rule, first, side = policy.rule, policy.expected[0], policy.rule.flag_rule
    if rule.overall is None or rule.by:
        what = f"has a threshold for each {listing(rule.by) or 'label'}"
    else:
        what = " and ".join(f"{decision}s scores of {exact(at)} {side}" for decision, at in rule.overall.edges)
    purpose = f" Its goal is to {policy.purpose}." if policy.purpose else ""
    files, cases = listing(origin.name for origin in policy.data), plural(first.cases, "case")
    source = (
        f"{cases} of {files}" if first.rows == "all" else f"the {cases} of {quoted(first.rows)}. Its data is {files}"
    )
    return f"The policy for {quoted(policy.model)} {what}.{purpose} It was set on {source}."


def _on_label(schema: Schema) -> str:
    label, join = schema.label, schema.join
    opening = f"Real cases have {quoted(label.positive)} in" if label.positive else "The classes are in"
    matched = (
        "" if join is None else f", joined on {quoted(join.keys[0][0])}" if join.keys else ", matched by row order"
    )
    return f"{opening} {quoted(label.name)}{matched}."


def _on_readings(readings: list[Reading]) -> list[str]:
    schemas = [reading.schema for reading in readings]
    of_rows = [schema for schema in schemas if not schema.is_summary]
    # Each phrase, with the names that fill it. One with none is left out.
    phrases: dict[str, list[str | None]] = {
        "Sheet {}.": [reading.file.table.sheet for reading in readings if len(reading.file.table.sheets) > 1],
        "Scores: {}.": [output.name for schema in schemas for output in schema.outputs],
        "A model for each {}.": [name for schema in of_rows for name in schema.model_columns],
        "Low {} is flagged.": [name for schema in schemas for name in schema.lower],
        "Weighted by {}.": [schema.weight for schema in of_rows],
        "Counted by {}.": [schema.count for schema in of_rows],
        "One unit for each {}.": [schema.unit for schema in of_rows],
        "Only {}.": [f"{name}={value}" for schema in schemas for name, value in schema.where],
    }
    named = {phrase: dict.fromkeys(filter(None, held)) for phrase, held in phrases.items()}
    on_labels = list(dict.fromkeys(map(_on_label, schemas)))[:_MOST_NAMES]
    return on_labels + [phrase.format(listing(held, most=_MOST_NAMES)) for phrase, held in named.items() if held]
