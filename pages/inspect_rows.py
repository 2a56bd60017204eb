"""Look at the predictions themselves."""

from functools import partial

from cutline import wording
from cutline.analysis.pairing import pair
from cutline.analysis.rows import SHORTCUTS, outcomes_of, pick_rows, scores_of, why_no_rows
from cutline.core.metrics import OUTCOMES
from cutline.errors import InputError
from cutline.views.panel.look import Look
from pages.widgets.context import open_page
from pages.widgets.controls import PageEnd
from pages.widgets.live_panel import follows, live_panel, strip_place
from pages.widgets.rows_browser import rows_browser
from pages.widgets.text import link, say

dataset, subject = open_page("Inspect")
model, thresholds = dataset.focus(subject.models), dataset.cut.thresholds(subject.models)
threshold = thresholds[model]

if subject.task == "detection":
    say(why_no_rows(model) or "")
    link("detection.py", "Go to Detection")
    raise PageEnd

if why := why_no_rows(model):
    raise InputError(why)
others = [(other, at) for other, at in thresholds.items() if other is not model]
shortcuts = {key: name for key, name in SHORTCUTS.items() if others or key != "disagree"}
view = dataset.view.settings["rows"] if dataset.view.settings.get("rows") in OUTCOMES | shortcuts else "mistakes"
look = Look("inspect", dataset.words, shortcuts=shortcuts, picked=view)
live_panel(
    dataset,
    subject.models,
    dataset.cut,
    look,
    head=strip_place(),
    on_cell=lambda key: dataset.view.settings.update(rows=key),
)

if dataset.cut.has_bands:
    say("These are at the threshold, before any review, so rows in the review band count as passed.", "quiet")

beside = [other for other, _ in others] if view == "disagree" else []
with follows():
    for other in beside:
        if not (pairing := dataset.memo(f"pairing {other.id}", (model, other), partial(pair, model, other))).indices:
            say(f"{wording.quoted(other.name)} is left out. {pairing.how}", "aside")
    rows_browser(
        dataset,
        model,
        (model, threshold, view, tuple(others) if beside else ()),
        lambda: pick_rows(model, threshold, view, others),
        lambda indices: (
            {"Outcome": outcomes_of(model, threshold, indices, dataset.words.outcomes)}
            | (scores_of(model, indices, beside) if beside else {"Score": model.to_file_units(model.scores[indices])})
        ),
    )
link("groups.py", "Groups shows which kinds of row it gets wrong")
