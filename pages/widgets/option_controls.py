"""A control for each option of a file. It shows what is in use, whether that was chosen or worked out."""

from dataclasses import dataclass
from typing import Any, Literal

import streamlit as st

from cutline.cli.arguments import numbers
from cutline.data.dates import DATE_ORDERS
from cutline.data.files import File
from cutline.data.options import REPEATABLE
from cutline.data.schema import BOX_FORMATS, CLASS_NUMBERS, IMAGE_NUMBERS, TEST, TRAIN, VALIDATION
from cutline.errors import InputError
from cutline.project.settled import settled_options
from cutline.typed import typed_number
from cutline.wording import stated
from pages.state.dataset import Dataset
from pages.widgets.controls import bound
from pages.widgets.progress import changing

_MOST_CHIPS, _MOST_VALUES = 40, 50


@dataclass(frozen=True)
class Control:
    label: str
    # What it chooses among. A dictionary gives each value's text.
    choices: Literal["columns", "classes", "models", "conditions", "files", "sheets", "text", "number"] | dict[str, str]
    help: str | None = None
    # The text of the choice of none, where there is such a choice.
    none: str | None = "None"


CONTROLS = {
    "sheet": Control("Sheet", "sheets", none=None),
    "label": Control("True label", "columns", none=None),
    "positive": Control("Class to catch", "classes", none=None),
    "scores": Control("Scores", "columns", "Leave it empty for a file that holds only labels."),
    "lower": Control("Low means positive", "models", "For these, a row is flagged at or below the threshold."),
    "ignore_label": Control("Values that mean no label", "classes", "Such rows are left out, and counted."),
    "classes": Control("Classes in order", "text", "For scores or numbers that don’t name their class: cat, dog, fox."),
    "model_column": Control("Model column", "columns", "In a long table, each value is a model of its own."),
    "split": Control("Split column", "columns", "Says which rows are for training, validation and test."),
    "part": Control(
        "All its rows are", {TRAIN: "For training", VALIDATION: "For validation", TEST: "For testing"}, none="Not split"
    ),
    "where": Control("Only rows where", "conditions", "Pick a value, or type COLUMN=VALUE."),
    "date_order": Control("Dates such as 03/04/2026", DATE_ORDERS, none="Ask where in doubt"),
    "id": Control("Id", "columns", "Tells cases apart. Labels are joined, and models paired, by it."),
    "unit": Control("Unit", "columns", "Rows that share it, such as one patient’s, are not independent."),
    "fold": Control("Fold", "columns"),
    "weight": Control("Weight", "columns", "How much each row matters."),
    "count": Control("Count", "columns", "How many cases each row stands for."),
    "labels": Control("Labels come from", "files", none="This file"),
    "truth": Control("The truth", "files", none=None),
    "image_column": Control("Image", "columns", none=None),
    "class_column": Control("Class column", "columns"),
    "box": Control(
        "Box columns", "columns", "Four columns in order, or one with four numbers. Empty if it has no boxes."
    ),
    "box_format": Control("The four numbers are", BOX_FORMATS, none=None),
    "image_numbers": Control("Image numbers are", IMAGE_NUMBERS, none=None),
    "class_numbers": Control("Class numbers are", CLASS_NUMBERS, none=None),
    "metres_per_unit": Control("Metres a pixel", "number"),
    "transform": Control(
        "Transform to degrees",
        "text",
        "GDAL’s order: longitude, degrees a pixel, 0, latitude, 0, degrees a pixel (negative).",
    ),
}


