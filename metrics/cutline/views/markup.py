"""HTML from templates. Everything is escaped, so users' text stays text."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2

from cutline import wording
from cutline.core.metrics import OUTCOMES
from cutline.views import palette

ASSETS = Path(__file__).parent / "assets"

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
)
_templates.globals.update(palette=palette, wording=wording, OUTCOMES=OUTCOMES)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def piece(name: str, *values: Any, **options: Any) -> str:
    """One of the small blocks in pieces.html."""
    return str(getattr(_templates.get_template("pieces.html").module, name)(*values, **options))


@cache
def stylesheet() -> str:
    colours = "".join(
        f"--cl-{key}: {colour};" for key, colour in {**palette.OUTCOMES, "review": palette.REVIEW}.items()
    )
    sheets = "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("pieces.css", "panel.css"))
    return f":root {{{colours}}}\n{sheets}"


@cache
def panel_script() -> str:
    return (ASSETS / "panel.js").read_text(encoding="utf-8")


def plotly_script() -> Path:
    """The copy that ships with plotly, so that no page asks another host for it."""
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).parent / "package_data" / "plotly.min.js"
