"""What a browser keeps, which is the choices and no rows, and how those return with their files."""

from dataclasses import replace

from cutline.data.files import File
from cutline.data.options import Options
from cutline.data.table import base_name
from cutline.project.manifest import Manifest, SavedFile, restored
from cutline.project.project import Project


def work_in(manifest: Manifest) -> Manifest:
    """Without what only says where a tab is looking, or where the files came from."""
    files = tuple(
        SavedFile(id=one.id, name="", sheet=one.sheet, options=one.options, origins=one.origins)
        for one in manifest.files
    )
    choices = replace(manifest.choices, model=None, positive=None)
    return replace(manifest, files=files, images=("",) * len(manifest.images), on=None, choices=choices)


def returned(manifest: Manifest, project: Project, *, by_name_too: bool = False) -> dict[str, File]:
    """The project's files that the manifest lists, by their ids there."""
    found: dict[str, File] = {}
    for by_name in (False, True)[: 1 + by_name_too]:
        for saved in manifest.files:
            free = (file for file in project.files if file not in found.values())
            same = (
                file for file in free if (file.name == base_name(saved.name) if by_name else saved.is_same(file.table))
            )
            if saved.id not in found and (file := next(same, None)):
                found[saved.id] = file
    return found


def missing(manifest: Manifest, project: Project) -> list[str]:
    found = returned(manifest, project)
    return [base_name(saved.name) for saved in manifest.files if saved.id not in found]


def is_untouched(manifest: Manifest, project: Project) -> bool:
    """Whether going back to the kept options would undo none that were given since."""
    options = {saved.id: saved.options for saved in manifest.files}
    return all(file.options in (Options(), options[key]) for key, file in returned(manifest, project).items())


def recalled(manifest: Manifest, project: Project) -> Project:
    """The kept choices, on the files that are there. A new version of a file takes the place of the old one."""
    found, tables, workbooks = returned(manifest, project, by_name_too=True), {}, dict(project.workbooks)
    for saved in (saved for saved in manifest.files if saved.id in found):
        file = found[saved.id]
        tables[saved.id] = file.table
        if file.id in project.workbooks:
            workbooks[saved.id] = project.workbooks[file.id]
            if saved.sheet and saved.sheet != file.table.sheet and saved.sheet in file.table.sheets:
                tables[saved.id] = workbooks[saved.id].sheet(saved.sheet)
    # Only the same rows must be read exactly as they were.
    files = tuple(
        one if one.id in tables and one.is_same(tables[one.id]) else replace(one, reading=None)
        for one in manifest.files
    )
    others = [file for file in project.files if file not in found.values()]
    return restored(
        replace(manifest, files=files), tables, Project(pictures=project.pictures, workbooks=workbooks), others
    )
