"""Times what has no peer, at one size and at ten times that, to show how each part grows.

    python -m benchmarks.parts [--seed 0] [PART ...]

Each timing is one whole `reporter` process, start-up included.
"""

import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.processes import seconds_and_peak_mb

WIDTH, HEIGHT, CLASSES = 640, 480, 10
Box = tuple[int, int, int, int, int]
"""Class, left, top, width and height."""
Scenes = list[list[Box]]


def scenes_of(rng: np.random.Generator, images: int, boxes: int, scale: int = 1) -> Scenes:
    high = (CLASSES, WIDTH * scale - 80, HEIGHT * scale - 80, 80, 80)
    return [
        list(map(tuple, each)) for each in rng.integers((0, 0, 0, 12, 12), high, (images, boxes, 5)).tolist()
    ]


def numbered(scenes: Scenes) -> Iterator[tuple[str, list[Box]]]:
    return ((f"{number:06d}", boxes) for number, boxes in enumerate(scenes, 1))


def write_each(folder: Path, suffix: str, scenes: Scenes, text: Callable[[str, list[Box]], str]) -> Path:
    folder.mkdir()
    for stem, boxes in numbered(scenes):
        (folder / f"{stem}{suffix}").write_text(text(stem, boxes), encoding="utf-8")
    return folder


