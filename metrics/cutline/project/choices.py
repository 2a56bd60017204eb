"""What a person chose about the figures, as opposed to the files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from cutline.core.formula import formula_metric
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.core.roc import MAX_FPR
from cutline.data.predictions import Model
from cutline.errors import InputError, require
from cutline.project.cut import Cut
from cutline.wording import quoted

Vocabulary = Literal["plain", "technical", "clinical"]
VOCABULARIES = get_args(Vocabulary)
# The parts of a report that can be put in or left out.
SECTIONS = {
    "bands": "The three bands",
    "groups": "By group",
    "time": "Over time",
    "calibration": "Calibration",
    "lift": "Gain and lift",
    "findings": "Strengths and weaknesses",
}
LONGEST_LOGO = 200_000


def cut_key(task: str | None, name: str | None) -> str:
    """That of one class's thresholds, or of the only ones."""
    return f"{task}" if name is None else f"{task} class {name}"


@dataclass(frozen=True, kw_only=True)
class Mark:
    """A row whose label a person holds to be wrong. It changes no figure."""

    file_id: str
    # As an editor or a spreadsheet numbers it.
    line: int
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Choices:
    # The model and the class in focus. Unless it is `for_one_class`, commands take all classes together.
    model: str | None = None
    positive: str | None = None
    for_one_class: bool = False
    iou: float = 0.5
    # The goal as it stands on Decide. Each of the `cuts` has the one that was last put to use.
    goal: Goal | None = None
    production: Production = Production()
    by: tuple[str, ...] = ()
    cuts: Mapping[str, Cut] = field(default_factory=dict)
    formulas: tuple[str, ...] = ()
    beta: float = 2.0
    max_fpr: float = MAX_FPR
    item: str = ""
    # The plural of `item`, where the usual rules get it wrong.
    items: str = ""
    event: str = ""
    vocabulary: Vocabulary = "plain"
    title: str = ""
    remarks: str = ""
    author: str = ""
    # A small PNG, as a data URI.
    logo: str = ""
    accent: str = "#1a73b0"
    sections: tuple[str, ...] = ("bands", "findings")
    include_rows: bool = False
    marks: tuple[Mark, ...] = ()

    def __post_init__(self) -> None:
        require("overlap", self.iou, 0, 1)
        require("beta", self.beta, 0.1, 100)
        require("highest false positive rate", self.max_fpr, 1e-9, 1)
        for option, values, known in (
            ("vocabulary", [self.vocabulary], VOCABULARIES),
            ("sections", self.sections, SECTIONS),
        ):
            if unknown := [value for value in values if value not in known]:
                raise InputError(f"{quoted(unknown[0])} is not on offer.", option=option, candidates=list(known))
        if not re.fullmatch(r"#[0-9a-fA-F]{6}", self.accent):
            raise InputError(f"{quoted(self.accent)} is not a colour. Write one such as #1a73b0.")
        if len(self.logo) > LONGEST_LOGO or not re.fullmatch(r"(data:image/png;base64,[\w+/=]+)?", self.logo):
            raise InputError("The logo is not a small PNG image.")
        for text in self.formulas:
            formula_metric(text)

    def cut(self, task: str | None, name: str | None) -> Cut:
        return self.cuts.get(cut_key(task, name)) or Cut()

    def focus[AnyModel: Model](self, models: Sequence[AnyModel]) -> AnyModel:
        return next((model for model in models if model.name == self.model), models[0])
