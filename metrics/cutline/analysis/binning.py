"""Counting rows by score inside an engine. The grouping is written once, in Narwhals.

A bin is a stretch of scores that never spans a multiple of 0.001. Its lowest real score is its edge, so the
counts at every edge are exact, whatever rounding went into finding the bin.
"""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from cutline.data.cells import THOUSANDS
from cutline.errors import InputError

# Bins to each unit of log odds: finest towards 0 and 1, where scores bunch and rare positives sit.
_RESOLUTION = 200
_THOUSANDTH = 2**20
# Up to this many distinct scores are kept as they are.
FEW_SCORES = 1000
_SPLITS, _ROUNDS = 16, 12
_CROWDED_SHARE, _CROWDED_ROWS = 0.02, 100
_MOST_GROUPS = 2_000_000
# Bins merge until a model has this few rows, or only the thousandths are left.
_ROWS_A_MODEL = 60_000
_NUMBER = r"^[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)$"


def as_number(frame: nw.LazyFrame[Any], column: str, name: str, *, thousands: bool) -> nw.LazyFrame[Any]:
    """Adds the column as a float, null where it holds no number. With `thousands`, 1,234 is a whole number."""
    kind = frame.collect_schema()[column]
    if kind not in (nw.String, nw.Categorical):
        value = nw.col(column).cast(nw.Float64).fill_nan(None)
        if kind == nw.Float32:
            # The float32 nearest to 0.7 lies under it, and yet a threshold of 0.7 flags it.
            near = (value * 1000 + 0.5).floor() / 1000
            value = nw.when(near.cast(nw.Float32) == nw.col(column)).then(near).otherwise(value)
        return frame.with_columns(value.alias(name))
    text = nw.col(column).cast(nw.String).str.strip_chars().str.to_lowercase()
    if thousands:
        text = nw.when(text.str.contains(THOUSANDS)).then(text.str.replace_all(",", "", literal=True)).otherwise(text)
    text = text.str.replace_all(",", ".", literal=True).str.replace_all(" *%$", "e-2")
    number = nw.when(nw.col(name).str.contains(_NUMBER)).then(nw.col(name)).cast(nw.Float64)
    return frame.with_columns(text.alias(name)).with_columns(number.alias(name))


def _binned(frame: nw.LazyFrame[Any], is_lower: bool) -> nw.LazyFrame[Any]:
    # In steps, since an expression that is used twice is worked out twice. Probabilities skip the slow clipping.
    score, inside = nw.col("score"), nw.col("inside")
    frame = frame.with_columns(inside=(score > 0) & (score < 1)).with_columns(
        near=(nw.when(inside).then(score).otherwise(score.clip(-0.001, 1.001)) * 1000 + 0.5).floor(),
        odds=nw.when(inside).then(score / (1 - score)).otherwise(score.abs().clip(1e-300, 1e300)),
    )
    # floor(0.57 * 100) is 56, so take the nearest multiple and then compare with the very float that it is.
    # A score on a multiple goes with those that a threshold there flags.
    multiple = nw.col("near") / 1000
    thousandth = nw.col("near") - (score <= multiple if is_lower else score < multiple).cast(nw.Float64)
    # The offset keeps round scores off the borders, where engines' logarithms could differ in the last digit.
    fine = (nw.col("odds").log() * _RESOLUTION + 0.3183).floor()
    return frame.with_columns(bin=(thousandth * _THOUSANDTH + fine).cast(nw.Int64))


def _counted(frame: nw.LazyFrame[Any], keys: list[str]) -> pd.DataFrame:
    figures = [nw.len().alias("rows"), nw.col("score").min().alias("lowest"), nw.col("score").max().alias("highest")]
    held = frame.collect_schema()
    weighted = "weight" in held
    figures += [nw.col("square").sum().alias("squares")] if "square" in held else []
    figures += [nw.col("weight").sum().alias("mass"), nw.col("weight").min().alias("lightest")] if weighted else []
    groups = frame.group_by([*keys, "bin"]).agg(*figures).head(_MOST_GROUPS + 1).collect(backend="pyarrow").to_arrow()
    if len(groups) > _MOST_GROUPS:
        raise InputError("The label or the slices have too many distinct values to summarize.", option="slices")
    counts: pd.DataFrame = groups.to_pandas(integer_object_nulls=True)
    mass = counts["mass" if weighted else "rows"]
    return counts.astype({"bin": float}).assign(mass=mass, squares=counts.get("squares", mass))


