"""The live panel: its HTML, and every number at every stop. panel.js only looks a stop up and paints it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cutline.analysis.groups import GAP_ADJECTIVES, GAPS, RATES
from cutline.analysis.operating_points import matched
from cutline.analysis.pairwise import SIGNIFICANCE_PHRASES
from cutline.core.arrays import Array
from cutline.core.metrics import HEADLINE, MAIN_AREAS, METRICS, Counts
from cutline.core.parallel import thread_map
from cutline.tasks.binary import BinaryModel
from cutline.views import palette
from cutline.views.charts.cards import chart_payload, packed, script_json
from cutline.views.charts.common import Figure, plain
from cutline.views.charts.matrices import RATES_OF_CELLS, live_matrix
from cutline.views.markup import render
from cutline.views.panel import figures
from cutline.views.panel.bands import QUOTIENTS, Parts, add_bands, add_money
from cutline.views.panel.groups import group_series
from cutline.views.panel.limits import add_limits
from cutline.views.panel.look import Look
from cutline.views.panel.series import icon_series, measures_for, plain_series, whisker_series
from cutline.views.panel.track import stops_for, track

MOST_MODELS = 20
MOST_BYTES = 6_000_000
_MOST_STOPS = 2400
# Upper estimates of the payload's bytes for one model: for its curves and track, and for its figures at one stop.
_CURVE_BYTES, _STOP_BYTES = 65_000, 245
# What bands and costs can add to a stop.
_MORE_STOP_BYTES = 235

Thresholds = Mapping[BinaryModel, float]


def shown_models(models: Sequence[BinaryModel], focus: BinaryModel, most: int = MOST_MODELS) -> tuple[BinaryModel, ...]:
    first = tuple(models[:most])
    return first if focus in first else (*first[:-1], focus)


def with_distinct_colours(ranked: Sequence[BinaryModel]) -> list[BinaryModel]:
    """The models, recoloured by rank if two of the best would otherwise share a colour."""
    first = ranked[: len(palette.MODELS)]
    if len({palette.colour(model.colour) for model in first}) == len(first):
        return list(ranked)
    return [model.renamed(model.name, rank) for rank, model in enumerate(ranked)]


class Panel:
    """Stops and curves are worked out once. With `shared`, one slider moves all the models.

    `match` is a model and a key of MATCHES. The slider then moves that model, and the others match it, such as in
    recall. Only the models in `drawn` get curves and a track. Unless it `is_plain`, bytes are kept for bands and costs.
    """

    def __init__(
        self,
        models: Sequence[BinaryModel],
        *,
        shared: bool,
        match: tuple[BinaryModel, str] | None = None,
        drawn: Sequence[BinaryModel] | None = None,
        most_bytes: int = MOST_BYTES,
        is_plain: bool = True,
    ) -> None:
        self.models, self.match = models, match
        self.drawn = {models.index(model): model for model in drawn or models}
        self.groups = [list(models)] if shared or match else [[model] for model in models]
        stop_bytes = _STOP_BYTES if is_plain else _STOP_BYTES + _MORE_STOP_BYTES
        room = (most_bytes - _CURVE_BYTES * len(self.drawn)) // len(models)
        self._most_stops = min(_MOST_STOPS, room // stop_bytes)
        self._curves: dict[object, dict[str, Any]] = {}

    @cached_property
    def _stops(self) -> list[Array]:
        groups = [[self.match[0]]] if self.match else self.groups
        return thread_map(lambda group: stops_for(group, self._most_stops), groups)

    def _axes(
        self, thresholds: Thresholds, edges: Thresholds, focus: BinaryModel, look: Look
    ) -> list[tuple[Array, int, int]]:
        """For each slider: its stops, and those of the threshold and of the review band's lower edge."""
        axes = []
        for group, stops in zip(self.groups, self._stops, strict=True):
            scored = (model for model in (focus, *group) if model in group and not model.hard)
            lead = self.match[0] if self.match else next(scored, group[0])
            if look.pictures:
                stops = lead.shown_thresholds(lead.sweep.cuts.thresholds)
            advised = [look.recommended[one.name] for one in group if one.name in look.recommended]
            axis = np.unique([*stops, *advised, thresholds[lead], edges[lead]])
            axes.append((axis, int(axis.searchsorted(thresholds[lead])), int(axis.searchsorted(edges[lead]))))
        return axes

    def _thresholds(self, model: BinaryModel, axis: Array) -> Array:
        lead, match = self.match or (model, "threshold")
        return matched(model, match, lead, axis)

    def _series(self, model: BinaryModel, exact: Array, counts: Counts, look: Look, *, has_bands: bool) -> Parts:
        metrics, areas = measures_for(model, look)
        found = Parts({"threshold": model.to_file_units(exact), **plain_series(model, counts, metrics)})
        found.upper |= {key: model.area(key, look.max_fpr) for key in areas}
        if "icons" in look.parts(self.models):
            found.upper |= icon_series(counts)
        if has_bands:
            found.add("review_from", 0, found.upper["threshold"])
            add_bands(found, model, counts, look.production)
        if look.groups:
            found.upper |= group_series(look.groups, exact)
        if look.costs:
            add_money(found, model, exact, look.costs, look.production)
        for row in (row for row in look.leaderboard if row["name"] == model.name):
            found.upper |= whisker_series(model, counts)
            for key in MAIN_AREAS:
                found.upper[f"{key}_low"], found.upper[f"{key}_high"] = row[f"{key}_interval"] or (np.nan, np.nan)
        return found

    def _charts(self, look: Look, others: dict[str, Figure]) -> dict[str, dict[str, Any]]:
        charts = {name: chart_payload(figure, look.words) for name, figure in others.items()}
        for part in {"pr", "roc"}.intersection(look.parts(self.models)):
            if (key := (part, look.words, look.confidence_bands)) not in self._curves:
                self._curves[key] = chart_payload(figures.curve(part, self.drawn, look), look.words)
            charts[part] = self._curves[key]
        return {
            name: one | dict(zip("xy", figures.MARKED_AT.get(name, ()), strict=False)) for name, one in charts.items()
        }

    def payload(
        self,
        thresholds: Thresholds,
        focus: BinaryModel,
        look: Look,
        review_from: Thresholds | None = None,
        *,
        everyone: Sequence[BinaryModel] = (),
        plotly: str | None = None,
    ) -> str:
        """JSON for panel.js. With `review_from`, it has three bands.

        Its picker offers `everyone`, and `plotly` is that library's address, unless the page holds it.
        """
        words, parts, (metrics, areas) = look.words, look.parts(self.models), measures_for(focus, look)
        axes = self._axes(thresholds, review_from or thresholds, focus, look)
        sides = ("Right answers", "Wrong answers") if "answers" in parts else (words.present, words.absent)
        models, tracks, limits, advice = [], {}, [], None
        for place, model in enumerate(self.models):
            index = place if len(axes) > 1 else 0
            axis = axes[index][0]
            counts = model.sweep.at(exact := self._thresholds(model, axis))
            found = self._series(model, exact, counts, look, has_bands=bool(review_from))
            if look.goal:
                limits = add_limits(found, model, exact, look.goal, look.production)
            if (advised := look.recommended.get(model.name)) is not None:
                advice = 100 * axis.searchsorted(advised) / max(1, len(axis) - 1), model.to_file_units(advised)
            if model is self.match[0] if self.match else place in self.drawn:
                tracks[place] = track(axis, counts, model.sign)
            series, lower = ({key: packed(values) for key, values in one.items()} for one in (found.upper, found.lower))
            name = plain(words.short(model.name), 60)
            models.append({"name": name, "axis": index, "sign": model.sign, "series": series, "lower": lower})
        others = {f"track {place}": figures.scores(one, sides) for place, one in tracks.items()}
        others["matrix"] = live_matrix(words, has_negatives=focus.sweep.has_true_negatives)
        others["matrix"]["caption"] = figures.AT_THRESHOLD
        others |= {"tradeoff": figures.tradeoff(metrics)} if "tradeoff" in parts else {}
        others |= {"coverage": figures.coverage(self.drawn, words)} if "coverage" in parts else {}
        values = {
            "models": self.models,
            "everyone": everyone or self.models,
            "drawn": self.drawn,
            "match": self.match,
            "parts": parts,
            "look": look,
            "words": words,
            "metrics": metrics,
            "areas": areas,
            "tracks": tracks,
            "sides": sides,
            "limits": limits,
            "advice": advice,
            "columns": [key for key in metrics if key in HEADLINE or key.startswith("formula_")],
            "own_thresholds": len(axes) > 1 or bool(self.match) or any(model.is_summary for model in self.models),
            "has_bands": bool(review_from),
            "has_negatives": focus.sweep.has_true_negatives,
            "cell_rates": RATES_OF_CELLS,
        }
        has_strip = "strip" in parts
        about_groups = {
            "group_rates": RATES,
            "gap_names": [METRICS[key].name.lower() for key in GAPS],
            "chance": SIGNIFICANCE_PHRASES,
            "which": GAP_ADJECTIVES,
        }
        data = {
            "html": render("strip.html" if has_strip else "panel.html", **values),
            "body": render(f"{look.layout}.html", **values, **about_groups)
            if has_strip and look.layout != "strip"
            else "",
            "axes": [packed(axis) for axis, _, _ in axes],
            "models": models,
            "is_matched": bool(self.match),
            "quotients": QUOTIENTS,
            "charts": self._charts(look, others),
            "sheets": {"models": figures.models_sheet(self.models, metrics | areas, look)}
            | ({"groups": figures.groups_sheet(look.groups, words)} if look.groups else {}),
            "plotly": plotly,
            "view": {
                "at": [one[1] for one in axes],
                "low": [one[2] for one in axes],
                "focus": self.models.index(focus),
            },
        }
        return script_json(data)
