"""The groups of rows where a model does clearly better or worse, and of which kind each difference is."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cutline import wording
from cutline.analysis.candidates import Candidates, candidates
from cutline.analysis.evaluation import auc_variance
from cutline.analysis.privacy import SMALLEST_SHARED, could_identify
from cutline.analysis.records import Finding
from cutline.analysis.subgroups import Subgroup, subgroups
from cutline.core.arrays import Array
from cutline.core.metrics import Counts
from cutline.core.parallel import thread_map
from cutline.core.stats.significance import fisher_p
from cutline.tasks.binary import BinaryModel

HEADINGS = {
    "weaknesses": "Weaknesses",
    "strengths": "Strengths",
    "base_rates": "More or fewer real cases, ranked as well",
}
# A group is ranked differently if its ROC AUC is this far from that of the rest, and beyond chance.
_AUC_GAP = 0.05


@dataclass(frozen=True)
class Findings:
    """Each list has the strongest first. `skipped` gives the reason for each column that was not searched."""

    weaknesses: list[Finding]
    strengths: list[Finding]
    base_rates: list[Finding]
    searched: list[str]
    skipped: dict[str, str]

    def coverage(self) -> str:
        """What an empty list of findings does and doesn't rule out."""
        reasons: dict[str, list[str]] = {}
        for name, reason in self.skipped.items():
            reasons.setdefault(reason, []).append(name)
        searched = (
            f"Searched, alone and in pairs: {wording.listing(self.searched, most=12)}."
            if self.searched
            else "No column could be searched."
        )
        return " ".join(
            [searched, *(f"Skipped {wording.listing(names)}: {reason}." for reason, names in reasons.items())]
        )


def why_no_findings(model: BinaryModel) -> str | None:
    return None if model.missed is None else "detections have no rows that describe the missed objects"


def _is_base_rate(
    model: BinaryModel, rows: Array, inside: Counts, outside: Counts, *, is_miss: bool, is_worse: bool
) -> bool:
    """A model that ranks a group as well as the rest, and is right to flag more or less of it, has no fault there."""
    side = 1 if is_miss != is_worse else -1
    shares = [one.positives / one.total for one in (inside, outside)]
    sizes = [model.effective_size.of(one).total for one in (inside, outside)]
    if side * (shares[0] - shares[1]) <= 0 or fisher_p(shares[0], sizes[0], shares[1], sizes[1]) > 0.01:
        return False
    # Of those that it passes, or of those that it flags, the share of real cases must lean the same way.
    here, there = (1 - one.npv if is_miss else one.precision for one in (inside, outside))
    if side * (here - there) < -0.25 * min(there, 1 - there):
        return False
    own, rest = (model.take(np.flatnonzero(mask)) for mask in (rows, ~rows))
    gap = (rest.roc_auc - own.roc_auc) * (1 if is_worse else -1)
    return not gap > max(_AUC_GAP, 2 * math.sqrt(max(0, auc_variance(own))))


def _sentence(group: Subgroup, inside: Counts, outside: Counts, *, is_miss: bool, is_base_rate: bool) -> str:
    where = " and ".join(
        f"{wording.quoted(one.columns[0])} is {wording.quoted(one.names[code])}" for one, code in group.parts
    )
    percent = wording.percent
    text = (
        f"it catches {percent(inside.recall)} of the {wording.plural(inside.positives, 'real case')}, against "
        f"{percent(outside.recall)}"
        if is_miss
        else f"it raises a false alarm on {percent(inside.false_positive_rate)} of the cases that should pass, against "
        f"{percent(outside.false_positive_rate)}"
    )
    shares = [percent(one.positives / one.total) for one in (inside, outside)]
    why = (
        f" That follows from the share of real cases, which is {shares[0]} there, against {shares[1]}."
        if is_base_rate
        else ""
    )
    return f"Where {where}, {text} elsewhere.{why}"


def _can_be_shared(model: BinaryModel, group: Subgroup, rows: Array, in_class: Array) -> bool:
    design = model.rows.design
    sides = [design.take(in_class & side) for side in (rows, ~rows)]
    sizes = [
        len(np.unique(one.groups)) if one.groups is not None else one.rows if one.counts is None else one.counts.sum()
        for one in sides
    ]
    columns = [model.rows.table[slicing.columns[0]] for slicing, _ in group.parts]
    return min(sizes) >= SMALLEST_SHARED and not any(map(could_identify, columns))


def findings(model: BinaryModel, threshold: float, tried: Candidates | None = None) -> Findings:
    """The chance that any of them is a fluke is under 5%. `tried` is the same at every threshold."""
    tried, flags = tried or candidates(model), model.flags(threshold)
    wrong, design, unit = flags != model.labels, model.rows.design, model.rows.unit
    classes = [model.labels, ~model.labels]
    found = thread_map(
        lambda rows: subgroups(rows, wrong, design, tried.slicings, unit.name if unit else None), classes
    )
    ranked = sorted(
        ((group, side) for side, held in enumerate(found) for group in held),
        key=lambda one: (not one[0].is_worse, -one[0].strength),
    )
    cells, seen = 2 * model.labels.view(np.int8) + flags, list[Array]()
    lists: dict[str, list[Finding]] = {key: [] for key in HEADINGS}
    for group, side in ranked:
        rows, is_miss = group.rows(), side == 0
        # Scores that are shifted for a group change both of its rates, which is one finding.
        if any(np.count_nonzero(rows & other) > 0.8 * np.count_nonzero(rows | other) for other in seen):
            continue
        seen.append(rows)
        tn, fp, fn, tp = np.bincount(4 * rows.view(np.int8) + cells, design.weights, 8).reshape(2, 4).T
        outside, inside = (Counts(tp, fp, fn, tn).pick(index) for index in (0, 1))
        is_base_rate = _is_base_rate(model, rows, inside, outside, is_miss=is_miss, is_worse=group.is_worse)
        conditions = [slicing.conditions[code] for slicing, code in group.parts]
        finding = Finding(
            column=", ".join(slicing.columns[0] for slicing, _ in group.parts),
            group=", ".join(slicing.names[code] for slicing, code in group.parts),
            kind="base_rate" if is_base_rate else "misses" if is_miss else "false_alarms",
            rows=int(np.count_nonzero(rows)),
            recall=float(inside.recall),
            false_positive_rate=float(inside.false_positive_rate),
            p_value=group.p_value,
            where=[text for one in conditions for text in one or ()] if all(conditions) else [],
            sentence=_sentence(group, inside, outside, is_miss=is_miss, is_base_rate=is_base_rate),
            can_be_shared=_can_be_shared(model, group, rows, classes[side]),
        )
        lists["base_rates" if is_base_rate else "weaknesses" if group.is_worse else "strengths"].append(finding)
    return Findings(**lists, searched=[column[0].columns[0] for column in tried.slicings], skipped=tried.skipped)


def shareable(found: Findings) -> tuple[Findings, int]:
    """Without those that could point to a person, and how many those are."""
    kept = {key: [one for one in getattr(found, key) if one.can_be_shared] for key in HEADINGS}
    return replace(found, **kept), sum(len(getattr(found, key)) - len(held) for key, held in kept.items())  # type: ignore[arg-type]
