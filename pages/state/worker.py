"""Runs parsers in processes of their own, so that a crash or a runaway costs only that upload."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import psutil

from cutline import limits
from cutline.errors import InputError

_AT_ONCE, _POLL_SECONDS = 3, 0.02
# What a worker holds with its libraries loaded and no data. One that has grown past it is replaced.
_OWN_BYTES = 200 * 1024**2


class NoRoom(Exception):
    """The work outgrew the memory that it was allowed, or would. `needed` is an estimate in bytes, if there is one."""

    def __init__(self, needed: float = 0) -> None:
        self.needed = needed


class _Worker:
    def __init__(self) -> None:
        # In a session of its own it doesn't hear Ctrl-C. It ends by itself once the server has.
        self.process = psutil.Popen(
            [sys.executable, "-P", "-m", "cutline.cli.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # It must find the same library, which in a clone need not be installed.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,
            pipesize=2**20,
        )

    def ask(self, job: object) -> Any:
        assert self.process.stdin and self.process.stdout
        pickle.dump(job, self.process.stdin, pickle.HIGHEST_PROTOCOL)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    @property
    def data_bytes(self) -> int:
        with suppress(psutil.Error):
            return max(0, int(self.process.memory_info().rss) - _OWN_BYTES)
        return 0

    def end(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()

    def close(self) -> None:
        self.end()
        with suppress(OSError), self.process:
            pass


class Workers:
    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._busy: list[_Worker] = []
        self._turns, self._lock = threading.Semaphore(_AT_ONCE), threading.Lock()

    @property
    def data_bytes(self) -> int:
        return sum(worker.data_bytes for worker in list(self._busy))

    def keep_one_ready(self) -> None:
        with self._lock:
            self._idle += [] if self._idle else [_Worker()]

    def run[Outcome](
        self, work: Callable[[], Outcome], room: Callable[[], float], cancelled: threading.Event
    ) -> Outcome:
        """`work` must pickle. When `room` falls below zero, the worker that holds the most is ended."""
        while not self._turns.acquire(timeout=_POLL_SECONDS):
            refuse_if(cancelled)
        with self._lock:
            alive = [one for one in self._idle if one.process.poll() is None]
            worker, self._idle = alive[-1] if alive else _Worker(), alive[:-1]
            self._busy.append(worker)
        is_sound = False
        try:
            outcome = self._watched(worker, work, room, cancelled)
            is_sound = not worker.data_bytes
        finally:
            with self._lock:
                self._busy.remove(worker)
                self._idle += [worker] * is_sound
            if not is_sound:
                worker.close()
                self.keep_one_ready()
            self._turns.release()
        if isinstance(outcome, InputError):
            raise outcome
        result: Outcome = outcome
        return result

    def _watched(self, worker: _Worker, work: object, room: Callable[[], float], cancelled: threading.Event) -> Any:
        deadline = time.monotonic() + limits.READING_SECONDS
        with ThreadPoolExecutor(1) as beside:
            answer = beside.submit(worker.ask, work)
            try:
                while not wait([answer], _POLL_SECONDS).done:
                    refuse_if(cancelled)
                    if time.monotonic() > deadline:
                        raise InputError(f"Reading it took more than {limits.READING_SECONDS // 60} minutes.")
                    held = worker.data_bytes
                    if (
                        held
                        and room() < 0
                        and all(one.data_bytes <= held for one in list(self._busy) if one is not worker)
                    ):
                        raise NoRoom
                return answer.result()
            except OSError, EOFError, pickle.UnpicklingError:
                raise InputError(
                    "Its reader crashed, so it may be damaged. Save it again, as CSV or Parquet."
                ) from None
            finally:
                if not answer.done():
                    worker.end()


def refuse_if(cancelled: threading.Event) -> None:
    if cancelled.is_set():
        raise InputError("Reading was cancelled.")


WORKERS = Workers()
