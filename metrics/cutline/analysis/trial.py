"""A rule on labelled rows: its counts, and whether it keeps a goal's limits there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cutline.analysis.counting import Counter
from cutline.analysis.evaluation import area_interval
from cutline.analysis.leakage import repeats
from cutline.analysis.records import Band, LimitResult, SegmentResult, TrialResult, count_figures
from cutline.core.arrays import Array, Interval, Values, ratio
from cutline.core.goals import Goal, Limit
from cutline.core.metrics import METRICS, Counts, Metric, PolicyCounts, counts_of
from cutline.core.parallel import thread_map
from cutline.core.production import Production
from cutline.core.stats.design import EffectiveSize
from cutline.core.stats.significance import metric_interval
from cutline.data.predictions import Predictions
from cutline.errors import InputError
from cutline.policy.rule import Cutoff, Rule
from cutline.tasks.binary import BinaryModel
from cutline.tasks.classes import ClassModel
from cutline.wording import quoted

# With fewer cases of either class, a group's own threshold would be mostly noise.
FEWEST_IN_GROUP = 10
OTHER_GROUPS = "(empty or new)"


def is_small(model: BinaryModel) -> bool:
    cases = model.effective_size.of(model.sweep.at(np.inf))
    return bool(min(cases.positives, cases.negatives) < FEWEST_IN_GROUP - 1e-6)


def in_groups(model: BinaryModel, codes: Array, count: int) -> list[BinaryModel]:
    """Splits a model by `codes`, which give each row of its table a group, or -1 for none.

    The first of the `count + 1` results has the rows with no group.
    """
    codes = model.rows.of(codes)
    order = codes.astype(np.int16).argsort(kind="stable")
    return list(map(model.take, np.split(order, codes[order].searchsorted(np.arange(count)))))


@dataclass(frozen=True, eq=False)
class Segment:
    """Rows that have one cutoff: all of them, a group, or those of one label. Limits apply where it `is_judged`."""

    name: str | None
    model: BinaryModel
    cutoff: Cutoff
    goal: Goal | None
    is_judged: bool = True

    def _own(self, edge: float) -> float:
        return self.model.exact_threshold(self.model.from_file_units(edge))

    @property
    def threshold(self) -> float:
        return self._own(self.cutoff.threshold)

    @property
    def review_from(self) -> float | None:
        return None if self.cutoff.review_from is None else self._own(self.cutoff.review_from)

    @cached_property
    def counts(self) -> Counts:
        return Counter(self.model, self.goal.costs if self.goal else None).at(self.threshold, self.review_from)

    def record(self) -> SegmentResult:
        return SegmentResult(
            name=self.name or "",
            rows=self.model.row_count,
            threshold=self.cutoff.threshold,
            review_from=self.cutoff.review_from,
            review=None if self.cutoff.review_from is None else band_of(self.counts),
            roc_auc=self.model.roc_auc,
            **vars(count_figures(self.counts)),
        )


def band_of(counts: Counts) -> Band:
    return Band(rows=counts.reviewed.flagged, positives=counts.reviewed.tp)


@dataclass(frozen=True, eq=False)
class Trial:
    """A rule evaluated on one model's labelled rows.

    `cases` is the number of cases that the goal was stated for. Totals are scaled to it, so that a budget of 200 in
    10,000 cases allows 100 in 5,000.
    """

    model: BinaryModel | ClassModel
    rule: Rule
    goal: Goal | None = None
    production: Production = Production()
    part: str | None = None
    cases: float | None = None

    def counterpart_in(self, predictions: Predictions[Any]) -> BinaryModel | ClassModel | None:
        """The model of the same name, if its scores point the same way."""
        found = next((model for model in predictions.models if model.name == self.model.name), None)
        return found if getattr(found, "direction", "higher") == self.rule.direction else None

    def on(self, predictions: Predictions[Any] | None) -> Trial | None:
        """The same rule on other rows of the same model, if these predictions have any."""
        if predictions is None or (found := self.counterpart_in(predictions)) is None or repeats(found, self.model):
            return None
        return replace(self, model=found, part=predictions.part, cases=self.cases or self.counts.total)

    @cached_property
    def members(self) -> Sequence[BinaryModel]:
        """The model on the rows with no group, and then on those of each of the rule's groups."""
        assert isinstance(self.model, BinaryModel)
        return in_groups(self.model, self.rule.group_codes(self.model.rows.table), len(self.rule.groups))

    def split_as(self, members: Sequence[BinaryModel]) -> Trial:
        """Where `members` are known already, this saves splitting and sorting the rows again."""
        vars(self)["members"] = members
        return self

    @cached_property
    def segments(self) -> list[Segment]:
        model, rule, goal = self.model, self.rule, self.goal
        if isinstance(model, ClassModel):
            return thread_map(
                lambda label: Segment(label.name, _against_rest(model, label.name), label, goal), rule.labels
            )
        assert rule.overall
        if not rule.by:
            return [Segment(None, model, rule.overall, goal)]
        rest, *members = self.members
        found = [
            Segment(group.name, member, group, goal, not group.is_small)
            for group, member in zip(rule.groups, members, strict=True)
        ]
        found += [Segment(OTHER_GROUPS, rest, rule.overall, goal, not is_small(rest))] if len(rest.rows) else []
        return [segment for segment in found if len(segment.model.rows)]

    @cached_property
    def _any_label(self) -> Array:
        return np.asarray(np.any([segment.model.labels for segment in self.segments], axis=0))

    @cached_property
    def counts(self) -> Counts:
        """Over all the rows. For multilabel data, any label flagged against any label true."""
        if not self.rule.labels:
            return PolicyCounts.summed(segment.counts for segment in self.segments)
        flagged, kept = (
            counts_of(self._any_label, np.any(flags, axis=0), self.model.rows.weights)
            for flags in (
                [one.model.flags(one.threshold) for one in self.segments],
                [
                    one.model.flags(one.threshold if one.review_from is None else one.review_from)
                    for one in self.segments
                ],
            )
        )
        return PolicyCounts.of(flagged, kept)

    @cached_property
    def _size(self) -> EffectiveSize:
        if isinstance(self.model, BinaryModel):
            return self.model.effective_size
        return self.model.rows.design.effective_size(self._any_label, self.segments[0].model.scores)

    @property
    def factor(self) -> float:
        """What totals are multiplied by, to be those of as many cases as the goal was stated for."""
        is_scaled = self.cases and not self.production.volume and not math.isnan(self.counts.total)
        return float(ratio(self.cases, self.counts.total)) if is_scaled else 1.0

    def in_production(self, counts: Counts, segment: Segment | None = None) -> Counts:
        """For counts of all the rows, or of a segment."""
        production = (
            self.production.for_group(segment.counts, self.counts) if segment and self.rule.by else self.production
        )
        return production.project(counts)

    def expected(self, counts: Counts, segment: Segment | None = None) -> Counts:
        """In the terms that the goal is stated in."""
        return self.in_production(counts, segment).scaled(self.factor, self.factor)

    def figure(self, metric: Metric, segment: Segment | None = None) -> tuple[float, Interval | None]:
        def of(counts: Counts) -> Values:
            return metric.of(self.expected(counts, segment))

        counts, size = (segment.counts, segment.model.effective_size) if segment else (self.counts, self._size)
        return float(of(counts)), metric_interval(counts, of, size)

    @property
    def objective(self) -> float:
        """With a rule for each label: the sum of a total such as a cost, and else the mean."""
        if self.goal is None:
            return math.nan
        metric = self.goal.objective
        if not self.rule.labels:
            return float(metric.of(self.expected(self.counts)))
        values = np.array([metric.of(self.expected(segment.counts)) for segment in self.segments], dtype=float)
        return float(ratio(np.nansum(values), 1 if metric.is_total else np.isfinite(values).sum()))

    def _scopes(self, limit: Limit) -> Sequence[Segment | None]:
        """Each group keeps its floors by itself, and groups share a budget."""
        assert self.goal
        is_shared = self.rule.by and (limit.is_area or limit == self.goal.budget_limit)
        judged = [one for one in self.segments if one.name is not None and one.is_judged and not is_shared]
        # With no real case there is no recall, and no fault in that. False alarms still count.
        can_tell = [
            one
            for one in judged
            if one.counts.positives or not (limit.is_area or np.isnan(limit.metric.of(one.counts)))
        ]
        return (can_tell or judged) if judged else [None]

    @property
    def unjudged(self) -> list[str]:
        """The groups and labels to which some limit was not applied, for want of cases."""
        scopes = [self._scopes(limit) for limit in (self.goal.all_limits if self.goal else ())]
        return [
            one.name
            for one in self.segments
            if one.name and any(None not in held and one not in held for held in scopes)
        ]

    def _check(self, limit: Limit, segment: Segment | None) -> LimitResult:
        if limit.is_area:
            model = segment.model if segment else self.model
            assert isinstance(model, BinaryModel)
            value, interval = model.area(limit.key), area_interval(model, limit.key)
        else:
            value, interval = self.figure(limit.metric, segment)
        return limit_result(limit, value, interval, segment.name if segment else None)

    @cached_property
    def checks(self) -> list[LimitResult]:
        return [
            self._check(limit, scope)
            for limit in (self.goal.all_limits if self.goal else ())
            for scope in self._scopes(limit)
        ]

    @property
    def held(self) -> bool:
        return all(check.met for check in self.checks)

    def record(self) -> TrialResult:
        figures = count_figures(self.counts)
        segments = [segment.record() for segment in self.segments if segment.name is not None]
        return TrialResult(
            **vars(figures),
            part=self.part,
            rows=self.model.row_count,
            held=self.held,
            limits=self.checks,
            objective=self.objective,
            precision_interval=metric_interval(self.counts, METRICS["precision"].of, self._size),
            recall_interval=metric_interval(self.counts, METRICS["recall"].of, self._size),
            review=band_of(self.counts) if self.rule.has_bands else None,
            groups=segments if self.rule.by else (),
            classes=segments if self.rule.labels else (),
            any=figures if self.rule.labels else None,
        )


def named_alike[AnyPredictions: Predictions[Any]](
    test: AnyPredictions | None, chosen: AnyPredictions
) -> AnyPredictions | None:
    """Where each part of the rows has one model, that is the same model, whatever its column is called."""
    if test is None or len(test.models) > 1 or len(chosen.models) > 1:
        return test
    return replace(test, models=[test.models[0].renamed(chosen.models[0].name, chosen.models[0].colour)])


def limit_result(limit: Limit, value: float, interval: Interval | None, scope: str | None = None) -> LimitResult:
    return LimitResult(
        metric=limit.key,
        scope=scope,
        relation=limit.relation,
        level=limit.level,
        value=value,
        interval=interval,
        met=bool(limit.is_met_by(value)),
    )


def _against_rest(model: ClassModel, label: str) -> BinaryModel:
    if (found := model.against_rest(label)) is None:
        raise InputError(f"{quoted(model.name)} has no scores for the label {quoted(label)}.")
    return found
