"""Many models, many rows and awkward files, as whole processes."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from benchmarks.timing import cutline_process, heading, process, row, shown, times, write_csv
from tests.made_up import crowded_scene, predictions, with_long_prompts

JOIN = """
import sys, pandas as pd
from sklearn import metrics
truth = pd.read_csv(sys.argv[1])
for path in sys.argv[2:]:
    frame = truth.merge(pd.read_csv(path), on="id")
    labels, scores = frame["label"], frame["score"]
    print(metrics.confusion_matrix(labels, scores >= 0.5), metrics.roc_auc_score(labels, scores),
          metrics.average_precision_score(labels, scores))
"""


def many_models(folder, models=200, rows=100_000):
    random = np.random.default_rng(81)
    labels, common = random.random(rows) < 0.1, random.normal(size=rows)
    leads = random.uniform(1, 2, models)
    scores = {f"score_{at}": 0.6 * common + 0.8 * random.normal(size=rows) + labels * leads[at] for at in range(models)}
    table = pa.table({"label": labels} | {name: 1 / (1 + np.exp(1 - values)) for name, values in scores.items()})
    pyarrow.parquet.write_table(table, path := folder / "many.parquet")
    return path


def joined_files(folder, rows=1_000_000):
    frame = predictions(rows, 3, 0.05, seed=82)
    frame["id"] = np.char.add("case-", np.random.default_rng(82).permutation(10 * rows)[:rows].astype(str))
    scored = [
        write_csv(
            frame[["id", name]].set_axis(["id", "score"], axis=1).sample(frac=1, random_state=seed),
            folder / f"{name}.csv",
        )
        for seed, name in enumerate(frame.columns[1:4])
    ]
    return [write_csv(frame[["id", "label"]], folder / "labels.csv"), *scored]


def awkward_files(folder):
    pyarrow.parquet.write_table(with_long_prompts(400_000), folder / "prompts.parquet", store_schema=False)
    yield "Parquet, a prompt of 20 KB on 400,000 rows", ("evaluate", folder / "prompts.parquet")
    records = predictions(20_000, 1, seed=83).to_dict("records")
    lines = (json.dumps(record | {"meta": {f"key {number}": 1}}) for number, record in enumerate(records))
    (folder / "keys.jsonl").write_text("\n".join(lines))
    yield "JSON Lines, 20,000 rows with a key of their own", ("evaluate", folder / "keys.jsonl")
    predictions(1_000_000, 2, seed=84).to_json(folder / "pandas.json")
    yield "pandas’ default JSON, 1M rows", ("evaluate", folder / "pandas.json")
    yield "Five images of 10,000 boxes", ("detection", *crowded_scene(folder, 5, 10_000))


def run(folder):
    heading("Scale", "Job", "Time", "Peak memory", "Beside")
    predictions(10_000_000, 3, 0.05, seed=80).to_parquet(long := folder / "long.parquet")
    for title, path in (("200 models of 100,000 rows", many_models(folder)), ("3 models of 10M rows", long)):
        base, peak = cutline_process("evaluate", path, repeats=2)
        row(f"evaluate, {title}", shown(base), f"{peak / 1e6:,.0f} MB", "")
        for words in (["compare"], ["report", "-o", folder / "report.html"]):
            own, peak = cutline_process(*words, path)
            row(f"{words[0]}, the same", shown(own), f"{peak / 1e6:,.0f} MB", f"{own / base:.1f} times evaluate")
    paths = joined_files(folder)
    (own, peak), (peer, _) = cutline_process("evaluate", *paths, repeats=2), process("-c", JOIN, *paths)
    beside = f"{times(peer / own)} as fast as pandas"
    row("evaluate, three files of 1M rows joined by text id", shown(own), f"{peak / 1e6:,.0f} MB", beside)
    paired, peak = cutline_process("compare", *paths, repeats=2)
    row("compare, the same", shown(paired), f"{peak / 1e6:,.0f} MB", f"{paired / own:.1f} times evaluate")
    for title, words in awkward_files(folder):
        own, peak = cutline_process(*words)
        row(title, shown(own), f"{peak / 1e6:,.0f} MB", "")
