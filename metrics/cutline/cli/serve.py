"""Starts the dashboard in this process, on the files that were named."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cutline
from cutline.errors import InputError

if TYPE_CHECKING:
    from cutline.project.project import Project


@dataclass
class Launch:
    """What the command line hands to the server. Under `streamlit run` it keeps these defaults."""

    project: "Project | None" = None
    hosts: list[str] = field(default_factory=list)
    open_browser: bool = True


LAUNCH = Launch()


def dashboard_root() -> Path:
    """The folder of app.py: inside the package in a wheel, and the top of the checkout in a clone."""
    package = Path(cutline.__file__).parent
    return package / "_dashboard" if (package / "_dashboard").is_dir() else package.parents[1]


def serve(
    data: Sequence[str] = (),
    *,
    port: int | None = None,
    host: str = "127.0.0.1",
    allow_host: Sequence[str] = (),
    no_browser: bool = False,
    **reading: Any,
) -> int:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"The port must be between 0 and 65535, not {port}.")
    LAUNCH.project = _read(data, **reading) if data else None
    LAUNCH.hosts, LAUNCH.open_browser = list(allow_host), not no_browser

    from streamlit.web.cli import main as streamlit

    # Streamlit prefers the working folder's settings to the app's, and those could turn statistics back on.
    os.chdir(dashboard_root())
    settings = ["--server.address", host, *([] if port is None else ["--server.port", str(port)])]
    try:
        streamlit(["run", str(dashboard_root() / "app.py"), *settings], standalone_mode=False)
    except OSError as error:
        raise InputError(f"It can't listen on {host}: {(error.strerror or str(error)).lower()}.") from None
    return 0


def _read(
    paths: Sequence[str],
    labels: str | None = None,
    test: Sequence[str] = (),
    sheet: str | None = None,
    on: str | None = None,
    **options: Any,
) -> "Project":
    """A file that can't be read stops the start only if no other can be. Questions are left for the page."""
    from cutline.data.options import Options
    from cutline.loading.inputs import Opened, files_for
    from cutline.project.project import Project
    from cutline.wording import printable

    opened, groups = Opened(sheet, digest=True), []
    for data in (paths, test, labels):
        start, opened.sheet = len(opened.tables), None if data is labels else sheet
        opened.add(data)
        groups.append(opened.tables[start:])
    if opened.refusals and not opened.tables:
        raise opened.refusals[0]
    for error in opened.refusals:
        print(f"cutline: {printable(error.message())}", file=sys.stderr)
    return Project(on=on, choose_on=on).add(
        opened, files_for(groups[0], Options().updated(options), test=groups[1], labels=groups[2])
    )
