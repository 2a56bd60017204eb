"""The report's evidence. Each section is a list of blocks of HTML, and has none where it doesn't apply."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cutline import wording
from cutline.analysis.answers import band_table
from cutline.analysis.choosing import cutoff_of
from cutline.analysis.comparison import LEADERBOARD_COLUMNS, Comparison
from cutline.analysis.counting import Counter
from cutline.analysis.data_check import data_check
from cutline.analysis.detection import ON_POOLED_PRECISION, coco_statistics, detector_table
from cutline.analysis.evaluation import bounds_notes
from cutline.analysis.every_metric import EveryMetric, every_metric_table
from cutline.analysis.evidence import evidence_table, which_to_trust
from cutline.analysis.findings import HEADINGS, findings, shareable, why_no_findings
from cutline.analysis.groups import RATES, Groups, group_table
from cutline.analysis.multiclass import accuracy_pairs, accuracy_verdict, overall_tables
from cutline.analysis.overview import CLASS_COLUMNS, Overview
from cutline.analysis.privacy import SMALLEST_SHARED, could_identify
from cutline.analysis.probabilities import calibration_table, calibrations, verdict_on_calibration
from cutline.analysis.projection import Projector
from cutline.analysis.rows import outcomes_of, pick_rows, rows_as_text, rows_table, why_no_rows
from cutline.analysis.slices import group_columns, slice_columns, slicing_by
from cutline.analysis.text_table import TextTable
from cutline.analysis.trends import Trend, limits_over_time
from cutline.analysis.trial_sentences import confirmation_table, segment_table
from cutline.core.metrics import fbeta
from cutline.data.dates import usual_period
from cutline.errors import InputError
from cutline.project.choices import SECTIONS
from cutline.tasks.boxes.scene import Scene
from cutline.tasks.classes import Multiclass
from cutline.views.charts.cards import card
from cutline.views.charts.common import Figure
from cutline.views.charts.curves import NO_GAINS, gain_and_lift_charts
from cutline.views.charts.decision import decision_chart, reliability_chart
from cutline.views.charts.matrices import class_matrix
from cutline.views.charts.trends import trend_charts
from cutline.views.markup import piece
from cutline.views.panel.payload import shown_models
from cutline.views.report.brief import Brief

_MISTAKES, _COLUMNS, _LONGEST_CELL = 20, 12, 80
_MOST_NOTES, _MOST_FINDINGS, _MOST_GROUPINGS, _MOST_CLASSES, _MOST_CURVES, _MOST_PERIODS = 60, 8, 3, 60, 4, 120
# What fits across a printed page at 10 pt: a table's letters, and a matrix's digits.
_LETTERS, _DIGITS = 92, 72
_FEW = f"Rates of fewer than {SMALLEST_SHARED} cases are left out."
Blocks = list[str]


@dataclass(frozen=True)
class Sections:
    brief: Brief
    comparison: Comparison
    beta: float
    max_fpr: float

    def _text(self, sentence: str, kind: str = "body") -> str:
        return piece("text", self.brief.words.applied(sentence), kind)

    def _table(self, table: TextTable) -> str:
        return piece("table", table, self.brief.words, letters=_LETTERS)

    def _charts(self, figures: Iterable[Figure]) -> str:
        return f'<div class="charts">{"".join(card(figure, self.brief.words) for figure in figures)}</div>'

    def policy(self) -> Blocks:
        if not self.brief.whole:
            return []
        fit, test = self.brief.whole
        positive = wording.quoted(self.comparison.predictions.positive)
        shown = f"the label {positive} alone" if fit.rule.labels else "the overall threshold on all rows"
        blocks = [self._table(segment_table(fit, most=None))]
        blocks += [self._table(confirmation_table(fit, test))] if test and fit.goal else []
        return [*blocks, self._text(f"The rest of this report shows {shown}.", "quiet")]

    def bands(self) -> Blocks:
        brief, model = self.brief, self.brief.focus
        if not brief.review_from:
            return []
        counts = Projector(model, brief.production, brief.goal)(Counter(model).at(*brief.edges))
        return [self._table(band_table(model, cutoff_of(model, *brief.edges), counts, brief.production))]

    def holding(self) -> Blocks:
        brief, decision, blocks = self.brief, self.comparison.decision, []
        choice = decision.choice_for(brief.focus) if decision and brief.goal else None
        if decision and choice:
            fit, test = decision.trials(choice)
            blocks += [self._table(confirmation_table(fit, test))] if test else []
            trust = which_to_trust(fit.part, test.part if test else None)
            blocks += [self._table(evidence_table(choice, decision.evidence(choice))), self._text(trust, "quiet")]
        if brief.production and brief.focus.sweep.has_true_negatives and not brief.whole:
            projector, counts = (
                Projector(brief.focus, brief.production, brief.goal),
                Counter(brief.focus).at(*brief.edges),
            )
            blocks.append(self._text(projector.ranges(counts, choice.unseen if choice else None)))
        return blocks

    def boxes(self) -> Blocks:
        if not isinstance(scene := self.brief.source, Scene):
            return []
        table = detector_table(coco_statistics(scene), self.comparison.models)
        return [self._table(table), self._text(ON_POOLED_PRECISION, "quiet")]

    def classes(self) -> Blocks:
        source = self.brief.source
        if not isinstance(source, Multiclass) or source.task == "multilabel":
            return []
        overviews = {model.name: Overview(model) for model in source.models}
        own, positive = overviews[self.brief.focus.name], wording.quoted(self.comparison.predictions.positive)
        indices = own.worst_classes(int(_DIGITS / (0.6 + max(2.5, len(wording.count(own.counts.tp.max()))))))
        names, every = [own.model.classes[index] for index in indices], len(own.model.classes)
        part = f" These are {len(names)} of {every:,} classes: the worst, and what they are taken for."
        note = f"Of {wording.quoted(own.model.name)}." + part * (len(names) < every)
        remarks = [
            f"Worst first, up to {_MOST_CLASSES}.",
            own.unlike_scikit_learn(),
            f"The other sections are about {positive} against the rest.",
        ]
        ranked = list(overviews.values())
        return [
            *([self._text(accuracy_verdict(ranked, accuracy_pairs(ranked)))] if ranked[1:] else []),
            *map(self._table, overall_tables(ranked)),
            class_matrix(names, own.matrix(indices), note, as_shares=False, opens=False),
            self._table(TextTable.of(own.classes[:_MOST_CLASSES], CLASS_COLUMNS)),
            piece("text", " ".join(filter(None, remarks)), "quiet"),
        ]

    def models(self) -> Blocks:
        comparison = self.comparison
        if len(comparison.models) == 1:
            return []
        board = TextTable.of(comparison.leaderboard, LEADERBOARD_COLUMNS[: None if comparison.by_auc else -2])
        has_areas = not math.isnan(self.brief.focus.average_precision)
        return [self._text(" ".join(comparison.verdict)), *([self._table(board)] if has_areas else [])]

    def groups(self) -> Blocks:
        model, blocks = self.brief.focus, []
        columns = [] if why_no_findings(model) else group_columns(model)
        for column in [one for one in columns if not (one.is_date or could_identify(one))][:_MOST_GROUPINGS]:
            groups = Groups(model, slicing_by(model, [column.name]))
            counts = groups.at(np.array([self.brief.threshold]))
            too_few = {key: groups.trials(counts, total)[:, 0] < SMALLEST_SHARED for key, total in RATES.items()}
            records = []
            for row, record in enumerate(groups.records(self.brief.threshold)):
                hidden: dict[str, Any] = {key: math.nan for key in RATES if too_few[key][row]}
                hidden |= {"recall_interval": None, "roc_auc": math.nan, "tp": math.nan} if "recall" in hidden else {}
                records += [] if "flagged_share" in hidden else [replace(record, **hidden)]
            blocks += [self._table(group_table(column.name, records))] if records else []
        return [*blocks, self._text(_FEW if blocks else "No column has groups that can be shown.", "quiet")]

    def time(self) -> Blocks:
        brief, model = self.brief, self.brief.focus
        dated = [] if why_no_findings(model) else [one for one in slice_columns(model) if one.is_date]
        if not (dated := [one for one in dated if not could_identify(one)]):
            return [self._text("No column has dates that can be shown.", "quiet")]
        try:
            every = usual_period(model.rows.of(model.rows.table.days(dated[0])))
            trend = Trend(
                Groups(model, slicing_by(model, [dated[0].name], every)), *brief.edges, fewest=SMALLEST_SHARED
            )
        except InputError as error:
            return [self._text(error.cause, "quiet")]
        if len(trend.names) > _MOST_PERIODS:
            return [self._text(f"The dates span more than {_MOST_PERIODS} years.", "quiet")]
        limits = limits_over_time(brief.goal, brief.production, model.sweep.counts(0, 0).total) if brief.goal else []
        note = f"By {wording.quoted(dated[0].name)}, with 95% bands. {_FEW}"
        failure = [self._text(trend.first_failure(limits))] if limits else []
        return [*failure, self._charts(trend_charts(trend, limits)), self._text(note, "quiet")]

    def calibration(self) -> Blocks:
        model, at = self.brief.focus, self.brief.threshold
        bins = calibrations([model])
        verdict = self._text(verdict_on_calibration(model, bins.get(model)))
        if not bins:
            return [verdict]
        charts = self._charts([reliability_chart(bins, model, at), decision_chart([model], model, at)])
        return [verdict, charts, self._table(calibration_table(bins))]

    def lift(self) -> Blocks:
        brief = self.brief
        models = shown_models(self.comparison.ranked, brief.focus, _MOST_CURVES)
        figures = gain_and_lift_charts(models, brief.production, brief.focus, brief.threshold)
        return [self._charts(figures) if figures else self._text(NO_GAINS, "quiet")]

    def findings(self) -> Blocks:
        if why := why_no_findings(self.brief.focus):
            return [self._text(f"They weren’t looked for, because {why}.")]
        (found, withheld), blocks = shareable(findings(self.brief.focus, self.brief.threshold)), []
        for key, heading in HEADINGS.items():
            if sentences := [self.brief.words.applied(one.sentence) for one in getattr(found, key)[:_MOST_FINDINGS]]:
                blocks += [f"<h3>{heading}</h3>", piece("bullets", sentences)]
        if withheld:
            blocks.append(
                self._text(f"This leaves out {wording.plural(withheld, 'finding')} that could point to a person.")
            )
        blocks = blocks or [self._text("No group of cases stands out beyond chance.")]
        return [*blocks, piece("text", found.coverage()[:2000], "quiet")]

    def mistakes(self) -> Blocks:
        model, at = self.brief.focus, self.brief.threshold
        if why_no_rows(model):
            return []
        indices = pick_rows(model, at, "mistakes")[:_MISTAKES]
        table = rows_table(model.rows, indices, {"Outcome": outcomes_of(model, at, indices, self.brief.words.outcomes)})
        return [
            piece(
                "table", rows_as_text(table, _COLUMNS, _LONGEST_CELL), self.brief.words, is_raw=True, letters=_LETTERS
            )
        ]

    def metrics(self) -> Blocks:
        every = EveryMetric(self.brief.focus, self.max_fpr, [fbeta(self.beta), *self.brief.formulas])
        before = (
            [self._text("These are at the threshold, before any review.", "quiet")] if self.brief.review_from else []
        )
        return [self._table(every_metric_table({every: self.brief.threshold})), *before]

    def data(self) -> Blocks:
        predictions = self.comparison.predictions
        notes = [*(note.text for note in data_check(predictions)), *bounds_notes(predictions)]
        return [piece("bullets", [text[:500] for text in notes[:_MOST_NOTES]])]


Section = tuple[str, Callable[[Sections], Blocks]]
# Those that come before the live panel, and those after it. A key that is in SECTIONS can be left out.
LEADING: dict[str, Section] = {
    "policy": ("Every threshold", Sections.policy),
    "bands": (SECTIONS["bands"], Sections.bands),
    "holding": ("Will it hold?", Sections.holding),
    "boxes": ("Detection", Sections.boxes),
    "classes": ("All classes", Sections.classes),
}
FOLLOWING: dict[str, Section] = {
    "models": ("Which model is better", Sections.models),
    **{key: (SECTIONS[key], getattr(Sections, key)) for key in ("groups", "time", "calibration", "lift", "findings")},
    "mistakes": ("The most confident mistakes", Sections.mistakes),
    "metrics": ("Every metric", Sections.metrics),
    "data": ("Data check", Sections.data),
}
