"""Cutline: how good is this model, and where do we set the threshold?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cutline.api import choose as choose
    from cutline.api import compare as compare
    from cutline.api import detection as detection
    from cutline.api import evaluate as evaluate
    from cutline.api import report as report
    from cutline.api import roads as roads
    from cutline.api import summarize as summarize
    from cutline.core.sweep import Sweep as Sweep
    from cutline.errors import InputError as InputError

__version__ = "0.2.0"

# Loaded on first use, so that `import cutline` and `cutline --help` stay instant.
_HOMES = {"InputError": "errors", "Sweep": "core.sweep"} | dict.fromkeys(
    ["choose", "compare", "detection", "evaluate", "report", "roads", "summarize"], "api"
)
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cutline' has no attribute {name!r}")
    return getattr(import_module(f"cutline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
