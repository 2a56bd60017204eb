"""The dashboard's reading process. It takes pickled jobs from its parent, and answers each in turn."""

import gc
import os
import pickle
import sys
import threading
import time

import pyarrow as pa

import cutline.project.uploads  # noqa: F401
from cutline.errors import InputError


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # Whatever a library prints must not land among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while True:
        try:
            job = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            outcome = job()
        except InputError as error:
            outcome = error.detached()
        pickle.dump(outcome, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
        del job, outcome
        gc.collect()
        pa.default_memory_pool().release_unused()


if __name__ == "__main__":
    main()
