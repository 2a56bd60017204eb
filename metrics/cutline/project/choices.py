"""What a person chose about the figures, as opposed to the files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cutline.core.formula import formula_metric
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.data.predictions import AnyModel
from cutline.errors import require
from cutline.project.cut import Cut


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
    item: str = ""
    event: str = ""
    title: str = ""
    remarks: str = ""
    include_rows: bool = False
    marks: tuple[Mark, ...] = ()

    def __post_init__(self) -> None:
        require("overlap", self.iou, 0, 1)
        require("beta", self.beta, 0.1, 100)
        for text in self.formulas:
            formula_metric(text)

    def cut(self, task: str | None, name: str | None) -> Cut:
        return self.cuts.get(cut_key(task, name)) or Cut()

    def focus(self, models: Sequence[AnyModel]) -> AnyModel:
        return next((model for model in models if model.name == self.model), models[0])
