"""Times masks, oriented boxes and keypoints beside hotcoco, from files to COCO's numbers, in CPU seconds.

    python -m benchmarks.shapes [GEOMETRY...] [--scale 1] [--repeats 5]

Every timing is a fresh process, imports aside. Needs the `bench` extra and the tools in ../shared/tools.
"""

import json
import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.speed import TOOLS, python

_NAMES = {"mask": ("masks", "segm"), "obb": ("obb", "obb"), "keypoints": ("keypoints", "keypoints")}
"""Each geometry as the workload tool and hotcoco spell it."""
_OURS = """
import json, os, resource, sys
from reporter import evaluate
start = sum(os.times()[:4])  # with any process that helps to read
coco = evaluate(*sys.argv[2:], geometry=sys.argv[1]).summary["coco"]
seconds, peak_mb = sum(os.times()[:4]) - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
print(json.dumps({"cpu_seconds": seconds, "peak_mb": peak_mb, "stats": list(coco.values())}))
"""


@click.command()
@click.argument("geometries", nargs=-1, type=click.Choice(list(_NAMES)))
@click.option("--scale", default=1.0)
@click.option("--repeats", default=5)
def main(geometries: tuple[str, ...], scale: float, repeats: int) -> None:
    click.echo("| Geometry | Here | hotcoco | Difference in AP |\n|---|---|---|---|")
    for geometry in geometries or _NAMES:
        workload, theirs = _NAMES[geometry]
        with tempfile.TemporaryDirectory() as folder:
            python(TOOLS / "make_shape_workload.py", workload, folder, "--scale", scale)
            files = Path(folder, "gt.json"), Path(folder, "pred.json")
            commands = ("-c", _OURS, geometry), (TOOLS / "time_shape_peer.py", "hotcoco", theirs)
            turns = [[json.loads(python(*each, *files)) for each in commands] for _ in range(repeats)]
        cells = [
            f"{median(run['cpu_seconds'] for run in side):.2f} s, {side[0]['peak_mb']} MB"
            for side in zip(*turns, strict=True)
        ]
        ours, peers = (run["stats"][0] for run in turns[0])
        click.echo(f"| {geometry} | {' | '.join(cells)} | {abs(ours - peers):.0e} |")


if __name__ == "__main__":
    main()
