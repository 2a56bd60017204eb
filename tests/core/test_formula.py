import numpy as np
import pytest

from cutline import InputError
from cutline.core.formula import named_metric
from cutline.core.metrics import Counts


@pytest.mark.parametrize(
    ("text", "value"),
    [("500*tp - 20*fp", 2960), ("(Precision + recall) / 2", 0.675), ("-fn ** 2", -16), ("F2", 0.625), ("iou", 0.5)],
)
def test_formulas_and_names(text, value):
    assert named_metric(text).of(Counts(6, 2, 4, 88)) == pytest.approx(value)


def test_a_division_by_zero_is_undefined_there_alone():
    values = named_metric("tp / fp").of(Counts(*np.array([[4, 4], [0, 2], [1, 1], [1, 1]])))
    np.testing.assert_array_equal(values, [np.nan, 2])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9**9**9", "overflows"),
        ("tp * 9**9**9", "overflows"),
        ("abs(tp)", "only arithmetic"),
        ("tp.real", "only arithmetic"),
        ("'a' * tp", "only arithmetic"),
        ("tp if fp else fn", "only arithmetic"),
        ("tp +", "not a complete formula"),
        ("profit", "not a metric"),
        ("tp+" * 200 + "1", "at most 300"),
    ],
)
def test_anything_else_is_refused_with_the_reason(text, cause):
    with pytest.raises(InputError, match=cause):
        named_metric(text)


def test_a_wide_interval_of_a_count_is_rounded_outwards():
    flagged = named_metric("tp + fp")
    assert [flagged.span(ends) for ends in [(83.47, 121.2), (0.25, 3.5), None]] == ["83 to 122", "0.25 to 3.50", "–"]
