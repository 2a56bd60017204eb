"""What all charts share. A figure is a plotly dictionary, which costs nothing to build. `cards` finishes it."""

import html
from typing import Any, Protocol

from cutline.views import palette
from cutline.wording import printable, shortened

Figure = dict[str, Any]
Trace = dict[str, Any]


class Named(Protocol):
    name: str
    colour: int


def plain(text: str, most: int = 32) -> str:
    """Users' text, in a form that plotly reads neither as markup nor as a template."""
    return html.escape(shortened(printable(text), most), quote=False).replace("%", "&#37;")


def axis(title: str, **settings: Any) -> dict[str, Any]:
    style = {"fixedrange": True, "zeroline": False, "showgrid": True, "gridcolor": palette.GRID, "automargin": True}
    return {"title": {"text": title, "standoff": 8, "font": {"size": 13.5}}, **style, **settings}


def share_axis(title: str, **settings: Any) -> dict[str, Any]:
    return axis(title, **{"range": [-0.03, 1.03], "dtick": 0.2, "tickformat": ".0%", "hoverformat": ".1%", **settings})


def figure(
    title: str, traces: list[Trace], x: dict[str, Any], y: dict[str, Any], note: str = "", **layout: Any
) -> Figure:
    """The title and the `note` under it are plain text. A trace that has a name goes into the legend."""
    base = {"margin": {"l": 8, "r": 12, "t": 8, "b": 8}, "height": 320, "dragmode": False, "hovermode": "closest"}
    return {"title": title, "note": note, "data": traces, "layout": {"xaxis": x, "yaxis": y, **base, **layout}}


def blank(key: str, place: int | None = None, form: str = "") -> str:
    """Where panel.js puts a live number into a text. The mark is a private-use letter, which `plain` takes out."""
    return f"\ue000{'' if place is None else place} {key} {form}\ue000"


def line(name: str, colour: str, x: Any, y: Any, *, dash: str = "solid", shape: str = "linear", **more: Any) -> Trace:
    style = {"color": colour, "width": 2, "dash": dash, "shape": shape}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": style, **more}


def model_line(model: Named, x: Any, y: Any, **more: Any) -> Trace:
    more |= {"dash": palette.dash(model.colour), "hoverlabel": {"namelength": -1}}
    return line(model.name, palette.colour(model.colour), x, y, **more)


def guide(name: str, x: Any, y: Any, **more: Any) -> Trace:
    """A line to judge the others by, such as chance."""
    trace = line(name, palette.GUIDE, x, y, **{"dash": "dot", "hoverinfo": "name", **more})
    return trace | {"line": trace["line"] | {"width": 1.5}}


def dots(name: str, colour: str, x: Any, y: Any, *, size: int = 11, **more: Any) -> Trace:
    marker = {"color": colour, "size": size}
    return {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": marker, **more}


def whiskers(low: Any, value: Any, high: Any) -> dict[str, Any]:
    return {"type": "data", "array": high - value, "arrayminus": value - low, "thickness": 1.5, "width": 3}


def upright(x: float | str) -> dict[str, Any]:
    style = {"color": palette.GUIDE, "width": 2}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": style}
