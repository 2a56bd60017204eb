"""The live panel: its HTML, and every number at every stop. panel.js only looks a stop up and paints it."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cutline.analysis.data_check import metrics_for
from cutline.analysis.groups import CHANCE, GAPS, RATES, Groups
from cutline.core.arrays import Array
from cutline.core.goals import Costs
from cutline.core.lazy import cached_property
from cutline.core.metrics import HEADLINE, METRICS, OUTCOMES, Counts, Metric, fbeta
from cutline.core.parallel import side_by_side
from cutline.core.production import Production
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts import common as charts
from cutline.views.charts.common import Figure
from cutline.views.charts.curves import precision_recall_chart, roc_chart
from cutline.views.markup import render
from cutline.views.panel.bands import QUOTIENTS, Parts, add_bands, add_money
from cutline.views.panel.groups import group_series
from cutline.views.panel.track import stops_for, track
from cutline.views.words import Words

MOST_MODELS = 20
MOST_BYTES = 6_000_000
_MOST_STOPS = 2400
# The curves of one model and its figures at one stop, as text, at most.
_CURVE_BYTES, _STOP_BYTES = 55_000, 225
# What bands and costs can add to a stop.
_MORE_STOP_BYTES = 235

Thresholds = Mapping[BinaryModel, float]

LAYOUTS = {
    "explore": ("sentence", "slider", "matrix", "pr", "roc", "table", "tradeoff", "metrics"),
    "present": ("sentence", "slider", "matrix", "icons"),
    "groups": ("sentence", "slider", "groups"),
    "coverage": ("answers", "slider", "coverage"),
    "digits": ("fractions", "slider", "matrix"),
    "curves": ("rates", "slider", "roc", "pr"),
    "rivals": ("sentence", "slider", "roc", "table"),
}


@dataclass(frozen=True)
class Look:
    """`pictures` are each row's image, to stand along the track. With `editable`, a server is listening."""

    layout: str = "explore"
    words: Words = field(default_factory=Words)
    beta: float = 2.0
    formulas: tuple[Metric, ...] = ()
    pictures: tuple[str, ...] = ()
    editable: bool = False
    groups: Groups | None = None
    costs: Costs | None = None
    production: Production = field(default_factory=Production)


def shown_models(models: Sequence[BinaryModel], focus: BinaryModel) -> tuple[BinaryModel, ...]:
    first = tuple(models[:MOST_MODELS])
    return first if focus in first else (*first[:-1], focus)


