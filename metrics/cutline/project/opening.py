"""A project from the paths and options of a command."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cutline.data.options import OPTION_NAMES, Options
from cutline.errors import InputError
from cutline.formats.project_zip import is_project
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened, as_list, files_for
from cutline.project.project import Project
from cutline.project.saving import open_project

_FILES = ("data", "test", "labels", "truth")


def names_a_project(data: Any) -> bool:
    return any(map(is_project, as_list(data)))


def project_from(given: Mapping[str, Any]) -> tuple[Project, list[InputError]]:
    """With the files that couldn't be read. Other files are added to a saved project, and options overrule its own."""
    items = as_list(given.get("data"))
    saved = next(filter(is_project, items), None)
    project = Project() if saved is None else open_project(Source.from_path(saved))
    options = {name: given[name] for name in OPTION_NAMES if given.get(name) is not None and name not in _FILES}
    opened, groups = Opened(digest=True), []
    for kind in _FILES:
        start, opened.sheet = len(opened.tables), None if kind == "labels" else given.get("sheet")
        opened.add([item for item in items if item is not saved] if kind == "data" else given.get(kind), start + 1)
        groups.append(opened.tables[start:])
    # For many classes, the class to catch says what to show, and not how to read.
    changes = {name: value for name, value in options.items() if name != "positive" or project.task == "binary"}
    if saved is not None and (sheet := given.get("sheet")) is not None and not opened.tables:
        if not project.workbooks:
            raise InputError("The project holds no workbook with other sheets.", file=str(saved))
        if others := [one.id for one in project.files if one.id in project.workbooks and one.table.sheet != sheet]:
            project = project.change(others, {"sheet": sheet})
    if changes and project.loaded.used:
        project = project.change_scored(changes)
    if opened.tables or opened.pictures or opened.policies:
        files = files_for(groups[0], Options().updated(options), test=groups[1], labels=groups[2], truth=groups[3])
        project = project.add(opened, files)
    on = given.get("on")
    return project if on is None else replace(project, on=on, choose_on=on), opened.refusals
