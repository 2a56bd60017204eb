"""A parser's crash or runaway costs only that upload."""

import ctypes
import io
import threading
import time
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from cutline import InputError, limits
from cutline.formats.sources import Source
from pages.state.visitors import Visitors
from pages.state.worker import WORKERS
from tests.made_up import predictions, with_long_prompts


def run(work, cancelled=None):
    return WORKERS.run(work, lambda: limits.GB, cancelled or threading.Event())


def as_upload(table):
    pyarrow.parquet.write_table(table, sink := io.BytesIO(), store_schema=False)
    return [Source("llm.parquet", sink.getvalue())]


def test_a_crash_a_cancel_and_the_time_limit_each_end_only_their_own_job(monkeypatch):
    with pytest.raises(InputError, match="crashed"):
        run(partial(ctypes.string_at, 0))
    threading.Timer(0.2, (cancelled := threading.Event()).set).start()
    with pytest.raises(InputError, match="cancelled"):
        run(partial(time.sleep, 3600), cancelled)
    assert run(partial(sum, [1, 2])) == 3
    monkeypatch.setattr(limits, "READING_SECONDS", 0.2)
    with pytest.raises(InputError, match="took more than"):
        run(partial(time.sleep, 3600))


def test_the_cap_counts_every_label_of_every_row():
    tags = [[f"tag{row % 500}", f"tag{row % 7}"] for row in range(30_000)]
    visitors = Visitors(cap_bytes=0.5 * limits.GB, idle_seconds=60)
    visitors.add(space := visitors.workspace("first"), as_upload(pa.table({"labels": tags, "predicted": tags[::-1]})))
    assert "no room" in space.refusals[0].cause


def test_the_cap_holds_against_a_small_file_that_unpacks_to_gigabytes():
    visitors = Visitors(cap_bytes=0.5 * limits.GB, idle_seconds=60)
    space = visitors.workspace("first")
    visitors.add(space, as_upload(with_long_prompts(400_000)))
    assert (space.refusals, space.uploaded.project.task) == ([], "binary")
    # Its first rows are short, so nothing tells the reader to keep it compact.
    codes = (np.arange(200_000) > 5000).astype(np.int32)
    late = pa.DictionaryArray.from_arrays(codes, ["short", "long " * 4000])
    before = space.uploaded.project
    visitors.add(space, as_upload(pa.table(predictions(200_000, 1)).append_column("prompt", late)))
    assert "no room" in space.refusals[0].cause
    assert space.uploaded.project is before


def test_files_with_no_room_together_get_one_refusal_that_says_so():
    visitors = Visitors(cap_bytes=1000, idle_seconds=60)
    visitors.add(space := visitors.workspace("first"), [Source(name, b"label,score\n1,0.5\n" * 10) for name in "ab"])
    [refusal] = space.refusals
    assert refusal.file == "a, b"
    assert "Add them one at a time or reduce" in refusal.cause
