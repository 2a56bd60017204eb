from dataclasses import replace

import pytest

from cutline import InputError
from cutline.data.options import Columns
from cutline.formats.sources import Source
from cutline.project.project import Collection
from tests.made_up import class_scores, predictions


def source(name, frame):
    return Source(name, frame.to_csv(index=False).encode())


def colours(files):
    return {model.name: model.colour for model in files.loaded.models}


@pytest.fixture
def files():
    made = Collection()
    made.add([source("first.csv", predictions(50, 3))])
    return made


def test_a_bad_file_leaves_the_others(files):
    refused = files.add([Source("empty.csv", b""), source("second.csv", predictions(40, 1, seed=1))])
    assert [error.file for error in refused] == ["empty.csv"]
    assert list(colours(files)) == ["first: model_a", "model_b", "model_c", "second"]


def test_a_model_keeps_its_colour(files):
    files.drop("model_a")
    files.rename("model_c", "Champion")
    assert colours(files) == {"model_b": 1, "Champion": 2}
    with pytest.raises(InputError, match="already"):
        files.rename("model_b", "Champion")
    files.restore()
    assert colours(files) == {"model_a": 0, "model_b": 1, "Champion": 2}


def test_a_new_choice_of_columns_parses_nothing_and_a_bad_one_loses_nothing(files):
    [upload] = files.used
    files.change(replace(upload, options=Columns(scores=("model_b",))))
    assert files.used[0].table is upload.table
    files.change(replace(files.used[0], options=Columns(label="model_a")))
    assert list(colours(files)) == ["model_b"]
    assert upload.key in files.questions


def test_another_kind_of_data_sets_the_first_aside(files):
    files.add([source("classes.csv", class_scores(60, 3))])
    assert files.loaded.task == "multiclass"
    files.remove(files.used[0].key)
    assert len(colours(files)) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_labels_find_their_scores_in_either_order(order):
    frame, files = predictions(50, 1).reset_index(names="id"), Collection()
    for one in [source("scores.csv", frame[["id", "model_a"]]), source("truth.csv", frame[["id", "label"]][::-1])][
        ::order
    ]:
        files.add([one])
    assert not files.questions
    assert files.loaded.models[0].labels.tolist() == frame["label"].tolist()


def test_a_feature_in_a_file_of_labels_is_no_model():
    frame, files = predictions(50, 1).reset_index(names="id").assign(tenure=range(50)), Collection()
    files.add([source("truth.csv", frame[["id", "label", "tenure"]]), source("scores.csv", frame[["id", "model_a"]])])
    assert (list(colours(files)), files.questions) == (["model_a"], {})


def test_a_file_with_two_likely_labels_takes_none_from_another():
    frame, files = predictions(50, 1), Collection()
    files.add([source("two.csv", frame.assign(target=[0, 1] * 25)), source("truth.csv", frame[["label"]])])
    assert files.loaded is None
    assert "Several columns" in next(iter(files.questions.values())).cause


def test_the_same_file_twice_counts_once(files):
    files.add([source("first.csv", predictions(50, 3))])
    assert len(files.uploads) == 1
