"""Gives a result its `plot`."""

from dataclasses import replace
from typing import Any

from cutline.analysis.results import Plot, Result


def with_plots[AnyResult: Result[Any]](result: AnyResult, source: Any, focus: str | None = None) -> AnyResult:
    """`source` is the predictions that it is of, or the scores of roads."""

    def draw(kind: Plot, model: str | None) -> Any:
        from cutline.views.plots import plot

        return plot(result, source, kind, model, focus)

    return replace(result, draw=draw)
