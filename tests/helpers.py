"""Small helpers for the tests of every folder."""

import csv
from pathlib import Path

from click.testing import CliRunner

from reporter.cli import main


def invoke(*words):
    """Runs the command in this process. An exception that it does not handle fails the test."""
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def files_under(folder):
    """Each file's bytes, by its path in the folder."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
