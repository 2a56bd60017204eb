"""Colours that read on light and on dark. Blue and amber belong to the outcomes, so no model has them."""

MODELS = ("#009e73", "#cc5fa0", "#7d62d9", "#8a9a1b", "#9c6b52", "#66788c")
_DASHES = ("solid", "dash", "dot")
OUTCOMES = {"tp": "#1f83c6", "fn": "#d55e00", "fp": "#e69f00", "tn": "#9aa3ad"}
# Recall rises with the catches, and precision falls with the false alarms.
METRICS = {"precision": OUTCOMES["fp"], "recall": OUTCOMES["tp"], "blend": "#7b8490"}
INK = "#111111"
REVIEW = "#8a5cc7"
MET = "#2a9461"
GUIDE = "#8a929b"
GRID = "rgba(138, 146, 155, 0.22)"


def colour(index: int) -> str:
    return MODELS[index % len(MODELS)]


def dash(index: int) -> str:
    """Once the colours run out, they come round again with another kind of line."""
    return _DASHES[index // len(MODELS) % len(_DASHES)]


def pale(hex_colour: str, strength: float) -> str:
    """Mixed with white, so that INK reads on it in either theme."""
    return "#" + bytes(round(255 - (255 - part) * strength) for part in bytes.fromhex(hex_colour[1:])).hex()


def tint(hex_colour: str, opacity: float) -> str:
    return f"rgba({', '.join(map(str, bytes.fromhex(hex_colour[1:])))}, {opacity})"
