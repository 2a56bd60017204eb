import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.views import palette
from cutline.views.names import abbreviate
from cutline.views.words import Words, plural_of


@pytest.mark.parametrize(
    "pair",
    ["child/children", "piece of mail/pieces of mail", "X-ray/X-rays", "chest biopsy/chest biopsies", "box/boxes"],
)
def test_plurals(pair):
    assert plural_of(pair.split("/")[0]) == pair.split("/")[1]


def test_a_vocabulary_leaves_names_and_standard_terms_alone():
    said = "Recall of “recall, real cases” has 3 false alarms, by average precision and the precision-recall curve."
    assert Words(vocabulary="clinical").applied(said) == said.replace("Recall", "Sensitivity").replace(
        "alarms", "positives"
    )


@given(
    st.lists(st.lists(st.sampled_from(["run_", "7", "boosted trees ", "-", "x" * 30, "é"]), min_size=1, max_size=14))
)
def test_shortened_names_stay_apart(parts):
    names = list(dict.fromkeys(map("".join, parts)))
    assert len(set(abbreviate(names))) == len(names)


def test_no_model_has_an_outcomes_colour():
    assert set(palette.MODELS).isdisjoint(palette.OUTCOMES.values())
