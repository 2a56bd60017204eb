"""From a rule that was tried on labelled rows to a policy that can be saved."""

import hashlib
import math
from dataclasses import replace

import numpy as np

from cutline.analysis.goal_sentences import describe
from cutline.analysis.trial import Trial
from cutline.data.predictions import Model, TableModel
from cutline.data.schema import Label, Output, Schema
from cutline.data.table import Origin
from cutline.errors import InputError
from cutline.policy.policy import Expected, Policy


def why_no_policy(model: Model) -> str | None:
    schema = model.rows.schema if isinstance(model, TableModel) else None
    if schema is None:
        return "A policy is for a table of predictions. For detections, use the threshold itself."
    if schema.task == "multilabel" and schema.outputs[0].form == "answer":
        return "These are lists of answers, so there are no thresholds to save."
    return None


def policy_for(fit: Trial, positive: str | None, test: Trial | None = None) -> Policy:
    """`fit` is on the rows that chose the rule."""
    if why := why_no_policy(fit.model):
        raise InputError(why)
    schema, trials = _schema_of(fit), [fit, *filter(None, [test])]
    if positive and schema.task != "binary":
        positive = next(
            (name for name in schema.outputs[0].classes if name.casefold() == positive.casefold()), positive
        )
    return Policy(
        model=fit.model.name,
        positive=schema.label.positive or positive,
        rule=fit.rule,
        purpose=describe(fit.goal, fit.production) if fit.goal else None,
        goal=fit.goal,
        production=fit.production,
        expected=tuple(map(_expected, trials)),
        data=tuple(dict.fromkeys(origin for trial in trials for origin in _origins(trial))),
        schema=schema,
    )


def _schema_of(fit: Trial) -> Schema:
    """The Schema for reading this one model from new data. For a summary, it describes the original rows."""
    rows, schema = fit.model.rows, fit.model.rows.schema
    assert schema
    first = int(rows.in_table(np.array([0]))[0])
    run = [(name, rows.table[name].text[first].as_py()) for name in schema.model_columns]
    if schema.is_summary:
        column, label = (
            run[0][1] if run else fit.model.name,
            Label("label", ("label",), classes=("0", "1"), positive="1"),
        )
        schema, run = Schema(task="binary", label=label, outputs=(Output(column, (column,)),), where=schema.where), []
    where = [condition for condition in schema.where if condition[0] not in schema.model_columns]
    lower = (schema.outputs[0].name,) if fit.rule.direction == "lower" else ()
    return replace(schema, lower=lower, where=(*where, *run))


def _expected(trial: Trial) -> Expected:
    counts = trial.counts
    precision, recall = (
        None if math.isnan(rate) else round(float(rate), 6) for rate in (counts.precision, counts.kept.recall)
    )
    return Expected(
        rows=trial.part or "all",
        cases=float(counts.total),
        tp=float(counts.tp),
        fp=float(counts.fp),
        fn=float(counts.fn),
        tn=float(counts.tn),
        reviewed=float(counts.reviewed.flagged),
        unscored_share=trial.model.rows.unscored_share,
        precision=precision,
        recall=recall,
        limits_met=trial.held if trial.checks else None,
    )


def _origins(trial: Trial) -> tuple[Origin, ...]:
    """A data frame has no bytes of its own, so its digest is that of the labels and the scores."""
    if origins := trial.model.rows.table.origins:
        return origins
    digest, arrays = hashlib.sha256(), [np.ascontiguousarray(one) for one in (trial.model.labels, trial.model.scores)]
    for values in arrays:
        digest.update(values.data)
    return (Origin(trial.model.rows.table.name, sum(values.nbytes for values in arrays), digest.hexdigest()),)
