"""`cutline evaluate` as a whole process, beside a pandas and scikit-learn script."""

import numpy as np

from benchmarks.timing import cutline_process, heading, process, row, shown, times, write_csv
from tests.made_up import predictions

SCRIPT = """
import sys, pandas as pd
from sklearn import metrics
path = sys.argv[1]
frame = {reader}
models = [(part["label"], part["score"]) for _, part in frame.groupby("model")] if "model" in frame else [
    (frame["label"], frame[name]) for name in frame.columns[1:]]
for labels, scores in models:
    labels = labels.isin([1, "fraud"])
    print(metrics.confusion_matrix(labels, scores >= 0.5), metrics.roc_auc_score(labels, scores),
          metrics.average_precision_score(labels, scores))
"""


def run(folder):
    heading("Files", "File of three models", "Cutline", "pandas and scikit-learn", "Faster by", "Peak memory")
    frame = predictions(5_000_000, 3, 0.05, seed=11)
    plain = write_csv(frame, folder / "plain.csv")
    (folder / "semicolon.csv").write_bytes(plain.read_bytes().replace(b",", b";").replace(b".", b","))
    long = frame.head(len(frame) // 3).melt("label", var_name="model", value_name="score")
    words = frame.assign(label=np.where(frame["label"], "fraud", "legit"))
    frame.to_parquet(folder / "plain.parquet")
    frame.head(200_000).to_excel(folder / "sheet.xlsx", index=False)
    for title, path, reader in (
        ("CSV, 5M rows", plain, "pd.read_csv(path)"),
        ("Semicolons and decimal commas, 5M rows", folder / "semicolon.csv", "pd.read_csv(path, sep=';', decimal=',')"),
        ("Long form, 5M rows", write_csv(long, folder / "long.csv"), "pd.read_csv(path)"),
        ("Labels in words, 5M rows", write_csv(words, folder / "words.csv"), "pd.read_csv(path)"),
        ("Parquet, 5M rows", folder / "plain.parquet", "pd.read_parquet(path)"),
        ("Excel, 200k rows", folder / "sheet.xlsx", "pd.read_excel(path)"),
        ("CSV, 1,000 rows", write_csv(frame.head(1000), folder / "small.csv"), "pd.read_csv(path)"),
    ):
        own, peak = cutline_process("evaluate", path, repeats=3)
        peer, _ = process("-c", SCRIPT.format(reader=reader), path)
        row(title, shown(own), shown(peer), times(peer / own), f"{peak / 1e6:,.0f} MB")
