"""The callbacks' logic, against a stand-in that fires Ultralytics' events in its order."""

import pickle
import sys
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from reporter import InputError
from reporter.integrations.ultralytics import attach
from reporter.integrations.ultralytics_points import keypoints
from reporter.integrations.ultralytics_validation import Validation
from tests.ducks import Tensor


def batch(name):
    """A picture of 200 x 100, halved and padded to 100 x 100, with an object at (40, 20, 80, 60)."""
    return {
        "img": np.empty((1, 3, 100, 100)),
        "bboxes": Tensor([[0.3, 0.45, 0.2, 0.2]]),
        "cls": Tensor([[1.0]]),
        "batch_idx": Tensor([0.0]),
        "im_file": [f"val/{name}"],
        "ori_shape": [(100, 200)],
        "ratio_pad": [((0.5, 0.5), (0, 25))],
    }


def found(confidence=0.9, box=(20, 35, 40, 55), label=1):
    return [{"bboxes": Tensor([box]), "conf": Tensor([confidence]), "cls": Tensor([label])}]


class Model:
    def __init__(self, task="detect"):
        self.callbacks, self.task, self.batches_seen = defaultdict(list), task, 0

    def add_callback(self, event, callback):
        self.callbacks[event].append(callback)

    def train(self, epochs, best):
        trainer = SimpleNamespace(validator=self._validator("train"))
        self._fire("on_train_start", trainer)
        for trainer.epoch, predictions in enumerate(epochs):
            self._validate(trainer.validator, predictions, training=True)
        if best:
            self._validate(trainer.validator, best, training=False)
        self._fire("on_train_end", trainer)

    def val(self, predictions):
        self._validate(self._validator("val"), predictions, training=False)

    def _validator(self, name):
        args = SimpleNamespace(task=self.task, single_cls=False, classes=None)
        return SimpleNamespace(args=args, save_dir=Path("runs", name), update_metrics=self._count, names=None)

    def _validate(self, validator, predictions, training):
        validator.training = training
        self._fire("on_val_start", validator)
        validator.names = {0: "cat", 1: "dog"}
        for name, own in (("a.jpg", found()), ("b.jpg", predictions), ("a.jpg", found())):
            validator.update_metrics(own, batch(name))
        self._fire("on_val_end", validator)

    def _count(self, predictions, batch):
        self.batches_seen += 1

    def _fire(self, event, argument):
        for callback in self.callbacks[event]:
            callback(argument)


@pytest.fixture(autouse=True)
def letterbox(monkeypatch):
    def scale_boxes(shape, boxes, original, ratio_pad):
        return (boxes - np.tile(ratio_pad[1], 2)) / ratio_pad[0][0]

    monkeypatch.setitem(sys.modules, "ultralytics.utils.ops", SimpleNamespace(scale_boxes=scale_boxes))


def curve(run_id, key="diagnosis/tp"):
    import mlflow

    return sorted(
        (point.step, point.value) for point in mlflow.MlflowClient().get_metric_history(run_id, key)
    )


def test_logs_each_epoch_and_then_the_best_weights(training_run):
    model = Model()
    replaced, attached = attach(model), attach(model, confidence=0.5, prefix="val")
    model.train([found(0.4), found(), found(box=(40, 55, 20, 35))], best=found())

    assert (attached.faults, attached.run_id, replaced.run_id) == ([], training_run.run_id, None)
    assert curve(attached.run_id, "val/tp") == [(0, 1), (1, 2), (2, 1), (3, 2)]
    assert model.batches_seen == 12
    np.testing.assert_allclose(attached.diagnosis.objects[["x1", "y1", "x2", "y2"]], [[40, 20, 80, 60]] * 2)
    assert Path("runs/train/diagnosis/report.html").is_file()


@pytest.mark.parametrize(("classes", "false_positives"), [(None, 1), ([1], 0), (1, 0)])
def test_predictions_of_classes_that_are_not_validated_are_left_out(classes, false_positives):
    args = SimpleNamespace(task="detect", single_cls=False, classes=classes)
    validation = Validation(SimpleNamespace(args=args, save_dir=".", names={0: "cat", 1: "dog"}))
    validation.add(found(), batch("a.jpg"))
    validation.add(found(label=0), batch("b.jpg"))
    overall = validation.collector.evaluate().summary["overall"]
    assert (overall["tp"], overall["fp"]) == (1, false_positives)


def test_points_of_a_stretched_picture_go_back_by_each_axis_own_gain():
    stretched = batch("a.jpg") | {"ratio_pad": [((1.0, 0.5), (0, 0))], "keypoints": Tensor([[[0.3, 0.4, 2]]])}
    labelled, predicted = keypoints({"keypoints": Tensor([[[30, 40, 1]]])}, stretched, 0)
    np.testing.assert_allclose(
        [labelled["keypoints"], predicted["keypoints"]], [[[[60, 40, 2]]], [[[60, 40, 1]]]], 1e-6
    )


def test_without_a_run_a_training_makes_one_and_a_validation_another(training_run):
    import mlflow

    mlflow.end_run()
    model = Model()
    attached = attach(model)
    model.train([found(0.1), found()], best=None)
    trained = attached.run_id
    model.val(found(0.1))
    assert curve(trained) == [(0, 1), (1, 2), (2, 2)]
    assert curve(attached.run_id) == [(0, 1)]
    assert attached.diagnosis.folder == Path("runs/val/diagnosis").resolve()


def test_a_fault_is_reported_once_and_costs_only_its_epochs(training_run, caplog):
    model, broken = Model(), [{"boxes": None}]
    attached = attach(model)
    model.train([broken, found(), broken], best=found())
    assert curve(attached.run_id) == [(1, 2), (3, 2)]
    assert model.batches_seen == 12
    [record] = [record for record in caplog.records if record.name.startswith("reporter")]
    assert "KeyError('cls')" in record.message
    assert record.exc_info


def test_the_report_is_saved_even_if_logging_fails(training_run):
    model = Model()
    attached = attach(model, run_id="0" * 32)
    model.train([found()], best=found())
    assert "reporter log" in attached.faults[-1]
    assert Path("runs/train/diagnosis/report.html").is_file()


@pytest.mark.parametrize(("rank", "warnings"), [(0, 1), (1, 0)])
def test_says_that_it_is_not_active_on_several_gpus(monkeypatch, rank, warnings):
    answers = {"is_available": True, "is_initialized": True, "get_world_size": 2, "get_rank": rank}
    distributed = SimpleNamespace(**{name: lambda answer=answer: answer for name, answer in answers.items()})
    model = Model()
    attached = attach(model)
    model, attached = pickle.loads(pickle.dumps((model, attached)))
    monkeypatch.setitem(sys.modules, "torch.distributed", distributed)
    model.train([found()], best=found())
    assert ["not active with several GPUs" in fault for fault in attached.faults] == [True] * warnings
    assert list(Path().iterdir()) == []


def test_says_that_it_is_not_active_for_a_classifier():
    model = Model("classify")
    attached = attach(model)
    model.val(found())
    assert attached.faults == ["attach is not active for the task 'classify', which finds no objects."]


def test_bad_arguments_are_refused_before_any_training():
    with pytest.raises(InputError, match="iou is"):
        attach(Model(), iou=2)
    with pytest.raises(InputError, match="takes an Ultralytics model"):
        attach("yolov8n.pt")
