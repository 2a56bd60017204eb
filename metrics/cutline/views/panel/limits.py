"""A goal's limits along the track: each one's figure at every stop, and the stretches where it is met."""

from dataclasses import dataclass

import numpy as np

from cutline.analysis.counting import Counter
from cutline.analysis.goal_sentences import phrase
from cutline.analysis.projection import Projector
from cutline.core.arrays import Array, run_starts
from cutline.core.goals import Goal
from cutline.core.metrics import Metric
from cutline.core.production import Production
from cutline.tasks.binary import BinaryModel
from cutline.views.panel.bands import Parts


@dataclass(frozen=True)
class Shading:
    """`stretches` are each a start and a length, in percent of the track."""

    text: str
    metric: Metric
    stretches: list[tuple[float, float]]


def add_limits(
    parts: Parts, model: BinaryModel, thresholds: Array, goal: Goal, production: Production
) -> list[Shading]:
    """Adds each limit's series to `parts`, and returns where on the track it is met.

    A budget of reviews is left out, since it depends on both handles.
    """
    counts, found = Projector(model, production, goal)(Counter(model).at(thresholds)), list[Shading]()
    for limit in (one for one in goal.limits_at_threshold if not one.key.startswith("reviewed")):
        key, is_met = f"limit_{len(found)}", np.broadcast_to(limit.allows(counts), thresholds.shape)
        for name, values in {key: limit.metric.of(counts), f"{key}_met": is_met}.items():
            if limit.is_of_passed and goal.review:
                parts.add(name, 0, values)
            else:
                parts.upper[name] = values
        starts = run_starts(is_met)
        edges = np.clip(100 * (np.append(starts, len(is_met)) - 0.5) / max(1, len(is_met) - 1), 0, 100)
        stretches = np.column_stack([edges[:-1], np.diff(edges)])[is_met[starts]]
        text = phrase(limit, production, has_bands=goal.review)
        found.append(Shading(text, limit.metric, list(map(tuple, stretches.tolist()))))
    return found
