"""Cutline: how good is this model, and where do we set the threshold?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cutline.analysis.choosing import choose as choose
    from cutline.analysis.comparison import compare as compare
    from cutline.analysis.detection import detection as detection
    from cutline.analysis.evaluation import evaluate as evaluate
    from cutline.analysis.roads import roads as roads
    from cutline.analysis.summary import summarize as summarize
    from cutline.core.sweep import Sweep as Sweep
    from cutline.errors import InputError as InputError
    from cutline.views.report.document import report as report

__version__ = "0.1.0"

# Loaded on first use, so that `import cutline` and `cutline --help` stay instant.
_HOMES = {
    "InputError": "errors",
    "Sweep": "core.sweep",
    "choose": "analysis.choosing",
    "compare": "analysis.comparison",
    "detection": "analysis.detection",
    "evaluate": "analysis.evaluation",
    "report": "views.report.document",
    "roads": "analysis.roads",
    "summarize": "analysis.summary",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cutline' has no attribute {name!r}")
    return getattr(import_module(f"cutline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
