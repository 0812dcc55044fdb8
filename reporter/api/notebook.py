"""Shows a whole page in a notebook's output."""

from html import escape

# Without allow-same-origin, neither the page nor the notebook can reach the other's styles or scripts.
_FRAME = (
    '<iframe title="{title}" sandbox="allow-scripts allow-downloads allow-modals" '
    'style="width: 100%; height: 720px; border: 1px solid #8884; resize: vertical" srcdoc="{page}"></iframe>'
)


def framed(page: str, title: str) -> str:
    return _FRAME.format(title=escape(title), page=escape(page))
