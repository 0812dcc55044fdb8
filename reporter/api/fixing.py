"""Applies decisions on a run's suspects to a copy of its labels."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reporter.api.finished_run import open_with_settings
from reporter.api.options import AnyPath
from reporter.config.settings import DataSettings, Settings
from reporter.config.shell import command_line
from reporter.data.dataset import Dataset
from reporter.explain.loss.scores import scores_of
from reporter.explain.suspects import SuspectKind
from reporter.measure.evaluation import evaluate_dataset
from reporter.mend.changes import Copy, Job
from reporter.mend.decisions import read_decisions
from reporter.mend.edits import accepted_suspects
from reporter.mend.formats.catalogue import write_copy
from reporter.mend.mended import mended, require_same_labels
from reporter.mend.source import as_first_read, labels_of_run
from reporter.read import read_dataset
from reporter.store.folder import new_folder
from reporter.workers import Workers


@dataclass(frozen=True)
class Fixed:
    """A corrected copy of a run's labels."""

    folder: Path
    ground_truth: Path
    """The path in it that `data.ground_truth` takes."""
    format: str
    changes: Mapping[str, int]
    """How many were accepted of `missing`, `wrong_class` and `loose_box`."""
    rejected: int
    before: Mapping[str, float]
    after: Mapping[str, float]
    """`map50`, `map50_95` and the best `f1` of the run's predictions, on the old labels and on the copy."""
    commands: Sequence[str]
    """They run on the copy, and compare that run with the earlier one. Empty for a run made in memory."""
    notes: Sequence[str]


def fix(folder: AnyPath, decisions: AnyPath, output: AnyPath) -> Fixed:
    """Writes a corrected copy of the labels of the run in `folder`, into the new folder `output`.

        fixed = reporter.fix("reports/val", "decisions.csv", "labels-fixed")
        print(fixed.before["map50"], fixed.after["map50"])

    `decisions` is the file that the report saves. Raises `InputError` if it was made on other labels.
    """
    return fix_job(
        Path(folder).expanduser(), Path(decisions).expanduser(), Path(output).expanduser(), Workers()
    )


def fix_job(folder: Path, decisions: Path, output: Path, workers: Workers) -> Fixed:
    run, stored = open_with_settings(folder)
    settings = as_first_read(stored)
    decided, dataset, destination = read_decisions(decisions), run.dataset, output.resolve()
    accepted = accepted_suspects(decided, dataset)
    labels, predicted_ids = labels_of_run(dataset, settings, workers)
    job = Job(dataset, labels, accepted, settings, predicted_ids, destination, workers)
    has_files = bool(settings.data.ground_truth and settings.data.predictions)
    sources = [Path(labels.source), dataset.images.root, settings.data.predictions] if has_files else []
    with new_folder(destination, sources) as draft:
        copy = write_copy(job, draft)
        after = mended(dataset, accepted)
        if has_files:
            data = DataSettings.model_validate({**dict(settings.data), **_data_settings(copy, draft)})
            expected, after = after, read_dataset(data, workers, settings.matching)
            require_same_labels(after, expected)

    def scores(scored: Dataset) -> dict[str, float]:
        return scores_of(evaluate_dataset(scored, run.matching, workers))._asdict()

    counts = Counter(each.kind for each in accepted)
    return Fixed(
        destination,
        destination / copy.labels,
        copy.format,
        {kind.name.lower(): counts[kind] for kind in SuspectKind},
        int(decided.rejected.sum()),
        scores(dataset),
        scores(after),
        _commands(folder, run.name, stored, _data_settings(copy, output)) if has_files else [],
        copy.notes,
    )


def _data_settings(copy: Copy, folder: Path) -> dict[str, object]:
    return {"ground_truth": folder / copy.labels, **copy.settings}


def _commands(folder: Path, name: str, settings: Settings, data: Mapping[str, object]) -> list[str]:
    named = folder if folder.name not in ("", "..") else folder.resolve()
    report = named.with_name(f"{named.name}-fixed")
    overrides = {f"data.{key}": value for key, value in data.items() if value != getattr(settings.data, key)}
    overrides |= {"name": f"{name[:190]}-fixed", "output": report}
    if settings.mlflow.run_id:  # the earlier run's results stay
        overrides["mlflow.run_id"] = None
    words = [
        f"{key}={json.dumps(value, ensure_ascii=False) if isinstance(value, dict | None) else value}"
        for key, value in overrides.items()
    ]
    return [
        command_line("reporter", "run", str(folder / "config.yaml"), *words),
        command_line("reporter", "compare", str(folder), str(report)),
    ]
