"""Times the product beside its peers in one run, and prints the table of docs/performance.md.

    python -m benchmarks.speed [--seed 0] [--scale 1] [--repeats 3] [JOB ...]

Every timing is a fresh process. The two sides take turns, and the median counts.
Needs the `bench` extra and the workload tools in ../shared/tools.
"""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from benchmarks.alterations import mosaics
from benchmarks.processes import python, seconds_and_peak_mb
from tests.mlflow_server import serving

TOOLS = Path(__file__).resolve().parents[2] / "shared" / "tools"
REAL = TOOLS.parent / "data" / "coco-detr"
SHAPES = ("coco", "dense", "longtail")


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: int | None = None
    coco_ap: float | None = None

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s" + (f", {self.peak_mb:,} MB" if self.peak_mb else "")


Timer = Callable[[], Timing]
Row = tuple[str, Timing, str, Timing | None]


def self_timed(*arguments: object) -> Timer:
    def timer() -> Timing:
        result = json.loads(python(*arguments).splitlines()[-1])
        return Timing(result["seconds"], result.get("peak_mb"), next(iter(result.get("stats", [])), None))

    return timer


def whole_process(*arguments: object, status: int = 0) -> Timer:
    return lambda: Timing(*seconds_and_peak_mb(*arguments, status=status))


def run_command(data: Path, *settings: str, **files: str) -> tuple[object, ...]:
    files = {"ground_truth": "gt.json", "predictions": "pred.json", "images": "images"} | files
    inputs = (f"data.{key}={data / name}" for key, name in files.items())
    return ("-m", "reporter", "run", *inputs, "mlflow.enabled=false", *settings)


def ours(job: str, *paths: Path) -> Timer:
    return self_timed("-m", "benchmarks.time_call", job, *paths)


def peer(name: str, job: str, *paths: Path) -> Timer:
    return self_timed(TOOLS / "time_peer.py", name, job, *paths)


