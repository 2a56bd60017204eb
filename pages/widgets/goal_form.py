"""A goal, asked for in the client's words."""

import streamlit as st

from cutline.analysis.data_check import metrics_for
from cutline.analysis.rows import why_no_rows
from cutline.analysis.slices import slice_columns
from cutline.core.formula import MAX_LENGTH, named_metric
from cutline.core.goals import Budget, Goal, LowestCost, Maximize, MinPrecision, MinRecall, MinSpecificity, Production
from cutline.core.metrics import fbeta
from cutline.tasks.binary import BinaryModel
from pages.state.dataset import Dataset
from pages.widgets.controls import bound, kept, one_of, switch

_MOST_FORMULAS = 3
_WIDTH = 190


def _share(label: str, dataset: Dataset, name: str, default: float | None, **options: object) -> float | None:
    percent = kept(
        st.number_input,
        f"{label} (%)",
        dataset,
        name,
        default,
        min_value=0.0,
        max_value=100.0,
        step=1.0,
        format="%g",
        width=_WIDTH,
        **options,
    )
    # Through text, because 57 / 100 is not always the number nearest to 0.57.
    return None if percent is None else float(f"{percent:.10f}e-2")


def _amount(label: str, dataset: Dataset, name: str, default: float | None, **options: object) -> float | None:
    return kept(
        st.number_input, label, dataset, name, default, **{"step": 1.0, "format": "%g", "width": _WIDTH, **options}
    )


def _confidence(dataset: Dataset) -> float | None:
    meaning = "A threshold that just reaches the goal here falls short on new data about half the time."
    sure = kept(st.checkbox, "Guarantee it on new data", dataset, "guarantee", False, help=meaning)
    return _share("With confidence", dataset, "confidence", 95.0) if sure else None


def _recall(dataset: Dataset, _: BinaryModel) -> Goal:
    return MinRecall(_share("Catch at least", dataset, "recall", 90.0) or 0, _confidence(dataset))


def _precision(dataset: Dataset, _: BinaryModel) -> Goal:
    return MinPrecision(_share("Flags that are right", dataset, "precision", 80.0) or 0, _confidence(dataset))


def _specificity(dataset: Dataset, _: BinaryModel) -> Goal:
    meaning = "Specificity: of the cases that should pass, the share that does."
    level = _share("Correctly pass at least", dataset, "specificity", 95.0, help=meaning)
    return MinSpecificity(level or 0, _confidence(dataset))


def _budget(dataset: Dataset, model: BinaryModel) -> Goal:
    units = {"count": "A count", "share": "A share"}
    if model.sweep.has_true_negatives and switch("As", dataset, "budget unit", units) == "share":
        return Budget(min(_share("Review at most", dataset, "budget share", 2.0) or 0, 1 - 1e-14))
    period = "a day" if dataset.settings.get("volume") else "of these cases"
    return Budget(
        kept(
            st.number_input,
            "Review at most",
            dataset,
            "budget",
            200,
            min_value=0,
            width=_WIDTH,
            help=f"That is, {period}. For a daily budget, enter the cases a day.",
        )
    )


def _cost(dataset: Dataset, model: BinaryModel) -> Goal:
    costs = {
        "fn": _amount("A miss costs", dataset, "cost fn", 10.0, min_value=0.0, width=150),
        "fp": _amount("A false alarm costs", dataset, "cost fp", 1.0, min_value=0.0, width=150),
        "tp": _amount("A catch costs", dataset, "cost tp", 0.0, help="Enter a gain as a negative cost.", width=150),
    }
    if model.sweep.has_true_negatives:
        costs["tn"] = _amount("A correct pass costs", dataset, "cost tn", 0.0, width=150)
    columns = {
        column.name: column.name for column in slice_columns(model) if column.is_number and column is not model.rows.id
    }
    amount = None
    if columns and not why_no_rows(model):
        amount = one_of(
            "Times the row’s own amount",
            dataset,
            "amount",
            {"": "No", **columns},
            width=_WIDTH,
            help="A miss then costs its value in this column, times the cost of a miss.",
        )
    return LowestCost(**{key: cost or 0 for key, cost in costs.items()}, amount=amount or None)


def _metric(dataset: Dataset, model: BinaryModel) -> Goal:
    def add(text: str) -> None:
        if text.strip():
            metric = named_metric(text)
            if metric.is_formula:
                earlier = [formula.key for formula in dataset.formulas if formula.key != metric.key]
                dataset.settings["formulas"] = [*earlier, metric.key][-_MOST_FORMULAS:]
            elif metric.key == "fbeta":
                dataset.settings["beta"] = float(metric.name[1:])
            dataset.settings["metric"] = metric.key

    offered = (
        {"f1": metrics_for(model)["f1"], "fbeta": fbeta(dataset.beta)}
        | metrics_for(model)
        | {metric.key: metric for metric in dataset.formulas}
    )
    names = {key: "F-beta" if key == "fbeta" else metric.name for key, metric in offered.items()}
    key = one_of("Metric", dataset, "metric", names, width=230)
    if key == "fbeta":
        _amount(
            "Beta",
            dataset,
            "beta",
            2.0,
            min_value=0.1,
            max_value=100.0,
            step=0.5,
            width=130,
            help="How many times as much recall counts as precision.",
        )
    if offered[key].is_formula:
        rest = [metric.key for metric in dataset.formulas if metric.key != key]
        st.button("Remove", on_click=dataset.settings.update, kwargs={"formulas": rest})
    with st.container(width=300):
        bound(
            st.text_input,
            "Or your own formula",
            "",
            add,
            "formula",
            placeholder="500*tp - 20*fp",
            max_chars=MAX_LENGTH,
            help="Arithmetic on tp, fp, fn, tn and metrics such as recall. Higher counts as better.",
        )
    return Maximize(offered[key])


_GOALS = {
    "recall": ("Catch enough", _recall),
    "precision": ("Be right enough", _precision),
    "specificity": ("Few false alarms", _specificity),
    "budget": ("Keep to a review budget", _budget),
    "cost": ("Lowest cost", _cost),
    "metric": ("Best of a metric", _metric),
}


def goal_form(dataset: Dataset, model: BinaryModel) -> Goal:
    offered = {key: text for key, (text, _) in _GOALS.items() if model.sweep.has_true_negatives or key != "specificity"}
    kind = switch("What is the goal?", dataset, "goal", offered)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        return _GOALS[kind][1](dataset, model)


def production_form(dataset: Dataset, model: BinaryModel) -> Production:
    if not model.sweep.has_true_negatives:
        st.caption("Detections have no total number of cases, so they can’t be scaled to a day’s work.")
        return Production()
    volume = _amount(
        "Cases a day in production",
        dataset,
        "volume",
        None,
        min_value=0.0,
        step=100.0,
        placeholder="Optional",
        format="%.0f",
    )
    share = _share("Real cases among them", dataset, "prevalence", None, placeholder="As in this data")
    return Production(share, volume)
