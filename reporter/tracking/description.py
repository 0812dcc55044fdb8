"""Puts a link to the report and the top findings at the head of a description, above the user's own words."""

import re
from collections.abc import Sequence

from reporter.report.markup import markdown_text

_LONGEST = 5000
"""What the smallest of MLflow's description columns holds."""


def described(
    before: str | None, prefix: str, title: str, link: str, headline: str, points: Sequence[str]
) -> str:
    """Each line of ours ends in an unseen mark, by which the next logging finds and replaces it."""
    mark = f"<!--{prefix}-->"
    kept = re.sub(rf"(?m)^(?:\[|- ).*?{re.escape(mark)}(?:\r?\n)*", "", before or "")
    lines = [
        f"[{title}]({link}): {markdown_text(headline)}{mark}\n\n",
        *(f"- {markdown_text(point)}{mark}\n" for point in points),
    ]
    while lines and len("".join(lines)) + 1 + len(kept) > _LONGEST:
        lines.pop()
    head = "".join(lines).rstrip()
    return "\n\n".join(part for part in (head, kept) if part)
