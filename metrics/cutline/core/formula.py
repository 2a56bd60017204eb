"""Metrics by name, and users' own metrics as arithmetic formulas."""

import ast
import operator
import re
from functools import lru_cache

import numpy as np

from cutline.core.arrays import Values
from cutline.core.metrics import ANY_NUMBER, METRICS, OUTCOMES, Counts, Metric, fbeta
from cutline.errors import InputError
from cutline.wording import quoted

MAX_LENGTH = 300
_NAMES = (*OUTCOMES, *METRICS)
_ALIASES = {"youden": "youden_j", "j": "youden_j", "iou": "jaccard", "sensitivity": "recall", "tpr": "recall"}
_ALIASES |= {"ppv": "precision", "tnr": "specificity", "fpr": "false_positive_rate"}
_ALIASES |= {"auc": "roc_auc", "auroc": "roc_auc", "ap": "average_precision", "alerts": "flagged"}
_ALIASES |= {"lr+": "positive_likelihood_ratio", "lr-": "negative_likelihood_ratio"}
_ALIASES |= {"pauc": "partial_roc_auc", "eer": "equal_error_rate"}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.true_divide,
    ast.Pow: np.float_power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_ARITHMETIC = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Name, ast.Load, ast.Constant, *_OPERATORS)


def metric_key(text: str) -> str:
    """The one spelling of a metric's name. A formula only loses its capitals and its spare spaces."""
    key = " ".join(text.lower().split())
    key = key.replace(" ", "_") if key.replace(" ", "").isalnum() else key
    return _ALIASES.get(key, key)


def named_metric(text: str) -> Metric:
    """A metric by its key, an F score such as "f2" or "f0.5", or a formula such as "500*tp - 20*fp"."""
    key = metric_key(text)
    if key in METRICS:
        return METRICS[key]
    if re.fullmatch(r"f\d{1,3}(\.\d+)?", key) and float(key[1:]) > 0:
        return fbeta(float(key[1:]))
    return formula_metric(text)


@lru_cache(maxsize=256)
def formula_metric(text: str) -> Metric:
    """A metric from arithmetic over tp, fp, fn, tn and the keys of METRICS. Higher counts as better."""
    from simpleeval import SimpleEval

    text = " ".join(text.split())
    tree = _parsed(text.lower())
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}

    def compute(counts: Counts) -> Values:
        names = {name: np.asarray(getattr(counts, name), dtype=float) for name in used}
        with np.errstate(all="ignore"):
            value = SimpleEval(_OPERATORS, {}, names).eval(text, previously_parsed=tree.body)
        return np.where(np.isfinite(value), value, np.nan)[()]

    if not used or np.isnan(compute(Counts(*np.array([[7, 3, 2], [3, 5, 9], [2, 11, 4], [13, 6, 5]])))).all():
        raise InputError(f"{quoted(text)} gives no usable number: it overflows, divides by zero or uses no count.")
    needs_tn = "tn" in used or any(METRICS[name].needs_true_negatives for name in used & METRICS.keys())
    undefined = "it divides by zero or overflows"
    return Metric(
        text,
        text,
        "Your own formula.",
        compute,
        undefined,
        needs_true_negatives=needs_tn,
        range=ANY_NUMBER,
        is_formula=True,
    )


def _parsed(text: str) -> ast.Expression:
    if len(text) > MAX_LENGTH:
        raise InputError(f"A formula can be at most {MAX_LENGTH} characters long.")
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError, ValueError, RecursionError, MemoryError:
        raise InputError(f"{quoted(text)} is not a complete formula. An example: 500*tp - 20*fp") from None
    for node in ast.walk(tree):
        if not isinstance(node, _ARITHMETIC) or (
            isinstance(node, ast.Constant) and type(node.value) not in (int, float)
        ):
            raise InputError("A formula can hold only arithmetic: numbers, names, brackets and + - * / **.")
        if isinstance(node, ast.Name) and node.id not in _NAMES:
            raise InputError(f"{quoted(node.id)} is not a metric. Use f2 and the like, or any of {', '.join(_NAMES)}.")
        if isinstance(node, ast.Constant):
            # Floats overflow at once, where Python's integers would grow without end.
            node.value = float(str(node.value))
    return tree
