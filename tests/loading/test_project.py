"""Files as a person adds, corrects and removes them on the page."""

import numpy as np
import pytest

from cutline import InputError
from cutline.formats.sources import Source
from cutline.loading.inputs import Opened
from cutline.project.project import Project
from cutline.project.settled import settled_options
from tests.made_up import class_scores, predictions, street_grids, wkt_table

FRAME = predictions(200, 2).assign(patient=[f"p{row}" for row in range(200)])
SCORES, LABELS = FRAME[["patient", "model_a"]], FRAME[["patient", "label"]][::-1]


def add(project=None, **frames):
    opened = Opened(digest=True)
    opened.add_sources([Source(f"{name}.csv", frame.to_csv(index=False).encode()) for name, frame in frames.items()])
    return (project or Project()).add(opened)


def colours(project):
    return {model.name: model.colour for model in project.predictions().models}


def labels(project):
    return project.predictions().models[0].labels.tolist()


def click(project, text):
    question = project.questions[0]
    answer = next(answer for answer in question.answers if answer.text == text)
    return project.answer([one.file_id for one in project.alike(question)], answer)


@pytest.fixture
def project():
    return add(first=predictions(50, 3))


def test_a_bad_file_leaves_the_others(project):
    opened = Opened()
    opened.add_sources([Source("empty.csv", b""), Source("second.csv", predictions(40, 1, seed=1).to_csv().encode())])
    assert [error.file for error in opened.refusals] == ["empty.csv"]
    assert list(colours(project.add(opened))) == ["first: model_a", "model_b", "model_c", "second"]


def test_a_model_keeps_its_colour_and_its_name(project):
    ids = {model.name: model.id for model in project.predictions().models}
    project = project.drop(ids["model_a"]).rename(ids["model_c"], "Champion")
    assert colours(project) == {"model_b": 1, "Champion": 2}
    with pytest.raises(InputError, match="already"):
        project.rename(ids["model_b"], "Champion")
    assert colours(add(project, other=predictions(40, 1, seed=1))) == {"model_b": 1, "Champion": 2, "other": 0}
    assert colours(project.restore()) == {"model_a": 0, "model_b": 1, "Champion": 2}


def test_a_new_choice_parses_nothing_and_a_bad_one_loses_nothing(project):
    [file] = project.files
    chosen = project.change([file.id], {"scores": "model_b"})
    assert chosen.files[0].table is file.table
    assert len(colours(project)) == 3
    bad = chosen.change([file.id], {"label": "model_a"})
    assert (list(colours(bad)), [question.file_id for question in bad.questions]) == (["model_b"], [file.id])


def test_adding_a_file_sorts_no_other_again(project):
    assert add(project, more=FRAME).predictions().models[0].sweep is project.predictions().models[0].sweep


def test_another_kind_of_data_sets_the_first_aside(project):
    project = add(project, classes=class_scores(60, 3))
    assert project.task == "multiclass"
    assert len(colours(project.open(project.files[0].id))) == len(colours(project.remove(project.files[1].id))) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_labels_find_their_scores_in_either_order(order):
    project = Project()
    for name, frame in [("one", SCORES), ("other", LABELS.rename(columns={"patient": "patient_id"}))][::order]:
        project = add(project, **{name: frame})
    assert (project.questions, labels(project)) == ([], FRAME["label"].tolist())


def test_other_labels_are_joined_afresh():
    project, flipped = add(scores=SCORES, truth=LABELS), LABELS.assign(label=1 - LABELS["label"])
    expected = (1 - FRAME["label"]).tolist()
    assert labels(add(project, truth=flipped)) == expected
    assert labels(add(project.remove(project.files[1].id), fixed=flipped)) == expected
    both = add(project, fixed=flipped)
    assert labels(both) == labels(project)
    assert labels(click(both, "fixed.csv")) == labels(both.remove(both.files[1].id)) == expected
    assert project.remove(project.files[1].id).predictions() is None


def test_a_feature_in_a_file_of_labels_is_no_model():
    project = add(people=LABELS.assign(tenure=range(200), income=np.linspace(9.5, 80, 200)), scores=SCORES)
    assert (list(colours(project)), project.questions) == (["model_a"], [])


def test_adding_a_file_never_unloads_a_model():
    first = add(trial=FRAME[["patient", "label"]].assign(marker=FRAME["model_b"] * 40))
    both = add(first, scores=SCORES)
    assert list(colours(both)) == ["trial", "scores"]
    assert list(colours(click(both, "marker"))) == ["trial", "scores"]
    assert list(colours(click(both, "No, it holds only labels"))) == ["model_a"]


def test_two_files_of_zeros_and_ones_ask_which_is_true():
    answers = (FRAME["model_a"] > 0.5).astype(int)
    project = add(a=LABELS.rename(columns={"label": "ill"}), b=FRAME[["patient"]].assign(ill=answers))
    [model] = click(project, "a.csv").predictions().models
    assert (model.labels.tolist(), model.scores.tolist()) == (FRAME["label"].tolist(), answers.tolist())


def test_one_click_settles_all_files_alike():
    named = FRAME.assign(label=FRAME["label"].map({0: "Good", 1: "Poor"}))
    project = add(a=named[["label", "model_a"]], b=named[["label", "model_b"]])
    assert [answer.text for answer in project.questions[0].answers] == ["Poor", "Good"]
    project = click(project, "Poor")
    assert (project.questions, list(colours(project))) == ([], ["a", "b"])
    assert list(colours(add(project, later=named[["label", "model_a"]][::-1]))) == ["a", "b", "later"]


def test_a_question_shows_a_few_values_of_each_candidate():
    [question] = add(a=FRAME.rename(columns={"label": "outcome_30d"}).assign(outcome_90d=["no", "yes"] * 100)).questions
    assert {answer.text: set(answer.examples) for answer in question.answers} == {
        "outcome_30d": {"0", "1"},
        "outcome_90d": {"no", "yes"},
    }


def test_worse_than_chance_comes_with_its_remedy():
    project = add(a=FRAME[["label"]].assign(score=-FRAME["model_a"]))
    [doubt] = [note for note in project.predictions().notes if note.is_doubt]
    mended = project.answer(doubt.file_ids, doubt.remedy).predictions()
    assert mended.models[0].scores.tolist() == FRAME["model_a"].tolist()
    assert not [note for note in mended.notes if note.is_doubt]


@pytest.mark.parametrize("role", ["id", "fold", "weight", "split", "model_column", "lower", "ignore_label"])
def test_none_holds_for_any_optional_role(role):
    frame = FRAME[["patient", "label"]].assign(
        prob_0=1 - FRAME["model_a"],
        fold=np.arange(200) % 5,
        sample_weight=2,
        split=["train", "test"] * 100,
        model="xgb",
    )
    project = add(a=frame.assign(label=frame["label"].mask(frame.index < 9, -100)))
    assert getattr(settled_options(project, project.files[0]), role)
    project = add(project.change([project.files[0].id], {"positive": "1", role: ""}), b=FRAME)
    assert not project.questions
    assert not getattr(settled_options(project, project.files[0]), role)


def test_road_files_with_no_telling_name_ask_for_the_truth():
    first, second = map(wkt_table, street_grids(3))
    project = add(north=first, south=second)
    assert (project.predictions(), project.questions[0].option) == (None, "truth")
    project = click(project, "south.csv")
    project = project.change([project.questions[0].file_id], {"metres_per_unit": 1.0})
    assert (project.predictions().truth.name, list(colours(project))) == ("south", ["north"])


def test_the_same_file_twice_counts_once(project):
    assert len(add(project, first=predictions(50, 3)).files) == 1
