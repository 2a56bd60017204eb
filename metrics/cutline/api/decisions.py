"""The public functions that start from a goal."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from cutline.analysis.decision import Decision
from cutline.analysis.goal_options import goal_from
from cutline.analysis.results import ChoiceResult
from cutline.analysis.segment_decision import SegmentDecision
from cutline.analysis.shipping import why_no_policy
from cutline.api.reading import Data, Names, Path, Where, as_class, load_data
from cutline.core.production import Production
from cutline.data.predictions import Predictions
from cutline.errors import InputError
from cutline.formats.writing import refuse_overwriting, save
from cutline.loading.inputs import as_list, paths_in
from cutline.loading.loader import Loaded
from cutline.tasks.classes import Multiclass
from cutline.wording import quoted

if TYPE_CHECKING:
    from cutline.views.report.document import Report


def _parts(loaded: Loaded, on: str | None) -> tuple[Predictions[Any], Predictions[Any] | None]:
    """The rows to choose on, and those to confirm on."""
    chosen = loaded.predictions(on, choosing=True)
    test = loaded.test_part(chosen.part)
    return chosen, None if test is None else loaded.parts[test]


def choose(
    data: Data,
    *,
    output: Path | None = None,
    model: str | None = None,
    by: Names = None,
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
    amount: str | None = None,
    currency: str = "",
    current_threshold: float | None = None,
    prevalence: float | None = None,
    volume: float | None = None,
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
    truth: Data = None,
    iou: float = 0.5,
    image_column: str | None = None,
    class_column: str | None = None,
    box: Names = None,
    box_format: Literal["xyxy", "xywh", "cxcywh"] | None = None,
    image_numbers: Literal["id", "name"] | None = None,
    class_numbers: Literal["id", "0", "1"] | None = None,
) -> ChoiceResult[Any]:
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

    >>> choose({"label": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]}, min_recall=1).models[0].threshold
    0.4
    """
    given = dict(locals())
    goal, production = goal_from(given), Production(prevalence, volume)
    if goal is None:
        raise InputError("Give a goal: a metric to maximize or costs, or limits such as a least recall or a budget.")
    if output is not None:
        refuse_overwriting(output, paths_in(data, labels, test, truth))
    chosen, held_out = _parts(load_data(given, digest=True), on)
    if output is not None and (why := why_no_policy(chosen.models[0])):
        raise InputError(why)
    result: ChoiceResult[Any]
    if isinstance(chosen, Multiclass) and chosen.task == "multilabel" and positive is None and not by:
        result = SegmentDecision(chosen, goal, production, held_out).result(model)
    else:
        binary, test_rows = (part.binary(as_class(positive), iou) if part else None for part in (chosen, held_out))
        assert binary
        decision = (
            SegmentDecision(binary, goal, production, test_rows, as_list(by))
            if by
            else Decision(binary, goal, production, test_rows)
        )
        result = decision.result(model)
    if output is None or result.policy is None:
        return result
    result.policy.save(output)
    return replace(
        result, sentences=[*result.sentences, f"Wrote the policy of {quoted(result.policy.model)} to {output}."]
    )


def report(
    data: Data,
    output: Path | None = None,
    *,
    threshold: float | None = None,
    title: str = "",
    remarks: str = "",
    item: str = "",
    event: str = "",
    include_rows: bool = False,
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
    amount: str | None = None,
    currency: str = "",
    current_threshold: float | None = None,
    prevalence: float | None = None,
    volume: float | None = None,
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
    truth: Data = None,
    iou: float = 0.5,
    image_column: str | None = None,
    class_column: str | None = None,
    box: Names = None,
    box_format: Literal["xyxy", "xywh", "cxcywh"] | None = None,
    image_numbers: Literal["id", "name"] | None = None,
    class_numbers: Literal["id", "0", "1"] | None = None,
) -> "Report":
    """The offline report, written to `output` if that is given.

    It recommends the leading model at `threshold`, or the winner of a goal, which is given as for `choose`.
    `item` and `event` are the client's words, such as "image" and "construction equipment".
    """
    given = dict(locals())
    from cutline.views.report.document import Report, build_report, recommended
    from cutline.views.words import Words

    goal, production = goal_from(given), Production(prevalence, volume)
    if goal and threshold is not None:
        raise InputError("Give a threshold or a goal, not both.")
    if output is not None:
        refuse_overwriting(output, paths_in(data, labels, test, truth))
    loaded = load_data(given, digest=True)
    parts = _parts(loaded, on) if goal else (loaded.predictions(on), None)
    predictions, test_rows = (part.binary(as_class(positive), iou) if part else None for part in parts)
    assert predictions
    comparison, brief = recommended(
        predictions, threshold, Decision(predictions, goal, production, test_rows) if goal else None
    )
    brief = replace(brief, production=production)
    brief = replace(brief, title=title, remarks=remarks, words=Words(item, event), include_rows=include_rows)
    html = build_report(comparison, brief)
    if output is not None:
        save(output, html.encode())
    return Report(html, None if output is None else str(output))
