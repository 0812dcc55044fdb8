import pytest

from reporter.demo import make_demo
from tests.browser.fixtures import browser, open_page  # noqa: F401
from tests.training_run import training_run  # noqa: F401


@pytest.fixture(scope="session")
def harbour(tmp_path_factory):
    """The demo's folder. Tests must not change it."""
    return make_demo(tmp_path_factory.mktemp("demo"))[0].parent
