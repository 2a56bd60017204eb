"""One HTML file that explains a threshold, and keeps its live slider offline."""

import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any

from cutline import __version__
from cutline.analysis.comparison import Comparison
from cutline.errors import InputError
from cutline.project.choices import SECTIONS, Choices
from cutline.views.markup import PANEL_SCRIPTS, assets, plotly_script, render, stylesheet
from cutline.views.panel.look import Look
from cutline.views.panel.payload import Panel, shown_models, with_distinct_colours
from cutline.views.report.author import remarks_html
from cutline.views.report.brief import Brief
from cutline.views.report.first_page import first_page
from cutline.views.report.sections import FOLLOWING, LEADING, Blocks, Section, Sections

LONGEST_REMARKS = 20_000
MOST_BYTES = 7_000_000
# The panel takes what the rest leaves, up to this much.
_PANEL_BYTES, _PANEL_MODELS = 1_500_000, 10
# Keeps a part between builds, by its name and its inputs.
Memo = Callable[[str, object, Callable[[], Any]], Any]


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


def _payload(comparison: Comparison, brief: Brief, plotly: str | None, most_bytes: int) -> tuple[str, int]:
    """With the number of models that it shows."""
    shown = shown_models(comparison.ranked, brief.focus, max(1, min(_PANEL_MODELS, most_bytes // 140_000)))
    own = dict(zip(models := with_distinct_colours(shown), shown, strict=True))
    thresholds = {model: brief.thresholds[one] for model, one in own.items()}
    reviews = {model: brief.review_from[one] for model, one in own.items()} if brief.review_from else None
    look = Look("report", brief.words, formulas=tuple(brief.formulas), costs=brief.costs, production=brief.production)
    panel = Panel(models, shared=brief.shared, most_bytes=most_bytes, is_plain=not (brief.costs or brief.review_from))
    return panel.payload(thresholds, models[shown.index(brief.focus)], look, reviews, plotly=plotly), len(models)


def build_report(
    comparison: Comparison,
    brief: Brief,
    choices: Choices,
    memo: Memo = lambda _name, _inputs, compute: compute(),
    plotly: str | None = None,
) -> str:
    """With `plotly`, the address of that library, it is a preview that doesn't hold it."""
    if len(choices.remarks) + len(choices.title) + len(choices.author) > LONGEST_REMARKS:
        raise InputError(f"The title, the author and the remarks can be at most {LONGEST_REMARKS:,} characters long.")
    sections = Sections(brief, comparison, choices.beta, choices.max_fpr)
    left_out = set(SECTIONS).difference(choices.sections) | (set() if choices.include_rows else {"mistakes"})
    # These would be about one class, which nobody has picked.
    left_out |= {"models", "findings", "metrics"} if brief.all_classes else set()

    def filled(offered: Mapping[str, Section]) -> dict[str, Blocks]:
        wanted = {key: section for key, section in offered.items() if key not in left_out}
        return {
            title: memo(f"report {key}", sections, partial(make, sections)) for key, (title, make) in wanted.items()
        }

    page = partial(
        render,
        "report.html",
        brief=brief,
        choices=choices,
        today=date.today().isoformat(),
        version=__version__,
        predictions=comparison.predictions,
        rows_differ=comparison.shared.are_fewer,
        first=memo("report first page", (brief, comparison), partial(first_page, brief, comparison)),
        remarks=remarks_html(choices.remarks),
        leading=filled(LEADING),
        following=filled(FOLLOWING),
        stylesheet=stylesheet() + assets("report.css"),
        script=assets(*PANEL_SCRIPTS),
        address=plotly,
    )
    taken = len(page(payload="", shown=0, plotly="").encode(errors="replace")) + plotly_script().stat().st_size
    # In steps, so that a word more in the remarks leaves the panel as it was.
    room = max(200_000, min(_PANEL_BYTES, (MOST_BYTES - taken) // 100_000 * 100_000 - 100_000))
    payload, shown = memo(
        f"report panel {plotly}", (sections, room), partial(_payload, comparison, brief, plotly, room)
    )
    text = page(payload=payload, shown=shown, plotly="" if plotly else plotly_script().read_text(encoding="utf-8"))
    # A name from a badly encoded command line can hold half a character, which UTF-8 can't.
    return text.encode(errors="replace").decode()
