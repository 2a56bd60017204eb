"""One HTML file that explains a threshold, and keeps its live slider offline."""

import html
import math
from dataclasses import dataclass
from datetime import date
from typing import Any

from cutline import __version__
from cutline.analysis.comparison import Comparison
from cutline.analysis.data_check import data_check
from cutline.analysis.evaluation import bounds_notes
from cutline.analysis.evidence import evidence_table
from cutline.analysis.findings import HEADINGS, findings, shareable, why_no_findings
from cutline.analysis.trial_sentences import confirmation_table
from cutline.errors import InputError
from cutline.views.markup import panel_script, plotly_script, render, stylesheet
from cutline.views.panel.payload import Look, Panel, shown_models
from cutline.views.report.brief import Brief
from cutline.views.report.sections import bands, leaderboard, mistakes, summary, whole_rule

LONGEST_REMARKS = 20_000
# With plotly's 4.7 MB and the text, the file stays under 7 MB.
_PANEL_BYTES = 1_850_000
_MOST_NOTES, _MOST_FINDINGS = 60, 8


@dataclass(frozen=True, repr=False)
class Report:
    """`html` is the whole file. A notebook shows it inline."""

    html: str
    path: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"output": self.path, "bytes": len(self.html.encode())}

    def __repr__(self) -> str:
        size = f"{len(self.html.encode()) / 1e6:.1f} MB"
        return f"Wrote {self.path} ({size})." if self.path else f"A report of {size}."

    def _repr_html_(self) -> str:
        frame = 'title="Cutline report" sandbox="allow-scripts" style="width: 100%; height: 60rem; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html)}"></iframe>'


def build_report(comparison: Comparison, brief: Brief) -> str:
    if len(brief.remarks) + len(brief.title) > LONGEST_REMARKS:
        raise InputError(f"The title and remarks can be at most {LONGEST_REMARKS:,} characters long.")
    predictions, focus = comparison.predictions, brief.focus
    threshold = focus.exact_threshold(brief.thresholds[focus])
    models = shown_models(predictions.models, focus)
    look = Look(
        words=brief.words,
        formulas=tuple(brief.formulas),
        beta=brief.beta,
        costs=brief.costs,
        production=brief.production,
    )
    panel = Panel(models, shared=brief.shared, most_bytes=_PANEL_BYTES, is_plain=not (brief.costs or brief.review_from))
    decision = comparison.decision
    choice = decision.choice_for(focus) if decision and brief.goal else None
    fit, test = decision.trials(choice) if decision and choice else (None, None)
    found, withheld = (None, 0) if why_no_findings(focus) else shareable(findings(focus, threshold))
    notes = [text[:500] for text in (*(note.text for note in data_check(predictions)), *bounds_notes(predictions))]
    text = render(
        "report.html",
        brief=brief,
        today=date.today().isoformat(),
        version=__version__,
        predictions=predictions,
        summary=list(map(brief.words.applied, summary(brief, decision))),
        whole=whole_rule(brief, predictions),
        bands=bands(brief),
        confirmation=confirmation_table(fit, test) if fit and test else None,
        evidence=evidence_table(choice, decision.evidence(choice)) if decision and choice else None,
        payload=panel.payload(brief.thresholds, focus, look, brief.review_from),
        shown=len(models),
        verdict=comparison.verdict if len(predictions.models) > 1 else [],
        leaderboard=leaderboard(comparison) if not math.isnan(focus.average_precision) else None,
        findings={
            heading: [brief.words.applied(one.sentence) for one in getattr(found, key, ())[:_MOST_FINDINGS]]
            for key, heading in HEADINGS.items()
        },
        withheld=withheld,
        coverage=found.coverage()[:2000] if found else "",
        why_no_findings=why_no_findings(focus),
        mistakes=mistakes(focus, threshold) if brief.include_rows else None,
        notes=notes[:_MOST_NOTES],
        stylesheet=stylesheet(),
        script=panel_script(),
        plotly=plotly_script().read_text(encoding="utf-8"),
    )
    # A name from a badly encoded command line can hold half a character, which UTF-8 can't.
    return text.encode(errors="replace").decode()