def write_one(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path


def voc(folder: Path, scenes: Scenes, scale: int = 1) -> Path:
    def text(stem: str, boxes: list[Box]) -> str:
        objects = "".join(
            f"<object><name>c{c}</name><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
            f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>"
            for c, x, y, w, h in boxes
        )
        size = f"<size><width>{WIDTH * scale}</width><height>{HEIGHT * scale}</height></size>"
        return f"<annotation><filename>{stem}.jpg</filename>{size}{objects}</annotation>"

    return write_each(folder / "Annotations", ".xml", scenes, text)


def cvat(folder: Path, scenes: Scenes) -> Path:
    images = "".join(
        f'<image name="{stem}.jpg" width="{WIDTH}" height="{HEIGHT}">'
        + "".join(
            f'<box label="c{c}" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"/>' for c, x, y, w, h in boxes
        )
        + "</image>"
        for stem, boxes in numbered(scenes)
    )
    return write_one(folder / "annotations.xml", f"<annotations>{images}</annotations>")


def labelme(folder: Path, scenes: Scenes) -> Path:
    def text(stem: str, boxes: list[Box]) -> str:
        shapes = [
            {"label": f"c{c}", "shape_type": "rectangle", "points": [[x, y], [x + w, y + h]]}
            for c, x, y, w, h in boxes
        ]
        return json.dumps(
            {"shapes": shapes, "imagePath": f"{stem}.jpg", "imageWidth": WIDTH, "imageHeight": HEIGHT}
        )

    return write_each(folder / "labelme", ".json", scenes, text)


def label_studio(folder: Path, scenes: Scenes) -> Path:
    def region(c: int, *box: int) -> dict[str, object]:
        percent = np.divide(box, [WIDTH, HEIGHT] * 2) * 100
        value = dict(zip(("x", "y", "width", "height"), percent, strict=True), rectanglelabels=[f"c{c}"])
        return {"type": "rectanglelabels", "original_width": WIDTH, "original_height": HEIGHT, "value": value}

    tasks = [
        {"data": {"image": f"{stem}.jpg"}, "annotations": [{"result": [region(*box) for box in boxes]}]}
        for stem, boxes in numbered(scenes)
    ]
    return write_one(folder / "tasks.json", json.dumps(tasks))


def mot(path: Path, scenes: Scenes, confidence: float) -> Path:
    rows = (
        f"{frame},{track},{x},{y},{w},{h},{confidence},-1,-1,-1\n"
        for frame, boxes in enumerate(scenes, 1)
        for track, (_, x, y, w, h) in enumerate(boxes, 1)
    )
    return write_one(path, "".join(rows))


def detected(rng: np.random.Generator, scenes: Scenes) -> Scenes:
    """Four objects in five, a pixel off."""
    return [[(c, x + 1, y, w, h) for c, x, y, w, h in boxes if rng.random() < 0.8] for boxes in scenes]


def predictions(rng: np.random.Generator, folder: Path, scenes: Scenes) -> Path:
    rows = [
        {"image_id": stem, "category_id": f"c{c}", "bbox": box, "score": rng.random()}
        for stem, boxes in numbered(detected(rng, scenes))
        for c, *box in boxes
    ]
    return write_one(folder / "predictions.json", json.dumps(rows))


def photo(rng: np.random.Generator, scale: int) -> np.ndarray:
    coarse = rng.integers(0, 256, (HEIGHT * scale // 8, WIDTH * scale // 8, 3), np.uint8)
    return cv2.resize(coarse, (WIDTH * scale, HEIGHT * scale))


def inputs(truth: Path, predicted: Path) -> list[str]:
    return [f"data.ground_truth={truth}", f"data.predictions={predicted}", "mlflow.enabled=false"]


def checking(write: Callable[[Path, Scenes], Path]) -> Callable[..., list[str]]:
    def prepare(rng: np.random.Generator, folder: Path, images: int) -> list[str]:
        scenes = scenes_of(rng, images, 8)
        return ["check", *inputs(write(folder, scenes), predictions(rng, folder, scenes))]

    return prepare


def checking_mot(rng: np.random.Generator, folder: Path, frames: int) -> list[str]:
    scenes = scenes_of(rng, frames, 8)
    return [
        "check",
        *inputs(mot(folder / "gt.txt", scenes, 1), mot(folder / "det.txt", detected(rng, scenes), 0.9)),
    ]


def initialising(rng: np.random.Generator, folder: Path, images: int) -> list[str]:
    checking(voc)(rng, folder, images)
    return ["init", str(folder)]


def one_crowded_image(rng: np.random.Generator, folder: Path, boxes: int) -> list[str]:
    scale = round((boxes / 200) ** 0.5)
    scenes = scenes_of(rng, 1, boxes, scale)
    return ["run", *inputs(voc(folder, scenes, scale), predictions(rng, folder, scenes))]


def large_photos(rng: np.random.Generator, folder: Path, images: int) -> list[str]:
    scenes, encoded = scenes_of(rng, images, 30, 9), cv2.imencode(".jpg", photo(rng, 9))[1].tobytes()
    (folder / "images").mkdir()
    for stem, _ in numbered(scenes):
        (folder / "images" / f"{stem}.jpg").write_bytes(encoded)
    return ["run", *inputs(voc(folder, scenes, 9), predictions(rng, folder, scenes)), "data.images=images"]


def video(rng: np.random.Generator, folder: Path, frames: int) -> list[str]:
    writer = cv2.VideoWriter(str(folder / "clip.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 25, (WIDTH, HEIGHT))
    picture, scenes = photo(rng, 1), scenes_of(rng, 1, 8) * frames
    for frame in range(frames):
        writer.write(np.roll(picture, frame, axis=1))
    writer.release()
    truth, found = mot(folder / "gt.txt", scenes, 1), mot(folder / "det.txt", detected(rng, scenes), 0.9)
    return ["run", *inputs(truth, found), "data.images=clip.mp4"]


PARTS = {
    "voc": ("`check`, Pascal VOC: images", checking(voc), 5_000),
    "cvat": ("`check`, CVAT: images", checking(cvat), 5_000),
    "labelme": ("`check`, LabelMe: images", checking(labelme), 5_000),
    "label-studio": ("`check`, Label Studio: images", checking(label_studio), 5_000),
    "mot": ("`check`, MOT: frames", checking_mot, 5_000),
    "init": ("`init`, Pascal VOC: images", initialising, 5_000),
    "crowd": ("`run`, one image: objects", one_crowded_image, 2_000),
    "photos": ("`run`, 25-megapixel photos", large_photos, 10),
    "video": ("`run`, video: frames", video, 1_000),
}


def timed(arguments: list[str], folder: Path) -> str:
    seconds, peak_mb = seconds_and_peak_mb("-m", "reporter", *arguments, folder=folder)
    return f"{seconds:.1f} s, {peak_mb:,} MB"


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--seed", default=0)
def main(parts: tuple[str, ...], seed: int) -> None:
    click.echo("| Job | Size | Takes | At ten times the size |\n|---|--:|---|---|")
    for title, prepare, size in map(PARTS.get, parts or PARTS):
        cells = []
        for count in (size, 10 * size):
            with tempfile.TemporaryDirectory() as folder:
                cells.append(timed(prepare(np.random.default_rng(seed), Path(folder), count), Path(folder)))
        click.echo(f"| {title} | {size:,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
