"""The same boxes and roads, as different tools save them."""

import json

import pyproj
import pytest
import shapely

import cutline
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened
from cutline.project.project import Project
from tests.analysis.test_roads import geojson
from tests.loading.test_saved_files import zipped
from tests.made_up import coco_pair, street_grids
from tests.oracles import coco_statistics

SIZE = (660, 560)


@pytest.fixture(scope="module")
def coco(tmp_path_factory):
    """The truth without crowds, the detections, and pycocotools' mAP."""
    paths = coco_pair(tmp_path_factory.mktemp("coco"), 12, 20)
    truth, found = (json.loads(path.read_text()) for path in paths)
    truth["annotations"] = [box | {"iscrowd": 0} for box in truth["annotations"]]
    paths[0].write_text(json.dumps(truth))
    return truth, found, pytest.approx(coco_statistics(*paths).stats[0], abs=1e-9)


def by_image(boxes, write, suffix, folder="", around="{}"):
    lines = {image: "\n".join(write(box) for box in boxes if box["image_id"] == image) for image in range(1, 13)}
    return {f"{folder}{image}{suffix}": around.format(text) for image, text in lines.items()}


def corners(box):
    x, y, width, height = box["bbox"]
    return x, y, x + width, y + height


def yolo(box):
    x, y, width, height = box["bbox"]
    shares = ((x + width / 2) / SIZE[0], (y + height / 2) / SIZE[1], width / SIZE[0], height / SIZE[1])
    return " ".join(map(str, [box["category_id"] - 1, *shares, *([box["score"]] if "score" in box else [])]))


def voc(boxes):
    def write(box):
        sides = "".join(
            f"<{tag}>{at}</{tag}>" for tag, at in zip(("xmin", "ymin", "xmax", "ymax"), corners(box), strict=True)
        )
        return f"<object><name>kind {box['category_id']}</name><bndbox>{sides}</bndbox></object>"

    size = f"<size><width>{SIZE[0]}</width><height>{SIZE[1]}</height></size>"
    return zipped(**by_image(boxes, write, ".xml", around=f"<annotation>{size}{{}}</annotation>"))


NAMES = {"classes.txt": "kind 1\nkind 2\nkind 3\nkind 4\n"}


def test_voc_yolo_and_plain_text_equal_coco(coco, saved):
    truth, found, expected = coco
    plain = by_image(
        found, lambda box: f"kind_{box['category_id']} {box['score']} {' '.join(map(str, corners(box)))}", ".txt"
    )
    underscored = truth | {"categories": [one | {"name": f"kind_{one['id']}"} for one in truth["categories"]]}
    yaml = {"data.yaml": "names: [kind 1, kind 2, kind 3, kind 4]"}
    for true_boxes, detections in (
        (
            voc(truth["annotations"]),
            json.dumps({"images": truth["images"], "categories": truth["categories"], "annotations": found}),
        ),
        (voc(truth["annotations"]), zipped(**by_image(found, yolo, ".txt", "labels/"), **yaml)),
        (json.dumps(truth), zipped(**by_image(found, yolo, ".txt"))),
        (zipped(**by_image(truth["annotations"], yolo, ".txt"), **NAMES), zipped(**by_image(found, yolo, ".txt"))),
        (json.dumps(underscored), zipped(**plain)),
    ):
        assert cutline.detection(saved(true_boxes, "truth"), saved(detections, "found")).models[0].ap == expected


def test_numbered_classes_beside_named_ones_are_asked_about(coco, saved):
    truth, found, expected = coco
    files = saved(voc(truth["annotations"]), "truth"), saved(zipped(**by_image(found, yolo, ".txt")), "found")
    with pytest.raises(cutline.InputError, match="Which class is each number") as question:
        cutline.detection(*files)
    assert cutline.detection(*files, classes=question.value.candidates[0]).models[0].ap == expected


def test_a_detectors_own_ids_are_matched_by_file_and_class_name(coco, saved):
    truth, found, expected = coco
    renumbered = {
        "images": [image | {"id": 13 - image["id"]} for image in truth["images"]],
        "categories": [one | {"id": 5 - one["id"]} for one in truth["categories"]],
        "annotations": [
            box | {"image_id": 13 - box["image_id"], "category_id": 5 - box["category_id"]} for box in found
        ],
    }
    assert cutline.detection(saved(json.dumps(truth), "a"), saved(json.dumps(renumbered), "b")).models[0].ap == expected


@pytest.mark.parametrize(
    ("change", "option"),
    [
        (lambda box: {"category_id": box["category_id"] - 1}, "class_numbers"),
        (lambda box: {"bbox": corners(box)}, "box_format"),
    ],
)
def test_shifted_classes_and_corners_for_sizes_are_asked_about(change, option, coco, saved):
    truth, found, expected = coco
    files = saved(json.dumps(truth), "a"), saved(json.dumps([box | change(box) for box in found]), "b")
    with pytest.raises(cutline.InputError) as question:
        cutline.detection(*files)
    assert cutline.detection(*files, **{option: question.value.candidates[0]}).models[0].ap == expected


def test_image_numbers_that_are_file_names_are_asked_about(coco, saved):
    truth, found, expected = coco
    images = [image | {"file_name": f"{13 - image['id']:06}.jpg"} for image in truth["images"]]
    by_name = [box | {"image_id": 13 - box["image_id"]} for box in found]
    files = saved(json.dumps(truth | {"images": images}), "a"), saved(json.dumps(by_name), "b")
    with pytest.raises(cutline.InputError, match="file names"):
        cutline.detection(*files)
    assert cutline.detection(*files, image_numbers="name").models[0].ap == expected


def test_a_category_that_is_not_listed_does_not_count(coco, saved):
    truth, found, _ = coco
    files = saved(json.dumps(truth | {"categories": truth["categories"][1:]}), "a"), saved(json.dumps(found), "b")
    assert cutline.detection(*files).models[0].ap == pytest.approx(coco_statistics(*files).stats[0], abs=1e-9)


def test_a_zip_with_a_folder_for_each_road_model():
    truth, proposal = map(geojson, street_grids(4))
    folders = {"truth": truth, "exact": truth, "rough": proposal}
    archive = zipped(**{f"{name}/{tile}.geojson": text for name, text in folders.items() for tile in ("east", "west")})
    (opened := Opened()).add_sources([Source("roads.zip", archive)])
    maps = Project().add(opened).predictions()
    assert [(one.name, list(one.tiles)) for one in (maps.truth, *maps.models)] == [
        (name, ["east", "west"]) for name in folders
    ]


@pytest.mark.parametrize(
    "system", ["EPSG:6.6:32633", "urn:ogc:def:crs:EPSG:6.6:32633", "urn:ogc:def:crs:OGC:1.3:CRS84", None]
)
def test_one_long_multiline_in_any_coordinate_system(system, saved):
    truth = geojson(street_grids(22)[0])
    lines = shapely.multilinestrings(
        shapely.get_parts(
            shapely.from_geojson(truth.replace('{"geometry', '{"type": "Feature", "properties": {}, "geometry'))
        )
    )
    if "EPSG" in (system or ""):
        lines = shapely.transform(
            lines, pyproj.Transformer.from_crs(4326, 32633, always_xy=True).transform, interleaved=False
        )
    crs = {"crs": {"type": "name", "properties": {"name": system}}} if system else {}
    whole = {"type": "FeatureCollection", **crs, "features": [{"geometry": lines.__geo_interface__}]}
    assert cutline.roads(saved(truth, "a.geojson"), saved(json.dumps(whole), "b.geojson")).models[0].apls > 0.999
