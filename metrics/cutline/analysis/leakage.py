"""Whether test rows are really the rows that a threshold was chosen on."""

import numpy as np
import pyarrow.compute as pc

from cutline.core.arrays import Array, evenly
from cutline.tasks.binary import BinaryModel
from cutline.tasks.classes import ClassModel

_SAMPLE_ROWS = 1000
# So few repeated rows barely flatter a test.
_NEGLIGIBLE = 0.05
# Ids can start again in each file, and then fewer distinct scores could all agree by chance.
_TELLING_SCORES = 10


def repeats(test: BinaryModel | ClassModel, chosen: BinaryModel | ClassModel) -> bool:
    """Whether the rows are the same throughout, or many have the same id and the same score."""
    if test.scores is None or chosen.scores is None:
        return False
    cells = ((model.scores, model.labels, model.rows.weights) for model in (test, chosen))
    if all(map(np.array_equal, *cells, strict=True)):
        return True
    if test.rows.id is None or chosen.rows.id is None:
        return False
    sample = evenly(np.arange(len(test.rows)), _SAMPLE_ROWS)
    ids = test.rows.id.take(test.rows.in_table(sample)).text.combine_chunks()
    places: Array = chosen.rows.of(pc.index_in(chosen.rows.id.text, ids, skip_nulls=True).fill_null(-1).to_numpy())
    matched = np.flatnonzero(places >= 0)
    scores = test.scores[..., sample[places[matched]]]
    return (
        len(matched) > _NEGLIGIBLE * len(sample)
        and len(np.unique(scores)) >= _TELLING_SCORES
        and np.array_equal(scores, chosen.scores[..., matched])
    )
