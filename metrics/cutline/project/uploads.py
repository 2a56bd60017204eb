"""All the parsing of an upload, apart from the project that it will join."""

from collections.abc import Sequence

from cutline.errors import InputError
from cutline.formats.project_zip import is_project
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened
from cutline.project.saving import Unpacked, unpack_project


def parse(sources: Sequence[Source]) -> tuple[Unpacked | None, Opened]:
    """The first project among them, and the other files."""
    opened, saved, unpacked = Opened(digest=True), next(filter(is_project, sources), None), None
    try:
        unpacked = unpack_project(saved) if saved else None
    except InputError as error:
        opened.refusals.append(error.detached())
    opened.add_sources([source for source in sources if source is not saved])
    return unpacked, opened
