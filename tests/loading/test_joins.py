import numpy as np
import pandas as pd
import pytest

import cutline
from tests.made_up import predictions
from tests.reading import load, said

FRAME = predictions(300)
LABEL, A, B = (FRAME[name] for name in FRAME)
NUMBERS = np.arange(1, 301)
TEXTS = np.char.add("k", NUMBERS.astype(str))


def shuffled(**columns):
    return pd.DataFrame(columns).sample(frac=1, random_state=0)


KEYS = {
    "other names": ({"patient": TEXTS}, {"patient_id": TEXTS}),
    "unrelated names": ({"who": TEXTS}, {"mrn": TEXTS}),
    "numbers": ({"mrn": NUMBERS * 7, "age": NUMBERS % 60}, {"record": NUMBERS * 7}),
    "a running number beside it": ({"id": NUMBERS, "case": TEXTS}, {"case": TEXTS}),
    "zeros that a spreadsheet dropped": ({"id": [f"{number:03}" for number in NUMBERS]}, {"id": NUMBERS}),
    "paths and file names": ({"image": np.char.add("val/", np.char.add(TEXTS, ".jpg"))}, {"image_id": TEXTS}),
    "two columns with other names": (
        {"pid": NUMBERS // 3, "visit": NUMBERS % 3},
        {"who": NUMBERS // 3, "nr": NUMBERS % 3},
    ),
    "two columns": ({"patient_id": NUMBERS // 3, "visit": NUMBERS % 3},) * 2,
}


@pytest.mark.parametrize("kind", KEYS)
def test_ids_are_matched_by_their_values(kind, saved):
    here, there = KEYS[kind]
    scores, labels = saved(pd.DataFrame(here).assign(score=A), "a.csv"), saved(shuffled(**there, label=LABEL), "b.csv")
    for predictions_ in (load([scores, labels]), load([labels, scores]), load(scores, labels=labels)):
        assert predictions_.models[0].labels.tolist() == LABEL.tolist()
        assert "row order" not in said(predictions_)


def test_ids_that_differ_are_never_matched_by_row_order():
    scores, labels = {"patient": TEXTS, "score": A}, {"mrn": np.char.add("x", TEXTS), "label": LABEL}
    with pytest.raises(cutline.InputError, match="Is it an id"):
        load([scores, labels])
    assert load([scores, labels], id="").models[0].labels.tolist() == LABEL.tolist()


@pytest.mark.parametrize("flag", ["flagged", "label", "is_fraud"])
def test_a_models_own_flag_is_not_the_truth(flag):
    scores = {"id": TEXTS, "score": A, flag: (A > 0.5) * 1}
    [model] = load([scores, shuffled(id=TEXTS, label=LABEL)]).models
    assert (model.labels.tolist(), model.scores.tolist()) == (LABEL.tolist(), A.tolist())


def test_row_order_that_leaves_the_model_at_chance_is_asked_about():
    with pytest.raises(cutline.InputError, match="same order"):
        load([{"score": A}, shuffled(label=LABEL)])


def test_labels_that_differ_from_a_files_own_are_asked_about():
    with pytest.raises(cutline.InputError, match="Which are true"):
        load([{"id": TEXTS, "label": LABEL, "score": A}, {"id": TEXTS, "target": LABEL[::-1].to_numpy()}])


def test_each_file_needs_only_its_own_score_column():
    models = load([{"label": LABEL, "pa": A, "x": B}, {"label": LABEL, "pb": B}], scores=["pa", "pb"]).models
    assert [model.scores.tolist() for model in models] == [A.tolist(), B.tolist()]


def test_a_file_with_no_labels_borrows_those_of_another_model():
    result = cutline.compare([{"id": TEXTS, "label": LABEL, "score": A}, shuffled(id=TEXTS, score=B)])
    assert result.pairs[0].p_value == pytest.approx(cutline.compare(FRAME).pairs[0].p_value)


def test_models_are_paired_by_ids_of_any_name():
    result = cutline.compare(
        [{"patient": TEXTS, "label": LABEL, "score": A}, shuffled(mrn=TEXTS, label=LABEL, score=B)]
    )
    assert result.pairs[0].p_value == pytest.approx(cutline.compare(FRAME).pairs[0].p_value)


@pytest.mark.parametrize("hard", [False, True])
def test_multilabel_labels_and_scores_in_two_files(hard):
    random = np.random.default_rng(0)
    scores = pd.DataFrame(random.random((300, 3)), columns=["rain", "wind", "fog"])
    truth = (random.random((300, 3)) < scores).astype(int)
    files = [(scores >= 0.5 if hard else scores).assign(id=TEXTS), truth.assign(id=TEXTS)[::-1]]
    result = cutline.evaluate(files[0], labels=files[1])
    assert (result.task, result.models[0].accuracy) == ("multilabel", ((scores >= 0.5) == truth).all(axis=1).mean())


def test_models_joined_to_one_file_of_labels_are_paired_as_if_in_one_table(saved):
    frame = predictions(600, 2).assign(id=[f"case-{number}" for number in range(600)])
    parts = {"model_a": frame[:500], "model_b": frame[50:]}
    files = [
        saved(
            part[["id", name]].set_axis(["id", "score"], axis=1).sample(frac=1, random_state=len(part)), f"{name}.csv"
        )
        for name, part in parts.items()
    ]
    [joined] = cutline.compare([saved(frame[["id", "label"]], "labels.csv"), *files]).pairs
    [together] = cutline.compare(frame[50:500]).pairs
    assert (joined.fixed, joined.broken) == (together.fixed, together.broken)
    assert joined.p_value == pytest.approx(together.p_value)


def test_repeated_ids_are_named_as_the_reason_for_no_pairing(saved):
    frame = predictions(600, 2).assign(id=[f"case-{number}" for number in range(600)])
    files = [saved(frame[["id", "label"]], "labels.csv"), saved(frame[["id", "model_a"]], "a.csv")]
    files.append(saved(frame[["id", "model_b"]].iloc[[*range(600), 7, 8]], "b.csv"))
    [pair] = cutline.compare(files).pairs
    assert "“b” has several rows for 2 values of “id” (“case-7” and “case-8”)" in pair.compared
