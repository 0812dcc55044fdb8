"""Runs the Python examples of the reference pages: each page's in order, in a fresh demo folder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from reporter.demo import make_demo

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(?P<marker><!-- needs a model -->\s*)?^```python\n(?P<code>.*?)^```", re.M | re.S)
PAGES = {
    page.name: blocks
    for page in sorted(ROOT.glob("docs/*.md"))
    if (blocks := list(BLOCK.finditer(page.read_text(encoding="utf-8"))))
}


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, tmp_path):
    for block in PAGES[page]:
        compile(block["code"], page, "exec")
    script = tmp_path / "examples.py"
    script.write_text(
        "\n".join(block["code"] for block in PAGES[page] if not block["marker"]), encoding="utf-8"
    )
    # Apart, since examples start MLflow runs as a user's script would.
    done = subprocess.run(
        [sys.executable, script], cwd=make_demo(tmp_path)[0].parent, capture_output=True, errors="replace"
    )
    assert done.returncode == 0, done.stderr


def test_the_reference_is_among_the_pages():
    assert any(not block["marker"] for block in PAGES["python.md"])
