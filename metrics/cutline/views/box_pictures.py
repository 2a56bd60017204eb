"""Caught, missed and false boxes, drawn over their images."""

from collections.abc import Sequence

import numpy as np

from cutline.analysis.results import Figures
from cutline.analysis.rows import picture_bytes, thumbnail
from cutline.core.arrays import Array
from cutline.formats.sources import Pictures
from cutline.loading.boxes import Boxes, Scene
from cutline.views.markup import render

_SIDE = 640
_MOST_BOXES = 300


def box_pictures(
    scene: Scene, images: Array, outcomes: dict[str, tuple[Boxes, Array]], archives: Sequence[Pictures]
) -> str:
    return render("boxes.html", images=[_drawn(scene, image, outcomes, archives) for image in images])


def _drawn(scene: Scene, image: int, outcomes: dict[str, tuple[Boxes, Array]], archives: Sequence[Pictures]) -> Figures:
    details = scene.image_details[image]
    name = str(details.get("file_name", scene.images[image]))
    picture = thumbnail(picture_bytes(name, archives, embedded=False), _SIDE)
    own = {key: (boxes, places[boxes.image[places] == image]) for key, (boxes, places) in outcomes.items()}
    corners = np.concatenate([boxes.xywh[places] for boxes, places in own.values()])
    size = (corners[:, :2] + corners[:, 2:]).max(axis=0, initial=1e-9) * 1.05
    stated = [details.get(side) for side in ("width", "height")]
    if all(isinstance(side, int | float) and side > 0 for side in stated):
        size = np.array(stated)
    elif picture:
        # Boxes within 0 and 1 are in shares of the image.
        size = np.ones(2) if size.max() <= 1.1 else np.array(picture[1])
    marks = [
        (key, scene.classes[boxes.category[place]], boxes.scores[place], 100 * boxes.xywh[place] / np.tile(size, 2))
        for key, (boxes, places) in own.items()
        for place in places[:_MOST_BOXES]
    ]
    width, height = picture[1] if picture else size
    counts = {key: len(places) for key, (_, places) in own.items()}
    return Figures(
        name=name, source=picture and picture[0], shape=np.clip(width / height, 0.2, 5), marks=marks, counts=counts
    )