def count_by_score(frame: nw.LazyFrame[Any], keys: list[str], *, is_lower: bool) -> pd.DataFrame:
    """For each bin and each value of the keys: `rows`, `mass`, `squares`, and the `lowest` and `highest` score.

    `keys[0]` is the label. Rows with no score have no bin. Crowded bins are split in further passes.
    """
    frame = _binned(frame, is_lower)
    fresh = _counted(frame, keys)
    fresh["thousandth"] = np.round(fresh["bin"] / _THOUSANDTH)
    settled: list[pd.DataFrame] = []
    rows_of_label = fresh.groupby(keys[0], dropna=False)["rows"].transform("sum")
    fresh["share_of_a_row"] = 1 / rows_of_label
    label_shares = fresh.drop_duplicates(keys[0])[[keys[0], "share_of_a_row"]]
    for step in range(1, _ROUNDS + 1):
        crowded = _crowded(fresh, keys[0], sum(part["bin"].nunique() for part in (*settled, fresh)))
        if crowded.empty:
            break
        settled.append(fresh[~fresh["bin"].isin(crowded.index)])
        old = crowded.index.astype("int64").tolist()
        first = step * 2**40 + (_SPLITS + 1) * np.arange(len(old))
        low, width, base = (
            nw.col("bin").replace_strict(old, values.tolist(), default=-2.0 * _SPLITS, return_dtype=nw.Float64)
            for values in (crowded["lowest"], crowded["highest"] - crowded["lowest"], first.astype(float))
        )
        # Spark would copy each step into the next one's filter, without end. So later steps send rows below bin 0.
        frame = frame.filter(nw.col("bin").is_in(old)) if step == 1 else frame
        frame = frame.with_columns(part_of_bin=(nw.col("score") - low) / width * _SPLITS, base=base)
        frame = frame.with_columns(bin=(nw.col("base") + nw.col("part_of_bin").clip(0, _SPLITS).floor()).cast(nw.Int64))
        fresh = _counted(frame, keys).query("bin >= 0").merge(label_shares, on=keys[0])
        fresh["thousandth"] = crowded["thousandth"].to_numpy()[first.searchsorted(fresh["bin"], side="right") - 1]
    return pd.concat([*settled, fresh], ignore_index=True)


def _crowded(counts: pd.DataFrame, label: str, bins: int) -> pd.DataFrame:
    """The bins to split: any with two distinct scores while bins are few, and later those with much of a class."""
    spans = counts.groupby("bin").agg(
        lowest=("lowest", "min"), highest=("highest", "max"), thousandth=("thousandth", "first")
    )
    width = spans["highest"] - spans["lowest"]
    spans = spans[(width > 0) & (width < np.inf)]
    if bins <= FEW_SCORES:
        return spans
    sizes = counts.groupby(["bin", label]).agg(rows=("rows", "sum"), share=("share_of_a_row", "first"))
    heavy = sizes[(sizes["rows"] >= _CROWDED_ROWS) & (sizes["rows"] * sizes["share"] > _CROWDED_SHARE)]
    return spans[spans.index.isin(heavy.index.get_level_values("bin"))]


def to_edges(counts: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """One model's bins as rows of a summary. Where slices make them many, neighbours within a thousandth merge."""
    rank = counts.groupby("bin")["lowest"].transform("min").rank(method="dense")
    before = 0
    for merged in (2**power for power in range(16)):
        bins = counts.assign(bin=rank // merged).groupby(["thousandth", "bin"])
        edges = counts.assign(
            score=bins["lowest"].transform("min") + 0.0, highest_score=bins["highest"].transform("max") + 0.0
        )
        summary = edges.groupby(["score", "highest_score", *keys], dropna=False, as_index=False).agg(
            sample_weight=("mass", "sum"), squares=("squares", "sum")
        )
        if len(summary) <= _ROWS_A_MODEL or len(summary) == before:
            break
        before = len(summary)
    return summary.assign(effective_cases=summary["sample_weight"].astype(float) ** 2 / summary["squares"])
