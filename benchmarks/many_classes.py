"""Measures the CPU time and peak memory of `compare` on many classes, through the command and Python.

    python -m benchmarks.many_classes [long-tailed|even] [--classes 10000] [--images 5000] [--seed 0]

Each image has 100 predictions. The candidate is the baseline less a random tenth of them, so the verdict is
clear and its reason is searched for too. Long-tailed classes are the usual case. Even ones are the hard case:
20 objects an image, each of any class, so that about half of the classes have enough images for intervals.
Needs the workload tools in ../shared/tools.
"""

import os
import runpy
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.speed import TOOLS, python

RUNS = ("baseline", "candidate")
CALL = "import reporter, sys; compared = reporter.compare(*sys.argv[1:3])"


def long_tailed(tool: dict, classes: int, images: int, seed: int) -> tuple:
    shape = replace(tool["SHAPES"]["longtail"], classes=classes, predictions_per_image=100)
    return shape, *tool["simulate"](shape, images, seed)


def even(tool: dict, classes: int, images: int, seed: int) -> tuple:
    shape, rng = replace(tool["SHAPES"]["longtail"], classes=classes), np.random.default_rng(seed)
    image = np.repeat(np.arange(images), 20)
    label, box = rng.integers(classes, size=len(image)), tool["random_boxes"](rng, len(image), shape).round(2)
    found = np.flatnonzero(rng.random(len(image)) < 0.85)
    alarms = 100 * images - len(found)
    fitted, stray = tool["jitter"](rng, box[found], 0.06, shape), tool["random_boxes"](rng, alarms, shape)
    predictions = (
        np.concatenate([image[found], rng.integers(images, size=alarms)]),
        np.concatenate([label[found], rng.integers(classes, size=alarms)]),
        np.concatenate([fitted, stray]).round(3),
        np.concatenate([rng.beta(5, 2, len(found)), rng.beta(0.6, 4, alarms)]).round(5),
    )
    return shape, (image, label, box, np.zeros(len(image), bool)), predictions


WORKLOADS = {"long-tailed": long_tailed, "even": even}


def write_runs(folder: Path, workload: str, classes: int, images: int, seed: int) -> None:
    tool = runpy.run_path(str(TOOLS / "make_workload.py"))
    shape, objects, predictions = WORKLOADS[workload](tool, classes, images, seed)
    is_kept = np.random.default_rng(seed + 1).random(len(predictions[0])) > 0.1
    for name, columns in zip(RUNS, (predictions, [column[is_kept] for column in predictions]), strict=True):
        data = folder / f"{name}-data"
        data.mkdir(parents=True, exist_ok=True)
        tool["write_coco"](data, shape, images, objects, columns)
        inputs = f"data.ground_truth={data / 'gt.json'}", f"data.predictions={data / 'pred.json'}"
        python(
            "-m",
            "reporter",
            "run",
            *inputs,
            f"name={name}",
            f"output={folder / name}",
            "mlflow.enabled=false",
        )


def measured(*arguments: object) -> str:
    """The cells for one fresh process, imports included."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{arguments} ended with {os.waitstatus_to_exitcode(status)}.")
    cpu, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
    return f"{cpu:.1f} s | {time.perf_counter() - start:.1f} s | {peak_mb:,} MB"


@click.command(help=__doc__)
@click.argument("workload", type=click.Choice(list(WORKLOADS)), default="long-tailed")
@click.option("--classes", default=10_000)
@click.option("--images", default=5_000)
@click.option("--seed", default=0)
@click.option("--keep", type=click.Path(path_type=Path), help="Writes the runs here, and leaves them.")
def main(workload: str, classes: int, images: int, seed: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        write_runs(folder, workload, classes, images, seed)
        runs, output = [folder / name for name in RUNS], folder / "comparison"
        jobs = {
            "`reporter compare`": (
                "-m",
                "reporter",
                "compare",
                *runs,
                f"output={output}",
                "mlflow.enabled=false",
            ),
            "`reporter.compare(...)`": ("-c", CALL, *runs),
            "`reporter.compare(...).save()`": ("-c", f"{CALL}; compared.save(sys.argv[3])", *runs, output),
        }
        click.echo("| Job | CPU | Wall clock | Peak memory |\n|---|---|---|---|")
        for title, arguments in jobs.items():
            click.echo(f"| {title} | {measured(*arguments)} |")


if __name__ == "__main__":
    main()
