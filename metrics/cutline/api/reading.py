"""From a public function's keywords to loaded predictions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from numpy.typing import ArrayLike

from cutline.data.cells import class_index
from cutline.data.files import File
from cutline.data.options import Options
from cutline.errors import InputError
from cutline.loading.inputs import as_list, load_or_ask, open_files, settled
from cutline.project.opening import names_a_project, project_from
from cutline.project.project import Project
from cutline.wording import quoted

# A path, a folder, a glob, a project file, a data frame, a mapping of names to columns, or a list of them.
type Data = Any
type Names = str | Sequence[str] | None
# A list, a NumPy array, a pandas or Polars series or frame, or a tensor.
type Values = ArrayLike | Collection[Any]
# One model's scores or matrix of scores, or several by name.
type Scores = Values | Mapping[str, Values] | None
# The name of a column, or beside `y_score` its values.
type Role = str | Values | None
type Where = Mapping[str, object] | Names
type Path = str | PathLike[str]

_FOR_BOXES = ("iou", "image_column", "class_column", "box", "box_format", "image_numbers", "class_numbers")
_FOR_ROADS = ("metres_per_unit", "transform")
_FOR_TABLES = (
    *("label", "ignore_label", "lower", "model_column", "weight", "count", "id", "unit", "fold", "split"),
    *("where", "date_order", "labels", "test"),
)


def _refuse_misplaced(given: Mapping[str, Any], task: str | None) -> None:
    own = _FOR_BOXES if task == "detection" else _FOR_ROADS if task == "roads" else _FOR_TABLES
    for name in (*_FOR_BOXES, *_FOR_ROADS, *_FOR_TABLES):
        if (
            name not in own
            and given.get(name) is not None
            and not (isinstance(given[name], str | list) and not any(given[name]))
        ):
            raise InputError(f"The option {quoted(name)} has no use with {task} predictions. Leave it out.")


def files_from(given: Mapping[str, Any], *, digest: bool = False) -> list[File]:
    files = {name: given.get(name) for name in ("labels", "test", "truth", "sheet")}
    options = Options().updated({name: value for name, value in given.items() if name not in files})
    # With no truth to match them to, columns of corners are features like any others.
    options = replace(options, box=()) if files["truth"] is None else options
    return open_files(given["data"], options, digest=digest, **files)


def settled_project(given: Mapping[str, Any], task: str | None = None) -> Project:
    """The files that were named must all be of use. Those that a saved project had set aside may stay so."""
    project, refusals = project_from(given)
    if refusals:
        raise refusals[0]
    if not project.files:
        raise InputError("There is no table to read.")
    is_alone = len(as_list(given["data"])) == 1 and all(given.get(name) is None for name in ("labels", "test", "truth"))
    in_use = [file for file in project.files if file.id in {one.id for one in project.loaded.used}]
    settled(project.loaded, in_use if in_use and is_alone and names_a_project(given["data"]) else project.files, task)
    return project


def load_data(
    given: Mapping[str, Any], task: str | None = None, *, digest: bool = False, choosing: bool = False
) -> Project:
    """The data, on the rows and the class that were asked for. A saved project brings its own choices."""
    if names_a_project(given["data"]):
        project = settled_project(given, task)
    else:
        files = files_from(given, digest=digest)
        loaded = load_or_ask(files, task or (None if given.get("truth") is None else "detection"))
        project = Project(files=tuple(files), loaded=loaded, on=given.get("on"), choose_on=given.get("on"))
    return as_asked(project, given, choosing=choosing)


def as_asked(project: Project, given: Mapping[str, Any], *, choosing: bool = False) -> Project:
    _refuse_misplaced(given, project.task)
    on = project.choose_on if choosing else project.on
    # The page may settle a toss-up between parts by itself, but a program must be asked.
    offered, choices = project.loaded.predictions(on, choosing=choosing).class_choices, project.choices
    if given.get("positive") is not None and project.task != "binary":
        name = str(given["positive"])
        code = class_index([one or "" for one in offered], name)
        choices = replace(choices, positive=name if code is None else offered[code], for_one_class=True)
    return replace(project, choices=choices if given.get("iou") is None else replace(choices, iou=given["iou"]))


def as_class(value: object) -> str | None:
    return None if value is None else str(value)
