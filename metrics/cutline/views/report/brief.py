"""What a report is to say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cutline.core.goals import Costs, Goal
from cutline.core.metrics import Metric
from cutline.core.production import Production
from cutline.tasks.binary import BinaryModel
from cutline.views.words import Words


@dataclass(frozen=True)
class Brief:
    """What the author recommends, and adds to the figures."""

    focus: BinaryModel
    thresholds: Mapping[BinaryModel, float]
    shared: bool
    goal: Goal | None = None
    production: Production = field(default_factory=Production)
    title: str = ""
    remarks: str = ""
    words: Words = field(default_factory=Words)
    formulas: Sequence[Metric] = ()
    beta: float = 2.0
    include_rows: bool = False
    review_from: Mapping[BinaryModel, float] | None = None
    costs: Costs | None = None
