"""The public functions that open a live view."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from cutline.api.arrays import with_arrays
from cutline.api.dashboard import Dashboard
from cutline.api.reading import Data, Names, Role, Scores, Values, Where, as_asked, settled_project
from cutline.errors import InputError
from cutline.project.choices import Vocabulary
from cutline.project.project import Project
from cutline.project.standing import with_threshold

if TYPE_CHECKING:
    from cutline.api.widget import Explorer


def _project(keywords: Mapping[str, Any]) -> Project:
    if keywords["by"] is not None and keywords["y_score"] is None:
        raise InputError("Every column of a table can be grouped by, so `by` is only for arrays.")
    given = with_arrays(keywords)
    project = as_asked(settled_project(given), given)
    words = {name: given[name] for name in ("item", "items", "event", "vocabulary") if given[name]}
    project = replace(project, choices=replace(project.choices, **words))
    return project if given["threshold"] is None else with_threshold(project, given["threshold"])


def explore(
    data: Data = None,
    y_score: Scores = None,
    *,
    y_true: Values | None = None,
    threshold: float | None = None,
    by: Scores = None,
    item: str = "",
    items: str = "",
    event: str = "",
    vocabulary: Vocabulary | None = None,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names | Values = None,
    model_column: Names = None,
    weight: Role = None,
    count: Role = None,
    id: Role = None,
    unit: Role = None,
    fold: Role = None,
    split: Role = None,
    on: str | None = None,
    where: Where = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
    truth: Data = None,
    iou: float | None = None,
) -> "Explorer":
    """The live panel in a notebook. It needs the `notebook` extra, and no server or network.

    threshold: where the slider starts. The result's `threshold` follows it, and moves it when it is set.
    by: beside `y_score`, arrays to group by in the dashboard that the result's `dashboard()` opens.
    item, items, event, vocabulary: the words, as for `report`.

    The data is read as for `evaluate`, or with `truth` as for `detection`. Several classes need `positive`.

    >>> panel = explore([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], threshold=0.3)
    >>> panel.threshold = 0.7
    >>> panel.policy.predict([0.6, 0.8]).tolist()
    [False, True]
    """
    project = _project(locals())
    # With several classes, this asks for the one to show.
    project.rows().binary(project.choices.positive, project.choices.iou)
    try:
        from cutline.api.widget import Explorer
    except ModuleNotFoundError:
        raise ModuleNotFoundError("`explore` needs anywidget: install Cutline with its `notebook` extra.") from None
    return Explorer(project)


def dashboard(
    data: Data = None,
    y_score: Scores = None,
    *,
    y_true: Values | None = None,
    threshold: float | None = None,
    by: Scores = None,
    item: str = "",
    items: str = "",
    event: str = "",
    vocabulary: Vocabulary | None = None,
    port: int = 0,
    browser: bool = True,
    label: str | None = None,
    positive: object = None,
    ignore_label: object = None,
    scores: Names = None,
    lower: Names = None,
    classes: Names | Values = None,
    model_column: Names = None,
    weight: Role = None,
    count: Role = None,
    id: Role = None,
    unit: Role = None,
    fold: Role = None,
    split: Role = None,
    on: str | None = None,
    where: Where = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    labels: Data = None,
    test: Data = None,
    sheet: str | None = None,
    truth: Data = None,
    iou: float | None = None,
) -> Dashboard:
    """Opens the data in the full dashboard, on 127.0.0.1, and returns at once.

    port: any free one by default.
    browser: whether to open the result's `url`.

    The other keywords are those of `explore`.

    >>> server = dashboard([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1], by={"site": list("aabb")}, browser=False)
    >>> server.url  # doctest: +ELLIPSIS
    'http://127.0.0.1:...'
    >>> server.stop()
    """
    return Dashboard(_project(locals()), port, browser=browser)
