"""What an author adds to a report: remarks with a little Markdown, and a logo."""

from markdown_it import MarkdownIt

from cutline.analysis.rows import thumbnail
from cutline.errors import InputError
from cutline.project.choices import LONGEST_LOGO

# All else stays text, so there is no HTML, no link, and nothing to fetch.
_MARKDOWN = MarkdownIt("zero", {"breaks": True}).enable(["heading", "list", "emphasis", "newline", "escape"])


def remarks_html(text: str) -> str:
    """Its headings rank below the report's title."""
    tokens = _MARKDOWN.parse(text)
    for token in (one for one in tokens if one.type.startswith("heading")):
        token.tag = "h2" if token.tag == "h1" else "h3"
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def logo_from(data: bytes) -> str:
    """Drawn afresh from the pixels, as large as there is room for."""
    for side in (480, 300, 180):
        if (drawn := thumbnail(data, side, as_png=True)) and len(drawn[0]) <= LONGEST_LOGO:
            return drawn[0]
    raise InputError("The logo must be a PNG, JPEG, GIF or WebP image.")
