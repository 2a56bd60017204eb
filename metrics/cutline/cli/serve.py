"""Starts the dashboard in this process, on the files that were named."""

import os
import sys
import threading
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

    project: Project | None = None
    # The name of the project file without its suffix, if one was opened.
    name: str | None = None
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
    LAUNCH.project = _read(data, **reading) if data else None
    LAUNCH.name = _project_name(data) if data else None
    LAUNCH.hosts, LAUNCH.open_browser = list(allow_host), not no_browser
    return _run(host, port)


def serve_piped() -> None:
    """For `cutline.dashboard`. The arguments are a project's size, the port, and whether to open a browser."""
    from cutline.formats.sources import Source
    from cutline.project.saving import open_project

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    size, port, browser = map(int, sys.argv[1:])
    try:
        LAUNCH.project, LAUNCH.open_browser = open_project(Source("data", sys.stdin.buffer.read(size))), bool(browser)
        threading.Thread(target=end_with_parent, daemon=True).start()
        _run("127.0.0.1", port)
    except InputError as error:
        print(error.cause)


def _run(host: str, port: int | None) -> int:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"The port must be between 0 and 65535, not {port}.")
    from streamlit.web.cli import main as streamlit

    # Streamlit prefers the working folder's settings to the app's, and those could turn statistics back on.
    os.chdir(dashboard_root())
    settings = ["--server.address", host, *([] if port is None else ["--server.port", str(port)])]
    try:
        streamlit(["run", str(dashboard_root() / "app.py"), *settings], standalone_mode=False)
    except OSError as error:
        raise InputError(f"It can't listen on {host}: {(error.strerror or str(error)).lower()}.") from None
    except RuntimeError as error:
        # Streamlit's command line wraps Ctrl-C in an error of its own.
        raise error.__cause__ if isinstance(error.__cause__, KeyboardInterrupt) else error from None
    return 0


def _project_name(data: Sequence[str]) -> str | None:
    from cutline.formats.project_zip import is_project

    return next((Path(path).stem for path in data if is_project(path)), None)


def _read(data: Sequence[str], **reading: Any) -> Project:
    """A file that can't be read stops the start only if no other can be. Questions are left for the page."""
    from cutline.project.opening import project_from
    from cutline.wording import printable

    project, refusals = project_from({"data": data, **reading})
    if refusals and not project.files:
        raise refusals[0]
    for error in refusals:
        print(f"cutline: {printable(error.message())}", file=sys.stderr)
    return project
