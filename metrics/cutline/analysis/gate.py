"""The check of new predictions: against a policy's limits, against further limits, and against a baseline."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.answers import outcome
from cutline.analysis.choosing import cutoff_of
from cutline.analysis.goal_sentences import in_sentence, on_scaling
from cutline.analysis.multiclass import accuracy_pairs, on_shared_rows
from cutline.analysis.overview import Overview
from cutline.analysis.pairwise import LEVEL, Pairwise
from cutline.analysis.records import BaselineResult, CheckedModel, LimitResult, MulticlassResult
from cutline.analysis.results import CheckResult
from cutline.analysis.text_table import TextTable
from cutline.analysis.trial import Trial, limit_result
from cutline.analysis.trial_sentences import UNSCORED, limits_table, on_limits, on_terms, segment_table
from cutline.core.goals import Goal, Limit
from cutline.core.production import Production
from cutline.core.stats.significance import holm
from cutline.data.predictions import Predictions
from cutline.errors import InputError, require
from cutline.policy.policy import Policy
from cutline.policy.rule import Rule, as_float32
from cutline.tasks.binary import BinaryModel
from cutline.tasks.classes import ClassModel

Checked = BinaryModel | ClassModel
# With more of the labelled rows unscored than this, the rest show too little for a pass.
_MOST_UNSCORED = 0.2


def _as_applied(model: BinaryModel, rule: Rule) -> BinaryModel:
    """The model, with each score that equals a threshold rounded to float32 moved onto that threshold.

    `apply` counts such a score as reaching the threshold, and a check must make the same decisions.
    """
    scores = model.scores.astype(np.float64)
    for edge in {edge for cutoff in rule.cutoffs for _, edge in cutoff.edges}:
        if single := as_float32(edge, rule.sign):
            scores[scores == rule.sign * single] = rule.sign * edge
    return model if model.is_summary else replace(model, scores=scores)


def _with_unscored_rows(model: BinaryModel) -> BinaryModel:
    """Rows with a label and no score come back as passed, since `apply` never flags them."""
    rows = model.rows
    assert rows.table_labels is not None
    index, scores = rows.complete_but_for("score"), np.full(len(rows.table), -np.inf)
    scores[rows.in_table(np.arange(len(rows)))] = model.scores
    return replace(model, rows=replace(rows, index=index), labels=rows.table_labels[index] == 1, scores=scores[index])


def _counts_unscored(policy: Policy | None, model: Checked) -> bool:
    """Whether far more rows lack a score than when the policy was chosen. Leaving those out would flatter it."""
    if not (policy and policy.schema.task == "binary" and isinstance(model, BinaryModel)) or model.is_summary:
        return False
    return model.rows.unscored_share > 2 * policy.expected[0].unscored_share


def policy_trial(policy: Policy, model: Checked, part: str | None, more: Sequence[Limit] = ()) -> Trial:
    goal = policy.goal or Goal()
    # Its cost plays no part in a check, so new data needs no column of amounts.
    is_priced = goal.costs and (not goal.costs.amount or model.rows.table.find(goal.costs.amount))
    costs = goal.costs if is_priced or not goal.costs else replace(goal.costs, amount=None, fn=0)
    goal = replace(goal, costs=costs, limits=tuple(dict.fromkeys([*goal.limits, *more])))
    if isinstance(model, BinaryModel):
        if model.direction != policy.rule.direction:
            raise InputError(f"The scores of {wording.quoted(model.name)} point the other way from the policy's.")
        model = _as_applied(_with_unscored_rows(model) if _counts_unscored(policy, model) else model, policy.rule)
    return Trial(model, policy.rule, goal, policy.production, part, policy.expected[0].cases)


def _class_checks(model: ClassModel, limits: Sequence[Limit], threshold: float | None) -> list[LimitResult]:
    if threshold is not None and not model.is_multilabel:
        raise InputError("A threshold is for one class against the rest.", option="positive", candidates=model.classes)
    figures = Overview(model, None if threshold is None else dict.fromkeys(model.classes, threshold)).figures
    known = [
        key
        for key in MulticlassResult.__annotations__
        if isinstance(figures[key], float) and not math.isnan(figures[key])
    ]
    if unknown := [limit.key for limit in limits if limit.key not in known]:
        raise InputError(
            f"{wording.quoted(unknown[0])} is no figure of all the classes together, which are {', '.join(known)}. "
            "Or pick one class.",
            option="positive",
            candidates=model.classes,
        )
    for limit in limits:
        require(limit.key, limit.level, -1, 1)
    return [limit_result(limit, figures[limit.key], vars(figures).get(f"{limit.key}_interval")) for limit in limits]


def _against(model: BinaryModel, baseline: BinaryModel, scope: str | None = None) -> BaselineResult:
    pairwise = Pairwise(model, baseline)
    a, b = pairwise.a, pairwise.b
    if a.hard or b.hard:
        # Yes-or-no answers have an area too: the mean of recall and specificity.
        a, b = (replace(one, scores=one.flags(one.starting_threshold).astype(float), hard=False) for one in (a, b))
        pairwise = Pairwise(a, b)
    p_value, interval = pairwise.auc_test
    if math.isnan(pairwise.auc_difference) and scope is None:
        raise InputError("A test against a baseline needs both classes in both files.")
    return BaselineResult(
        metric="Balanced accuracy" if model.hard or baseline.hard else "ROC AUC",
        scope=scope,
        value=a.roc_auc,
        baseline=b.roc_auc,
        difference_interval=interval,
        p_value=p_value,
        paired=pairwise.paired,
        is_worse=False,
    )


def _class_baseline(model: ClassModel, baseline: ClassModel) -> list[BaselineResult]:
    """Accuracy, where one answer a row can be paired. Otherwise each class against the rest."""
    overviews = [] if model.is_multilabel else on_shared_rows([Overview(model), Overview(baseline)])
    if overviews and (pair := accuracy_pairs(overviews)[0]).paired:
        value, old = (overview.figures.accuracy for overview in overviews)
        figures = {"metric": "Accuracy", "scope": None, "difference_interval": None, "paired": True, "is_worse": False}
        return [BaselineResult(**figures, value=value, baseline=old, p_value=pair.p_value)]  # type: ignore[arg-type]
    pairs = {name: (model.against_rest(name), baseline.against_rest(name)) for name in model.classes}
    if not (found := [_against(new, old, name) for name, (new, old) in pairs.items() if new and old]):
        raise InputError("The baseline has none of the model's classes.")
    return found


def _baseline_checks(model: Checked, baselines: Predictions[Any], among: int) -> list[BaselineResult]:
    """`among` is the number of models that are checked. The risk of a false failure is shared among all tests."""
    named = [one for one in baselines.models if one.name == model.name or len(baselines.models) == 1]
    if not named:
        cause = f"The baseline has several models, and none is called {wording.quoted(model.name)}."
        raise InputError(cause, option="scores", candidates=[one.name for one in baselines.models])
    if isinstance(model, BinaryModel) != isinstance(named[0], BinaryModel):
        raise InputError("The baseline is another kind of predictions.")
    found = [_against(model, named[0])] if isinstance(model, BinaryModel) else _class_baseline(model, named[0])
    adjusted = np.minimum(1, among * holm(np.array([one.p_value for one in found])))
    return [
        replace(one, p_value=float(p), is_worse=bool(one.value < one.baseline and p < LEVEL))
        for one, p in zip(found, adjusted, strict=True)
    ]


def _writer(found: BaselineResult) -> Callable[[float], str]:
    return wording.figure if found.metric == "ROC AUC" else wording.percent


def _on_baseline(found: Sequence[BaselineResult]) -> str:
    worst = min(found, key=lambda one: (not one.is_worse, np.nan_to_num(one.value - one.baseline, nan=1)))
    scope = f" for {wording.quoted(worst.scope)}" if worst.scope else ""
    verdict = "worse than the baseline" if worst.is_worse else "not worse than the baseline beyond chance"
    return (
        f"It is {verdict}: {in_sentence(worst.metric)}{scope} is {_writer(worst)(worst.value)} against "
        f"{_writer(worst)(worst.baseline)} ({wording.p_value(worst.p_value)}, "
        f"{'paired' if worst.paired else 'on other rows'})."
    )


def _baseline_table(found: Sequence[BaselineResult]) -> TextTable:
    rows = [
        [
            f"{one.scope}: {one.metric}" if one.scope else one.metric,
            *map(_writer(one), (one.baseline, one.value)),
            wording.span(one.difference_interval, _writer(one)),
            "WORSE" if one.is_worse else "not worse",
        ]
        for one in found
    ]
    return TextTable(["Against the baseline", "Baseline", "Found", "95% interval of the gap", "Result"], rows)


@dataclass(frozen=True)
class Gate:
    """With no `policy`, the `limits` are judged at `threshold`, or else at each model's starting one."""

    policy: Policy | None = None
    limits: tuple[Limit, ...] = ()
    threshold: float | None = None
    baseline: Predictions[Any] | None = None

    def _trial(self, model: Checked, part: str | None) -> Trial | None:
        if self.policy:
            return policy_trial(self.policy, model, part, self.limits)
        if isinstance(model, ClassModel):
            return None
        at = model.starting_threshold if self.threshold is None or model.hard else model.from_file_units(self.threshold)
        rule = Rule(direction=model.direction, overall=cutoff_of(model, at))
        return Trial(model, rule, Goal(limits=self.limits), Production(), part)

    def _checked(self, model: Checked, trial: Trial | None, among: int) -> CheckedModel:
        """One model against the limits and the baseline. `among` is the number of models that are checked."""
        if trial:
            checks = trial.checks
        else:
            assert isinstance(model, ClassModel)
            checks = _class_checks(model, self.limits, self.threshold)
        most = _MOST_UNSCORED + (self.policy.expected[0].unscored_share if self.policy else 0)
        if model.rows.unscored_share > most:
            checks = [limit_result(Limit(UNSCORED, "<=", most), model.rows.unscored_share, None), *checks]
        against = _baseline_checks(model, self.baseline, among) if self.baseline else []
        overall = trial.rule.overall if trial else None
        return CheckedModel(
            name=model.name,
            passed=all(check.met for check in checks) and not any(one.is_worse for one in against),
            rows=model.row_count,
            threshold=overall.threshold if overall else None,
            limits=checks,
            baseline=against,
            figures=trial.record() if trial else None,
        )

    def result(self, predictions: Predictions[Any]) -> CheckResult:
        if not (self.limits or self.baseline or self.policy):
            raise InputError(
                "There is nothing to check. Give a policy, a baseline, or a limit such as f1 >= 0.6.", option="require"
            )
        models, sentences, tables = [], [], list[TextTable]()
        for model in predictions.models:
            trial = self._trial(model, predictions.part)
            checked = self._checked(model, trial, len(predictions.models))
            models.append(checked)
            sentences.append(_verdict(checked, trial, predictions.part))
            if _counts_unscored(self.policy, model):
                sentences[-1] += " Rows with no score count as passed, since they would not be flagged."
            heading = model.name if predictions.models[1:] else "Limit"
            tables += [limits_table(checked.limits, heading)] if checked.limits else []
            tables += [_baseline_table(checked.baseline)] if checked.baseline else []
            tables += [segment_table(trial)] if trial and (trial.rule.by or trial.rule.labels) else []
        return CheckResult(
            task=predictions.task,
            label=getattr(predictions, "label", None),
            positive=getattr(predictions, "positive", None),
            part=predictions.part,
            notes=[note.with_option() for note in predictions.notes],
            models=models,
            passed=all(model.passed for model in models),
            sentences=[*sentences, *(note.text for note in predictions.notes if note.is_doubt)],
            tables=tables,
        )


def _verdict(model: CheckedModel, trial: Trial | None, part: str | None) -> str:
    rows = wording.plural(model.rows, "row") + (f" of {wording.quoted(part)}" if part else "")
    has_one = (
        trial and model.threshold is not None and not trial.rule.by and trial.goal and trial.goal.limits_at_threshold
    )
    at = f", at a threshold of {wording.exact(model.threshold or 0)}" if has_one else ""
    sentences = [f"{'Passed' if model.passed else 'Failed'}: {wording.quoted(model.name)} on {rows}{at}."]
    if model.limits:
        found = on_limits(model.limits)
        sentences += [found[0].upper() + found[1:], *([on_terms(trial), on_scaling(trial.production)] if trial else [])]
    elif trial and not model.baseline:
        done = outcome(trial.production.project(trial.counts), None, trial.production)
        sentences.append(f"The policy has no limits, so nothing can fail unless you require some. It {done}.")
    return " ".join(filter(None, [*sentences, _on_baseline(model.baseline) if model.baseline else ""]))
