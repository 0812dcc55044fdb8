import pytest

import reporter
from reporter.demo import make_demo
from tests.browser.fixtures import browser, open_page  # noqa: F401


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's baseline run, with a gate that passes and one that fails."""
    folder = tmp_path_factory.mktemp("demo")
    gates = "gates={overall.recall: {min: 0.99}, overall.precision: {min: 0.1}}"
    return reporter.run(make_demo(folder)[0], f"output={folder / 'report'}", "mlflow.enabled=false", gates)


@pytest.fixture
def demo_page(demo, open_page):  # noqa: F811
    return open_page(demo.folder / "report.html")
