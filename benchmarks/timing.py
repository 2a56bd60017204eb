"""Clocks, and tables in Markdown."""

import subprocess
import sys
import time

import pyarrow as pa
import pyarrow.csv

# The child is started by a small parent, since a forked process inherits its parent's peak memory.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def seconds(work, repeats=3):
    """The best of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*arguments, repeats=1):
    """The seconds and the peak bytes of a whole Python process."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    return min(tuple(map(float, subprocess.check_output(command).split())) for _ in range(repeats))


def cutline_process(*arguments, repeats=1):
    return process("-m", "cutline", *arguments, repeats=repeats)


def write_csv(frame, path):
    pyarrow.csv.write_csv(
        pa.Table.from_pandas(frame, preserve_index=False), path, pyarrow.csv.WriteOptions(quoting_style="none")
    )
    return path


def shown(duration):
    return f"{duration:.2f} s" if duration >= 1 else f"{duration * 1000:.{0 if duration >= 0.01 else 1}f} ms"


def times(ratio):
    return f"{ratio:.{0 if ratio >= 10 else 1}f}x"


def heading(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
