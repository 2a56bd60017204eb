import json

import numpy as np
import pandas as pd
import pytest

import cutline
from cutline.analysis.detection import STATISTICS
from tests.made_up import coco_pair, crowded_scene
from tests.oracles import coco_statistics

CORNERS = ["image", "class", "xmin", "ymin", "xmax", "ymax"]
TRUTH = pd.DataFrame(
    [["a", "car", 0, 0, 10, 10], ["a", "car", 20, 20, 30, 30], ["b", "bus", 0, 0, 10, 10]], columns=CORNERS
)


@pytest.mark.parametrize("digits", [1, 5], ids=["tied", "distinct"])
def test_statistics_and_counts_equal_pycocotools(digits, tmp_path):
    files = coco_pair(tmp_path, 40, 30, digits=digits)
    oracle, [model] = coco_statistics(*files), cutline.detection(*files, threshold=0.4).models
    assert [model[key] for key in STATISTICS] == pytest.approx(oracle.stats, abs=1e-9)
    groups = [group for group in oracle.evalImgs if group and group["aRng"] == oracle.params.areaRng[0]]
    caught = np.concatenate(
        [
            group["dtMatches"][0][(np.array(group["dtScores"]) >= 0.4) & ~group["dtIgnore"][0].astype(bool)] > 0
            for group in groups
        ]
    )
    objects = sum((group["gtIgnore"] == 0).sum() for group in groups)
    assert (model.tp, model.fp, model.fn) == (caught.sum(), (~caught).sum(), objects - caught.sum())


def test_a_crowded_scene_equals_pycocotools_with_every_box_counted(tmp_path):
    files = crowded_scene(tmp_path, 2, 250)
    oracle, [model] = coco_statistics(*files), cutline.detection(*files, threshold=0, iou=0.6).models
    assert [model[key] for key in STATISTICS][:3] == pytest.approx(oracle.stats[:3], abs=1e-9)
    oracle.params.maxDets, oracle.params.iouThrs, oracle.params.areaRng = [250], [0.6], oracle.params.areaRng[:1]
    oracle.evaluate()
    assert model.tp == sum(np.count_nonzero(group["dtMatches"]) for group in oracle.evalImgs) > 200


def test_a_table_of_boxes_with_an_overlap_control():
    found = pd.DataFrame(
        [["a", "car", 0, 0, 10, 6, 0.9], ["b", "car", 0, 0, 10, 10, 0.8]],
        columns=["image", "class", "x", "y", "width", "height", "score"],
    )
    loose, strict = (cutline.detection(TRUTH, found, iou=iou).to_dict()["models"][0] for iou in (0.5, 0.7))
    assert [loose[key] for key in ("tp", "fp", "fn", "tn", "roc_auc", "accuracy")] == [1, 1, 2, None, None, None]
    assert strict["tp"] == 0
    assert cutline.detection(TRUTH, found, positive="car").models[0].fn == 1
    assert cutline.choose(found, truth=TRUTH, maximize="f1").models[0].threshold == 0.9


PERFECT = pd.concat([TRUTH.assign(image=TRUTH["image"] + str(copy)) for copy in range(3)]).assign(score=0.9)
BOX = PERFECT[CORNERS[2:]]
SPELLINGS = {
    "a class number beside its name": PERFECT.assign(**{"class": 7, "name": PERFECT["class"]}),
    "species": PERFECT.rename(columns={"class": "species"}),
    "corners in a cell": PERFECT.drop(columns=BOX.columns).assign(box=BOX.to_numpy().tolist()),
    "the image's size beside the box's": PERFECT.drop(columns=BOX.columns).assign(
        width=640, height=480, bbox_x=BOX["xmin"], bbox_y=BOX["ymin"], bbox_width=10, bbox_height=10
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_tables_of_boxes(spelling):
    assert cutline.detection(PERFECT.drop(columns="score"), SPELLINGS[spelling]).models[0].ap == pytest.approx(1)


def test_shares_against_pixels_are_refused():
    with pytest.raises(cutline.InputError, match="boxes are in shares"):
        cutline.detection(PERFECT.drop(columns="score"), PERFECT.assign(**BOX / 640))


def test_the_cap_hides_no_box_from_the_counts():
    found = pd.DataFrame(
        [["a", "car", 50, 50, 60, 60, 0.9]] * 150 + [["a", "car", 0, 0, 10, 10, 0.6]], columns=[*CORNERS, "score"]
    )
    [model] = cutline.detection(TRUTH, found).models
    assert (model.tp, model.fp, model.ap50) == (1, 150, 0)


def test_no_detections_score_zero(tmp_path, saved):
    [model] = cutline.detection(coco_pair(tmp_path, 5, 3)[0], saved("[]", "none.json")).models
    assert (model.ap, model.tp, model.f1) == (0, 0, 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"bbox": [5, 5, -3, 4]}, "inverted"), ({"image_id": 99}, "not among"), ({"bbox": [1, 2]}, "four numbers")],
)
def test_a_bad_box_is_reported_by_record(change, cause, tmp_path):
    truth, found = coco_pair(tmp_path, 5, 3)
    records = json.loads(found.read_text())
    records[6] |= change
    found.write_text(json.dumps(records))
    with pytest.raises(cutline.InputError, match=f"{cause}.*record 7"):
        cutline.detection(truth, found)
