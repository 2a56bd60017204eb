"""The figures in a result. Each field is a key of the JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING, Any, Literal

from cutline.core.arrays import Interval
from cutline.core.metrics import METRICS, OUTCOMES, Counts
from cutline.core.out_of_bag import OutOfBag


@dataclass(frozen=True, kw_only=True)
class Record:
    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


@dataclass(frozen=True, kw_only=True)
class Named(Record):
    name: str


@dataclass(frozen=True, kw_only=True)
class CountFigures(Record):
    """The four counts, and every metric of them."""

    tp: float
    fp: float
    fn: float
    tn: float
    precision: float
    recall: float
    precision_recall_mean: float
    f1: float
    accuracy: float
    balanced_accuracy: float
    specificity: float
    false_positive_rate: float
    npv: float
    positive_likelihood_ratio: float
    negative_likelihood_ratio: float
    mcc: float
    youden_j: float
    jaccard: float
    flagged_share: float


def count_figures(counts: Counts) -> CountFigures:
    return CountFigures(
        **{key: getattr(counts, key) for key in OUTCOMES},
        **{key: float(metric.of(counts)) for key, metric in METRICS.items()},
    )


@dataclass(frozen=True, kw_only=True)
class _ModelAtThreshold(Named):
    rows: int
    dropped_rows: int
    direction: Literal["higher", "lower"]
    threshold: float


@dataclass(frozen=True, kw_only=True)
class ModelResult(CountFigures, _ModelAtThreshold):
    """A yes-or-no model at one threshold, which is in the file's own units."""

    roc_auc: float
    average_precision: float
    partial_roc_auc: float
    ks: float
    equal_error_rate: float
    roc_auc_interval: Interval | None
    roc_auc_delong_interval: Interval | None
    # For a summary: the ranges that hold the full data's figures.
    roc_auc_bounds: Interval | None
    average_precision_bounds: Interval | None
    groups: Sequence[GroupResult | SegmentResult] = ()
    gaps: Gaps | None = None
    # Every metric's, by its key, where they were asked for.
    intervals: dict[str, Interval | None] | None = None


@dataclass(frozen=True, kw_only=True)
class ComparedModel(ModelResult):
    f1_interval: Interval | None
    precision_interval: Interval | None
    recall_interval: Interval | None
    average_precision_interval: Interval | None


@dataclass(frozen=True, kw_only=True)
class Projection(Record):
    """The counts to expect in production."""

    tp: float
    fp: float
    fn: float
    tn: float
    flagged: float
    reviewed: float
    precision: float
    tp_interval: Interval | None
    fp_interval: Interval | None
    fn_interval: Interval | None
    flagged_interval: Interval | None
    # Whether the file has so few false alarms that `fp` is an upper bound.
    fp_is_bound: bool


@dataclass(frozen=True, kw_only=True)
class Band(Record):
    """The cases that go to review, and the real ones among them."""

    rows: float
    positives: float


@dataclass(frozen=True, kw_only=True)
class SegmentResult(CountFigures, Named):
    """A group of the rows, or a label of multilabel data, at a threshold of its own."""

    rows: int
    threshold: float
    review_from: float | None
    review: Band | None
    roc_auc: float


@dataclass(frozen=True, kw_only=True)
class GroupResult(CountFigures, Named):
    """A group or a period. `volume` and `volume_flagged` also count the rows that have no label yet."""

    rows: int
    threshold: float
    roc_auc: float
    volume: float
    volume_flagged: float
    flagged_share_interval: Interval | None
    recall_interval: Interval | None
    precision_interval: Interval | None
    false_positive_rate_interval: Interval | None


@dataclass(frozen=True, kw_only=True)
class Gaps(Record):
    """Over the groups: the least over the greatest, or the greatest less the least."""

    flagged_share_ratio: float
    passed_share_ratio: float
    recall_difference: float
    false_positive_rate_difference: float


@dataclass(frozen=True, kw_only=True)
class GroupGain(Record):
    """On unseen rows: the objective and the lowest group's recall, with a threshold for each group and with one."""

    objective: float
    lowest_recall: float
    objective_with_one: float
    lowest_recall_with_one: float


@dataclass(frozen=True, kw_only=True)
class Finding(Record):
    """`where` holds the conditions that pick the group's rows, if there are such."""

    column: str
    group: str
    kind: Literal["misses", "false_alarms", "base_rate"]
    rows: int
    recall: float
    false_positive_rate: float
    p_value: float
    where: Sequence[str]
    sentence: str
    # Whether it is safe to stand in a report, where it must point to no person.
    can_be_shared: bool


@dataclass(frozen=True, kw_only=True)
class InspectedModel(ModelResult):
    weaknesses: Sequence[Finding]
    strengths: Sequence[Finding]
    base_rates: Sequence[Finding]
    searched: Sequence[str]
    skipped: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class LimitResult(Record):
    """One limit against the figure that some rows give. `scope` is the group or the label, if it is about one."""

    metric: str
    scope: str | None
    relation: Literal[">=", "<="]
    level: float
    value: float
    interval: Interval | None
    met: bool


@dataclass(frozen=True, kw_only=True)
class TrialResult(CountFigures):
    """A rule on some labelled rows. For multilabel data, the counts are those of `any`."""

    part: str | None
    rows: int
    held: bool
    limits: Sequence[LimitResult]
    objective: float
    precision_interval: Interval | None
    recall_interval: Interval | None
    review: Band | None
    groups: Sequence[SegmentResult]
    classes: Sequence[SegmentResult]
    any: CountFigures | None