@dataclass(frozen=True)
class Bench:
    folder: Path
    seed: int
    scale: float
    repeats: int

    def workload(self, shape: str, *options: str, times: float = 1) -> Path:
        folder = self.folder / "".join([shape, *options, str(times)])
        if not folder.exists():
            size = ("--seed", self.seed, "--scale", self.scale * times)
            python(TOOLS / "make_workload.py", shape, folder, *size, *options)
        return folder

    def files(self, shape: str, times: int = 1) -> tuple[Path, Path]:
        folder = self.workload(shape, times=times)
        return folder / "gt.json", folder / "pred.json"

    def medians(self, *timers: Timer, repeats: int | None = None) -> list[Timing]:
        rounds = []
        for _ in range(repeats or self.repeats):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            os.sync()
            rounds.append([timer() for timer in timers])
        timings = [
            sorted(each, key=lambda t: t.seconds)[len(each) // 2] for each in zip(*rounds, strict=True)
        ]
        aps = [timing.coco_ap for timing in timings if timing.coco_ap is not None]
        if aps and max(aps) - min(aps) > 1e-3:  # YOLO text is rounded, and has no crowds
            click.echo(f"The two sides give different APs: {aps}", err=True)
        return timings

    def diagnose(self) -> Iterator[Row]:
        for shape in SHAPES:
            files = self.files(shape)
            mine, theirs = self.medians(ours("diagnose", *files), peer("hotcoco", "diagnosis", *files))
            yield f"`diagnose`, {shape}", mine, "hotcoco", theirs

    def evaluate(self) -> Iterator[Row]:
        names = ("ultrafast-pycocotools", "hotcoco")
        for shape in SHAPES:
            files = self.files(shape)
            mine, *others = self.medians(
                ours("evaluate", *files), *(peer(n, "metrics", *files) for n in names)
            )
            for name, theirs in zip(names, others, strict=True):
                yield f"`evaluate`, {shape}", mine, name, theirs

    def yolo(self) -> Iterator[Row]:
        for shape in SHAPES:
            data = self.workload(shape, "--yolo", *(["--images"] if shape == "coco" else []))
            text, whole = self.medians(
                ours("evaluate", data / "data.yaml", data / "pred"),
                ours("evaluate", data / "gt.json", data / "pred.json"),
            )
            yield f"`evaluate` from YOLO folders, {shape}", text, "ours from JSON", whole

    def run(self) -> Iterator[Row]:
        yield from self.runs_on(self.workload("coco", "--images"), "")

    def photos(self) -> Iterator[Row]:
        """The workload's pictures are 500 textures, ten times each. These are real, and all different."""
        data, pictures = self.workload("coco"), mosaics(REAL / "images/val", np.random.default_rng(self.seed))
        (data / "images").mkdir()
        for image in json.loads((data / "gt.json").read_text())["images"]:
            next(pictures).tofile(data / "images" / image["file_name"])
        yield from self.runs_on(data, ", mosaics")

    def runs_on(self, data: Path, which: str) -> Iterator[Row]:
        modes, out = ("worst", "all"), self.folder / "out"
        commands = [run_command(data, f"overlays={mode}", f"output={out / mode}") for mode in modes]
        floor = self_timed(TOOLS / "time_overlays.py", "floor", data, out / "floor")
        *mine, theirs = self.medians(*(whole_process(*command) for command in commands), floor)
        for mode, timing in zip(modes, mine, strict=True):
            yield f"`reporter run overlays={mode}`{which}", timing, "decoding and encoding", theirs

    def small(self) -> Iterator[Row]:
        real = {"ground_truth": "coco/instances_val.json", "predictions": "coco/predictions_a.json"}
        output, photos = f"output={self.folder / 'out'}", "../coco-detr/images/val"
        masks = REAL.with_name("coco-masks"), output, "matching.geometry=mask"
        for title, command in {
            "206 COCO photos": run_command(REAL, output, **real, images=photos),
            "the same with masks": run_command(*masks, **real, images=photos),
            "500 images of coco": run_command(self.workload("coco", "--images", times=0.1), output),
        }.items():
            yield f"`reporter run`, {title}", *self.medians(whole_process(*command)), "", None

    def compare(self) -> Iterator[Row]:
        truth, old = self.files("coco")
        new = self.folder / "other.json"
        # Another seed would change the labels too, so the second run is the first, less every eleventh box.
        new.write_text(json.dumps([row for n, row in enumerate(json.loads(old.read_text())) if n % 11]))
        mine, theirs = self.medians(
            ours("compare", truth, old, new), peer("hotcoco", "compare", truth, old, new), repeats=1
        )
        yield "`compare` from the files, 1,000 resamples", mine, "hotcoco", theirs

    def log(self) -> Iterator[Row]:
        report, store = self.folder / "logged", self.folder / "store"
        store.mkdir()
        python(*run_command(self.workload("coco", "--images"), f"output={report}"))
        server = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", "sqlite:///mlflow.db"]
        with serving(server, store) as url:
            experiments = iter(range(self.repeats))

            def log_afresh() -> Timing:
                where = (f"mlflow.tracking_uri={url}", f"mlflow.experiment=bench-{next(experiments)}")
                return whole_process("-m", "reporter", "log", report, *where)()

            mine, imported = self.medians(log_afresh, whole_process("-c", "import mlflow"))
        yield "`reporter log` to a local server", mine, "`import mlflow`", imported

    def page(self) -> Iterator[Row]:
        truth, predictions = self.files("longtail")
        longtail = ("-m", "reporter", "run", f"data.ground_truth={truth}", f"data.predictions={predictions}")
        coco = run_command(self.workload("coco", "--images"))
        for shape, command in (("coco", coco), ("longtail", longtail)):
            python(*command, "mlflow.enabled=false", f"output={self.folder / 'page'}")
            page = self.folder / "page" / "report.html"
            load, slider = self.medians(
                *(self_timed("-m", "benchmarks.time_page", job, page) for job in ("load", "slider"))
            )
            yield f"report.html loads, {shape} ({page.stat().st_size / 1e6:.1f} MB)", load, "", None
            yield f"The slowest slider move, {shape}", slider, "", None

    def start(self) -> Iterator[Row]:
        helped, refused = self.medians(
            whole_process("-m", "reporter", "--help"),
            whole_process("-m", "reporter", "run", "iuo=1", status=2),
        )
        yield "`reporter --help`", helped, "", None
        yield "A configuration error", refused, "", None

    def growth(self) -> Iterator[Row]:
        small, large = self.files("coco"), self.files("coco", times=10)
        (once,) = self.medians(ours("diagnose", *small))
        mine, theirs = self.medians(ours("diagnose", *large), peer("hotcoco", "diagnosis", *large))
        yield "`diagnose`, 10x coco", mine, "hotcoco", theirs
        yield "`diagnose`, 10x coco", mine, "ours at 1x", once
        output = f"output={self.folder / 'out'}"
        commands = [run_command(self.workload("coco", "--images", times=times), output) for times in (1, 10)]
        once, mine = (self.medians(whole_process(*command), repeats=1)[0] for command in commands)
        yield "`reporter run`, 10x coco", mine, "ours at 1x", once


JOBS = ("diagnose", "evaluate", "yolo", "run", "photos", "small", "compare", "log", "page", "start", "growth")


@click.command(help=__doc__)
@click.argument("jobs", nargs=-1, type=click.Choice(JOBS))
@click.option("--seed", default=0)
@click.option("--scale", default=1.0, help="Multiplies the number of images.")
@click.option("--repeats", default=3)
def main(jobs: tuple[str, ...], seed: int, scale: float, repeats: int) -> None:
    if not TOOLS.is_dir():
        raise click.ClickException(f"The workload tools are not in {TOOLS}.")
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    click.echo("| Job | Ours | Reference | Its time | Ours / its |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), seed, scale, repeats)
        for job in jobs or JOBS:
            for title, mine, reference, theirs in getattr(bench, job)():
                share = f"{mine.seconds / theirs.seconds:.2f}" if theirs else ""
                click.echo(f"| {title} | {mine} | {reference} | {theirs or ''} | {share} |")


if __name__ == "__main__":
    main()
