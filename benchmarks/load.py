"""Many visitors at once, and many uploads in a row."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from benchmarks.timing import heading, row, shown, write_csv
from tests.browser.driving import serving
from tests.browser.light_visitor import LightVisitor
from tests.made_up import predictions

VISITORS, ROWS = 20, 100_000
TOUR = ("decide", "compare", "inspect", "report", "data", "")


def crowd(address, files, pause):
    together = threading.Barrier(len(files))

    def visit(place):
        data, positives = files[place]
        visitor, random, durations = LightVisitor(address), np.random.default_rng(place), []
        visitor.run("")
        together.wait()
        upload = visitor.upload("predictions.csv", data)
        together.wait()
        for page in TOUR * 3:
            time.sleep(random.uniform(0, 2 * pause))
            durations.append(visitor.run(page))
            assert page or visitor.positives() == positives, "It saw another visitor's numbers."
        visitor.socket.close()
        return upload, durations

    with ThreadPoolExecutor(len(files)) as pool:
        uploads, reruns = zip(*pool.map(visit, range(len(files))), strict=True)
    return max(uploads), *np.quantile(reruns, [0.5, 0.95])


def run(folder):
    frames = [predictions(ROWS, 3, 0.05 + place / 200, seed=60 + place) for place in range(VISITORS)]
    files = [(write_csv(frame, folder / "one.csv").read_bytes(), frame["label"].sum()) for frame in frames]
    heading(
        f"{VISITORS} visitors, each with {ROWS:,} rows of three models",
        "Mean pause between clicks",
        "Slowest upload, all at once",
        "Median rerun",
        "95th percentile",
    )
    for pause in (2, 0):
        with serving() as server:
            row(f"{pause} s", *map(shown, crowd(server.address, files, pause)))
            assert not server.log(), server.log()
    heading("Upload, look and clear", "Cycles", "Server's memory")
    with serving() as server:
        visitor = LightVisitor(server.address)
        for cycle in range(1, 201):
            visitor.run("")
            visitor.upload("predictions.csv", files[cycle % VISITORS][0])
            visitor.run("data")
            visitor.click("Clear my data")
            visitor.cached.clear()
            if cycle in (10, 50, 100, 150, 200):
                row(cycle, f"{psutil.Process(server.pid).memory_info().rss / 1e6:,.0f} MB")