class OptionControls:
    """`prefix` tells apart two sets of controls for one file on one page."""

    def __init__(self, dataset: Dataset, file: File, prefix: str = "card") -> None:
        self.dataset, self.file, self.prefix = dataset, file, prefix
        project = dataset.project
        self.reading, self.error = project.reading_of(file), project.loaded.errors.get(file.id)
        self.values = vars(settled_options(project, file)) | {"sheet": file.table.sheet}
        giver = next((one for one in project.files if one.id == self.values["labels"]), None)
        self.tables = [
            self.reading.table if self.reading else file.table,
            *([giver.table] if giver and not self.reading else []),
        ]

    def _choices(self, option: str) -> dict[str, str]:
        kind, project = CONTROLS[option].choices, self.dataset.project
        if isinstance(kind, dict):
            return kind
        if kind == "files":
            is_table = self.file.id not in project.loaded.tasks or self.reading is not None
            same_task = [
                one
                for one in project.files
                if project.loaded.tasks.get(one.id) == project.loaded.tasks.get(self.file.id)
            ]
            return {
                one.id: one.name
                for one in ([one for one in project.files if one is not self.file] if is_table else same_task)
            }
        likely = [name for name in self.error.candidates if name] if self.error and self.error.option == option else []
        return {name: name for name in (*likely, *self._names(option, kind))}

    def _names(self, option: str, kind: str) -> list[str]:
        columns = [column for table in self.tables for column in table.columns]
        if kind == "sheets":
            return list(self.file.table.sheets)
        if kind == "classes":
            label = next((column for column in columns if column.name == self.values["label"]), None)
            schema = self.reading.schema.label if self.reading else None
            return label.classes if label and label.classes else [*schema.classes, *schema.ignored] if schema else []
        if kind == "models":
            parts = self.reading.parts.values() if self.reading else []
            return [model.name for part in parts for model in part.models if not getattr(model, "hard", True)]
        if kind == "conditions":
            few = [
                one
                for one in columns[:_MOST_VALUES]
                if one.is_plain and one.sample_distinct <= 12 and one.name != self.values["label"]
            ]
            return [f"{one.name}={value}" for one in few for value in one.keys[1][:_MOST_VALUES].to_pylist()]
        if option == "label" and self.reading and self.reading.labels:
            return self.reading.labels.table.names
        return [column.name for column in columns]

    def _change(self, option: str, value: Any) -> None:
        if option == "transform":
            try:
                value = numbers(value) or None
            except ValueError:
                raise InputError("A transform is six numbers, with commas between them.") from None
        elif option == "metres_per_unit":
            value = typed_number(value) if value.strip() else None
        elif option == "classes":
            value = value.strip() or None
        with changing(option):
            self.dataset.project = self.dataset.project.change([self.file.id], {option: value})

    def show(self, option: str, **settings: Any) -> None:
        control, value = CONTROLS[option], self.values[option]
        is_asked = self.error is not None and self.error.option == option
        widget: Any
        if control.choices == "number":
            widget, value, settings = (
                st.text_input,
                "" if value is None else stated(float(value)),
                settings | {"width": 200},
            )
        elif control.choices == "text":
            widget, value = st.text_input, value if isinstance(value, str) else ", ".join(map(str, value or ()))
        elif option in REPEATABLE:
            held = list(value or ())
            widget, value = st.multiselect, [] if len(held) > _MOST_CHIPS else held
            hint = f"{len(held):,} columns" if len(held) > _MOST_CHIPS else "Choose" if is_asked else "None"
            choices = list(dict.fromkeys([*self._choices(option), *held]))
            settings |= {"options": choices, "placeholder": hint, "accept_new_options": control.choices == "conditions"}
        else:
            texts = ({"": control.none} if control.none else {}) | self._choices(option)
            widget, value = st.selectbox, value if value in texts else "" if control.none and not is_asked else None
            settings |= {"options": list(texts), "format_func": texts.__getitem__, "placeholder": "Choose"}
        reason = self.reading.reasons.get(option) if self.reading else None
        bound(
            widget,
            f"{control.label} :red[(choose)]" if is_asked and self.prefix == "card" else control.label,
            value,
            lambda new: self._change(option, new),
            f"{self.prefix} {self.file.id} {option}",
            help=" ".join(filter(None, [control.help, reason and f"Chosen because {reason}."])) or None,
            **settings,
        )
