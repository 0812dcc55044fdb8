"""How many planted copies the audit finds, and what it costs against a large training split.

python -m benchmarks.leaks [--training-photos 50000]
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.alterations import ALTERATIONS, mosaics
from reporter.audit.audit import audit_of
from reporter.config.load import load_settings
from reporter.measure.evaluation import evaluate_dataset
from reporter.pictures.features import measure_pictures
from reporter.read import read_dataset
from reporter.workers import Workers

DATA = Path(__file__).parents[2] / "shared/data"
COCO = DATA / "coco-detr"
DISTINCT = 5000
ONE_THREAD = Workers(1)


def prepared():
    """A function that audits the COCO photos against a folder. Their one decode is the diagnosis's."""
    predictions = COCO / "predictions/a"
    settings = load_settings({"data": {"ground_truth": COCO / "data.yaml", "predictions": predictions}})
    dataset = read_dataset(settings.data, ONE_THREAD)
    evaluation = evaluate_dataset(dataset, settings.matching, ONE_THREAD)
    features = measure_pictures(dataset.images, [dataset.objects], ONE_THREAD)
    return lambda train: audit_of(
        evaluation, features, settings.data.model_copy(update={"train": train}), ONE_THREAD
    )


def planted_copies(scratch):
    """Each kind of copy of every photo, among the other projects' photos."""
    audit, random = prepared(), np.random.default_rng(0)
    photos, copies = sorted((COCO / "images/val").iterdir()), scratch / "train"
    copies.mkdir()
    for number, other in enumerate(sorted((DATA / "projects").rglob("*.jpg"))):
        (copies / f"other{number}.jpg").symlink_to(other)
    print(f"| Alteration | Found of {len(photos)} | As copies | False |\n|---|---|---|---|")
    for kind, alter in ALTERATIONS.items():
        for number, photo in enumerate(photos):
            altered = np.ascontiguousarray(alter(cv2.imread(photo), random))
            cv2.imwrite(copies / f"copy{number}.jpg", altered, [cv2.IMWRITE_JPEG_QUALITY, 85])
        found = audit(copies)
        twins, names = found.leaks.twins, found.leaks.photos.names
        pairs = zip(twins.image, twins.twin, strict=True)
        is_right = np.array([names[twin] == f"copy{image}.jpg" for image, twin in pairs], bool)
        print(f"| {kind} | {is_right.sum()} | {twins.is_copy[is_right].sum()} | {(~is_right).sum()} |")
    for number in range(0, len(photos), 2):
        (copies / f"copy{number}.jpg").unlink()
    found = audit(copies)
    print(
        f"With every other copy taken out, {(found.leaks.twins.image % 2 == 0).sum()} of those are reported."
    )
    print(f"Duplicates among the photos themselves: {len(found.duplicates.repeats)}.")


def write_training_split(folder, count):
    """Mosaics, each linked to as often as it takes."""
    random = np.random.default_rng(0)
    pictures = mosaics(COCO / "images/val", random)
    for kind in ("images", "labels"):
        (folder / kind).mkdir(parents=True)
    for number in range(count):
        image, label = folder / f"images/{number}.jpg", folder / f"labels/{number}.txt"
        if number >= DISTINCT:
            for path in (image, label):
                path.hardlink_to(path.with_stem(str(number % DISTINCT)))
            continue
        next(pictures).tofile(image)
        label.write_text("".join(f"{random.integers(80)} 0.5 0.5 0.2 0.2\n" for _ in range(7)))


def cost(folder):
    """In a process of its own, for its peak memory."""
    audit, files = prepared(), sorted((folder / "images").iterdir())
    start = time.process_time()
    for file in files:
        cv2.imread(file, cv2.IMREAD_REDUCED_GRAYSCALE_8)
    decoded = time.process_time()
    found = audit(folder)
    decoding, auditing = decoded - start, time.process_time() - decoded
    kilobytes = np.mean([file.stat().st_size for file in files[:DISTINCT]]) / 1000
    return (
        f"{found.leaks.checked:,} photos of {kilobytes:.0f} kB: decoding at 1/8 size {decoding:.1f} CPU s, "
        f"the audit {auditing:.1f} ({auditing / decoding:.2f} times), with {len(found.leaks.twins)} leaks. "
        f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training-photos", type=int, default=50_000)
    count = parser.parse_args().training_photos
    with TemporaryDirectory() as scratch:
        planted_copies(Path(scratch))
        write_training_split(Path(scratch, "large"), count)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(pool.submit(cost, Path(scratch, "large")).result())


if __name__ == "__main__":
    main()
