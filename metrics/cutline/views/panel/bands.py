"""The panel's figures that depend on both handles, or on costs.

A table of every pair of stops would be too large. So each figure is the sum of two parts, one for each handle, or
else the quotient of two such figures.
"""

from dataclasses import dataclass, field
from typing import Any

from cutline.analysis.counting import Counter
from cutline.analysis.projection import Projector
from cutline.core.arrays import Array
from cutline.core.goals import Costs
from cutline.core.metrics import Counts
from cutline.core.production import Production
from cutline.tasks.binary import BinaryModel

QUOTIENTS = {"reviewed_rate": ("reviewed_positives", "reviewed")}


@dataclass
class Parts:
    """Series by the threshold's stop, and by the stop of the review band's lower edge."""

    upper: dict[str, Any] = field(default_factory=dict)
    lower: dict[str, Any] = field(default_factory=dict)

    def add(self, key: str, upper: Any, lower: Any) -> None:
        self.upper[key], self.lower[key] = upper, lower


def add_bands(parts: Parts, model: BinaryModel, counts: Counts, production: Production) -> None:
    passed = counts.total - counts.flagged
    between = {"reviewed": counts.flagged, "reviewed_positives": counts.tp, "reviewed_share": counts.flagged_share}
    below = {"passed": passed, "passed_positives": counts.fn, "passed_share": 1 - counts.flagged_share}
    below["passed_rate"] = 1 - counts.npv
    if production.volume:
        daily = Projector(model, production)(counts).flagged
        parts.upper["flagged_a_day"] = between["reviewed_a_day"] = daily
        below["passed_a_day"] = production.volume - daily
    for key, values in between.items():
        parts.add(key, -values, values)
    for key, values in below.items():
        parts.add(key, 0, values)


def add_money(parts: Parts, model: BinaryModel, thresholds: Array, costs: Costs, production: Production) -> None:
    counter, project = Counter(model, costs), Projector(model, production)
    counts = project(counter.at(thresholds))
    upper, lower = costs.upper_part(counts), costs.lower_part(counts)
    parts.add("cost", upper, lower)
    parts.add("saving", costs.of(production.project(counter.flagging_nothing())) - upper, -lower)
    if costs.current_threshold is not None:
        today = model.starting_threshold if model.hard else model.from_file_units(costs.current_threshold)
        parts.add("saving_today", costs.of(project(counter.at(model.exact_threshold(today)))) - upper, -lower)
