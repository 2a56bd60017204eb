"""HTML from templates. Everything is escaped, so users' text stays text."""

import base64
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa

from cutline import wording
from cutline.core.metrics import OUTCOMES
from cutline.formats.writing import spreadsheet_csv
from cutline.views import palette

ASSETS = Path(__file__).parent / "assets"
# Each script needs those before it.
CHART_SCRIPTS = ("pieces.js", "chart.js")
PANEL_SCRIPTS = (*CHART_SCRIPTS, "panel.js")

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
)


def csv_of(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    names, *columns = (
        [cell.encode(errors="replace") for cell in cells] for cells in (headings, *zip(*rows, strict=True))
    )
    arrays = [pa.array(cells, pa.string()) for cells in columns or [[]] * len(names)]
    return spreadsheet_csv(pa.table(arrays, names=[name.decode() for name in names]))


_templates.globals.update(palette=palette, wording=wording, OUTCOMES=OUTCOMES, csv_of=csv_of)
_templates.filters["applied"] = lambda sentence, words: words.applied(sentence)
_templates.filters["base64"] = lambda data: base64.b64encode(data).decode()


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def piece(name: str, *values: Any, **options: Any) -> str:
    """One of the small blocks in pieces.html."""
    return str(getattr(_templates.get_template("pieces.html").module, name)(*values, **options))


@cache
def stylesheet() -> str:
    named = {**palette.OUTCOMES, "review": palette.REVIEW, "met": palette.MET}
    colours = "".join(f"--cl-{key}: {colour};" for key, colour in named.items())
    return f":root {{{colours}}}\n{assets('pieces.css', 'panel.css', 'strip.css')}"


@cache
def assets(*paths: str | Path) -> str:
    """Joined into one text, since a component and the report each take one script."""
    return "".join((ASSETS / path).read_text(encoding="utf-8") for path in paths)


def plotly_script() -> Path:
    """The copy that ships with plotly, so that no page asks another host for it."""
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).parent / "package_data" / "plotly.min.js"
