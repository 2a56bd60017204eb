"""A model within groups of its rows: each group's rates with their intervals, and the gaps between groups."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.pairwise import LEVEL, SIGNIFICANCE_PHRASES
from cutline.analysis.records import Gaps, GroupResult, count_figures
from cutline.analysis.slices import Slicing
from cutline.analysis.text_table import TableColumn, TextTable
from cutline.analysis.trial import in_groups
from cutline.core.arrays import Array, Values, ratio
from cutline.core.metrics import METRICS, Counts
from cutline.core.parallel import thread_map
from cutline.core.stats.significance import fisher_p, wilson
from cutline.core.sweep import in_precision
from cutline.loading.build import class_score
from cutline.tasks.binary import BinaryModel

# Each rate, with the counts that it is a share of.
RATES = {
    "flagged_share": "total",
    "recall": "positives",
    "precision": "flagged",
    "false_positive_rate": "negatives",
}
GAPS = ("recall", "false_positive_rate", "flagged_share")
# What a gap is called, indexed by `LargestGap.is_widest`.
GAP_ADJECTIVES = ("clearest", "largest")
# A rate over fewer cases is too rough to be called the highest or the lowest.
_FEWEST = 10


@dataclass(frozen=True)
class LargestGap:
    """The largest gap between two groups. Each field has a value for each threshold.

    `rate` is an index into GAPS, `high` and `low` are the indices of the two groups, and `is_real` says whether the
    gap is statistically significant.
    """

    rate: Array
    high: Array
    low: Array
    high_value: Array
    low_value: Array
    is_real: Array
    # False where the widest gap could be chance, and a narrower one that is significant is given in its place.
    is_widest: Array


class Groups:
    """Figures have a row for each group that has cases, and a column for each threshold."""

    def __init__(self, model: BinaryModel, slicing: Slicing) -> None:
        self.model, self.slicing = model, slicing
        members = in_groups(model, slicing.codes, len(slicing.names))[1:]
        self.indices = [index for index, one in enumerate(members) if len(one.rows) or self._unlabelled[1][index]]
        self.members = [members[index] for index in self.indices]
        self.names = [slicing.names[index] for index in self.indices]
        self.areas = thread_map(lambda one: one.roc_auc, self.members)

    @cached_property
    def _unlabelled(self) -> tuple[tuple[Array, Array, Array], Array]:
        """The group, the score and the weight of each row that has no label yet, and their weight in each group."""
        rows, schema, size = self.model.rows, self.model.rows.schema, len(self.slicing.names)
        index = scores = np.array([], dtype=np.intp)
        if rows.dropped and schema and schema.label.positive:
            index = rows.complete_but_for("label")
            index = index[~rows.present["label"][index]]
            scores = (
                self.model.sign * class_score(rows.table, schema.outputs[0], "binary", schema.label.positive)[index]
            )
        codes, weights = (
            self.slicing.codes[index],
            np.ones(len(index)) if rows.table_weights is None else rows.table_weights[index],
        )
        return (codes, scores, weights), np.bincount(codes, weights, size)

    def workload(self, threshold: float) -> tuple[Array, Array]:
        """Each group's cases and flags, with the rows that have no label yet."""
        (codes, scores, weights), unlabelled = self._unlabelled
        flags = np.bincount(codes, weights * (scores >= in_precision(threshold, scores.dtype)), len(unlabelled))
        counts = self.at(np.array([threshold]))
        return counts.total[:, 0] + unlabelled[self.indices], counts.flagged[:, 0] + flags[self.indices]

    def at(self, thresholds: Array) -> Counts:
        each = [vars(member.sweep.at(thresholds)).values() for member in self.members]
        return Counts(*map(np.array, zip(*each, strict=True)))

    def trials(self, counts: Counts, of: str) -> Array:
        """The independent cases behind a share of these counts, such as "positives"."""
        return np.array(
            [member.effective_size.trials(*counts.pick(row).by_class(of)) for row, member in enumerate(self.members)]
        )

    def intervals(self, counts: Counts, key: str) -> tuple[Array, Array]:
        trials = self.trials(counts, RATES[key])
        return wilson(getattr(counts, key) * trials, trials)

    def largest_gap(self, counts: Counts) -> LargestGap:
        """The test allows for every pair of groups, and for each of the three rates."""
        rates, trials = (
            np.array(found)
            for found in zip(*((getattr(counts, key), self.trials(counts, RATES[key])) for key in GAPS), strict=True)
        )
        is_enough = trials >= _FEWEST
        known = np.where(is_enough | (is_enough.sum(axis=1, keepdims=True) < 2), rates, np.nan)
        widest, ends = self._gap(rates, trials, known, known), wilson(known * trials, trials)
        # A small group can be the highest or the lowest by chance, and so hide a gap between large ones.
        clearest = self._gap(rates, trials, *ends)
        is_hidden = clearest.is_real & ~widest.is_real
        found = {name: np.where(is_hidden, values, vars(widest)[name]) for name, values in vars(clearest).items()}
        return LargestGap(**found | {"is_widest": ~is_hidden})

    def _gap(self, rates: Array, trials: Array, at_least: Array, at_most: Array) -> LargestGap:
        """Between the group with the highest `at_least` and the one with the lowest `at_most`."""
        high, low = np.nan_to_num(at_least, nan=-1).argmax(axis=1), np.nan_to_num(at_most, nan=2).argmin(axis=1)
        every, stops = np.arange(len(GAPS))[:, None], np.arange(rates.shape[-1])
        rate = np.nan_to_num(at_least[every, high, stops] - at_most[every, low, stops], nan=-2).argmax(axis=0)
        ends = [(rate, side[rate, stops], stops) for side in (high, low)]
        p_values = fisher_p(rates[ends[0]], trials[ends[0]], rates[ends[1]], trials[ends[1]])
        is_real = p_values * len(GAPS) * math.comb(len(self.members), 2) < LEVEL
        return LargestGap(rate, ends[0][1], ends[1][1], rates[ends[0]], rates[ends[1]], is_real, np.ones_like(is_real))

    def sentence(self, threshold: float) -> str:
        if sum(bool(len(member.rows)) for member in self.members) < 2:
            return "There is only one group, and so no gap."
        gap = self.largest_gap(self.at(np.array([threshold])))
        high, low = (
            f"{wording.percent(value[0])} for {wording.quoted(self.names[index[0]])}"
            for value, index in ((gap.high_value, gap.high), (gap.low_value, gap.low))
        )
        return (
            f"The {GAP_ADJECTIVES[int(gap.is_widest[0])]} gap is in {METRICS[GAPS[gap.rate[0]]].name.lower()}: {high}, "
            f"against {low}. That {SIGNIFICANCE_PHRASES[int(gap.is_real[0])]}."
        )

    def records(self, threshold: float) -> list[GroupResult]:
        counts, (cases, flags) = self.at(np.array([threshold])), self.workload(threshold)
        intervals = {f"{key}_interval": np.hstack(self.intervals(counts, key)).tolist() for key in RATES}

        def record(index: int) -> GroupResult:
            ends: dict[str, Any] = {
                key: None if math.isnan(one[index][0]) else tuple(one[index]) for key, one in intervals.items()
            }
            return GroupResult(
                name=self.names[index],
                rows=self.members[index].row_count,
                threshold=self.model.to_file_units(threshold),
                roc_auc=self.areas[index],
                volume=cases[index].item(),
                volume_flagged=flags[index].item(),
                **vars(count_figures(Counts(*(cell[index, 0].item() for cell in vars(counts).values())))),
                **ends,
            )

        return list(map(record, range(len(self.members))))

    def gaps(self, threshold: float) -> Gaps:
        return Gaps(**{key: float(values[0]) for key, values in gaps_of(self.at(np.array([threshold]))).items()})


