"""Colours that stay apart for colour-blind readers (Okabe and Ito's, and two more), on light and dark."""

MODELS = ("#1f83c6", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8f75d6", "#999933")
_DASHES = ("solid", "dash", "dot")
OUTCOMES = {"tp": "#1f83c6", "fn": "#d55e00", "fp": "#e69f00", "tn": "#9aa3ad"}
METRICS = {"precision": "#cc79a7", "recall": "#009e73", "blend": "#8f75d6"}
INK = "#111111"
REVIEW = "#8a5cc7"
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