@dataclass(frozen=True, kw_only=True)
class ChosenModel(ModelResult):
    """With `groups`, the counts are their totals, and `threshold` is for the rows of any other group."""

    objective: float
    # On the rows that the models share, which is what ranks them.
    ranked_objective: float
    precision_interval: Interval | None
    recall_interval: Interval | None
    near_best_thresholds: Interval | None = None
    objective_interval: Interval | None = None
    out_of_bag: OutOfBag | None = None
    production: Projection | None = None
    review_from: float | None = None
    review: Band | None = None
    gain: GroupGain | None = None
    test: TrialResult | None = None


@dataclass(frozen=True, kw_only=True)
class ChosenLabels(Named):
    """A multilabel model with a threshold for each label. `any` is any label flagged against any label true."""

    rows: int
    dropped_rows: int
    objective: float
    classes: Sequence[SegmentResult]
    any: CountFigures
    test: TrialResult | None


@dataclass(frozen=True, kw_only=True)
class BaselineResult(Record):
    """A figure against the baseline's. The model `is_worse` only if the gap is more than chance."""

    metric: str
    scope: str | None
    value: float
    baseline: float
    difference_interval: Interval | None
    p_value: float
    paired: bool
    is_worse: bool


@dataclass(frozen=True, kw_only=True)
class CheckedModel(Named):
    passed: bool
    rows: int
    threshold: float | None
    limits: Sequence[LimitResult]
    baseline: Sequence[BaselineResult]
    figures: TrialResult | None


@dataclass(frozen=True, kw_only=True)
class Pair(Record):
    """Two models. Differences are A less B. Only the leader's pairs have those past ROC AUC."""

    a: str
    b: str
    paired: bool
    compared: str
    roc_auc_difference: float
    roc_auc_difference_interval: Interval | None = None
    p_value: float
    p_value_adjusted: float = nan
    # With no allowance for folds.
    delong_p_value: float = nan
    average_precision_difference: float = nan
    average_precision_difference_interval: Interval | None = None
    f1_difference: float = nan
    f1_difference_interval: Interval | None = None
    precision_difference: float = nan
    precision_difference_interval: Interval | None = None
    recall_difference: float = nan
    recall_difference_interval: Interval | None = None
    accuracy_difference: float = nan
    fixed: float = nan
    broken: float = nan
    mcnemar_p_value: float = nan


@dataclass(frozen=True, kw_only=True)
class FoldSpread(Record):
    """A model's ROC AUC from fold to fold."""

    name: str
    folds: int
    mean: float
    deviation: float
    range: Interval


@dataclass(frozen=True, kw_only=True)
class ClassResult(Record):
    """One class against the rest. Only a label of multilabel data has a threshold."""

    name: str
    support: float
    tp: float
    fp: float
    fn: float
    tn: float
    precision: float
    recall: float
    precision_recall_mean: float
    f1: float
    jaccard: float
    roc_auc: float
    average_precision: float
    threshold: float = nan


@dataclass(frozen=True, kw_only=True)
class Confusion(Record):
    truth: str
    predicted: str
    rows: float
    share: float


@dataclass(frozen=True, kw_only=True)
class MulticlassResult(Record):
    name: str
    rows: int
    dropped_rows: int
    accuracy: float
    accuracy_interval: Interval | None
    macro_precision: float
    macro_recall: float
    macro_precision_recall_mean: float
    macro_f1: float
    macro_jaccard: float
    macro_roc_auc: float
    macro_average_precision: float
    weighted_precision: float
    weighted_recall: float
    weighted_precision_recall_mean: float
    weighted_f1: float
    weighted_jaccard: float
    weighted_roc_auc: float
    weighted_average_precision: float
    micro_precision: float
    micro_recall: float
    micro_precision_recall_mean: float
    micro_f1: float
    micro_jaccard: float
    mean_average_precision: float
    classes: Sequence[ClassResult]
    # For multilabel data.
    jaccard: float = nan
    any: CountFigures | None = None
    # For multiclass data.
    mcc: float = nan
    kappa: float = nan
    top_2_accuracy: float = nan
    top_3_accuracy: float = nan
    top_5_accuracy: float = nan
    most_confused: Sequence[Confusion] = ()
    # Answering only at this confidence or more.
    threshold: float = nan
    coverage: float = nan
    accuracy_when_answering: float = nan


@dataclass(frozen=True, kw_only=True)
class DetectedClass(Record):
    name: str
    objects: int
    ap: float
    ap50: float


@dataclass(frozen=True, kw_only=True)
class CocoStatistics(Record):
    name: str
    ap: float
    ap50: float
    ap75: float
    ap_small: float
    ap_medium: float
    ap_large: float
    ar1: float
    ar10: float
    ar100: float
    ar_small: float
    ar_medium: float
    ar_large: float
    classes: Sequence[DetectedClass]


@dataclass(frozen=True, kw_only=True)
class DetectorResult(CocoStatistics, ModelResult):
    iou: float


@dataclass(frozen=True, kw_only=True)
class TileResult(Record):
    name: str
    apls: float
    f1: float


@dataclass(frozen=True, kw_only=True)
class RoadResult(Record):
    name: str
    apls: float
    truth_onto_proposal: float
    proposal_onto_truth: float
    precision: float
    recall: float
    f1: float
    iou: float
    tiles: Sequence[TileResult]


# The data settles which of two records a model gets, so to a type checker it has the figures of both.
if TYPE_CHECKING:

    class AnyModelResult(ModelResult, MulticlassResult): ...

    class AnyComparedModel(ComparedModel, MulticlassResult): ...

    class AnyChosenModel(ChosenModel, ChosenLabels): ...

else:
    AnyModelResult, AnyComparedModel = ModelResult | MulticlassResult, ComparedModel | MulticlassResult
    AnyChosenModel = ChosenModel | ChosenLabels