class Panel:
    """Stops and curves are worked out once. With `shared`, one slider moves all the models.

    Unless it `is_plain`, room is left for bands and costs.
    """

    def __init__(
        self, models: Sequence[BinaryModel], *, shared: bool, most_bytes: int = MOST_BYTES, is_plain: bool = True
    ) -> None:
        self.models = models
        self.groups = [list(models)] if shared else [[model] for model in models]
        stop_bytes = _STOP_BYTES if is_plain else _STOP_BYTES + _MORE_STOP_BYTES
        self._most_stops = min(_MOST_STOPS, (most_bytes // len(models) - _CURVE_BYTES) // stop_bytes)

    @cached_property
    def _stops(self) -> list[Array]:
        return side_by_side(lambda group: stops_for(group, self._most_stops), self.groups)

    @cached_property
    def _curves(self) -> dict[str, dict[str, Any]]:
        return {
            "pr": _live(precision_recall_chart(self.models), "recall", "precision"),
            "roc": _live(roc_chart(self.models), "false_positive_rate", "recall"),
        }

    def payload(
        self, thresholds: Thresholds, focus: BinaryModel, look: Look, review_from: Thresholds | None = None
    ) -> str:
        """JSON for panel.js, safe to stand inside a script element. With `review_from`, it has three bands."""
        metrics = metrics_for(focus) | {"fbeta": fbeta(look.beta)}
        metrics |= {f"formula_{index}": metric for index, metric in enumerate(look.formulas)}
        parts = _parts(look.layout, self.models)
        axes, at, low, models, tracks = [], [], [], [], []
        for group, stops in zip(self.groups, self._stops, strict=True):
            lead = next((model for model in (focus, *group) if model in group and not model.hard), group[0])
            current, edge = thresholds[lead], (review_from or thresholds)[lead]
            if look.pictures:
                stops = group[0].shown_thresholds(group[0].sweep.cuts.thresholds)
            axes.append(np.unique([*stops, current, edge]))
            at.append(int(axes[-1].searchsorted(current)))
            low.append(int(axes[-1].searchsorted(edge)))
            for model in group:
                exact = (
                    np.full(len(axes[-1]), model.starting_threshold) if model.hard else model.exact_thresholds(axes[-1])
                )
                counts = model.sweep.at(exact)
                found = Parts(
                    {"threshold": model.to_file_units(exact), **_series(model, counts, metrics, icons="icons" in parts)}
                )
                if review_from:
                    found.add("review_from", 0, found.upper["threshold"])
                    add_bands(found, model, counts, look.production)
                if look.groups:
                    found.upper |= group_series(look.groups, exact)
                if look.costs:
                    add_money(found, model, exact, look.costs, look.production)
                series, lower = (
                    {key: _packed(values) for key, values in one.items()} for one in (found.upper, found.lower)
                )
                models.append({"axis": len(axes) - 1, "sign": model.sign, "series": series, "lower": lower})
                tracks.append(track(axes[-1], counts, model.sign))
        figures = {part: self._chart(part, metrics) for part in parts if part in ("pr", "roc", "tradeoff", "coverage")}
        columns = [key for key in metrics if key in HEADLINE or key.startswith("formula_")]
        own_thresholds = len(axes) > 1 or any(model.is_summary for model in self.models)
        html = render(
            "panel.html",
            models=self.models,
            parts=parts,
            look=look,
            metrics=metrics,
            tracks=tracks,
            columns=columns,
            own_thresholds=own_thresholds,
            has_bands=bool(review_from),
            group_rates=RATES,
            gap_names=[METRICS[key].name.lower() for key in GAPS],
            chance=CHANCE,
        )
        data = {
            "html": html,
            "axes": list(map(_packed, axes)),
            "models": models,
            "quotients": QUOTIENTS,
            "charts": figures,
            "config": charts.CONFIG,
        }
        data["view"] = {"at": at, "low": low, "focus": self.models.index(focus)}
        return json.dumps(data, default=_typed_array, separators=(",", ":")).replace("<", "\\u003c")

    def _chart(self, part: str, metrics: Mapping[str, Metric]) -> dict[str, Any]:
        """A trace whose `meta` names series is filled from them, for its own model or else the one in focus."""
        if part == "tradeoff":
            traces = [
                charts.line(metrics[key].name, colour, [], [], shape="vh", meta={"x": "threshold", "y": key})
                for key, colour in zip(("precision", "recall", "fbeta"), palette.METRICS.values(), strict=True)
            ]
            return _live(charts.figure(traces, charts.axis("Threshold"), charts.share_axis("")), "threshold", None)
        if part == "coverage":
            traces = [
                charts.model_line(model, [], [], meta={"x": "flagged_share", "y": "precision", "model": index})
                for index, model in enumerate(self.models)
            ]
            accuracy = charts.axis("Accuracy of the answers", tickformat=".1~%")
            return _live(
                charts.figure(traces, charts.share_axis("Share answered"), accuracy), "flagged_share", "precision"
            )
        return self._curves[part]


def _parts(layout: str, models: Sequence[BinaryModel]) -> list[str]:
    left_out = set() if models[0].sweep.has_true_negatives else {"roc", "icons"}
    if all(model.hard for model in models):
        left_out |= {"slider", "pr", "roc", "tradeoff"}
    return [part for part in LAYOUTS[layout] if part not in left_out]


def _series(model: BinaryModel, counts: Counts, metrics: Mapping[str, Metric], *, icons: bool) -> dict[str, Any]:
    """A figure that is the same at every stop is sent once."""
    series = {key: getattr(counts, key) for key in (*OUTCOMES, "flagged")}
    series |= {key: metric.of(counts) for key, metric in metrics.items()}
    nothing = model.sweep.counts(0, 0)
    series |= {key: getattr(nothing, key) for key in ("positives", "negatives", "total")}
    series |= {"accuracy_flagging_nothing": nothing.accuracy, "miss_rate": 1 - counts.recall}
    series |= {"positive_share": 1 - nothing.accuracy, "roc_auc": model.roc_auc}
    series["average_precision"] = model.average_precision
    if icons:
        ends = np.round(1000 * np.cumsum([series[key] for key in OUTCOMES], axis=0) / nothing.total)
        series |= {
            f"{key}_per_1000": size for key, size in zip(OUTCOMES, np.diff(ends, axis=0, prepend=0), strict=True)
        }
    return series


def _live(figure: Figure, x: str, y: str | None) -> dict[str, Any]:
    """A chart with the series that place each model's marker. With no `y`, the marker is an upright line."""
    return {"data": figure["data"], "layout": figure["layout"] | {"showlegend": y is None}, "x": x, "y": y}


def _packed(values: Any, kind: str = "<f8") -> str:
    return base64.b64encode(np.asarray(values, dtype=kind).tobytes()).decode()


def _typed_array(values: Array) -> dict[str, str]:
    return {"dtype": "f4", "bdata": _packed(values, "<f4")}
