"""`reporter check`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from reporter.cli.arguments import config_and_overrides, settings_from

if TYPE_CHECKING:
    from reporter.read.joining.join import Joined


@click.command()
@config_and_overrides
def check(arguments: tuple[str, ...]) -> None:
    """Read the inputs and print what was understood. Writes nothing.

    It shows the formats, the counts, how images and classes pair up, and every warning.
    With gates, a metric or a baseline, it also refuses whatever `run` would refuse in them.
    """
    settings = settings_from(arguments)

    from reporter.api.comparing import check_baseline
    from reporter.api.pipeline import build_report
    from reporter.cli.terminal import say, workers_with_bars
    from reporter.measure.evaluation import evaluate_dataset
    from reporter.read import read_dataset
    from reporter.report.text.diagnosis import all_warnings

    check_baseline(settings)
    with workers_with_bars(settings) as workers:
        dataset = read_dataset(settings.data, workers, settings.matching)
        # Only a whole diagnosis tells which keys there are.
        if settings.gates or settings.baseline or settings.metric:
            warnings = all_warnings(build_report(dataset, settings, workers))
        else:
            warnings = [*evaluate_dataset(dataset, settings.matching, workers).warnings, *_absent(dataset)]
    say("\n".join([*dataset.notes, "", *_counts(dataset), "", _class_table(dataset), ""]))
    for warning in warnings:
        say(f"Warning: {warning}", "yellow")
    say("The inputs can be read." if warnings else "The inputs can be read, and raise no warning.", "green")


def _absent(dataset: "Joined") -> Iterator[str]:
    from reporter.errors import examples
    from reporter.numerals import counted
    from reporter.read.files import is_file, is_folder

    root, names = dataset.images.root, dataset.images.names
    if root and is_folder(root) and (absent := [name for name in names if not is_file(root / name)]):
        yield f"No picture exists for {len(absent):,} of {counted(len(names), 'image')}: {examples(absent)}."


def _counts(dataset: "Joined") -> Iterator[str]:
    import numpy as np

    from reporter.cli.terminal import shown

    images, objects, predictions = dataset.images, dataset.objects, dataset.predictions
    unlabelled = len(images) - len(np.unique(objects.image))
    unpredicted = len(images) - len(np.unique(predictions.image))
    counted = int(objects.counted.sum())
    yield f"Images       {len(images):,} ({unlabelled:,} without labels, {unpredicted:,} without predictions)"
    # An ignored region is kept once for each class.
    ignored = len(np.unique(np.column_stack([objects.image, objects.xywh])[~objects.counted], axis=0))
    yield f"Objects      {counted:,} (and {ignored:,} ignored as crowds or difficult)"
    confidence = predictions.confidence
    is_scored = predictions.has_confidence and len(predictions)
    span = f" (confidence {confidence.min():.3g} to {confidence.max():.3g})" if is_scored else ""
    yield f"Predictions  {len(predictions):,}{span}"
    yield f"Classes      {len(dataset.classes):,}"
    yield f"Pictures     {shown(images.root) if images.root else 'none found; set data.images for overlays'}"
    if images.sequence is not None:
        yield f"Sequences    {len(set(images.sequence)):,}"
    if images.metadata:
        yield f"Metadata     {', '.join(images.metadata)}"


def _class_table(dataset: "Joined") -> str:
    import numpy as np

    from reporter.report.text.markup import text_table

    classes, objects = dataset.classes, dataset.objects
    labelled = np.bincount(objects.label[objects.counted], minlength=len(classes))
    predicted = np.bincount(dataset.predictions.label, minlength=len(classes))
    rows = [["Class", "Objects", "Predictions", "Id in labels", "Id in predictions"]]
    for label, name in enumerate(classes):
        ids = dataset.in_labels.get(name, "-"), dataset.in_predictions.get(name, "-")
        rows.append([name, f"{labelled[label]:,}", f"{predicted[label]:,}", *map(str, ids)])
    return text_table(rows)
