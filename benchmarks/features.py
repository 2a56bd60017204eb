"""Every command, from Python on a data frame and from the command line on a Parquet file."""

from functools import partial

import numpy as np

import cutline
from benchmarks.timing import cutline_process, heading, row, seconds, shown
from tests.made_up import predictions

SIZES = (1000, 1_000_000, 10_000_000)


def with_slices(rows, models):
    random = np.random.default_rng(51)
    return predictions(rows, models, 0.05, seed=50).assign(
        region=random.choice(["north", "south", "east"], rows), age=random.integers(18, 90, rows)
    )


def run(folder):
    frames = {size: with_slices(size, 3) for size in SIZES}
    for size, frame in frames.items():
        frame.to_parquet(folder / f"{size}.parquet")
    heading("Features, with three models", "Feature", "Through", *(f"{size:,} rows" for size in SIZES))
    for name, options in {
        "evaluate": {},
        "compare": {},
        "choose": {"maximize": "f1"},
        "report": {"output": folder / "report.html"},
        "summarize": {"output": folder / "summary.csv"},
    }.items():
        flags = [word for option, value in options.items() for word in (f"--{option}", value)]
        row(
            name,
            "Python",
            *(shown(seconds(partial(getattr(cutline, name), frame, **options), 2)) for frame in frames.values()),
        )
        row(name, "CLI", *(shown(cutline_process(name, folder / f"{size}.parquet", *flags)[0]) for size in SIZES))
    row("--help", "CLI", shown(cutline_process("--help", repeats=5)[0]), "", "")
