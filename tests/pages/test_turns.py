import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pages.state.turns import turn


def test_runs_that_hang_keep_nobody_out():
    all_inside = threading.Barrier(5, timeout=60)

    def run(_):
        with turn():
            return all_inside.wait()

    with ThreadPoolExecutor(5) as pool:
        assert sorted(pool.map(run, range(5))) == [0, 1, 2, 3, 4]


def test_a_run_that_fails_gives_its_turn_back():
    for _ in range(5):
        with pytest.raises(ZeroDivisionError), turn():
            _ = 1 / 0
