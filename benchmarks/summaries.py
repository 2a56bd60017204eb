"""`cutline summarize` on Parquet, beside a bare scan of the same columns."""

from benchmarks.timing import cutline_process, heading, process, row, shown, times
from tests.made_up import predictions

SCAN = (
    "import duckdb, sys; print(duckdb.read_parquet(sys.argv[1] + '/*').aggregate('sum(label), "
    "sum(model_a)').fetchall())"
)
# The least that exact counts at the edges need: each bin's size and ends.
GROUPING = (
    "import duckdb, sys; duckdb.read_parquet(sys.argv[1] + '/*').aggregate('label, floor(model_a * 4000), count(*), "
    "min(model_a), max(model_a)', 'label, floor(model_a * 4000)').fetchall()"
)


def run(folder):
    heading(
        "Summaries",
        "Rows",
        "Cutline",
        "Peak memory",
        "Summary",
        "Bare DuckDB scan",
        "Cost in scans",
        "A bare grouping, in scans",
    )
    parts, output = folder / "parts", folder / "summary.csv"
    parts.mkdir()
    for count in range(1, 11):
        predictions(10_000_000, 1, 0.01, seed=40 + count).to_parquet(parts / f"{count}.parquet")
        if count in (1, 10):
            own, peak = cutline_process("summarize", parts, "-o", output, repeats=2)
            scan, _ = process("-c", SCAN, parts, repeats=2)
            row(
                f"{count * 10}M",
                shown(own),
                f"{peak / 1e6:,.0f} MB",
                f"{output.stat().st_size / 1e6:.2f} MB",
                shown(scan),
                times(own / scan),
                times(process("-c", GROUPING, parts, repeats=2)[0] / scan),
            )
