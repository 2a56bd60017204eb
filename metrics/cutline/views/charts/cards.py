"""A figure as chart.js takes it: in the client's words, with a legend, and with what a saved picture adds."""

import base64
import json
import re
from typing import Any

import numpy as np

from cutline.views.charts.common import Figure, Trace, plain
from cutline.views.markup import piece
from cutline.views.words import Words

_CONFIG = {"displayModeBar": False, "showSendToCloud": False, "scrollZoom": False}
_SIZE = {"width": 1000, "height": 625}
_EXPORT_STYLE = {
    "font": {"color": "#1f2630", "family": "Helvetica, Arial, sans-serif", "size": 16},
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "margin": {"l": 110, "r": 40, "t": 100, "b": 70},
    "showlegend": True,
    "legend": {"x": 1.02, "y": 1},
}


def packed(values: Any, kind: str = "<f8") -> str:
    return base64.b64encode(np.asarray(values, dtype=kind).tobytes()).decode()


def script_json(value: Any) -> str:
    """Safe to stand inside a script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _for_plotly(value: Any) -> Any:
    if not isinstance(value, np.ndarray) or value.dtype.kind != "f" or value.ndim != 1:
        return value.tolist()
    kind = "f4" if value.dtype == np.float32 else "f8"
    return {"dtype": kind, "bdata": packed(value, f"<{kind}")}


def legend_of(figure: Figure, words: Words) -> dict[str, Trace]:
    """The first trace of each name."""
    named: dict[str, Trace] = {}
    for trace in figure["data"]:
        if trace.get("name") and trace.get("showlegend", True):
            named.setdefault(words.short(words.term(trace["name"])), trace)
    return named


def _axis(axis: dict[str, Any], words: Words, **font: int) -> dict[str, Any]:
    """Only the plain vocabulary keeps the gloss after a metric's name."""
    text = axis["title"]["text"]
    text = words.term(text if words.vocabulary == "plain" else text.partition(": ")[0])
    return axis | {"title": axis["title"] | {"text": plain(text, 72)} | ({"font": font} if font else {})}


def _in_words(figure: Figure, words: Words) -> tuple[list[Trace], dict[str, Any]]:
    listed, layout = legend_of(figure, words).values(), figure["layout"]
    traces = [
        trace
        | {"name": plain(words.short(words.term(trace.get("name", ""))), 60)}
        | {"showlegend": any(trace is one for one in listed)}
        for trace in figure["data"]
    ]
    return traces, layout | {side: _axis(layout[side], words) for side in ("xaxis", "yaxis")} | {"showlegend": False}


def _export_layout(figure: Figure, words: Words) -> dict[str, Any]:
    layout, caption = figure["layout"], figure.get("caption", plain(figure["note"], 120))
    heading = {"text": plain(words.term(figure["title"]), 90), "x": 0.04, "subtitle": {"text": caption}}
    axes = {side: _axis(layout[side], words, size=18) for side in ("xaxis", "yaxis")}
    return _EXPORT_STYLE | axes | {"title": heading, "shapes": [*layout.get("shapes", ()), *figure.get("lines", ())]}


def for_export(figure: Figure, words: Words) -> tuple[list[Trace], dict[str, Any]]:
    """The traces and the layout of the figure as a saved image, which adds its `marks`, `lines` and `caption`."""
    traces, layout = _in_words(figure, words)
    return [*traces, *figure.get("marks", ())], layout | _export_layout(figure, words)


def chart_payload(figure: Figure, words: Words) -> dict[str, Any]:
    """The figure as chart.js reads it.

    What only a saved image shows is kept under "picture", since in a live figure it has blanks for the panel to fill.
    """
    import msgspec

    traces, layout = _in_words(figure, words)
    result = {
        "data": traces,
        "layout": layout,
        "config": _CONFIG,
        "file": "-".join(re.findall(r"\w+", words.term(figure["title"]).lower()))[:60] or "chart",
        "picture": {"marks": figure.get("marks", []), "layout": _export_layout(figure, words), "size": _SIZE},
    }
    # Through JSON, which turns each NaN into the null that plotly takes for a gap.
    return dict(json.loads(msgspec.json.encode(result, enc_hook=_for_plotly)))


def card(figure: Figure, words: Words, content: str | None = None) -> str:
    """With `content`, that HTML is what shows, and the figure is only for saving."""
    return piece("card", figure, legend_of(figure, words), script_json(chart_payload(figure, words)), words, content)
