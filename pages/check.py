"""An open policy against new data: whether its limits hold, and its decision on each row."""

from dataclasses import replace

import streamlit as st

from cutline import wording
from cutline.analysis.gate import Gate
from cutline.policy.decisions import decisions_for
from cutline.policy.replay import policy_predictions
from cutline.project.project import Project
from cutline.views.sentences import on_policy
from pages.state.visitors import workspace
from pages.widgets.context import top_bar
from pages.widgets.controls import PageEnd, bound, button, download
from pages.widgets.shipping import policy_code
from pages.widgets.text import bullets, link, say, table
from pages.widgets.uploader import uploader

dataset = workspace().dataset
project = dataset.project
bar = top_bar("Check")
with bar.container(width=372):
    if uploader("Add a policy, or new data", label_visibility="collapsed"):
        st.rerun()
if project.policy is None:
    say("Drop a policy file here, with new data to check it on. Decide makes one.")
    raise PageEnd
policy = project.policy
with bar:
    button("Close the policy", dataset.editing(Project.with_policy, None), "close policy")
say(on_policy(policy))

scored = [file for file in project.files if policy.has_scores_in(file.table)]
if not scored:
    say(
        f"Add data that has {wording.listing(policy.columns)}. With labels it is checked, and without them only "
        "decided.",
        "aside",
    )
    others = [one.name for file in project.files for one in file.table.columns if one.is_fractional]
    if others and policy.schema.task == "binary":
        rename = dataset.editing(lambda now, column: now.with_policy(policy.with_score(column)))
        bound(
            st.selectbox,
            "Or take the scores from",
            None,
            rename,
            "scores",
            options=list(dict.fromkeys(others)),
            width=260,
        )

predictions = dataset.predictions
models = [model for model in predictions.models if project.is_read_by_policy(model)] if predictions else []
if predictions and models:
    checked = replace(predictions, models=models)
    with st.spinner("Checking…"):
        result = dataset.memo(
            "check policy",
            predictions,
            lambda: Gate(policy).result(policy_predictions(policy, checked)),
        )
    words = replace(dataset.words, event="") if policy.rule.labels else dataset.words
    for model, sentence in zip(result.models, result.sentences, strict=False):
        say(words.applied(sentence), "done" if model.passed else "problem")
    for content in result.tables:
        table(content)
    link("explore.py", "See it on Explore")

if scored:
    st.header("Decisions", anchor=False)
    decisions = dataset.memo("decisions", scored, lambda: decisions_for(policy, [file.table for file in scored]))
    bullets([decisions.sentence, *decisions.notes])
    download(
        "Download the rows with their decisions (CSV)", lambda: decisions.to_bytes("decisions.csv"), "decisions.csv"
    )
policy_code(dataset, policy)
