import numpy as np
import pytest

from cutline.core import sorting

RANDOM = np.random.default_rng(0)
SCORES = {
    "signed": RANDOM.normal(size=5000),
    "float32": RANDOM.random(5000, np.float32),
    "whole": RANDOM.integers(-9, 9, 5000),
    "alike but for the last bits": 0.5 + RANDOM.integers(0, 3000, 5000) * 2.0**-53,
    "ends": RANDOM.choice([np.inf, -np.inf, 0.0, -0.0, 5e-324, -5e-324, 1e308, 1], 5000),
}


@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_on_two_cores_each_equals_numpy(kind, share, monkeypatch):
    monkeypatch.setattr(sorting, "_LONG", 100)
    monkeypatch.setattr(sorting, "_CHUNK", 333)
    scores, mask = SCORES[kind], np.random.default_rng(1).random(5000) < share
    before, ranked = scores.copy(), sorting.compressed(scores, mask)
    np.testing.assert_array_equal(ranked, scores[mask])
    sorting.sort(ranked)
    np.testing.assert_array_equal(ranked, np.sort(scores[mask]))
    np.testing.assert_array_equal(sorting.search(ranked, scores), ranked.searchsorted(scores))
    rows = sorting.rows_in_order(scores, mask, ranked)
    np.testing.assert_array_equal(scores[rows], ranked)
    np.testing.assert_array_equal(np.sort(rows), np.flatnonzero(mask))
    np.testing.assert_array_equal(scores, before)
