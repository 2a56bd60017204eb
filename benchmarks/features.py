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


def policies(folder, frames):
    bands = {"review": True, "cost_fp": 10, "cost_fn": 40, "cost_review": 2, "budget": 0.05}
    for name, goal in {"choose, bands by costs": bands, "choose, by region": {"by": "region", "budget": 0.05}}.items():
        row(name, "Python", *(shown(seconds(partial(cutline.choose, frame, **goal), 2)) for frame in frames.values()))
    policy = cutline.choose(frames[SIZES[0]], min_recall=0.1, output=(path := folder / "policy.json")).policy
    for name, call, words in [
        ("apply", policy.apply, lambda file: ("apply", path, file, "-o", folder / "decisions.parquet")),
        ("check", partial(cutline.check, policy=policy), lambda file: ("check", file, "--require", "auc >= 0.5")),
    ]:
        row(name, "Python", *(shown(seconds(partial(call, frame), 2)) for frame in frames.values()))
        row(name, "CLI", *(shown(cutline_process(*words(folder / f"{size}.parquet"))[0]) for size in SIZES))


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
        "save": {"output": folder / "project.cutline"},
        "summarize": {"output": folder / "summary.csv"},
    }.items():
        flags = [word for option, value in options.items() for word in (f"--{option}", value)]
        row(
            name,
            "Python",
            *(shown(seconds(partial(getattr(cutline, name), frame, **options), 2)) for frame in frames.values()),
        )
        row(name, "CLI", *(shown(cutline_process(name, folder / f"{size}.parquet", *flags)[0]) for size in SIZES))
    paths = [cutline.save(frame, folder / f"{size}.cutline").output for size, frame in frames.items()]
    row("evaluate a project", "Python", *(shown(seconds(partial(cutline.evaluate, path), 2)) for path in paths))
    row("evaluate a project", "CLI", *(shown(cutline_process("evaluate", path)[0]) for path in paths))
    policies(folder, frames)
    row("--help", "CLI", shown(cutline_process("--help", repeats=5)[0]), "", "")
