"""Whom the model fails, and whether it is getting worse."""

from cutline.analysis.findings import why_no_findings
from cutline.analysis.slices import slice_columns
from cutline.analysis.trial_sentences import segment_table
from cutline.errors import InputError
from cutline.project.standing import segment_trials
from cutline.views.panel.look import Look
from cutline.wording import quoted
from pages.widgets.context import open_page
from pages.widgets.controls import switch
from pages.widgets.group_views import by_group, date_question, over_time, strengths_and_weaknesses
from pages.widgets.live_panel import live_panel, strip_place
from pages.widgets.text import say, table

dataset, subject = open_page("Groups")
model = dataset.focus(subject.models)
if why := why_no_findings(model):
    raise InputError(f"There are no groups to look at, because {why}.")
if not (columns := slice_columns(model)):
    live_panel(dataset, subject.models, dataset.cut, Look("strip", dataset.words), head=strip_place())
    raise InputError("Groups need another column beside the label and the scores, such as a region or a date.")

if dataset.cut.by:
    in_use = model, dataset.cut.copy()
    if trials := dataset.memo("rule in use", in_use, lambda: segment_trials(dataset.snapshot(), model.name)):
        shown = next((one for one in trials if one and one.part == subject.part), trials[0])
        part = f", on the rows of {quoted(shown.part)}" if shown.part else ""
        say(f"With the thresholds in use{part}", "title")
        table(segment_table(shown))
head = strip_place()
topics = {"groups": ("By group", by_group)}
topics |= {"time": ("Over time", over_time)} if any(column.is_date for column in columns) else {}
topics |= {"findings": ("Strengths and weaknesses", strengths_and_weaknesses)}
titles = {key: title for key, (title, _) in topics.items()}
topic = switch("Look at", dataset.view, "groups topic", titles, label_visibility="collapsed")
try:
    topics[topic][1](dataset, subject, model, head)
except InputError as error:
    if error.option != "date_order":
        raise
    date_question(dataset, error)
