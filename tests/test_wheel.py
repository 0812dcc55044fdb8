"""An installed copy must work without the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PLACES = {"reporter": "reporter", "templates": "reporter/templates"}


def test_a_built_wheel_holds_every_module_and_template_and_nothing_else(tmp_path):
    source, expected = tmp_path / "source", set()
    for folder, place in PLACES.items():
        copy = shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
        expected |= {
            f"{place}/{file.relative_to(copy).as_posix()}" for file in copy.rglob("*") if file.is_file()
        }
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)

    build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
