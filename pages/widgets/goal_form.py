"""A goal, asked for as a sentence."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from cutline.analysis.data_check import metrics_for
from cutline.analysis.goal_options import in_usual_order
from cutline.analysis.goal_sentences import RELATIONS, describe, in_sentence
from cutline.analysis.rows import why_no_rows
from cutline.analysis.slices import slice_columns
from cutline.core.formula import MAX_LENGTH, named_metric
from cutline.core.goals import Costs, Goal, Limit
from cutline.core.metrics import METRICS, WORKLOADS, fbeta
from cutline.core.production import Production
from cutline.project.cut import can_have_bands
from cutline.tasks.binary import BinaryModel
from pages.state.dataset import Dataset, LiveCut
from pages.state.tabs import KEYS
from pages.widgets.controls import bound, button, kept, number_box, one_of, switch
from pages.widgets.text import words

_MOST_FORMULAS = 3
_HIDDEN: dict[str, Any] = {"label_visibility": "collapsed"}
_ANY = (-np.inf, np.inf)
# Each floor's label, its name in the sentence, and where it starts.
_FLOORS = {
    "recall": ("Catch at least (%)", "recall (the share of real cases that is caught)", 0.9),
    "precision": ("Flags that are right (%)", "precision (the share of flags that is right)", 0.8),
    "specificity": ("Correctly pass at least (%)", "specificity (the share of other cases that passes)", 0.95),
}
# An added limit starts as the first of these that the goal doesn't have yet.
_NEXT_LIMITS = {"precision": 0.6, "recall": 0.8, "flagged": 200, "specificity": 0.9, "npv": 0.97, "f1": 0.5}


def _line() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall")


@dataclass
class _Form:
    """Each clause draws its controls, and adds to the `fields` and the `limits` of the goal."""

    dataset: Dataset
    model: BinaryModel
    production: Production
    fields: dict[str, Any] = field(default_factory=dict)
    limits: list[Limit] = field(default_factory=list)

    def number(self, label: str, name: str, default: float, width: int = 80, **options: Any) -> float:
        return number_box(label, self.dataset, name, default, width=width, **_HIDDEN, **options) or 0.0

    def floor(self, key: str, opening: str, *, name: str | None = None, start: float | None = None) -> None:
        label, meaning, usual = _FLOORS[key]
        words(f"{opening} {meaning} at least")
        self.limits.append(Limit(key, ">=", self.number(label, name or key, start or usual, as_percent=True)))
        words("%")

    @property
    def period(self) -> str:
        return "a day" if self.production.volume else "among these cases"

    def lone_floor(self, key: str) -> None:
        added = {self.dataset.settings.get(f"limit {number}") for number in self.dataset.settings.get("limits", ())}
        is_alone = key == "recall" and added <= {"recall"}
        with _line():
            self.floor(key, "Get the best precision, with" if is_alone else "Catch the most, with")

    def budget(self) -> None:
        with _line():
            words("Catch the most (the best recall), with at most")
            box, units = st.container(width="content"), {"count": "alerts"}
            units |= {"share": "% of all cases flagged"} if self.model.sweep.has_true_negatives else {}
            unit = one_of("As", self.dataset, "budget unit", units, width=230, **_HIDDEN)
            words(self.period if unit == "count" else "")
            with box:
                if unit == "share":
                    share = self.number("Review at most (%)", "budget share", 0.02, as_percent=True)
                    self.fields["budget"] = min(share, 1 - 1e-14)
                else:
                    self.fields["budget"] = float(int(self.number("Review at most", "budget", 200, 100)))

    def costs(self, *, with_review: bool = False) -> None:
        dataset, model, costs = self.dataset, self.model, dict[str, Any]()
        columns = [one.name for one in slice_columns(model) if one.is_number and one is not model.rows.id]
        with _line():
            words("Get the lowest cost, where a false alarm costs")
            costs["fp"] = self.number("A false alarm costs", "cost fp", 1, 100)
            words("and a miss costs")
            box = st.container(width="content")
            if columns and not why_no_rows(model):
                offered = {"": "each"} | {name: f"× its {name}" for name in columns}
                costs["amount"] = (
                    one_of("Times the row’s own amount", dataset, "amount", offered, width=170, **_HIDDEN) or None
                )
            with box:
                # A multiple of an amount is another thing than a price, so each has a value of its own.
                name, start = ("cost times", 1) if costs.get("amount") else ("cost fn", 10)
                costs["fn"] = self.number("A miss costs", name, start, 100)
        with _line():
            words("A catch costs")
            costs["tp"] = self.number("A catch costs", "cost tp", 0, within=_ANY)
            if model.sweep.has_true_negatives:
                words("and a correct pass")
                costs["tn"] = self.number("A correct pass costs", "cost tn", 0, within=_ANY)
            if with_review:
                words("and a review")
                costs["review"] = self.number("A review costs", "cost review", 0.5)
            words("(a gain is negative), in")
            currency = kept(
                st.text_input, "Currency", dataset, "currency", "", placeholder="€, $, CHF", width=110, **_HIDDEN
            )
        if not model.hard:
            with _line():
                words("State the saving against today’s threshold of")
                usual = float(model.to_file_units(model.starting_threshold))
                costs["current_threshold"] = number_box(
                    "Today’s threshold", dataset.cut, "today", usual, is_optional=True, within=_ANY, width=90, **_HIDDEN
                )
        self.fields["costs"] = Costs(**costs, currency=currency.strip()[:12])

    def bands(self) -> None:
        dataset, ways = self.dataset, {"floors": "By floors", "costs": "By costs"}
        if switch("Set the bands", dataset, "bands by", ways, **_HIDDEN) == "costs":
            self.costs(with_review=True)
        else:
            with _line():
                words("Flag with")
                key = one_of(
                    "Flag by",
                    dataset,
                    "flag by",
                    {key: _FLOORS[key][1] for key in ("precision", "specificity")},
                    width=380,
                    **_HIDDEN,
                )
                words("at least")
                self.limits.append(
                    Limit(key, ">=", self.number(_FLOORS[key][0], key, _FLOORS[key][2], as_percent=True))
                )
                words("%")
            with _line():
                self.floor("recall", "and review enough to have", name="band recall", start=0.95)
        with _line():
            words("Review at most")
            most = number_box(
                "Most reviews",
                dataset,
                "reviews",
                None,
                is_optional=True,
                placeholder="any number",
                width=120,
                **_HIDDEN,
            )
            words("cases a day" if self.production.volume else "of these cases")
        self.fields |= {"review": True, "budget": most and float(int(most))}

    def metric(self) -> None:
        dataset = self.dataset
        offered = {"f1": METRICS["f1"], "fbeta": fbeta(dataset.beta)} | metrics_for(self.model)
        offered |= {metric.key: metric for metric in dataset.formulas}
        names = {
            key: "F-beta" if key == "fbeta" else dataset.words.term(metric.name) for key, metric in offered.items()
        }
        with _line():
            words("Get the best")
            key = one_of("Metric", dataset, "metric", names, width=230, **_HIDDEN)
            if key == "fbeta":
                words("where recall counts")
                self.number("Beta", "beta", 2, within=(0.1, 100))
                words("times as much as precision,")
            if offered[key].is_formula:
                rest = [metric.key for metric in dataset.formulas if metric.key != key]
                button("Remove", partial(dataset.settings.update, formulas=rest), "drop formula")
            words("or your own formula")
            add = partial(_add_formula, dataset)
            options = {"placeholder": "500*tp - 20*fp", "max_chars": MAX_LENGTH, "width": 260}
            bound(st.text_input, "Or your own formula", "", add, "formula", **options, **_HIDDEN)
        self.fields["maximize"] = f"f{dataset.beta:.10g}" if key == "fbeta" else key

    def added_limit(self, number: int) -> None:
        dataset, name = self.dataset, f"limit {number}"
        offered = metrics_for(self.model) | {"flagged": WORKLOADS["flagged"]}
        titles = {key: in_sentence(dataset.words.term(metric.name)) for key, metric in offered.items()}
        with _line():
            words("and")
            key = one_of("Limit on", dataset, name, titles, width=230, **_HIDDEN)
            metric = offered[key]
            usual = ">=" if metric.higher_is_better else "<="
            relation = one_of("Side", dataset, f"{name} {key} side", RELATIONS, default=usual, width=120, **_HIDDEN)
            start = _NEXT_LIMITS.get(key, 0.5 if metric.higher_is_better else 0.1)
            level = self.number("Level", f"{name} {key}", start, 100, as_percent=metric.is_share, within=metric.range)
            words("%" if metric.is_share else self.period if key == "flagged" else "")
            button("Remove", partial(_drop_limit, dataset, number), f"drop {name}", type="tertiary")
        is_budget = level >= 1 if key == "flagged" else key == "flagged_share" and 0 < level < 1
        if is_budget and relation == "<=" and "budget" not in self.fields:
            self.fields["budget"] = level
        else:
            self.limits.append(Limit(key, relation, level))

    def add_limit(self) -> None:
        taken = {limit.key for limit in self.limits} | ({"flagged"} if "budget" in self.fields else set())
        offered = [key for key in _NEXT_LIMITS if key == "flagged" or key in metrics_for(self.model)]
        number, settings = next(KEYS), self.dataset.settings
        settings[f"limit {number}"] = next((key for key in offered if key not in taken), "f1")
        settings["limits"] = [*settings.get("limits", ()), number]

    def guarantee(self) -> None:
        meaning = "A threshold that just reaches a floor here falls short on new data about half the time."
        if kept(st.checkbox, "Guarantee it on new data", self.dataset, "guarantee", False, help=meaning):
            words("with")
            self.fields["confidence"] = self.number(
                "With confidence (%)", "confidence", 0.95, as_percent=True, ends=False
            )
            words("% confidence")


def _drop_limit(dataset: Dataset, number: int) -> None:
    dataset.settings["limits"] = [other for other in dataset.settings["limits"] if other != number]


def _add_formula(dataset: Dataset, text: str) -> None:
    if text.strip():
        metric = named_metric(text)
        if metric.is_formula:
            earlier = [formula.key for formula in dataset.formulas if formula.key != metric.key]
            dataset.settings["formulas"] = [*earlier, metric.key][-_MOST_FORMULAS:]
        elif metric.key == "fbeta":
            dataset.settings["beta"] = float(metric.name[1:])
        dataset.settings["metric"] = metric.key


_KINDS: dict[str, tuple[str, Callable[[_Form], None]]] = {
    "recall": ("Catch enough", partial(_Form.lone_floor, key="recall")),
    "precision": ("Be right enough", partial(_Form.lone_floor, key="precision")),
    "specificity": ("Few false alarms", partial(_Form.lone_floor, key="specificity")),
    "budget": ("Keep to a review budget", _Form.budget),
    "cost": ("Lowest cost", _Form.costs),
    "metric": ("Best of a metric", _Form.metric),
    "bands": ("Three bands", _Form.bands),
}


def goal_form(dataset: Dataset, model: BinaryModel, production: Production) -> Goal:
    unfit = {"specificity": not model.sweep.has_true_negatives, "bands": not can_have_bands([model])}
    offered = {key: dataset.words.applied(text) for key, (text, _) in _KINDS.items() if not unfit.get(key)}
    saved: Goal | None = dataset.settings.get("saved goal")
    offered |= {"saved": "As it was saved"} if saved else {}
    kind = switch("What is the goal?", dataset, "goal", offered)
    if saved and kind == "saved":
        words(f"The goal is to {describe(saved, production)}.")
        return saved
    form = _Form(dataset, model, production)
    with st.container(gap="xsmall"):
        _KINDS[kind][1](form)
        for number in dataset.settings.get("limits", ()):
            form.added_limit(number)
        with st.container(horizontal=True, vertical_alignment="center"):
            button("Add a limit", form.add_limit, "add limit", type="tertiary", icon=":material/add:")
            if any(limit.is_guaranteed for limit in form.limits):
                form.guarantee()
    return Goal(**form.fields, limits=in_usual_order(form.limits))


def production_form(dataset: Dataset, model: BinaryModel, of_class: LiveCut | None) -> Production:
    """These are facts about one set of files, so they go when the files do. A share of real cases is `of_class`."""
    if not model.sweep.has_true_negatives:
        st.caption("Detections have no total number of cases, so they can’t be scaled to a day’s work.")
        return Production()
    optional: dict[str, Any] = {"default": None, "is_optional": True, "ends": False, "width": 175}
    volume = number_box(
        "Cases a day in production", dataset.cut_for_volume, "volume", placeholder="Optional", **optional
    )
    share = (
        number_box(
            "Real cases among them (%)",
            of_class,
            "prevalence",
            as_percent=True,
            placeholder="As in this data",
            **optional,
        )
        if of_class
        else None
    )
    return Production(share, volume)
