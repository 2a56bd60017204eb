import subprocess
import sys

import pytest

import cutline
from tests.made_up import SAMPLES


@pytest.fixture(scope="module", params=["as shipped", "made afresh"])
def folder(request, tmp_path_factory):
    if request.param == "as shipped":
        return SAMPLES
    fresh = tmp_path_factory.mktemp("samples")
    subprocess.run([sys.executable, SAMPLES / "make_samples.py", fresh], check=True)
    return fresh


def test_the_survey_is_less_accurate_than_flagging_nothing(folder):
    model = cutline.evaluate(folder / "pipeline_survey.csv").models[0]
    assert (model.tp, model.fp, model.fn, model.tn, model.accuracy) == (100, 200, 0, 9700, 0.98)


def test_c_wins_on_the_average_and_comes_last_on_f1(folder):
    frame = cutline.evaluate(folder / "models_abc.csv").to_frame()
    assert frame[["precision", "recall", "precision_recall_mean", "f1"]].round(3).to_numpy().tolist() == [
        [0.5, 0.4, 0.45, 0.444],
        [0.7, 0.1, 0.4, 0.175],
        [0.02, 1, 0.51, 0.039],
    ]


def test_the_digits(folder):
    [model] = cutline.evaluate(folder / "twelve_digits.csv").models
    assert (model.precision, model.recall) == (3 / 4, 3 / 5)
    for name in ("five_detector.csv", "ten_digits.parquet"):
        assert [model.rows for model in cutline.evaluate(folder / name).models] == [1797] * 3


def test_f1_and_apls_pick_different_roads(folder):
    proposals = [folder / "thin_with_gaps.geojson", folder / "rough_but_connected.geojson"]
    thin, rough = cutline.roads(folder / "town_truth.geojson", proposals).models
    assert thin.f1 > rough.f1
    assert rough.apls > thin.apls
