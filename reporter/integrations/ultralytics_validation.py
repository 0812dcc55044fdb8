"""One pass of an Ultralytics validator, collected in pixels of the original images."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from reporter.api.collector import Collector
from reporter.api.frameworks import as_array
from reporter.arrays import Bools, Floats
from reporter.config.settings import Geometry
from reporter.errors import InputError
from reporter.integrations.ultralytics_masks import ValidatorMasks
from reporter.integrations.ultralytics_points import Columns, keypoints, oriented_boxes

ShapesOf = Callable[[Mapping[str, Any], Mapping[str, Any], int], tuple[Columns, Columns]]
"""From an image's predictions, the batch and its place there: the labels' and the predictions' shapes.

They are keys for `Collector.add`, on the original image, with a row for each of the image's boxes.
"""
_SHAPES_OF_TASK: dict[str, tuple[Geometry, ShapesOf | None]] = {
    "obb": ("obb", oriented_boxes),
    "segment": ("mask", None),  # its masks need more than the batch
    "pose": ("keypoints", keypoints),
}


class Validation:
    def __init__(self, validator: Any, geometry: Geometry | None = None) -> None:
        """Without a `geometry`, it is that of the model's task."""
        own, shapes_of = _SHAPES_OF_TASK.get(getattr(validator.args, "task", "detect"), ("box", None))
        self._geometry: Geometry = geometry or own
        self._is_oriented = own == "obb"  # then the Collector takes the boxes from their corners
        self._shapes_of = shapes_of if self._geometry == own or self._is_oriented else None
        self._masks = ValidatorMasks(validator) if self._geometry == own == "mask" else None
        self._validator = validator
        self._collector: Collector | None = None
        self.folder = Path(validator.save_dir)

    @property
    def collector(self) -> Collector:
        # Made late, since the validator learns its names only after the event that starts a validation.
        if self._collector is None:
            classes = ["item"] if self._validator.args.single_cls else self._validator.names
            self._collector = Collector(classes, geometry=self._geometry)
        return self._collector

    def add(self, predictions: Sequence[Mapping[str, Any]], batch: Mapping[str, Any]) -> None:
        """Takes the arguments of the validator's `update_metrics`, after that has run."""
        if not isinstance(predictions[0], Mapping):
            raise InputError("attach needs Ultralytics 8.3.154 or later.")
        label_image, labels = as_array(batch["batch_idx"]).ravel(), as_array(batch["cls"]).ravel()
        for index, predicted in enumerate(predictions):
            name = Path(batch["im_file"][index]).absolute()
            if name in self.collector:  # a list of images may name one twice
                continue
            own = label_image == index
            classes = as_array(predicted["cls"]).ravel()
            wanted = self._are_validated(classes)
            truth: Columns = {"labels": labels[own]}
            found = {"labels": classes, "scores": as_array(predicted["conf"])}
            if not self._is_oriented:
                truth["boxes"] = _on_original(_label_corners(batch, own), batch, index)
                found["boxes"] = _on_original(predicted["bboxes"], batch, index)
            if self._geometry == "keypoints":
                truth["skeleton"] = self._validator.data
            if self._masks:
                truth = self._masks.labelled(batch, index)
                found |= self._masks.predicted(found["boxes"], batch, index)
            if self._shapes_of:
                labelled_shapes, found_shapes = self._shapes_of(predicted, batch, index)
                truth, found = truth | labelled_shapes, found | found_shapes
            found = {key: column[wanted] for key, column in found.items()}
            self.collector.add(name, truth, found, size=batch["ori_shape"][index][::-1])

    def _are_validated(self, classes: Floats) -> Bools:
        """With `classes=`, Ultralytics drops the other classes' labels, but keeps their predictions."""
        args = self._validator.args
        if args.single_cls or args.classes is None:
            return np.ones(len(classes), bool)
        return np.isin(classes, args.classes)


def _label_corners(batch: Mapping[str, Any], rows: Bools) -> Floats:
    """The labels of the whole batch come as one list of centres and sizes, in fractions of the input."""
    height, width = batch["img"].shape[2:]
    fractions = as_array(batch["bboxes"]).reshape(-1, 4)[rows]
    centres, sizes = np.hsplit(fractions * [width, height, width, height], 2)
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def _on_original(corners: Any, batch: Mapping[str, Any], index: int) -> Floats:
    """Ultralytics' own function undoes its letterbox, whose rounding differs between releases."""
    from ultralytics.utils.ops import scale_boxes

    boxes = as_array(corners).astype(np.float64)  # a copy, which scale_boxes changes
    scaled: Floats = scale_boxes(
        batch["img"].shape[2:], boxes, batch["ori_shape"][index], ratio_pad=batch["ratio_pad"][index]
    )
    # An untrained head may invert a box. Ultralytics counts that as a false positive, as we do a flat one.
    scaled[:, 2:] = np.maximum(scaled[:, 2:], scaled[:, :2])
    return scaled
