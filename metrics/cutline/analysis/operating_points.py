"""Thresholds at which models can be compared fairly."""

from collections.abc import Sequence

import numpy as np

from cutline import wording
from cutline.core.arrays import Array
from cutline.core.goals import ROUNDING
from cutline.core.parallel import thread_map
from cutline.core.sweep import Sweep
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


def _reaching_recall(sweep: Sweep, levels: Array) -> Array:
    """The first cut to reach each level. Failing that, the nearest."""
    cuts = sweep.corner_cuts
    return np.asarray(cuts.thresholds.take(cuts.counts.recall.searchsorted(levels - ROUNDING), mode="clip"))


def _keeping_precision(sweep: Sweep, levels: Array) -> Array:
    """The cut that catches the most at each level. Failing that, the most precise."""
    cuts = sweep.corner_cuts
    best_ahead = np.maximum.accumulate(np.nan_to_num(cuts.counts.precision, nan=-1)[::-1])[::-1]
    kept = (-best_ahead).searchsorted(ROUNDING - np.fmin(levels, best_ahead[0]), side="right")
    return np.asarray(cuts.thresholds[kept - 1])


def _flagging(sweep: Sweep, wanted: Array) -> Array:
    """The cut that flags nearest to each number. It bisects each class's scores, since merging them costs more."""
    enough = np.full(len(wanted), -np.inf)
    for scores in (tally.scores for tally in (sweep.positives, sweep.negatives) if len(tally.ranked)):
        low, high = np.zeros(len(wanted), dtype=np.intp), np.full(len(wanted), len(scores))
        while (low < high).any():
            middle = (low + high) // 2
            is_enough = (low < high) & (sweep.at(scores.take(middle, mode="clip")).flagged >= wanted)
            low, high = np.where(is_enough, middle + 1, low), np.where(is_enough, high, middle)
        enough = np.where(low > 0, np.maximum(enough, scores[low - 1]), enough)
    over, under = (np.abs(sweep.at(at).flagged - wanted) for at in (enough, sweep.just_above(enough)))
    return np.where(under <= over, sweep.just_above(enough), enough)


def _are_one_size(models: Sequence[BinaryModel]) -> bool:
    return len({model.sweep.at(np.inf).total for model in models}) == 1 or not models[0].sweep.has_true_negatives


def matched(model: BinaryModel, match: str, lead: BinaryModel, thresholds: Array) -> Array:
    """The thresholds at which `model` does what `lead` does at each of these. An undefined level flags nothing."""
    if model.hard:
        return np.full(len(thresholds), model.starting_threshold)
    if model is lead or match == "threshold":
        return model.exact_thresholds(model.from_file_units(lead.to_file_units(thresholds)))
    counts, sweep = lead.sweep.at(thresholds), model.sweep
    if match == "flagged":
        levels = counts.flagged if _are_one_size([lead, model]) else counts.flagged_share * sweep.at(np.inf).total
        found = _flagging(sweep, levels)
    else:
        levels, nothing = getattr(counts, match), _flagging(sweep, np.zeros(1))
        search = _reaching_recall if match == "recall" else _keeping_precision
        found = np.where(np.isnan(levels), nothing, search(sweep, levels) if sweep.positives.total else nothing)
    distinct, places = np.unique(found, return_inverse=True)
    return np.asarray(model.shown_thresholds(distinct)[places])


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
    counts = lead.sweep.at(threshold)
    if match != "threshold" and np.isnan(getattr(counts, match)):
        raise InputError(f"The {match} of {wording.quoted(lead.name)} is undefined at this threshold. Move it first.")
    thresholds = thread_map(lambda model: float(matched(model, match, lead, np.array([threshold]))[0]), models)
    if match == "threshold":
        return thresholds, f"All models are at the threshold {wording.exact(lead.to_file_units(threshold))}."
    flags = wording.count(counts.flagged) if _are_one_size(models) else wording.percent(counts.flagged_share)
    target = f"flagging {flags}" if match == "flagged" else f"a {match} of {wording.percent(getattr(counts, match))}"
    return thresholds, f"Each model is as near as it can get to {target}."
