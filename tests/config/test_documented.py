"""The examples and the configuration page against the real settings."""

import re
from functools import reduce
from pathlib import Path

import pytest
import yaml

from reporter.config.load import load_settings
from reporter.config.settings import Settings, setting_keys

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.name)
def test_an_example_loads_and_names_both_inputs(path):
    data = load_settings(path).data
    assert data.ground_truth.is_relative_to(ROOT)
    assert data.predictions.is_relative_to(ROOT)


def test_the_page_lists_every_setting_with_its_default():
    table = (ROOT / "docs/configuration.md").read_text("utf-8").partition("## Settings")[2]
    listed = {
        key: yaml.safe_load(text) for key, text in re.findall(r"^\| `(\S+)` \| `(\S+)` \|", table, re.M)
    }
    defaults = Settings().model_dump()
    assert listed == {key: reduce(dict.get, key.split("."), defaults) for key in setting_keys()}


def test_every_configuration_in_the_docs_loads():
    blocks = [b for page in PAGES for b in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.S)]
    configurations = [
        block for block in blocks if yaml.safe_load(block).keys() & Settings.model_fields.keys() - {"name"}
    ]
    assert configurations
    for block in configurations:
        Path("example.yaml").write_text(block, "utf-8")
        assert load_settings("example.yaml").model_fields_set


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
    for name, anchor in links:
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page for page in PAGES[1:] if f"]({page.relative_to(ROOT).as_posix()})" not in readme] == []
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [image for image in ROOT.glob("docs/images/*") if f"images/{image.name})" not in manual] == []


def anchors_of(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    headings = re.findall(r"^#+ (.+)", prose, re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
