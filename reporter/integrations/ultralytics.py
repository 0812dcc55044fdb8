"""Logs every epoch of an Ultralytics training, and a diagnosis of its best weights."""

import logging
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack

from reporter.api.diagnosis import Diagnosis
from reporter.api.evaluation import Evaluation
from reporter.api.options import AnyPath, MeasureOptions, ReportOptions, RunOptions, settings_of
from reporter.errors import InputError, ReporterError
from reporter.integrations.ultralytics_validation import Validation

_log = logging.getLogger(__name__)
_TASKS = ("detect", "segment", "pose", "obb")


class _DiagnosisOptions(MeasureOptions, ReportOptions, total=False):
    metadata: AnyPath | None


class AttachOptions(_DiagnosisOptions, RunOptions):
    """Of `attach`."""


def attach(model: Any, **options: Unpack[AttachOptions]) -> "Attachment":
    """Adds callbacks to an Ultralytics model, in place of those of an earlier call.

        attach(model, per_class={"person": {"iou": 0.6}})
        model.train(data="data.yaml")

    Each epoch's metrics, and at the end a diagnosis of the best weights, go to the MLflow run that
    Ultralytics logs to. `model.val()` gives a diagnosis too. The options are those of `diagnose` and `log`.
    Once attached, a fault is reported as a warning, and the training goes on.
    """
    if not hasattr(model, "add_callback"):
        raise InputError(
            f"attach takes an Ultralytics model, such as YOLO(...), not a {type(model).__name__}."
        )
    settings_of(options, AttachOptions)
    attachment = Attachment(options)
    for event, step in attachment._steps().items():
        model.callbacks[event] = [old for old in model.callbacks[event] if not isinstance(old, _Guarded)]
        model.add_callback(event, _Guarded(attachment, step))
    return attachment


class Attachment:
    """What `attach` has produced so far."""

    def __init__(self, options: AttachOptions) -> None:
        self.diagnosis: Diagnosis | None = None
        """Of the last training's best weights, or of the last `model.val()`."""
        self.run_id: str | None = None
        """The MLflow run of the last training or `model.val()`."""
        self.faults: list[str] = []
        """The warnings given during it."""
        self._options = options
        self._trainer: Any = None
        self._validation: Validation | None = None

    def __getstate__(self) -> dict[str, Any]:
        # For several GPUs, Ultralytics pickles its callbacks. Results stay behind.
        return vars(Attachment(self._options))

    def _steps(self) -> dict[str, Callable[[Any], None]]:
        return {
            "on_train_start": self._begin,
            "on_val_start": self._start_validation,
            "on_val_end": self._end_validation,
            "on_train_end": self._end_training,
        }

    def _begin(self, trainer: Any) -> None:
        self.diagnosis, self.run_id, self.faults = None, None, []
        self._trainer, self._validation = trainer, None
        if trainer:
            self._is_active(trainer.validator)  # says so now, not an epoch later

    def _start_validation(self, validator: Any) -> None:
        if not self._in_training(validator):
            self._begin(None)
        self._validation = None
        if not self._is_active(validator):
            return
        self._validation = Validation(validator, self._options.get("geometry"))
        # Batches are local variables of the validator, so no event shows them. It serves every epoch.
        original = validator.update_metrics
        original = original.original if isinstance(original, _ObservedUpdate) else original
        validator.update_metrics = _ObservedUpdate(original, _Guarded(self, self._collect))

    def _collect(self, predictions: Any, batch: Any) -> None:
        # Dropped if the batch fails: the numbers of part of a validation would pass for those of the whole.
        validation, self._validation = self._validation, None
        if validation:
            validation.add(predictions, batch)
        self._validation = validation

    def _end_validation(self, validator: Any) -> None:
        if not self._validation:
            return
        if not self._in_training(validator):
            self._diagnose(self._validation, None)
        elif validator.training:
            options = self._chosen(MeasureOptions)
            self._send(self._validation.collector.evaluate(**options), self._trainer.epoch)

    def _end_training(self, trainer: Any) -> None:
        if self._validation:
            # The step at which Ultralytics logs its own validation of the best weights.
            self._diagnose(self._validation, trainer.epoch + 1)
        self._trainer = None

    def _diagnose(self, validation: Validation, step: int | None) -> None:
        self._validation = None  # it would keep the validator's data loader alive
        defaults = {"name": validation.folder.name, "train": self._training_split()}
        self.diagnosis = validation.collector.diagnose(**defaults | self._chosen(_DiagnosisOptions))
        folder = self.diagnosis.save(validation.folder / "diagnosis")
        logging.getLogger("ultralytics").info("reporter: the report is %s", folder / "report.html")
        self._send(self.diagnosis, step)

    def _training_split(self) -> str | None:
        """Not a list of several, nor one whose classes the training merged."""
        split = getattr(self._trainer, "data", {}).get("train")
        return split if isinstance(split, str) and not self._trainer.args.single_cls else None

    def _send(self, result: Evaluation, step: int | None) -> None:
        # Where Ultralytics has no run, the first epoch makes one, and the others must follow it.
        run = {"run_id": self.run_id} if self.run_id else {}
        self.run_id = result.log(step, **self._chosen(RunOptions) | run)

    def _chosen(self, keys: type) -> Any:
        return {key: value for key, value in self._options.items() if key in keys.__annotations__}

    def _in_training(self, validator: Any) -> bool:
        return self._trainer is not None and validator is self._trainer.validator

    def _is_active(self, validator: Any) -> bool:
        distributed = sys.modules.get("torch.distributed")
        joined = distributed and distributed.is_available() and distributed.is_initialized()
        if distributed and joined and distributed.get_world_size() > 1:
            if distributed.get_rank() == 0:
                self._warn(
                    "attach is not active with several GPUs, as each sees only part of the images. "
                    "Call model.val(device=0) after the training for a diagnosis."
                )
            return False
        if validator.args.task not in _TASKS:
            self._warn(f"attach is not active for the task '{validator.args.task}', which finds no objects.")
        return validator.args.task in _TASKS

    def _warn(self, message: str, error: Exception | None = None) -> None:
        if message not in self.faults:
            self.faults.append(message)
            _log.warning("reporter: %s", message, exc_info=error)


@dataclass(frozen=True)
class _Guarded:
    """A callback whose failure becomes a warning. A class, since Ultralytics pickles its callbacks."""

    attachment: Attachment
    step: Callable[..., None]

    def __call__(self, *arguments: Any) -> None:
        try:
            self.step(*arguments)
        except ReporterError as error:
            self.attachment._warn(f"{error} Ultralytics carries on.")
        except Exception as error:
            self.attachment._warn(f"attach failed with {error!r}. Ultralytics carries on.", error)


@dataclass(frozen=True)
class _ObservedUpdate:
    """The validator's `update_metrics`, which then hands the same batch to `listener`."""

    original: Callable[[Any, Any], Any]
    listener: _Guarded

    def __call__(self, preds: Any, batch: Any) -> Any:
        result = self.original(preds, batch)
        self.listener(preds, batch)
        return result
