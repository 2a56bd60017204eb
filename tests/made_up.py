"""Seeded inputs for the tests and the benchmarks."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from scipy.special import expit, softmax

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_data"


def predictions(rows, models=2, share=0.2, seed=0):
    """A `label`, and `model_a`, `model_b` and so on, each a little better than the last."""
    random = np.random.default_rng(seed)
    labels, common = random.random(rows) < share, random.normal(size=rows)
    scores = {
        f"model_{chr(97 + place)}": expit(
            0.6 * common + 0.8 * random.normal(size=rows) + labels * (1.2 + 0.4 * place) - 1.2
        )
        for place in range(models)
    }
    return pd.DataFrame({"label": labels.astype(int), **scores})


def class_scores(rows, classes, seed=0, lead=2.0):
    random = np.random.default_rng(seed)
    labels, logits = random.integers(classes, size=rows), random.normal(size=(rows, classes))
    logits[np.arange(rows), labels] += lead
    return pd.DataFrame(softmax(logits, axis=1)).add_prefix("p_").assign(label=labels)


def with_long_prompts(rows, prompts=2):
    """An Arrow table in which a few prompts of 20 KB repeat."""
    texts = pa.array([f"Prompt {number}. " + "Judge this answer. " * 1050 for number in range(prompts)])
    column = pa.DictionaryArray.from_arrays(np.arange(rows, dtype=np.int32) % prompts, texts)
    return pa.table(predictions(rows, 1)).append_column("prompt", column).replace_schema_metadata()


def crowded_scene(folder, images, boxes_an_image):
    """Truth and results of one class, as from the air."""
    random, count = np.random.default_rng(0), images * boxes_an_image
    side = 40 * boxes_an_image**0.5
    objects = random.uniform((0, 0, 15, 15), (side, side, 40, 40), (count, 4)).round()
    found = (objects + random.normal(0, 2.5, objects.shape)).round()

    def records(boxes):
        return [{"image_id": at % images, "category_id": 1, "bbox": box} for at, box in enumerate(boxes.tolist())]

    truth = {
        "images": [{"id": image} for image in range(images)],
        "categories": [{"id": 1, "name": "car"}],
        "annotations": [
            one | {"id": at, "area": one["bbox"][2] * one["bbox"][3], "iscrowd": 0}
            for at, one in enumerate(records(objects), 1)
        ],
    }
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "found.json").write_text(
        json.dumps([one | {"score": round(random.random(), 2)} for one in records(found)])
    )
    return folder / "truth.json", folder / "found.json"


def coco_pair(folder, images, boxes_an_image, classes=4, seed=0, digits=5):
    """Truth and results with crowds, empty images and, with few `digits`, tied scores."""
    random = np.random.default_rng(seed)
    annotations, results = [], []
    for image in range(1, images + 1):
        objects = random.uniform((0, 0, 8, 8), (500, 400, 160, 160), (random.integers(0, 15), 4)).round(1)
        kinds = random.integers(1, classes + 1, len(objects)).tolist()
        for box, kind in zip(objects.tolist(), kinds, strict=True):
            details = {"bbox": box, "area": box[2] * box[3], "iscrowd": int(random.random() < 0.05)}
            annotations.append({"id": len(annotations) + 1, "image_id": image, "category_id": kind, **details})
        for _ in range(boxes_an_image if image % 11 else 0):
            near = random.integers(len(objects)) if len(objects) and random.random() < 0.4 else None
            box = random.uniform(8, 300, 4) if near is None else np.abs(objects[near] + random.normal(0, 5, 4))
            kind = int(random.integers(1, classes + 1)) if near is None else kinds[near]
            score = round(random.beta(2, 4 if near is None else 2), digits)
            results.append({"image_id": image, "category_id": kind, "bbox": box.round(1).tolist(), "score": score})
    truth = {
        "info": {},
        "images": [
            {"id": image, "file_name": f"{image}.jpg", "width": 660, "height": 560} for image in range(1, images + 1)
        ],
        "categories": [{"id": kind, "name": f"kind {kind}"} for kind in range(1, classes + 1)],
        "annotations": annotations,
    }
    for name, content in (("truth.json", truth), ("found.json", results)):
        (folder / name).write_text(json.dumps(content))
    return folder / "truth.json", folder / "found.json"


def street_grids(side, seed=0):
    """True streets in metres, and a proposal that is shifted a little and lacks some."""
    random = np.random.default_rng(seed)
    corners = {place: np.array(place) * 70.0 + random.uniform(-18, 18, 2) for place in product(range(side), repeat=2)}
    shifted = {place: corner + random.normal(0, 1.5, 2) for place, corner in corners.items()}
    steps = [((x, y), other) for x, y in corners for other in ((x + 1, y), (x, y + 1)) if other in corners]
    return tuple(
        [shapely.LineString([points[a], points[b]]) for a, b in steps if random.random() < kept]
        for points, kept in ((corners, 0.97), (shifted, 0.85))
    )


def wkt_table(lines, tile="tile"):
    return pd.DataFrame({"ImageId": tile, "WKT_Pix": [line.wkt for line in lines] or ["LINESTRING EMPTY"]})
