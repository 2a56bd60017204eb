"""Cutline: how good is this model, and where do we set the threshold?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cutline.api.decisions import choose as choose
    from cutline.api.decisions import report as report
    from cutline.api.decisions import save as save
    from cutline.api.figures import compare as compare
    from cutline.api.figures import detection as detection
    from cutline.api.figures import evaluate as evaluate
    from cutline.api.figures import inspect as inspect
    from cutline.api.figures import roads as roads
    from cutline.api.figures import summarize as summarize
    from cutline.api.policies import apply as apply
    from cutline.api.policies import check as check
    from cutline.api.policies import export as export
    from cutline.core.sweep import Sweep as Sweep
    from cutline.errors import InputError as InputError
    from cutline.policy.policy import Policy as Policy

__version__ = "0.2.0"

# Loaded on first use, so that `import cutline` and `cutline --help` stay instant.
_HOMES = {
    "InputError": "errors",
    "Policy": "policy.policy",
    "Sweep": "core.sweep",
    **dict.fromkeys(["choose", "report", "save"], "api.decisions"),
    **dict.fromkeys(["compare", "detection", "evaluate", "inspect", "roads", "summarize"], "api.figures"),
    **dict.fromkeys(["apply", "check", "export"], "api.policies"),
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cutline' has no attribute {name!r}")
    return getattr(import_module(f"cutline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
