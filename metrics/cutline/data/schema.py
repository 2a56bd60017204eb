"""How a file is read. A Schema is complete: building from one guesses nothing."""

from dataclasses import dataclass
from typing import Literal

TRAIN, VALIDATION, TEST = "train", "validation", "test"

# A summary's own columns.
SAMPLE_WEIGHT, HIGHEST_SCORE, SCORE_DIRECTION = "sample_weight", "highest_score", "score_direction"
EFFECTIVE_CASES, FOLD = "effective_cases", "fold"


@dataclass(frozen=True)
class Label:
    """The truth. Its `form` is a class a row, a 0-or-1 column for each class, or a list in each cell.

    Rows whose class is `ignored` have no label. `positive` is None unless the task is binary.
    """

    name: str
    columns: tuple[str, ...]
    form: Literal["class", "indicators", "list"] = "class"
    classes: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    positive: str | None = None
    # For indicators: the class of each column, whether ignored or not.
    column_classes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Output:
    """What one model said: a score, a score for each class (in columns or in one vector), or only its answer.

    `classes` gives the class of each score. For an answer, it gives the class that each of `answers` stands for.
    """

    name: str
    columns: tuple[str, ...]
    form: Literal["score", "class_scores", "answer"] = "score"
    classes: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    # Whether the classes were matched to the scores by their order alone.
    by_position: bool = False
    # How sure the model was of its answer.
    confidence: str | None = None
    scale: Literal["given", "percent", "logit"] = "given"

    @property
    def used_columns(self) -> tuple[str, ...]:
        return (*self.columns, self.confidence) if self.confidence else self.columns


@dataclass(frozen=True)
class Join:
    """Labels from another file. `keys` pairs a column here with one there. With none, rows match by their order."""

    keys: tuple[tuple[str, str], ...]
    # The label's columns in that file.
    columns: tuple[str, ...]
    # Whether ids match whatever their letter case, leading zeros, folder and file ending.
    loose: bool = False


@dataclass(frozen=True, kw_only=True)
class Schema:
    """The role of each column of a table of predictions. Columns with no role are kept to slice by."""

    task: Literal["binary", "multiclass", "multilabel"]
    label: Label
    outputs: tuple[Output, ...]
    # The outputs and the runs in which a low score means positive.
    lower: tuple[str, ...] = ()
    join: Join | None = None
    model_columns: tuple[str, ...] = ()
    id: str | None = None
    unit: str | None = None
    fold: str | None = None
    weight: str | None = None
    count: str | None = None
    split: str | None = None
    # Each value of the split column, with the name of its part.
    parts: tuple[tuple[str, str], ...] = ()
    # Each column to narrow by, with one of the values to keep.
    where: tuple[tuple[str, str], ...] = ()
    is_summary: bool = False


@dataclass(frozen=True, kw_only=True)
class BoxSchema:
    """The columns of a table of boxes. `box` is four columns, or one with four numbers in each cell."""

    image_column: str
    class_column: str | None
    box: tuple[str, ...]
    box_format: str
    score: str | None


BOX_FORMATS = {"xyxy": "corners", "xywh": "a corner and a size", "cxcywh": "a centre and a size"}
IMAGE_NUMBERS = {"id": "the truth’s own ids", "name": "the numbers in the file names"}
CLASS_NUMBERS = {
    "id": "the truth’s own ids",
    "0": "the truth’s classes, counted from 0",
    "1": "the truth’s classes, counted from 1",
}
