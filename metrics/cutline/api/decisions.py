"""The public functions that start from a goal."""

import pathlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from cutline.analysis.comparison import Comparison
from cutline.analysis.decision import Decision
from cutline.analysis.goal_options import goal_from
from cutline.analysis.records import AnyChosenModel
from cutline.analysis.results import ChoiceResult
from cutline.analysis.shipping import why_no_policy
from cutline.api.arrays import with_arrays
from cutline.api.plots import with_plots
from cutline.api.reading import Data, Names, Path, Role, Scores, Values, Where, as_asked, load_data, settled_project
from cutline.core.goals import Goal
from cutline.core.production import Production
from cutline.errors import InputError
from cutline.formats.project_zip import is_project
from cutline.formats.writing import refuse_overwriting
from cutline.formats.writing import save as write
from cutline.loading.inputs import as_list, paths_in
from cutline.project.choices import Vocabulary
from cutline.project.opening import names_a_project
from cutline.project.project import Project
from cutline.project.saving import Saved, project_bytes
from cutline.project.standing import (
    class_in_focus,
    decision_for,
    subject_of,
    with_goal_in_use,
    with_threshold,
)
from cutline.wording import quoted

if TYPE_CHECKING:
    from cutline.views.report.document import Report

_NO_GOAL = "Give a goal: a metric to maximize or costs, or limits such as a least recall or a budget."
_TEXTS = ("title", "remarks", "author", "accent", "item", "items", "event", "vocabulary", "include_rows")


def _inputs(given: Mapping[str, Any]) -> list[pathlib.Path]:
    return paths_in(*(given[name] for name in ("data", "labels", "test", "truth", "logo") if name in given))


def _logo(path: Path) -> str:
    from cutline.views.report.author import logo_from

    try:
        return logo_from(pathlib.Path(path).read_bytes()) if path else ""
    except OSError as error:
        raise InputError(f"It can't be read: {(error.strerror or '').lower()}.", file=str(path)) from None


def _goal_and_production(given: Mapping[str, Any], project: Project) -> tuple[Goal | None, Production]:
    """The goal and the production that the keywords give. Either is otherwise the project's own."""
    choices, cut = project.choices, project.choices.cut(project.task, class_in_focus(project, project.rows()))
    stated = {name: given[name] for name in ("prevalence", "volume") if given[name] is not None}
    saved = choices.production if choices.goal or not cut.goal else cut.production
    return goal_from(given) or choices.goal or cut.goal, replace(saved, **stated)


def _with_keywords(given: Mapping[str, Any], project: Project) -> Project:
    """With the words, and the goal or the threshold, that the keywords give."""
    texts = {name: given[name] for name in _TEXTS if given[name]}
    if given["sections"] is not None:
        texts["sections"] = tuple(filter(None, as_list(given["sections"])))
    if given["logo"] is not None:
        texts["logo"] = _logo(given["logo"])
    goal, production = _goal_and_production(given, project)
    project = replace(project, choices=replace(project.choices, production=production, **texts))
    if goal_from(given) and given["threshold"] is not None:
        raise InputError("Give a threshold or a goal, not both.")
    if given["threshold"] is not None:
        return with_threshold(project, given["threshold"])
    if goal and (goal_from(given) or given.get("by")):
        return with_goal_in_use(project, goal, production, as_list(given.get("by")))
    if given.get("by"):
        raise InputError("A threshold for each group needs a goal.")
    return project


