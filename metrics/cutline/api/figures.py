"""The public functions that give figures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from cutline.analysis.comparison import compare_models
from cutline.analysis.detection import evaluate_boxes
from cutline.analysis.evaluation import evaluation_at, thresholds_for
from cutline.analysis.multiclass import compare_classes, evaluate_classes
from cutline.analysis.records import (
    ComparedModel,
    DetectorResult,
    ModelResult,
    MulticlassResult,
    RoadResult,
)
from cutline.analysis.results import ComparisonResult, Result
from cutline.api.reading import Data, Names, Path, Where, as_class, load_data
from cutline.data.options import Options
from cutline.errors import InputError
from cutline.formats.writing import frame_bytes, refuse_overwriting, save
from cutline.loading.inputs import as_list, paths_in
from cutline.tasks.boxes.scene import Scene
from cutline.tasks.classes import Multiclass

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    data: Data,
    *,
    threshold: float | None = None,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names = None,
    model_column: Names = None,
    weight: str | None = None,
    count: str | None = None,
    id: str | None = None,
    unit: str | None = None,
    fold: str | None = None,
    split: str | None = None,
    on: str | None = None,
    where: Where = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
) -> Result[ModelResult] | Result[MulticlassResult]:
    """How good each model is, at `threshold` or else at its starting one.

    `data` is a path, a folder, a glob, a data frame, or a list of them. Each other keyword says how to read it. One
    that is left out is worked out, or else asked for in an InputError. An empty text says that there is none.

    label, positive: the column of true classes, and the class to catch.
    ignore_label: values of the label that stand for no label.
    scores: the columns that hold what the models said.
    lower: the scores, or models, for which a low value means positive.
    classes: the class of each unnamed score, or of each numbered answer, in order.
    model_column: the columns whose values name the models, in a long table.
    weight, count: how much each row matters, and how many cases it stands for.
    id, unit, fold: what tells cases apart, what ties rows together (such as a patient), and the fold of each row.
    split, test, on: the column that says which rows are for training, validation and test; files of test rows; and
        the rows to show, which are the test rows unless this says otherwise.
    where: only the rows with these values, as {"region": "north"} or "region=north".
    labels, sheet: a file or a frame that holds the labels, and the sheet of a workbook.

    >>> evaluate({"label": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]}).models[0].roc_auc
    0.75
    """
    predictions = load_data(locals()).predictions(on)
    if isinstance(predictions, Multiclass) and positive is None:
        return evaluate_classes(predictions, threshold)
    binary = predictions.binary(as_class(positive))
    return evaluation_at(binary, thresholds_for(binary, threshold))


def compare(
    data: Data,
    *,
    threshold: float | None = None,
    match: Literal["threshold", "recall", "precision", "flagged", "own"] | None = None,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names = None,
    model_column: Names = None,
    weight: str | None = None,
    count: str | None = None,
    id: str | None = None,
    unit: str | None = None,
    fold: str | None = None,
    split: str | None = None,
    on: str | None = None,
    where: Where = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
) -> ComparisonResult[ComparedModel] | ComparisonResult[MulticlassResult]:
    """`evaluate`, with a test for each pair of models and a verdict.

    `match` says what the other models match of the first one at `threshold`. It defaults to "threshold", or to
    "flagged" where scores are on different scales.
    """
    predictions = load_data(locals()).predictions(on)
    if len(predictions.models) < 2:
        raise InputError("There is only one model. Give several files, or several score columns.", option="scores")
    if isinstance(predictions, Multiclass) and positive is None:
        return compare_classes(predictions, threshold)
    return compare_models(predictions.binary(as_class(positive)), threshold, match)


def summarize(
    data: Data,
    *,
    slices: str | Sequence[str] = (),
    output: Path | None = None,
    progress: Callable[[float], None] | None = None,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names = None,
    model_column: Names = None,
    weight: str | None = None,
    count: str | None = None,
    id: str | None = None,
    unit: str | None = None,
    fold: str | None = None,
    split: str | None = None,
    on: str | None = None,
    where: Where = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
) -> "pd.DataFrame":
    """Counts by score, as a predictions table that every page and command opens. Its notes are in `.attrs["notes"]`.

    `data` is read as for `evaluate`, and may also be a DuckDB, PySpark or Polars lazy frame. That needs `label` and
    `scores`, since no row is taken out of it. `slices` are the columns to keep.
    """
    options = Options().updated({name: value for name, value in locals().items() if name != "labels"})
    from cutline.analysis.summary import summary_of

    if output is not None:
        refuse_overwriting(output, paths_in(data, labels, test))
    summary = summary_of(
        data,
        replace(options, box=()),
        on=on,
        slices=as_list(slices),
        progress=progress,
        labels=labels,
        test=test,
        sheet=sheet,
    )
    if output is not None:
        save(output, frame_bytes(summary, str(output)))
    return summary


def detection(
    truth: Data,
    detections: Data,
    *,
    threshold: float | None = None,
    iou: float = 0.5,
    positive: str | None = None,
    scores: Names = None,
    classes: Names = None,
    image_column: str | None = None,
    class_column: str | None = None,
    box: Names = None,
    box_format: Literal["xyxy", "xywh", "cxcywh"] | None = None,
    image_numbers: Literal["id", "name"] | None = None,
    class_numbers: Literal["id", "0", "1"] | None = None,
) -> Result[DetectorResult]:
    """COCO's twelve statistics for each detector, and its counts at one confidence `threshold` and `iou`.

    `positive` limits the counts to one class. The other keywords say how to read the detections: the columns of the
    score, the image, the class and the `box`; the `box_format`; whether `image_numbers` are ids or file names; and
    for numbered classes either their names in order (`classes`), or whether the numbers are the truth's ids or
    count its classes from 0 or 1 (`class_numbers`).
    """
    scene = load_data({**locals(), "data": detections}, "detection").predictions()
    assert isinstance(scene, Scene)
    return evaluate_boxes(scene, threshold, iou, positive)


def roads(
    truth: Data, proposals: Data, *, metres_per_unit: float | None = None, transform: Sequence[float] | None = None
) -> Result[RoadResult]:
    """APLS and overlap of each proposed network. Both are paths or data frames of GeoJSON or WKT lines.

    Pixel coordinates need `metres_per_unit`, or GDAL's six-number `transform` to longitude and latitude.
    """
    maps = load_data({**locals(), "data": proposals}, "roads").predictions()
    from cutline.analysis.roads import RoadScores
    from cutline.tasks.roads.maps import RoadMaps

    assert isinstance(maps, RoadMaps)
    return RoadScores(maps).result()
