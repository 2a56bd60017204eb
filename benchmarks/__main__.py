import importlib
import sys
import tempfile
from pathlib import Path

GROUPS = (
    "kernel",
    "arrays",
    "files",
    "scale",
    "statistics",
    "places",
    "summaries",
    "groups",
    "features",
    "page",
    "load",
    "claims",
)

if unknown := set(sys.argv[1:]) - set(GROUPS):
    sys.exit(f"No group {', '.join(unknown)}. The groups are {', '.join(GROUPS)}.")
for group in sys.argv[1:] or GROUPS:
    with tempfile.TemporaryDirectory() as folder:
        importlib.import_module(f"benchmarks.{group}").run(Path(folder))
