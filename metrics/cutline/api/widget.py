"""The live panel as a notebook widget."""

import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anywidget
import traitlets

from cutline.api.dashboard import Dashboard
from cutline.core.formula import formula_metric
from cutline.core.parallel import thread_map
from cutline.errors import InputError
from cutline.policy.policy import Policy
from cutline.project.choices import cut_key
from cutline.project.project import Project
from cutline.project.standing import class_in_focus, policy_of, subject_of
from cutline.tasks.binary import BinaryModel
from cutline.views.markup import PANEL_SCRIPTS, assets, piece, plotly_script, stylesheet
from cutline.views.panel.look import Look
from cutline.views.panel.moves import DrawnPanel
from cutline.views.panel.payload import Panel, shown_models
from cutline.views.words import chosen_words
from cutline.wording import exact, quoted

# A notebook may be saved with its widgets, so each stays small.
_MOST_BYTES, _MOST_MODELS = 1_500_000, 10


class Explorer(anywidget.AnyWidget):
    """The live panel. `threshold` and `model` follow it, can be set, and can be observed as any widget's traits."""

    _esm = assets(*PANEL_SCRIPTS, "widget.js")
    _css = stylesheet()
    _shown = traitlets.Dict().tag(sync=True)
    _stops = traitlets.Dict().tag(sync=True)
    # The threshold of the model in focus, in the units of its scores.
    threshold = traitlets.CFloat()
    model = traitlets.Unicode()

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self._class = project, class_in_focus(project, project.rows())
        subject = subject_of(project, project.rows())
        rows = [piece("text", f"These are the rows of {quoted(subject.part)}.", "quiet")] if subject.part else []
        doubts = [piece("text", note.with_option(), "aside") for note in subject.notes if note.is_doubt]
        self._models, self._notes = subject.models, "".join(doubts + rows)
        thread_map(lambda model: model.sweep, self._models)
        self._cut = project.choices.cut(project.task, self._class).copy()
        self._focus, self._panel = project.choices.focus(self._models), self._new_panel(self._models[0])
        self._draw()
        self._sync_traits()
        self.observe(self._on_assignment, ["threshold", "model"])
        self.on_msg(self._receive)

    def _new_panel(self, focus: BinaryModel) -> Panel:
        models, is_plain = shown_models(self._models, focus, _MOST_MODELS), not (self._cut.has_bands or self._cut.goal)
        return Panel(models, shared=self._cut.is_shared(self._models), most_bytes=_MOST_BYTES, is_plain=is_plain)

    def _draw(self) -> None:
        if self._focus not in self._panel.models:
            self._panel = self._new_panel(self._focus)
        choices, cut, models = self._project.choices, self._cut, self._models
        words = chosen_words(choices, self._class, models)
        terms: dict[str, Any] = {"costs": cut.goal.costs if cut.goal else None, "production": cut.production}
        look = Look("notebook", words, formulas=tuple(map(formula_metric, choices.formulas)), editable=True, **terms)
        payload = self._panel.payload(cut.thresholds(models), self._focus, look, cut.reviews(models), everyone=models)
        self._shown = {"payload": payload, "notes": self._notes, "revision": secrets.token_hex(8)}

    @property
    def _current_threshold(self) -> float:
        return float(self._focus.to_file_units(self._cut.thresholds(self._models)[self._focus]))

    def _sync_traits(self) -> None:
        with self.hold_trait_notifications():
            self.model, self.threshold = self._focus.name, self._current_threshold

    @traitlets.validate("threshold", "model")
    def _checked(self, proposal: Any) -> Any:
        names, value = [model.name for model in self._models], proposal.value
        if proposal.trait.name == "model" and value not in names:
            raise InputError(f"There is no model {quoted(value)}.", option="model", candidates=names)
        if value != value:
            raise InputError("The threshold must be a number.")
        return value

    def _on_assignment(self, change: Any) -> None:
        """Follows an assignment in Python. One that only repeats what the browser did changes nothing."""
        if (self.model, self.threshold) == (self._focus.name, self._current_threshold):
            return
        if change.name == "model":
            self._focus = next(model for model in self._models if model.name == self.model)
        elif not self._focus.hard:
            self._cut.move(self._models, self._focus, self._focus.from_file_units(self.threshold))
        self._draw()
        self._sync_traits()

    def _receive(self, _: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("wants") == "plotly":
            self.send({}, [plotly_script().read_bytes()])
        elif message.get("revision") == self._shown["revision"]:
            view, cut = message["view"], self._cut
            drawn = DrawnPanel(self._panel, self._models, cut.thresholds(self._models), cut.reviews(self._models))
            self._focus = drawn.focus(view)
            # Text that is no number leaves the threshold, and the box goes back to it.
            with suppress(InputError):
                drawn.move(view, cut)
            if not drawn.is_painted(view):
                self._draw()
            self._sync_traits()

    def _snapshot(self) -> Project:
        choices = self._project.choices
        cuts = {**choices.cuts, cut_key(self._project.task, self._class): self._cut.copy()}
        return replace(self._project, choices=replace(choices, cuts=cuts, model=self._focus.name))

    @property
    def policy(self) -> Policy:
        """The rule as the slider has it, to `predict` with or to `save`."""
        return policy_of(self._snapshot(), as_on_the_slider=True)

    def dashboard(self, *, port: int = 0, browser: bool = True) -> Dashboard:
        """Opens the same data, model and threshold in the full dashboard."""
        return Dashboard(self._snapshot(), port, browser=browser)

    def __repr__(self) -> str:
        return f"The live panel of {quoted(self.model)}, at a threshold of {exact(self.threshold)}."
