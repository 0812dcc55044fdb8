"""Times a whole process, start-up included."""

import os
import subprocess
import sys
from pathlib import Path

import click

# A child's peak memory starts from its parent's, so a small go-between starts the command.
GO_BETWEEN = (
    "import resource, subprocess, sys, time;"
    "start = time.perf_counter();"
    "status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode;"
    "seconds = time.perf_counter() - start;"
    "print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024);"
    "sys.exit(status)"
)


def python(*arguments: object, status: int = 0, folder: Path | None = None) -> str:
    """What it printed."""
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, cwd=folder)
    if done.returncode != status:
        raise click.ClickException(f"{arguments} ended with {done.returncode}:\n{done.stderr}")
    return done.stdout


def seconds_and_peak_mb(*arguments: object, status: int = 0, folder: Path | None = None) -> tuple[float, int]:
    os.sync()
    seconds, peak = python("-c", GO_BETWEEN, sys.executable, *arguments, status=status, folder=folder).split()
    return float(seconds), int(peak)
