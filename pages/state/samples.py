"""The samples: their files, and how each is described."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cutline.loading.inputs import Opened
from cutline.project.project import Project

_FOLDER = Path(__file__).parents[2] / "sample_data"


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    files: tuple[str, ...]
    item: str = ""
    event: str = ""


SAMPLES = {
    "survey": Sample(
        "Pipeline survey",
        "Synthetic: 10,000 aerial images, 100 with construction equipment.",
        ("pipeline_survey.csv",),
        "image",
        "construction equipment",
    ),
    "payments": Sample(
        "Card payments",
        "Synthetic: fraud, with validation and test rows, dates, channels and amounts.",
        ("card_payments.csv",),
        "payment",
        "fraud",
    ),
    "five": Sample(
        "“5” detector",
        "Real: three models look for fives in handwritten digits.",
        ("five_detector.csv",),
        "digit",
        "the digit 5",
    ),
    "abc": Sample("Models A, B and C", "Synthetic: the plain average and F1 disagree.", ("models_abc.csv",)),
    "digits": Sample("Ten digits", "Real: three models tell all ten digits apart.", ("ten_digits.parquet",), "digit"),
    "boxes": Sample(
        "Site photos",
        "Synthetic: two detectors draw boxes around equipment.",
        ("site_truth.json", "eager_detector.json", "careful_detector.json", "site_photos.zip"),
    ),
    "roads": Sample(
        "Town roads",
        "Synthetic: two traced road networks against the truth.",
        ("town_truth.geojson", "thin_with_gaps.geojson", "rough_but_connected.geojson"),
    ),
}
FIRST = "survey"
# For a lesson alone.
EVERY_SAMPLE = SAMPLES | {"twelve": Sample("Twelve digits", "Real.", ("twelve_digits.csv",), "digit", "fives")}


@cache
def sample_project(key: str) -> Project:
    """Read once for all visitors."""
    opened = Opened(digest=True)
    opened.add([_FOLDER / name for name in EVERY_SAMPLE[key].files])
    return Project().add(opened)
