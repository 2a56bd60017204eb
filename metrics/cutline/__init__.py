"""Cutline: how good is this model, and where do we set the threshold?"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

# Loaded on first use, so that `import cutline` and `cutline --help` stay instant.
_HOMES = {
    "analysis.records": "ChosenLabels ChosenModel ComparedModel DetectorResult InspectedModel ModelResult "
    "MulticlassResult RoadResult",
    "analysis.results": "CheckResult ChoiceResult ComparisonResult Result",
    "api.dashboard": "Dashboard",
    "api.decisions": "choose report save",
    "api.figures": "compare detection evaluate inspect roads summarize",
    "api.notebook": "dashboard explore",
    "api.policies": "apply check export",
    "api.scoring": "Scorer scorer",
    "api.widget": "Explorer",
    "core.sweep": "Sweep",
    "errors": "InputError",
    "policy.decisions": "Decisions",
    "policy.policy": "Policy",
    "project.saving": "Saved",
    "views.report.document": "Report",
}

if TYPE_CHECKING:
    from cutline.analysis.records import ChosenLabels as ChosenLabels
    from cutline.analysis.records import ChosenModel as ChosenModel
    from cutline.analysis.records import ComparedModel as ComparedModel
    from cutline.analysis.records import DetectorResult as DetectorResult
    from cutline.analysis.records import InspectedModel as InspectedModel
    from cutline.analysis.records import ModelResult as ModelResult
    from cutline.analysis.records import MulticlassResult as MulticlassResult
    from cutline.analysis.records import RoadResult as RoadResult
    from cutline.analysis.results import CheckResult as CheckResult
    from cutline.analysis.results import ChoiceResult as ChoiceResult
    from cutline.analysis.results import ComparisonResult as ComparisonResult
    from cutline.analysis.results import Result as Result
    from cutline.api.dashboard import Dashboard as Dashboard
    from cutline.api.decisions import choose as choose
    from cutline.api.decisions import report as report
    from cutline.api.decisions import save as save
    from cutline.api.figures import compare as compare
    from cutline.api.figures import detection as detection
    from cutline.api.figures import evaluate as evaluate
    from cutline.api.figures import inspect as inspect
    from cutline.api.figures import roads as roads
    from cutline.api.figures import summarize as summarize
    from cutline.api.notebook import dashboard as dashboard
    from cutline.api.notebook import explore as explore
    from cutline.api.policies import apply as apply
    from cutline.api.policies import check as check
    from cutline.api.policies import export as export
    from cutline.api.scoring import Scorer as Scorer
    from cutline.api.scoring import scorer as scorer
    from cutline.api.widget import Explorer as Explorer
    from cutline.core.sweep import Sweep as Sweep
    from cutline.errors import InputError as InputError
    from cutline.policy.decisions import Decisions as Decisions
    from cutline.policy.policy import Policy as Policy
    from cutline.project.saving import Saved as Saved
    from cutline.views.report.document import Report as Report
else:
    # A type checker must not see these, or it would accept any name at all.
    _MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
    # Only this one needs an extra.
    __all__ = [name for name in _MODULES if name != "Explorer"]

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'cutline' has no attribute {name!r}")
        return getattr(import_module(f"cutline.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