def gaps_of(counts: Counts) -> dict[str, Values]:
    """Fairness measures over the groups where each rate is defined: min / max of shares, and max - min of rates."""
    shares = {"flagged": counts.flagged_share, "passed": 1 - counts.flagged_share}
    found = {f"{name}_share_ratio": ratio(np.fmin.reduce(one), np.fmax.reduce(one)) for name, one in shares.items()}
    rates = {key: getattr(counts, key) for key in ("recall", "false_positive_rate")}
    return found | {f"{key}_difference": np.fmax.reduce(one) - np.fmin.reduce(one) for key, one in rates.items()}


def group_table(heading: str, records: list[GroupResult]) -> TextTable:
    columns: list[TableColumn] = [
        (heading, "name", str),
        ("Cases", "volume", wording.count),
        ("Real cases", "real", wording.count),
    ]
    columns += [(METRICS[key].name, key, wording.percent) for key in RATES]
    columns.insert(
        5,
        ("95% interval", "recall_interval", METRICS["recall"].span),
    )
    rows: list[dict[str, Any]] = [
        vars(one)
        | {
            "real": one.tp + one.fn if one.rows else math.nan,
            "flagged_share": float(ratio(one.volume_flagged, one.volume)),
        }
        for one in records
    ]
    return TextTable.of(rows, [*columns, ("ROC AUC", "roc_auc", wording.figure)])
