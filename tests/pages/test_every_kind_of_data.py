"""Every page handles every kind of data, or says why it doesn't apply."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import cutline
from cutline.formats.sources import Source
from pages.state.samples import SAMPLES
from pages.state.visitors import VISITORS
from tests.made_up import ROOT, class_scores, predictions

PLAIN = predictions(400).assign(town=["a", "b"] * 200)
CLASSES = class_scores(300, 3)
FRAMES = {
    "one model": PLAIN.drop(columns="model_b"),
    "many models": predictions(200, 23),
    "one row": PLAIN.head(1),
    "no positives": PLAIN.assign(label=0),
    "no negatives": PLAIN.assign(label=1),
    "one score": PLAIN.assign(model_a=0.3, model_b=0.3),
    "infinities": PLAIN.assign(model_a=np.resize([np.inf, -np.inf, 0.5, -3], 400)),
    "hard": PLAIN.assign(model_a=PLAIN["model_a"] > 0.5, model_b=PLAIN["model_b"] > 0.5),
    "fractional weights": PLAIN.assign(sample_weight=np.linspace(0.1, 2, 400)),
    "repeated ids": PLAIN.assign(id=np.arange(400) % 200, fold=np.arange(400) // 200),
    "summary": cutline.summarize(predictions(20_000).assign(town="a"), slices="town"),
    "low means positive": PLAIN[["label", "model_b"]].assign(prob_0=1 - PLAIN["model_a"]),
    "split": PLAIN.assign(split=["train", "validation", "test", "test"] * 100),
    "predicted classes": pd.DataFrame({"label": CLASSES["label"], "predicted": np.arange(300) % 3}),
    "a class with no rows": CLASSES[CLASSES["label"] > 0],
    "multilabel": CLASSES.drop(columns="label").assign(
        **{f"true_{k}": np.arange(300) % (k + 2) == 0 for k in range(3)}
    ),
}
PAGES = sorted({path.name for path in (ROOT / "pages").glob("*.py")} - {"__init__.py", "shell.py"})


@pytest.mark.parametrize("kind", [*SAMPLES, *FRAMES])
def test_every_topic_of_every_page_draws(kind):
    app, space = AppTest.from_file(ROOT / "pages/shell.py", default_timeout=60), VISITORS.workspace(kind)
    app.session_state["visitor"] = kind
    if kind in SAMPLES:
        space.tab.sample = kind
    else:
        VISITORS.add(space, [Source("upload.csv", FRAMES[kind].to_csv(index=False).encode())])
        assert space.uploaded.project.task, (space.refusals, space.uploaded.project.questions)
        space.tab.settings["own data"] = True
    app.run()

    def drawn(where):
        assert not app.run().exception, where
        assert len(app.get("html")) > 1, where

    for page in PAGES:
        app.switch_page(page)
        drawn(page)
        for key in [group.key for group in app.button_group]:
            for option in app.button_group(key).options if key in app.session_state else []:
                app.button_group(key).set_value([option] if key.endswith("sections") else option)
                drawn((page, option))
    VISITORS.clear(kind)
