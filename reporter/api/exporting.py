"""Hands a run's suspects to labelling tools."""

from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from reporter.api.finished_run import open_with_settings
from reporter.api.options import AnyPath
from reporter.errors import InputError
from reporter.mend.decisions import read_decisions
from reporter.mend.edits import find_suspects
from reporter.mend.files import copy_pictures, write_file
from reporter.mend.tasks import cvat, label_studio
from reporter.mend.tasks.task import tasks_of
from reporter.store.folder import new_folder
from reporter.workers import Workers


@dataclass(frozen=True)
class Exported:
    folder: Path
    images: int
    suspects: int
    notes: list[str]


def export(
    folder: AnyPath, output: AnyPath, *, decisions: AnyPath | None = None, count: int | None = None
) -> Exported:
    """Writes a run's suspects as tasks for Label Studio and CVAT, into the new folder `output`.

        reporter.export("reports/val", "tasks", count=200)

    `count` takes only the likeliest. With the report's `decisions`, the rejected ones are left out.
    """
    folder, output = Path(folder).expanduser(), Path(output).expanduser().resolve()
    if count is not None and count < 1:
        raise InputError(f"count is {count}. Give a whole number from 1.")
    run, settings = open_with_settings(folder)
    dataset = run.dataset
    listed = read_decisions(
        Path(decisions or folder / "review/suspect_labels.csv").expanduser(), undecided=True
    )
    suspects = list(compress(find_suspects(listed, dataset), ~listed.rejected))[:count]
    tasks, root, notes = tasks_of(dataset, suspects), dataset.images.root, []
    with new_folder(output, [root]) as draft:
        for tool in (label_studio, cvat):
            for name, content in tool.files(tasks, dataset.classes).items():
                write_file(draft / name, content)
        if not settings.report.pictures:
            notes.append("The run has report.pictures: false, so none was copied. Put them in images/.")
        elif root and root.is_dir():
            copy_pictures(root, [task.image for task in tasks], draft / "images", Workers())
        else:
            notes.append("The run has no folder of pictures. Put them in images/ yourself.")
    if dataset.objects.shapes.name != "box":
        notes.append(
            "Each shape is shown by its enclosing box. Mend the shapes in the project that holds them."
        )
    return Exported(output, len(tasks), len(suspects), notes)
