import shutil
from pathlib import Path

import matplotlib
import pytest

from tests.training_run import training_run  # noqa: F401


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    """Keeps Ultralytics off the network, its analytics included, and away from the developer's settings."""
    home = tmp_path_factory.mktemp("settings")
    (home / "Ultralytics").mkdir()
    # It would download this font even when told that it is offline.
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), home / "Ultralytics/Arial.ttf")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("YOLO_CONFIG_DIR", str(home))
        patch.setenv("YOLO_OFFLINE", "true")
        patch.setenv("YOLO_AUTOINSTALL", "false")
        yield