def choose(
    data: Data = None,
    y_score: Scores = None,
    *,
    y_true: Values | None = None,
    output: Path | None = None,
    model: str | None = None,
    by: Names | Scores = None,
    maximize: str | None = None,
    min_recall: float | None = None,
    confidence: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    require: Names = None,
    budget: float | None = None,
    review: bool = False,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    cost_tp: float | None = None,
    cost_tn: float | None = None,
    cost_review: float | None = None,
    amount: Role = None,
    currency: str = "",
    current_threshold: float | None = None,
    prevalence: float | None = None,
    volume: float | None = None,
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
    truth: Data = None,
    iou: float | None = None,
    image_column: str | None = None,
    class_column: str | None = None,
    box: Names = None,
    box_format: Literal["xyxy", "xywh", "cxcywh"] | None = None,
    image_numbers: Literal["id", "name"] | None = None,
    class_numbers: Literal["id", "0", "1"] | None = None,
) -> ChoiceResult[AnyChosenModel]:
    """Each model's best threshold for a goal: chosen on validation rows, and confirmed on test rows, if there are any.

    maximize: a metric or a formula. Or `cost_fp` and `cost_fn` for the lowest cost, with `cost_tp`, `cost_tn`, an
        `amount` column, a `currency`, and the `current_threshold` to state the saving against.
    min_recall, min_precision, min_specificity, require, budget: any number of limits. `require` takes texts such as
        "npv >= 0.97", and `budget` a count of flags, or a share below 1. `confidence` guarantees the three floors.
    review: three bands. With costs it needs `cost_review`, and `budget` is then the most reviews.
    by: columns whose groups each get a threshold. Multilabel data gets one for each label, unless `positive` picks one.
    prevalence, volume: the share of positives in production, and its cases a day.
    model: the one to answer for, where that is not the best.
    output: where to save that model's policy, which is also the result's `policy`.

    The data is read as for `evaluate`, or with `truth` as for `detection`.

    >>> choose([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], min_recall=1).models[0].threshold
    0.4
    """
    given = with_arrays(locals())
    if not (goal_from(given) or names_a_project(given["data"])):
        raise InputError(_NO_GOAL)
    if output is not None:
        refuse_overwriting(output, _inputs(given))
    project = load_data(given, digest=True, choosing=True)
    goal, production = _goal_and_production(given, project)
    if goal is None:
        raise InputError(_NO_GOAL)
    if output is not None and (why := why_no_policy(project.rows().models[0])):
        raise InputError(why)
    groups = tuple(as_list(given["by"])) if by is not None or goal_from(given) else project.choices.by
    choices = replace(project.choices, goal=goal, production=production, by=tuple(filter(None, groups)))
    decision = decision_for(replace(project, choices=choices))
    result: ChoiceResult[Any] = with_plots(decision.result(model), decision.predictions, model)
    if output is None:
        return result
    result.policy.save(output)
    return replace(
        result, sentences=[*result.sentences, f"Wrote the policy of {quoted(result.policy.model)} to {output}."]
    )


