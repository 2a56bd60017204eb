"""Thresholds at which models can be compared fairly."""

from collections.abc import Sequence

import numpy as np

from cutline import wording
from cutline.core.goals import Goal, Limit
from cutline.core.parallel import side_by_side
from cutline.core.search import Search, best_of
from cutline.errors import InputError
from cutline.tasks.binary import BinaryModel

MATCHES = {
    "threshold": "Same threshold",
    "recall": "Same recall",
    "precision": "Same precision",
    "flagged": "Same number flagged",
    "own": "Each model’s own",
}


def share_a_scale(models: Sequence[BinaryModel]) -> bool:
    """Whether one threshold means about the same for all of them."""
    return len({(model.direction, model.scale, model.starting_threshold) for model in models if not model.hard}) <= 1


def fair_match(models: Sequence[BinaryModel]) -> str:
    return "threshold" if share_a_scale(models) else "flagged"


def matched_thresholds(
    models: Sequence[BinaryModel], match: str, lead: BinaryModel, threshold: float
) -> tuple[list[float], str]:
    """Each model's threshold that does what `lead` does at `threshold`, and a sentence that says so."""
    if match not in MATCHES:
        raise InputError(
            f"There is no way to match on {wording.quoted(match)}.", option="match", candidates=list(MATCHES)
        )
    if match == "own":
        return [model.starting_threshold for model in models], "Each model is at its own threshold."
    if match == "threshold":
        shared = lead.to_file_units(threshold)
        thresholds = [
            one.starting_threshold if one.hard else one.exact_threshold(one.from_file_units(shared)) for one in models
        ]
        return thresholds, f"All models are at the threshold {wording.exact(shared)}."
    counts = lead.sweep.at(threshold)
    level = getattr(counts, match)
    if np.isnan(level):
        raise InputError(f"The {match} of {wording.quoted(lead.name)} is undefined at this threshold. Move it first.")
    same_size = len({model.sweep.at(np.inf).total for model in models}) == 1 or not lead.sweep.has_true_negatives

    def threshold_of(model: BinaryModel) -> float:
        if model is lead or model.hard:
            return threshold if model is lead else model.starting_threshold
        cuts = model.sweep.cuts
        if match == "flagged":
            wanted = level if same_size else counts.flagged_share * cuts.counts.total[0]
            return model.shown_threshold(cuts.thresholds[np.abs(cuts.counts.flagged - wanted).argmin()])
        limit = Limit(match, ">=", level)
        # The first cut to reach a recall, or the last to keep a precision. Failing that, the nearest.
        merit = (
            np.where(limit.allows(cuts.counts), -cuts.counts.flagged, -np.inf)
            if match == "recall"
            else Search(Goal(limits=(limit,))).merit(cuts.counts)
        )
        merit = merit if np.isfinite(merit).any() else np.nan_to_num(getattr(cuts.counts, match), nan=-1)
        return model.shown_threshold(cuts.thresholds[int(best_of(merit))])

    target = {
        "recall": f"a recall of {wording.percent(level)}",
        "precision": f"a precision of {wording.percent(level)}",
        "flagged": f"flagging {wording.count(level) if same_size else wording.percent(counts.flagged_share)}",
    }[match]
    return side_by_side(threshold_of, models), f"Each model is as near as it can get to {target}."
