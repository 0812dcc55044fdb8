"""`reporter init`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reporter.cli.arguments import DEFAULT_CONFIG
from reporter.errors import OutputError, require_text

if TYPE_CHECKING:
    from reporter.config.settings import MatchingSettings
    from reporter.data.dataset import Dataset
    from reporter.read.discovery.discover import Discovery
    from reporter.workers import Workers

_WORTHWHILE_F1 = 0.05
_RUNS_LISTED = 20
_REMARKS = {
    "predictions": "the newest that fit the labels",
    "classes": "names found elsewhere in the project; check them",
    "ground_truth_columns": "the layout that fits the numbers; check it",
    "prediction_columns": "the layout that fits the numbers; check it",
    "prediction_classes": "the model's classes by id, chosen by how its boxes fit; check them",
    "metadata": "its columns become slices",
}


@click.command()
@click.argument("path", type=click.Path(path_type=Path), default=".")
def init(path: Path) -> None:
    """Write a configuration for the data under a folder.

    It finds the labels, the images and the newest predictions that fit them under PATH,
    and writes reporter.yaml in the working folder. An existing file is never replaced.
    """
    from reporter.cli.terminal import say, workers_with_bars
    from reporter.config.settings import Settings
    from reporter.config.shell import command_line
    from reporter.read.discovery.discover import discover

    with workers_with_bars(Settings()) as workers:
        found = discover(path, workers)
        matching = _matching_lines(found.dataset, found.matching, workers)
        text = "\n".join([*_data_lines(found), *matching, ""])
    require_text(text.splitlines())
    file = _file_with(text)
    say(text)
    for run, reason in found.passed_over.items():
        say(f"The newer {_as_yaml(run)} was passed over. {reason}", "yellow")
    if found.is_unsure:
        say("Warning: these predictions fit the labels poorly. Check that they belong together.", "yellow")
    for doubt in found.dataset.doubts if found.dataset else ():
        say(f"Warning: {doubt.text}", "yellow")
    command = command_line("reporter", "run", *([] if file == DEFAULT_CONFIG else [str(file)]))
    if found.dataset is None:
        say(f"Wrote {file}, but found no predictions. Set data.predictions in it, then: {command}", "yellow")
    elif _guessed_classes(found):
        say(f"Wrote {file}. Check prediction_classes in it and remove its '#', then: {command}", "yellow")
    else:
        say(f"Wrote {file}. Next: {command}", "green")


def _data_lines(found: "Discovery") -> Iterator[str]:
    yield "# Paths start from this file's folder. `reporter check` shows how the inputs are read."
    yield "data:"
    for key, value in found.data.items():
        if key == "prediction_classes" and _guessed_classes(found):
            yield "  # The model's boxes suggest this order, which would hide a model that swaps classes."
            yield "  # Check it against the model's own names, then remove the '#'."
            yield f"  # {key}: {_as_yaml(value)}"
            continue
        yield f"  {key}: {_as_yaml(value)}" + (f"  # {_REMARKS[key]}" if key in _REMARKS else "")
        if key == "predictions":
            yield from _other_runs(found.others)
    if found.dataset is None:
        yield "  predictions:  # a predictions.json, or a folder written with save_txt=True save_conf=True"
    elif found.dataset.images.root is None:
        yield "  # images: path/to/images  # none were found; overlays need them"
    if found.dataset and found.dataset.classes and all(map(str.isdecimal, found.dataset.classes)):
        yield "  # classes: [first, second]  # no names were found, so the classes go by their ids"


def _other_runs(runs: list[Path]) -> Iterator[str]:
    if runs:
        yield "  # Older runs, which were not checked against these labels:"
    yield from (f"  # predictions: {_as_yaml(run)}" for run in runs[:_RUNS_LISTED])
    if len(runs) > _RUNS_LISTED:
        yield f"  # and {len(runs) - _RUNS_LISTED:,} more"


def _guessed_classes(found: "Discovery") -> bool:
    """True for a map that comes from the model's boxes, not from a file of names."""
    return isinstance(found.data.get("prediction_classes"), dict)


def _matching_lines(
    dataset: "Dataset | None", defaults: "MatchingSettings", workers: "Workers"
) -> Iterator[str]:
    from reporter.config.settings import IOU_PRESETS
    from reporter.measure.evaluation import evaluate_dataset
    from reporter.measure.sweep import best_f1

    confidence = f"{defaults.confidence}  # or best_f1"
    if dataset is not None and dataset.predictions.has_confidence:
        evaluation = evaluate_dataset(dataset, defaults, workers)
        usual = float(evaluation.outcomes.overall.f1)
        best, threshold = map(float, best_f1(evaluation.sweep.pooled()))
        if best > usual + _WORTHWHILE_F1:
            remark = f"F1 is {best:.2f} here, and {usual:.2f} at the default {defaults.confidence}"
            confidence = f"{threshold:g}  # {remark}"
    yield "matching:"
    if defaults.geometry != "box":
        yield f"  geometry: {defaults.geometry}  # what both sides hold; or box"
    if defaults.protocol != "coco":
        yield f"  protocol: {defaults.protocol}  # as the data set's own devkit scores; or coco"
    yield f"  iou: {defaults.iou}  # or a preset: {', '.join(IOU_PRESETS)}"
    yield f"  confidence: {confidence}"
    if dataset is not None and dataset.classes:
        yield "  # per_class:"
        yield f"  #   {_as_yaml(dataset.classes[0])}: {{iou: 0.6, confidence: 0.4}}"


def _as_yaml(value: Any) -> str:
    from reporter.config.yaml_text import yaml_scalar

    if isinstance(value, Path):
        is_near = value.is_relative_to(Path.cwd().parent) and len(Path.cwd().parts) > 2
        relative = is_near or value.is_relative_to(Path.cwd())
        value = (Path(os.path.relpath(value)) if relative else value).as_posix()
    if isinstance(value, dict):
        return "{" + ", ".join(f"{id}: {_as_yaml(name)}" for id, name in sorted(value.items())) + "}"
    return yaml_scalar(value)


def _file_with(text: str) -> Path:
    """A new one, unless an earlier `init` wrote the very same."""
    for number in count(1):
        file = DEFAULT_CONFIG if number == 1 else DEFAULT_CONFIG.with_stem(f"{DEFAULT_CONFIG.stem}-{number}")
        try:
            file.touch(exist_ok=False)
            file.write_text(text, encoding="utf-8")
            break
        except FileExistsError:
            with suppress(OSError, UnicodeDecodeError):
                if file.is_file() and file.read_text(encoding="utf-8") == text:
                    break
        except OSError as error:
            with suppress(OSError):
                file.unlink()  # an empty one would be read by the next `reporter run`
            raise OutputError(
                f"{file}: {error.strerror}. Run this in a folder that you can write to."
            ) from None
    return file
