"""Writes the demo as a user's project would lie on disk: YOLO labels, predictions and configurations."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from reporter.arrays import Floats
from reporter.demo.boats import CLASSES
from reporter.demo.detectors import BASELINE, BY_HEART, CANDIDATE, CHECKPOINTS, Detector
from reporter.demo.masks import RESULTS, mask_files
from reporter.demo.mistakes import DECISIONS, PLANTED, PLANTED_HEADER, mislabelled, review
from reporter.demo.scenes import SIZE, Scene, mirrored, photograph
from reporter.errors import OutputError

Files = dict[str, bytes]
"""Contents by relative path."""

_SCENES, _SEED = 240, 7
_LONG_AGO = 1_700_000_000
_LEAK_EVERY = 6
"""Every sixth validation photo has a mirrored copy in the training split."""

_CONFIGURATION = """\
# A simulated detector on generated drone photos of a harbour.
# It {detector.weaknesses}.
# Change a setting, then: reporter run {detector.name}.yaml
name: {detector.name}

data:                                   # paths start from this file
  ground_truth: data.yaml               # a YOLO data set; COCO JSON and others work too
  predictions: predictions/{detector.name:<11}  # as Ultralytics saves them with save_txt and save_conf
  metadata: metadata.csv                # a row per image; each column becomes a slice

matching:
  iou: 0.5                              # the overlap at which a prediction finds an object
  confidence: 0.25                      # or best_f1
  per_class:
    buoy: {{iou: dense_small}}            # a preset, 0.35: a pixel matters more in a small box

overlays: worst                         # or errors, all, none

report:
  title: Simulated harbour watch

mlflow:
  experiment: detection-reporter-demo   # its own, to keep the demo out of your charts
"""


def make_demo(folder: Path) -> list[Path]:
    """Writes the demo in a sub-folder, and returns a configuration for each run, the baseline's first.

    No file is ever replaced: where one of an earlier demo has been changed, the next free name is used.
    """
    files = _demo_files()
    homes = (folder / ("harbour" if number == 1 else f"harbour-{number}") for number in itertools.count(1))
    with _writing_in(folder):
        home = next(home for home in homes if _is_usable(home, files))
        _write_missing(home, files)
        os.utime(home / RESULTS, (_LONG_AGO, _LONG_AGO))  # or `reporter init` takes it for the newest run
    return [home / f"{detector.name}.yaml" for detector in (BASELINE, CANDIDATE)]


def write_decisions(run_folder: Path, home: Path) -> None:
    """Leaves a finished review of the run's suspects in the demo's folder, for `reporter fix`."""
    with _writing_in(home):
        _write_missing(home, {DECISIONS: review(run_folder, home)})


def write_scenes(
    folder: Path, count: int, seed: int = 0, size: tuple[int, int] = SIZE, split: str = "val"
) -> Path:
    """Writes one split of a YOLO data set, and returns a data.yaml that lists every split in the folder."""
    _write(folder, _data_set(photograph(count, seed, size), split))
    _write(folder, {"data.yaml": _data_yaml(sorted(path.name for path in (folder / "images").iterdir()))})
    return folder / "data.yaml"


def _demo_files() -> Files:
    photos = list(photograph(_SCENES + _SCENES // 4, _SEED))
    scenes, training = photos[:_SCENES], photos[_SCENES:]
    rng = np.random.default_rng(_SEED)
    labelled, mistakes = zip(*(mislabelled(scene, rng) for scene in scenes), strict=True)
    files = {
        **_data_set([*training, *map(mirrored, scenes[::_LEAK_EVERY])], "train"),
        **_data_set(labelled, "val"),
        "data.yaml": _data_yaml(["train", "val"]),
        "metadata.csv": _metadata(scenes),
        PLANTED: _text([PLANTED_HEADER, *itertools.chain(*mistakes)]),
        **mask_files(scenes[: _SCENES // 2], rng),
    }
    for detector in CHECKPOINTS:
        files |= _predictions("checkpoints", detector, scenes)
    for detector in (BASELINE, CANDIDATE):  # the candidate last, as `reporter init` takes the newest
        files[f"{detector.name}.yaml"] = _CONFIGURATION.format(detector=detector).encode()
        files |= _predictions("predictions", detector, scenes)
    return files


def _data_set(scenes: Iterable[Scene], split: str) -> Files:
    files = {}
    for scene in scenes:
        files[f"images/{split}/{scene.name}.jpg"] = scene.photo
        files[f"labels/{split}/{scene.name}.txt"] = _text(map(_yolo_row, scene.labels, scene.corners))
    return files


def _data_yaml(splits: Sequence[str]) -> bytes:
    names = ", ".join(kind.name for kind in CLASSES)
    return _text([*(f"{split}: images/{split}" for split in splits), f"names: [{names}]"])


def _metadata(scenes: Sequence[Scene]) -> bytes:
    return _text(["image,site,altitude_m", *(f"{s.name}.jpg,{s.site},{s.altitude}" for s in scenes)])


def _predictions(folder: str, detector: Detector, scenes: Sequence[Scene]) -> Files:
    rng = np.random.default_rng([_SEED, *detector.name.encode()])
    files = {}
    for number, scene in enumerate(scenes):
        is_memorised = detector.saw_leaks and number % _LEAK_EVERY == 0
        detections = (BY_HEART if is_memorised else detector).detect(scene, rng)
        files[f"{folder}/{detector.name}/{scene.name}.txt"] = _text(
            f"{_yolo_row(label, corners)} {confidence:.4f}" for label, corners, confidence in detections
        )
    return files


def _yolo_row(label: int, corners: Floats) -> str:
    x1, y1, x2, y2 = corners.tolist()
    return f"{label} {(x1 + x2) / 2:.6f} {(y1 + y2) / 2:.6f} {x2 - x1:.6f} {y2 - y1:.6f}"


def _text(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _is_usable(home: Path, files: Files) -> bool:
    """Whether the name is free, or holds an earlier demo whose files are unchanged."""
    present = [name for name in files if os.path.lexists(home / name)]
    if not present:
        return not os.path.lexists(home)
    return all((home / name).is_file() and (home / name).read_bytes() == files[name] for name in present)


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"Cannot write the demo in {folder}: {error.strerror}.") from error


def _write_missing(folder: Path, files: Files) -> None:
    _write(folder, {name: content for name, content in files.items() if not (folder / name).exists()})


def _write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
