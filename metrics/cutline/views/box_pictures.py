"""Caught, missed and false boxes, drawn over their images."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline.analysis.rows import picture_bytes, thumbnail
from cutline.core.arrays import Array
from cutline.formats.sources import Pictures
from cutline.tasks.boxes.scene import Outcomes, Scene
from cutline.views.markup import render
from cutline.views.words import Words

_SIDE = 1280
_MOST_BOXES = 300


def box_pictures(scene: Scene, images: Array, outcomes: Outcomes, archives: Sequence[Pictures], words: Words) -> str:
    return render("boxes.html", words=words, images=[_drawn(scene, image, outcomes, archives) for image in images])


def _drawn(scene: Scene, image: int, outcomes: Outcomes, archives: Sequence[Pictures]) -> dict[str, Any]:
    details = scene.pictures[image]
    name = details.file_name or scene.image_ids[image]
    picture = thumbnail(picture_bytes(name, archives, embedded=False), _SIDE)
    in_image = {key: (boxes, indices[boxes.image[indices] == image]) for key, (boxes, indices) in outcomes.items()}
    corners = np.concatenate([boxes.xywh[indices] for boxes, indices in in_image.values()])
    size = (corners[:, :2] + corners[:, 2:]).max(axis=0, initial=1e-9) * 1.05
    if scene.in_shares:
        size = np.ones(2)
    elif details.width > 0 and details.height > 0:
        size = np.array([details.width, details.height])
    elif picture:
        size = np.array(picture[1])
    marks = [
        (key, scene.classes[boxes.category[index]], boxes.scores[index], 100 * boxes.xywh[index] / np.tile(size, 2))
        for key, (boxes, indices) in in_image.items()
        for index in indices[:_MOST_BOXES]
    ]
    width, height = picture[1] if picture else size
    counts = {key: len(indices) for key, (_, indices) in in_image.items()}
    return {
        "name": name,
        "source": picture and picture[0],
        "shape": np.clip(width / height, 0.2, 5),
        "marks": marks,
        "counts": counts,
    }
