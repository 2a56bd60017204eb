"""The public functions that give figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, cast

from cutline.analysis.breakdown import inspection, with_groups
from cutline.analysis.comparison import Comparison, compare_models
from cutline.analysis.detection import evaluate_boxes
from cutline.analysis.evaluation import evaluation_at, thresholds_for
from cutline.analysis.every_metric import with_intervals
from cutline.analysis.multiclass import ByLabel, compare_classes, evaluate_classes
from cutline.analysis.operating_points import matched_thresholds
from cutline.analysis.records import (
    AnyComparedModel,
    AnyModelResult,
    ComparedModel,
    DetectorResult,
    InspectedModel,
    ModelResult,
    RoadResult,
)
from cutline.analysis.results import ComparisonResult, Result
from cutline.api.arrays import with_arrays
from cutline.api.keywords import refuse_wrong_types
from cutline.api.plots import with_plots
from cutline.api.reading import Data, Names, Path, Role, Scores, Values, Where, load_data, settled_project
from cutline.core.roc import MAX_FPR
from cutline.data.dates import Period
from cutline.data.options import Options
from cutline.errors import InputError
from cutline.formats.writing import frame_bytes, refuse_overwriting, save
from cutline.loading.inputs import as_list, paths_in
from cutline.project.cut import Cut
from cutline.project.opening import names_a_project
from cutline.project.project import Project
from cutline.project.standing import label_rule
from cutline.tasks.binary import Binary
from cutline.tasks.boxes.scene import Scene
from cutline.tasks.classes import Multiclass

if TYPE_CHECKING:
    import pandas as pd


def _all_classes(project: Project) -> tuple[Multiclass, ByLabel] | None:
    rows = project.rows()
    if not isinstance(rows, Multiclass) or project.choices.for_one_class:
        return None
    rules = {
        one.name: label_rule(rows, one, partial(project.choices.cut, rows.task))
        for one in rows.models
        if one.is_multilabel
    }
    return rows, {name: {label.name: label.threshold for label in rule.labels} for name, rule in rules.items()}


def _subject_and_cut(project: Project) -> tuple[Binary, Cut]:
    choices = project.choices
    return project.rows().binary(choices.positive, choices.iou), choices.cut(project.task, choices.positive)


def _evaluation(subject: Binary, cut: Cut, threshold: float | None, max_fpr: float = MAX_FPR) -> Result[ModelResult]:
    if threshold is not None or not cut.moved:
        return evaluation_at(subject, thresholds_for(subject, threshold), max_fpr)
    result = evaluation_at(subject, list(cut.thresholds(subject.models).values()), max_fpr)
    note = "These are the project's own thresholds." + " Its groups have others, which `check` uses." * bool(cut.by)
    return replace(result, notes=[*result.notes, note])


def evaluate(
    data: Data = None,
    y_score: Scores = None,
    *,
    y_true: Values | None = None,
    intervals: bool = False,
    max_fpr: float | None = None,
    by: Names | Scores = None,
    every: Period | None = None,
    threshold: float | None = None,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names | Values = None,
    model_column: Names = None,
    weight: Role = None,
    count: Role = None,
    id: Role = None,
    unit: Role = None,
    fold: Role = None,
    split: Role = None,
    on: str | None = None,
    where: Where = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
) -> Result[AnyModelResult]:
    """How good each model is, at `threshold`, or else at the one that a project saved, or at its starting one.

    `data` is a path, a folder, a glob, a project, a data frame, or a list of them. Each other keyword says how to read
    it. One that is left out is worked out, or else asked for in an InputError. An empty text says that there is none.

    y_true, y_score: arrays in place of `data`, which can also be the first two arguments. `y_score` is a vector, the
        matrix of `predict_proba`, or a dict of either by model. `weight`, `count`, `id`, `unit`, `fold`, `split` and
        `by` then take arrays too, and `test` a pair of labels and scores. Series must have the same index.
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
    date_order: "dmy", "mdy" or "ymd", for dates that could be read in several ways.
    by, every: the columns to give each model's `groups` and `gaps` for, and the period for a column of dates.
    intervals: whether to give every metric its 95% interval, in each model's `intervals`.
    max_fpr: the false positive rate at which `partial_roc_auc` ends. It defaults to 0.1.
    labels, sheet: a file or a frame that holds the labels, and the sheet of a workbook.

    >>> evaluate([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]).models[0].roc_auc
    0.75
    """
    project = load_data(given := with_arrays(locals()))
    if not (given["by"] or every or intervals) and max_fpr is None and (found := _all_classes(project)):
        return cast("Result[AnyModelResult]", with_plots(evaluate_classes(found[0], threshold, found[1]), found[0]))
    subject, cut = _subject_and_cut(project)
    choices = project.choices if max_fpr is None else replace(project.choices, max_fpr=max_fpr)
    result = _evaluation(subject, cut, threshold, choices.max_fpr)
    if intervals or max_fpr:
        result = with_intervals(result, subject, choices.max_fpr)
    result = with_groups(result, subject, as_list(given["by"]), every)
    return cast("Result[AnyModelResult]", with_plots(result, subject))


def compare(
    data: Data = None,
    y_score: Scores = None,
    *,
    y_true: Values | None = None,
    by: Names | Scores = None,
    every: Period | None = None,
    threshold: float | None = None,
    match: Literal["threshold", "recall", "precision", "flagged", "own"] | None = None,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names | Values = None,
    model_column: Names = None,
    weight: Role = None,
    count: Role = None,
    id: Role = None,
    unit: Role = None,
    fold: Role = None,
    split: Role = None,
    on: str | None = None,
    where: Where = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
) -> ComparisonResult[AnyComparedModel]:
    """`evaluate`, with a test for each pair of models and a verdict.

    `match` says what the other models match of the first one at `threshold`. It defaults to "threshold", or to
    "flagged" where scores are on different scales.

    >>> compare([1, 0, 1, 0], {"old": [0.9, 0.6, 0.4, 0.1], "new": [0.9, 0.3, 0.8, 0.1]}).pairs[0].roc_auc_difference
    -0.25
    """
    project = load_data(given := with_arrays(locals()))
    if len(project.rows().models) < 2:
        raise InputError("There is only one model. Give several files, or several score columns.", option="scores")
    if not (given["by"] or every or match) and (found := _all_classes(project)):
        of_classes = with_plots(compare_classes(found[0], threshold, found[1]), found[0])
        return cast("ComparisonResult[AnyComparedModel]", of_classes)
    subject, cut = _subject_and_cut(project)
    result = _comparison(project, subject, cut, threshold, match)
    result = with_groups(result, subject, as_list(given["by"]), every)
    return cast("ComparisonResult[AnyComparedModel]", with_plots(result, subject))


def _comparison(
    project: Project, subject: Binary, cut: Cut, threshold: float | None, match: str | None
) -> ComparisonResult[ComparedModel]:
    if threshold is not None or not cut.moved:
        return compare_models(subject, threshold, match)
    own, lead = cut.thresholds(subject.models), project.choices.focus(subject.models)
    if match in (None, "own"):
        return Comparison(subject).result(list(own.values()), "Each model is at the project's threshold for it.")
    return Comparison(subject).result(*matched_thresholds(subject.models, match, lead, own[lead]))


def inspect(
    data: Data = None,
    y_score: Scores = None,
    *,
    y_true: Values | None = None,
    by: Scores = None,
    threshold: float | None = None,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names | Values = None,
    model_column: Names = None,
    weight: Role = None,
    count: Role = None,
    id: Role = None,
    unit: Role = None,
    fold: Role = None,
    split: Role = None,
    on: str | None = None,
    where: Where = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
) -> Result[InspectedModel]:
    """Each model's `weaknesses` and `strengths`: the groups of rows where it misses, or raises false alarms, unusually.

    Every other column is searched, alone and in pairs. The data is read as for `evaluate`. Beside `y_score`, `by`
    holds the arrays to search.

    >>> inspect([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], by={"site": list("aabb")}).models[0].weaknesses
    []
    """
    if by is not None and y_score is None:
        raise InputError("Every column of a table is searched, so `by` is only for arrays.")
    project = load_data(with_arrays(locals()))
    subject, cut = _subject_and_cut(project)
    return with_plots(inspection(_evaluation(subject, cut, threshold), subject), subject)


def summarize(
    data: Data = None,
    *,
    y_true: Values | None = None,
    y_score: Scores = None,
    slices: Names | Scores = None,
    output: Path | None = None,
    progress: Callable[[float], None] | None = None,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names | Values = None,
    model_column: Names = None,
    weight: Role = None,
    count: Role = None,
    id: Role = None,
    unit: Role = None,
    fold: Role = None,
    split: Role = None,
    on: str | None = None,
    where: Where = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
) -> "pd.DataFrame":
    """Counts by score, as a predictions table that every page and command opens. Its notes are in `.attrs["notes"]`.

    `data` is read as for `evaluate`, and may also be a DuckDB, PySpark or Polars lazy frame. That needs `label` and
    `scores`, since no row is taken out of it. `slices` are the columns to keep, `output` is where to save
    it, and `progress` is called with the share that is done.

    >>> int(summarize(y_true=[1, 0, 1, 0], y_score=[0.9, 0.6, 0.4, 0.1])["sample_weight"].sum())
    4
    """
    given = with_arrays(locals())
    data, test = given["data"], given["test"]
    options = Options().updated({name: value for name, value in given.items() if name != "labels"})
    from cutline.analysis.summary import summary_of

    if output is not None:
        refuse_overwriting(output, paths_in(data, labels, test))
    project = settled_project(given) if names_a_project(data) else None
    if project and project.task != "binary" and (asked := options.positive or project.choices.positive):
        # A project of many classes keeps its class apart from how its files are read.
        project = project.change_scored({"positive": asked})
    summary = summary_of(
        project.loaded if project else data,
        replace(options, box=()),
        on=on,
        slices=as_list(given["slices"]),
        progress=progress,
        renamed=project.own_names if project else {},
        labels=labels,
        test=test,
        sheet=sheet,
    )
    if output is not None:
        save(output, frame_bytes(summary, str(output)))
    return summary


def _against_truth(given: Mapping[str, Any], models: Data) -> dict[str, Any]:
    """A project holds its own truth, and stands in its place."""
    refuse_wrong_types(given)
    if names_a_project(given["truth"]):
        return {**given, "data": [given["truth"], *as_list(models)], "truth": None}
    if not as_list(models):
        raise InputError("After the truth, give at least one file to score against it.")
    return {**given, "data": models}


def detection(
    truth: Data,
    detections: Data = None,
    *,
    threshold: float | None = None,
    iou: float | None = None,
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
    """COCO's twelve statistics for each detector, and its counts at one confidence `threshold` and `iou` (0.5).

    `positive` limits the counts to one class. The other keywords say how to read the detections: the columns of the
    score, the image, the class and the `box`; the `box_format`; whether `image_numbers` are ids or file names; and
    for numbered classes either their names in order (`classes`), or whether the numbers are the truth's ids or
    count its classes from 0 or 1 (`class_numbers`).

    >>> round(detection("sample_data/site_truth.json", "sample_data/eager_detector.json").models[0].ap50, 1)
    0.9
    """
    project = load_data(_against_truth(locals(), detections), "detection")
    scene = project.rows()
    assert isinstance(scene, Scene)
    subject, cut = _subject_and_cut(project)
    return with_plots(evaluate_boxes(scene, _evaluation(subject, cut, threshold), project.choices.iou), subject)


def roads(
    truth: Data,
    proposals: Data = None,
    *,
    metres_per_unit: float | None = None,
    transform: Sequence[float] | None = None,
) -> Result[RoadResult]:
    """APLS and overlap of each proposed network. Both are paths or data frames of GeoJSON or WKT lines.

    Pixel coordinates need `metres_per_unit`, or GDAL's six-number `transform` to longitude and latitude.

    >>> round(roads("sample_data/town_truth.geojson", "sample_data/thin_with_gaps.geojson").models[0].apls, 2)
    0.5
    """
    maps = load_data(_against_truth(locals(), proposals), "roads").rows()
    from cutline.analysis.roads import RoadScores
    from cutline.tasks.roads.maps import RoadMaps

    assert isinstance(maps, RoadMaps)
    return with_plots((scores := RoadScores(maps)).result(), scores)
