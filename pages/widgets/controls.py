"""Controls whose values live in the workspace, since Streamlit forgets its own on a reload."""

import math
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import streamlit as st

from cutline.data.predictions import Model
from cutline.errors import InputError, require
from cutline.typed import typed_number
from cutline.wording import stated
from pages.state.dataset import Dataset
from pages.state.tabs import Download
from pages.state.visitors import workspace
from pages.widgets.text import problem


class HasSettings(Protocol):
    key: int
    settings: dict[str, Any]


class PageEnd(Exception):
    """Ends a page early. After `st.stop`, nothing more could be drawn around it."""


def start_run(page: str) -> None:
    tab = workspace().tab
    if st.session_state.get("page") != page:
        tab.refused.clear()
    tab.is_acting = False
    st.session_state.update({"page": page, "drawn before": st.session_state.get("drawn", set()), "drawn": set()})


def as_callback(key: str, action: Callable[[], Any]) -> Callable[[], None]:
    """A stand-in to give Streamlit, which keeps a callback, and so the data behind it, for as long as the tab lives.

    The action is the one that this tab last drew. If it refuses, `refusal` shows why, until the next action.
    """
    key, tab = f"{st.session_state['page']} {key}", weakref.ref(workspace().tab)
    workspace().tab.actions[key] = action

    def act() -> None:
        if (owner := tab()) and (found := owner.actions.get(key)):
            if not owner.is_acting:
                owner.refused.clear()
            owner.is_acting = True
            try:
                found()
            except InputError as error:
                owner.refused[key] = error.detached()

    return act


def refusal(key: str) -> None:
    if error := workspace().tab.refused.get(f"{st.session_state['page']} {key}"):
        problem(error)


def button(label: str, action: Callable[[], object], key: str, **options: Any) -> None:
    st.button(label, key=key, on_click=as_callback(key, action), **options)
    refusal(key)


def download(label: str, make: Callable[[], bytes | str], name: str, **options: Any) -> None:
    """The file is made when it is asked for. Streamlit's own button would serve it to anyone who had its address."""

    def offer() -> None:
        content = make()
        workspace().tab.download = Download(name, content.encode() if isinstance(content, str) else content)

    button(label, offer, f"download {name}", **options)


def bound(
    widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], object], key: str, **options: Any
) -> None:
    """Shows `value`, and calls `change` with a new one. If that refuses, its reason is shown under the control."""
    # On another page the same key would be a new, empty control.
    key = f"{st.session_state['page']} {key}"
    # A control that comes back after a run without it starts at its default in the browser, whatever the server holds.
    if key not in st.session_state["drawn before"] or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    st.session_state["drawn"].add(key)
    widget(label, key=key, on_change=as_callback(key, lambda: change(st.session_state[key])), **options)
    refusal(key)


def kept[Value](
    widget: Callable[..., Any], label: str, owner: HasSettings, name: str, default: Value, **options: Any
) -> Value:
    """A control for one of the owner's settings."""
    value = owner.settings.get(name, default)
    if "options" in options and value not in options["options"]:
        value = default
    bound(widget, label, value, lambda new: owner.settings.update({name: new}), f"{owner.key} {name}", **options)
    return value  # type: ignore[no-any-return]


def number_box(
    label: str,
    owner: HasSettings,
    name: str,
    default: float | None,
    *,
    as_percent: bool = False,
    is_optional: bool = False,
    within: tuple[float, float] = (0, math.inf),
    ends: bool = True,
    **options: Any,
) -> float | None:
    """A share that is `as_percent` is typed in percent. Streamlit's own number box can't be emptied, or read 1,000."""
    value: float | None = owner.settings.get(name, default)

    def change(text: str) -> None:
        number = None if is_optional and not text.strip() else typed_number(text, in_percent=as_percent)
        if number is not None:
            scale, (low, high) = (100, (within[0], min(within[1], 1))) if as_percent else (1, within)
            require("percentage" if as_percent else "number", number * scale, low * scale, high * scale, ends=ends)
        owner.settings[name] = number

    shown = "" if value is None else stated(value, as_percent=as_percent).removesuffix("%")
    bound(st.text_input, label, shown, change, f"{owner.key} {name}", **options)
    return value


def one_of(
    label: str,
    owner: HasSettings,
    name: str,
    choices: dict[Any, str],
    *,
    widget: Any = None,
    default: Any = None,
    **options: Any,
) -> Any:
    """`choices` maps each value to its text. Only the default widget, a select box, may show users' text."""
    default = next(iter(choices)) if default is None else default
    return kept(
        widget or st.selectbox,
        label,
        owner,
        name,
        default,
        options=list(choices),
        format_func=choices.__getitem__,
        **options,
    )


def switch(label: str, owner: HasSettings, name: str, choices: dict[Any, str], **options: Any) -> Any:
    return one_of(label, owner, name, choices, widget=st.pills, required=True, wrap=True, **options)


def model_picker[AnyModel: Model](dataset: Dataset, models: Sequence[AnyModel], label: str = "Model") -> AnyModel:
    """Until one is picked, it shows the first."""
    if len(models) > 1:
        one_of(
            label, dataset.view, "model", {model.name: dataset.words.short(model.name) for model in models}, width=260
        )
    return dataset.focus(models)
