"""The full dashboard on data that is in memory."""

import re
import subprocess
import sys
from html import escape

from cutline.errors import InputError
from cutline.project.project import Project
from cutline.project.saving import project_bytes

# A server ends when its pipe closes, so these are kept open for as long as this process lives.
_RUNNING: set["Dashboard"] = set()


class Dashboard:
    """A server on this machine, at `url`. It runs until `stop`, or until Python exits."""

    def __init__(self, project: Project, port: int, *, browser: bool) -> None:
        data, start = project_bytes(project), "from cutline.cli.serve import serve_piped; serve_piped()"
        command = [sys.executable, "-P", "-c", start, str(len(data)), str(port), str(int(browser))]
        # Through a pipe, so that no row is written to disk. An interrupt of a notebook's cell must not reach it.
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(data)
        self._process.stdin.flush()
        if not (found := re.search(r"http://\S+", line := self._process.stdout.readline().decode(errors="replace"))):
            self.stop()
            raise InputError(line.strip() or "The dashboard didn't start. Is its port in use?")
        self.url = found[0]
        _RUNNING.add(self)

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()
        _RUNNING.discard(self)

    def wait(self) -> None:
        """Keeps a script alive, and the server with it, until Ctrl+C."""
        self._process.wait()

    def __repr__(self) -> str:
        return f"Cutline is at {self.url}"

    def _repr_html_(self) -> str:
        return f'Cutline is at <a href="{escape(self.url)}" target="_blank">{escape(self.url)}</a>'
