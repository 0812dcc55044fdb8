"""Plants one cause at a time in rendered scenes, or none, and counts how often the findings name it.

python -m benchmarks.findings [--worlds 20] [--first-seed 1000]
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import reporter
from benchmarks.findings_scenes import CONDITIONS, WAYS, detect, make_world

NULL_RUNS_PER_WORLD = 10


def findings_for(world, seed, planted):
    """The findings, and the classes that they should name."""
    classes, folder = detect(world, seed, planted), world.folder
    diagnosis = reporter.diagnose(
        folder / "truth.json",
        folder / "predictions.json",
        images=folder / "images",
        metadata=folder / "metadata.csv",
    )
    return diagnosis.summary["findings"], classes


def verdicts(findings, planted, classes):
    named = [each["kind"] for each in findings if each["kind"] in CONDITIONS]
    if planted in CONDITIONS:
        return {"named first": named[:1] == [planted], "a wrong one beside it": bool(set(named) - {planted})}
    if planted in WAYS:
        right = [
            each for each in findings if each["kind"] == planted and set(each["classes"]) == set(classes)
        ]
        return {"named with its classes": bool(right)}
    return {"any condition named": bool(named), "any finding at all": bool(findings)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    tally = defaultdict(lambda: defaultdict(list))
    for seed in range(options.first_seed, options.first_seed + options.worlds):
        with tempfile.TemporaryDirectory() as folder:
            print(f"World {seed}", file=sys.stderr)
            world = make_world(Path(folder), seed)
            for run, planted in enumerate([*CONDITIONS, *WAYS, *[None] * NULL_RUNS_PER_WORLD]):
                findings, classes = findings_for(world, [seed, run], planted)
                for question, answer in verdicts(findings, planted, classes).items():
                    for row in [planted or "nothing", *["any condition"] * (planted in CONDITIONS)]:
                        tally[row][question].append(answer)
    for row in [*CONDITIONS, "any condition", *WAYS, "nothing"]:
        print(
            f"{row:14}", "; ".join(f"{key}: {sum(runs)} of {len(runs)}" for key, runs in tally[row].items())
        )


if __name__ == "__main__":
    main()
