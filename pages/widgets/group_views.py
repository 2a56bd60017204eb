"""The three views of the Groups page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cutline.analysis.candidates import candidates
from cutline.analysis.findings import HEADINGS, findings
from cutline.analysis.groups import Groups, group_table
from cutline.analysis.slices import group_columns, slice_columns, slicing_by
from cutline.analysis.trends import Trend, limits_over_time
from cutline.data.dates import DATE_ORDERS, PERIODS, usual_period
from cutline.errors import InputError
from cutline.project.project import Project
from cutline.tasks.binary import Binary, BinaryModel
from cutline.views.charts.trends import trend_charts
from cutline.views.panel.look import Look
from pages.state.dataset import Dataset
from pages.widgets.charts import charts
from pages.widgets.controls import button, one_of, switch
from pages.widgets.live_panel import follows, live_panel
from pages.widgets.text import link, problem, say, table

# More rows than this would be slow to send and to paint.
_MOST_LIVE = 40


def narrow(dataset: Dataset, conditions: Sequence[str]) -> None:
    """A new condition on a column takes the place of the earlier ones on it."""
    columns = {text.partition("=")[0] for text in conditions}
    kept = [text for text in dataset.project.conditions if text.partition("=")[0] not in columns]
    dataset.project = dataset.project.narrowed([*kept, *conditions])


def date_question(dataset: Dataset, error: InputError) -> None:
    problem(error)
    with st.container(horizontal=True):
        for order in error.candidates:
            button(DATE_ORDERS[order], dataset.editing(Project.change_scored, {"date_order": order}), f"order {order}")


def _groups(dataset: Dataset, model: BinaryModel, by: tuple[str, ...], every: str | None) -> Groups:
    with st.spinner("Sorting each group…"):
        return dataset.memo(
            "groups", (model, by, every), lambda: Groups(model, slicing_by(model, by, every, _MOST_LIVE - 2))
        )


def _under_strip(dataset: Dataset, subject: Binary, head: DeltaGenerator) -> DeltaGenerator:
    live_panel(dataset, subject.models, dataset.cut, Look("strip", dataset.words), head=head)
    return follows()


def by_group(dataset: Dataset, subject: Binary, model: BinaryModel, head: DeltaGenerator) -> None:
    columns, rows = slice_columns(model), model.rows
    names = {column.name: column.name for column in columns}
    likely = [*group_columns(model), *(one for one in columns if one not in (rows.id, rows.unit)), *columns]
    likely.sort(key=lambda column: column.is_date)
    with st.container(horizontal=True):
        first = one_of("Group by", dataset.view, "group by", names, default=likely[0].name, width=260)
        others = {"": "Nothing"} | {name: name for name in names if name != first}
        second = one_of("And by", dataset.view, "and by", others, width=260) if len(others) > 1 else ""
    groups = _groups(dataset, model, (first, second) if second else (first,), None)
    if len(groups.members) <= _MOST_LIVE:

        def only(row: str) -> None:
            narrow(dataset, groups.slicing.conditions[groups.indices[int(row)]] or ())

        live_panel(
            dataset, subject.models, dataset.cut, Look("groups", dataset.words, groups=groups), head=head, on_cell=only
        )
        return
    with _under_strip(dataset, subject, head):
        threshold = dataset.cut.thresholds(subject.models)[model]
        say(dataset.words.applied(groups.sentence(threshold)), "answer")
        table(group_table(", ".join(groups.slicing.columns), groups.records(threshold)), sortable=True)


def over_time(dataset: Dataset, subject: Binary, model: BinaryModel, head: DeltaGenerator) -> None:
    with _under_strip(dataset, subject, head):
        _trends(dataset, subject, model)


def strengths_and_weaknesses(dataset: Dataset, subject: Binary, model: BinaryModel, head: DeltaGenerator) -> None:
    with _under_strip(dataset, subject, head):
        _findings(dataset, subject, model)


def _trends(dataset: Dataset, subject: Binary, model: BinaryModel) -> None:
    dated, cut = {one.name: one for one in slice_columns(model) if one.is_date}, dataset.cut
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = (
            one_of("Date", dataset.view, "date", {name: name for name in dated}, width=200)
            if len(dated) > 1
            else next(iter(dated))
        )
        usual = dataset.memo(
            "period", (model, name), lambda: usual_period(model.rows.of(model.rows.table.days(dated[name])))
        )
        every = switch(
            "Every", dataset.view, "every", {period: period.capitalize() for period in PERIODS}, default=usual
        )
    groups, reviews = _groups(dataset, model, (name,), every), cut.reviews(subject.models)
    threshold = cut.thresholds(subject.models)[model]
    trend, policy = Trend(groups, threshold, reviews[model] if reviews else None), dataset.project.policy
    if policy and policy.goal and not cut.goal:
        limits = limits_over_time(policy.goal, policy.production, policy.expected[0].cases)
    else:
        cases = dataset.subject(choosing=True).models[0].sweep.counts(0, 0).total
        limits = limits_over_time(cut.goal, cut.production, cases) if cut.goal else []
    if limits:
        say(dataset.words.applied(trend.first_failure(limits)), "answer")
    else:
        link("decide.py", "Use a goal with limits on Decide, to see when they first fail")
    charts(trend_charts(trend, limits), 3)
    say(
        "Bands are 95% intervals, and a dashed line is a limit. Cases and the share flagged include rows with "
        "no label yet.",
        "quiet",
    )
    table(group_table(every.capitalize(), groups.records(threshold)[-60:]))


def _findings(dataset: Dataset, subject: Binary, model: BinaryModel) -> None:
    threshold = dataset.cut.thresholds(subject.models)[model]
    with st.spinner("Searching the columns…"):
        tried = dataset.memo("candidates", model, partial(candidates, model))
        found = dataset.memo("findings", (model, threshold), partial(findings, model, threshold, tried))
    for key, heading in HEADINGS.items():
        if not (listed := getattr(found, key)) and key == "base_rates":
            continue
        with st.container(border=True, gap="xsmall"):
            st.header(heading, anchor=False)
            for number, one in enumerate(listed):
                with st.container(horizontal=True, vertical_alignment="center"):
                    say(dataset.words.applied(one.sentence))
                    if one.where:
                        button("Only these rows", partial(narrow, dataset, one.where), f"{key} {number}")
            if not listed:
                say("None stands out beyond chance, in the columns that were searched.")
    say(f"{found.coverage()} The chance that any finding is a fluke is under 5%.", "quiet")
    # Dates that were skipped for their order raise that question here.
    for column in (one for one in slice_columns(model) if one.is_date and one.name in found.skipped):
        model.rows.table.days(column)
