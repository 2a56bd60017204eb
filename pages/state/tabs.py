"""One tab of a browser. Tabs share their files and choices, and each has its own view of them."""

import itertools
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cutline.errors import InputError

# What tells one owner's controls from another's.
KEYS = itertools.count()


@dataclass
class Settings:
    """The values of some controls."""

    settings: dict[str, Any] = field(default_factory=dict)
    key: int = field(default_factory=KEYS.__next__)


@dataclass
class Download:
    name: str
    data: bytes
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    made: float = field(default_factory=time.monotonic)
    is_served: bool = False


@dataclass
class Tab(Settings):
    # The sample that it shows in place of the visitor's own files.
    sample: str | None = None
    # What each control does. Kept here and not by Streamlit, so that it goes when the files go.
    actions: dict[str, Callable[[], Any]] = field(default_factory=dict)
    # Why the last action was turned down, by control.
    refused: dict[str, InputError] = field(default_factory=dict)
    is_acting: bool = False
    download: Download | None = None
    last_seen: float = field(default_factory=time.monotonic)


def tab_id() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def is_open(key: str) -> bool:
    return bool(key) and st.runtime.exists() and st.runtime.get_instance().is_active_session(key)