def report(
    data: Data = None,
    output: Path | None = None,
    *,
    y_true: Values | None = None,
    y_score: Scores = None,
    threshold: float | None = None,
    title: str = "",
    remarks: str = "",
    author: str = "",
    logo: Path | None = None,
    accent: str = "",
    sections: Names = None,
    item: str = "",
    items: str = "",
    event: str = "",
    vocabulary: Vocabulary | None = None,
    include_rows: bool = False,
    by: Names | Scores = None,
    maximize: str | None = None,
    min_recall: float | None = None,
    confidence: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    require: Names = None,
    budget: float | None = None,
    review: bool = False,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    cost_tp: float | None = None,
    cost_tn: float | None = None,
    cost_review: float | None = None,
    amount: Role = None,
    currency: str = "",
    current_threshold: float | None = None,
    prevalence: float | None = None,
    volume: float | None = None,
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
    truth: Data = None,
    iou: float | None = None,
    image_column: str | None = None,
    class_column: str | None = None,
    box: Names = None,
    box_format: Literal["xyxy", "xywh", "cxcywh"] | None = None,
    image_numbers: Literal["id", "name"] | None = None,
    class_numbers: Literal["id", "0", "1"] | None = None,
) -> "Report":
    """The offline report, written to `output` if that is given.

    It recommends the leading model at `threshold`, or the winner of a goal, which is given as for `choose`.

    title, author, logo, accent: its heading, with the path of an image and a colour such as "#1a73b0".
    remarks: the author's text. Markdown's headings, bold, italics and lists are read, and all else stays text.
    sections: any of "bands", "groups", "time", "calibration", "lift" and "findings". The default is the first and last.
    item, items, event: the client's words, such as "child", "children" and "asthma".
    vocabulary: "plain", "technical" or "clinical".
    include_rows: whether to list the most confident mistakes, with their ids and columns.

    The data is read as for `evaluate`.

    >>> report(y_true=[1, 0, 1, 0], y_score=[0.9, 0.6, 0.4, 0.1], min_recall=1)  # doctest: +ELLIPSIS
    A report of ... MB.
    """
    given = with_arrays(locals())
    from cutline.views.report.brief import brief_of
    from cutline.views.report.document import Report, build_report

    if output is not None:
        refuse_overwriting(output, _inputs(given))
    project = _with_keywords(given, load_data(given, digest=True, choosing=goal_from(given) is not None))
    name = class_in_focus(project, project.rows())
    cut = project.choices.cut(project.task, name)
    subject, decision = project.rows(choosing=cut.goal is not None).binary(name, project.choices.iou), None
    if cut.goal and not cut.by:
        test_rows = project.test_rows()
        with suppress(InputError):
            decision = Decision(
                subject, cut.goal, cut.production, subject_of(project, test_rows) if test_rows else None
            )
    comparison = Comparison(subject, decision)
    html = build_report(comparison, brief_of(project, comparison), project.choices)
    if output is not None:
        write(output, html.encode())
    return Report(html, None if output is None else str(output))


def save(
    data: Data = None,
    output: Path | None = None,
    *,
    y_true: Values | None = None,
    y_score: Scores = None,
    threshold: float | None = None,
    title: str = "",
    remarks: str = "",
    author: str = "",
    logo: Path | None = None,
    accent: str = "",
    sections: Names = None,
    item: str = "",
    items: str = "",
    event: str = "",
    vocabulary: Vocabulary | None = None,
    include_rows: bool = False,
    by: Names | Scores = None,
    maximize: str | None = None,
    min_recall: float | None = None,
    confidence: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    require: Names = None,
    budget: float | None = None,
    review: bool = False,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    cost_tp: float | None = None,
    cost_tn: float | None = None,
    cost_review: float | None = None,
    amount: Role = None,
    currency: str = "",
    current_threshold: float | None = None,
    prevalence: float | None = None,
    volume: float | None = None,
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
    truth: Data = None,
    iou: float | None = None,
    image_column: str | None = None,
    class_column: str | None = None,
    box: Names = None,
    box_format: Literal["xyxy", "xywh", "cxcywh"] | None = None,
    image_numbers: Literal["id", "name"] | None = None,
    class_numbers: Literal["id", "0", "1"] | None = None,
    metres_per_unit: float | None = None,
    transform: Sequence[float] | None = None,
) -> Saved:
    """Writes a project: the data and its images, how it is read, and the goal or the threshold, in one file.

    Every function takes that file in place of its data, and the dashboard opens it. The keywords are those of `report`,
    `choose` and `roads`. `data` may hold a zip of images, and a policy to check.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(y_true=[1, 0, 1, 0], y_score=[0.9, 0.6, 0.4, 0.1], output=f"{folder}/first.cutline").models
    ['y_score']
    """
    given = with_arrays(locals())
    if output is None:
        raise InputError("A project needs a file to go in.", option="output")
    # Saving a project over itself is how it is changed.
    refuse_overwriting(output, [path for path in _inputs(given) if not is_project(path)])
    project = _with_keywords(given, as_asked(settled_project(given), given, choosing=goal_from(given) is not None))
    write(output, content := project_bytes(project))
    return Saved(str(output), len(content), [model.name for model in project.rows().models])
