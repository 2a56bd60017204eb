"""The public functions that ship a policy, and check it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Literal

from cutline.analysis.gate import Gate
from cutline.analysis.goal_options import limits_from
from cutline.analysis.results import CheckResult
from cutline.api.arrays import with_arrays
from cutline.api.plots import with_plots
from cutline.api.reading import Data, Names, Path, Role, Scores, Values, Where, as_class, files_from, load_data
from cutline.data.files import File
from cutline.data.options import Options
from cutline.data.predictions import Predictions
from cutline.data.table import Table
from cutline.errors import InputError
from cutline.formats.project_zip import is_project
from cutline.formats.writing import refuse_overwriting, save
from cutline.loading.inputs import as_list, load_or_ask, paths_in, tables_in
from cutline.policy.decisions import Decisions, decisions_for
from cutline.policy.export import exported
from cutline.policy.policy import Policy
from cutline.policy.replay import policy_predictions, with_policy_schema
from cutline.project.opening import names_a_project, project_from
from cutline.project.standing import subject_of
from cutline.tasks.classes import Multiclass
from cutline.wording import listing


def _load_policy(policy: Policy | Path, scores: Names) -> Policy:
    columns = as_list(scores)
    if columns[1:]:
        raise InputError("A policy is for one model, and so takes one column of scores.")
    opened = policy if isinstance(policy, Policy) else Policy.load(policy)
    return opened.with_score(columns[0]) if columns else opened


def _scored_tables(policy: Policy, data: Data) -> list[Table]:
    tables = [file.table for file in project_from({"data": data})[0].files]
    return [table for table in tables if policy.has_scores_in(table)] or tables


def apply(
    policy: Policy | Path, data: Data, output: Path | None = None, *, scores: Names = None, sheet: str | None = None
) -> Decisions:
    """The rows of `data`, which need no labels, with a `decision` for each. `output` is a CSV or a Parquet file.

    `scores` names the column of scores, where that is not the one that the policy was chosen on, and `sheet` that
    of a workbook.

    >>> import cutline
    >>> policy = cutline.choose([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], min_recall=1).policy
    >>> apply(policy, {"new": [0.3, 0.5]}, scores="new").to_frame()["decision"].tolist()
    ['pass', 'flag']
    """
    opened = _load_policy(policy, scores)
    if output is not None:
        refuse_overwriting(output, paths_in(policy, data))
        if PurePath(output).suffix.lower() not in ("", ".csv", ".txt", ".parquet", ".pq"):
            raise InputError(
                "Decisions are written as CSV or Parquet. End the name with .csv or .parquet.", file=str(output)
            )
    decisions = decisions_for(opened, _scored_tables(opened, data) if names_a_project(data) else tables_in(data, sheet))
    if output is None:
        return decisions
    save(output, decisions.to_bytes(str(output)))
    return replace(decisions, output=str(output))


def export(
    policy: Policy | Path, language: Literal["sql", "python"], *, scores: Names = None, positive: object = None
) -> str:
    """The policy as one SQL expression, or as a Python function `decide(row)`. Both decide as `apply` does.

    With a rule for each label, `positive` gives that of one label. `scores` names the column of scores.

    >>> import cutline
    >>> policy = cutline.choose([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], min_recall=1).policy
    >>> print(export(policy, "python", scores="risk"))  # doctest: +ELLIPSIS
    def decide(row):...
    """
    return exported(_load_policy(policy, scores), language, as_class(positive))


def _for_file(policy: Policy, file: File, scores: Names) -> Policy:
    """A baseline may still have its scores under their old name."""
    renamed = _load_policy(policy, scores)
    return policy if policy.has_scores_in(file.table) and not renamed.has_scores_in(file.table) else renamed


def _from_project(given: Mapping[str, Any], policy: Policy | None) -> Predictions[Any]:
    """Its data is read as it was saved. A policy that is for one of its models is checked on that one."""
    project = load_data(given)
    rows, choices = project.rows(), project.choices
    if policy is None:
        return rows if isinstance(rows, Multiclass) and not choices.for_one_class else subject_of(project, rows)
    policy = _load_policy(policy, given["scores"])
    named = [model for model in rows.models if model.name == policy.model]
    if not (named and getattr(named[0].rows.schema, "task", None) == policy.schema.task):
        project = project.with_policy(policy)
        rows = project.rows()
        named = [model for model in rows.models if project.is_read_by_policy(model)]
    if not named:
        raise InputError(f"The project has no data with {listing(policy.columns)}, which the policy needs.")
    return policy_predictions(policy, replace(rows, models=named))


def _predictions_to_check(given: Mapping[str, Any], policy: Policy | None) -> Predictions[Any]:
    if names_a_project(given["data"]):
        return _from_project(given, policy)
    files = files_from(given)
    if policy:
        read = [with_policy_schema(_for_file(policy, file, given["scores"]), file) for file in files]
        has_scores = [
            file.schema is None or _for_file(policy, file, given["scores"]).has_scores_in(file.table) for file in read
        ]
        # Beside a file that has the scores, one with none can give the labels.
        read = [
            one if has or not any(has_scores) else replace(file, options=Options(scores=()))
            for one, file, has in zip(read, files, has_scores, strict=True)
        ]
        return policy_predictions(policy, load_or_ask(read).predictions(given["on"]))
    found = load_or_ask(files).predictions(given["on"])
    is_whole = found.task in ("multiclass", "multilabel") and given["positive"] is None
    return found if is_whole else found.binary(as_class(given["positive"]))


def check(
    data: Data = None,
    y_score: Scores = None,
    *,
    y_true: Values | None = None,
    policy: Policy | Path | None = None,
    require: Names = None,
    baseline: Data = None,
    threshold: float | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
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
) -> CheckResult:
    """Whether labelled predictions pass. The result's `passed` says so, and `limits` in each model gives the figures.

    policy: its limits must be met at its own thresholds. The data is then read as the policy's was. A project
        is checked against its own, unless `threshold` is given.
    require: more limits, such as "roc_auc >= 0.8". With no policy, they are judged at `threshold`.
    baseline: earlier predictions, or beside `y_score` their scores. The model fails if it is worse beyond chance.

    >>> check([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], require="roc_auc >= 0.8").passed
    False
    """
    keywords = dict(locals())
    own = next(filter(is_project, as_list(data)), None) if threshold is None and y_score is None else None
    named = policy or own
    opened = None if named is None else _load_policy(named, None)
    given = with_arrays(keywords, opened)
    if opened and any(keywords[name] is not None for name in ("threshold", "lower", "classes", "model_column")):
        raise InputError("A policy has its own thresholds, direction, classes and model. Leave those options out.")
    if opened and opened.schema.task != "binary" and positive is not None:
        raise InputError("A policy says itself which classes it flags. Leave the class out.")
    limits, predictions = limits_from(given), _predictions_to_check(given, opened)
    before = {**given, "data": baseline} if y_score is None else {**keywords, "y_score": baseline}
    earlier = None if baseline is None else _predictions_to_check(with_arrays({**before, "test": None}, opened), opened)
    return with_plots(Gate(opened, limits, threshold, earlier).result(predictions), predictions)
