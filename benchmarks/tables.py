"""Times reading the same predictions from COCO's JSON and from tables, joined to their labels.

    python -m benchmarks.tables [--predictions 500000] [--seed 0]

Each figure is the least CPU time of three readings.
"""

import json
import os
import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.parts import CLASSES, HEIGHT, WIDTH
from reporter.config.settings import DataSettings
from reporter.read import read_dataset
from reporter.workers import Workers

PER_IMAGE, LABELLED = 100, 7
BOX = ["x", "y", "w", "h"]


def write_inputs(rng: np.random.Generator, count: int, folder: Path) -> list[Path]:
    """The labels, then the predictions in each form."""
    boxes = rng.uniform((0, 0, 12, 12), (WIDTH - 80, HEIGHT - 80, 80, 80), (count, 4)).round(2)
    table = pd.DataFrame(boxes, columns=BOX).assign(
        image_id=np.arange(count) // PER_IMAGE + 1,
        category_id=rng.integers(1, CLASSES + 1, count),
        score=rng.random(count).round(5),
    )
    records = table.drop(columns=BOX).assign(bbox=boxes.tolist())
    labels = {
        "images": [{"id": id, "width": WIDTH, "height": HEIGHT} for id in table.image_id.unique().tolist()],
        "categories": [{"id": id, "name": f"c{id}"} for id in range(1, CLASSES + 1)],
        "annotations": records[records.index % PER_IMAGE < LABELLED].drop(columns="score").to_dict("records"),
    }
    paths = [folder / name for name in ("labels.json", "results.json", "table.csv", "table.parquet")]
    paths[0].write_text(json.dumps(labels), encoding="utf-8")
    records.to_json(paths[1], orient="records")
    table.to_csv(paths[2], index=False)
    table.to_parquet(paths[3])
    return paths


def cpu_seconds(labels: Path, predictions: Path) -> float:
    start = sum(os.times()[:4])  # with the process that helps to read
    read_dataset(DataSettings(ground_truth=labels, predictions=predictions), Workers())
    return sum(os.times()[:4]) - start


@click.command(help=__doc__)
@click.option("--predictions", default=500_000)
@click.option("--seed", default=0)
def main(predictions: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        labels, *forms = write_inputs(np.random.default_rng(seed), predictions, Path(folder))
        click.echo("| Predictions in | CPU time |\n|---|--:|")
        for path in forms:
            click.echo(f"| {path.name} | {min(cpu_seconds(labels, path) for _ in range(3)):.2f} s |")


if __name__ == "__main__":
    main()
