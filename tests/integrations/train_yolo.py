"""A user's training script. Ultralytics turns its MLflow callback off under pytest, so this runs apart."""

import json
from pathlib import Path

import torch
from ultralytics import RTDETR, YOLO, settings

from reporter.demo import write_scenes
from reporter.integrations.ultralytics import attach

settings.update(sync=False)
scenes = Path("scenes").absolute()
write_scenes(scenes, 64, seed=1, size=(384, 256), split="train")
data = write_scenes(scenes, 24, seed=2, size=(384, 256), split="val")
common = {"data": str(data), "imgsz": 192, "device": "cpu", "project": str(Path("runs").absolute())}
results = {}


def watched(model):
    for event in ("on_train_start", "on_val_start"):
        model.add_callback(event, lambda _: torch.set_num_threads(1))
    return attach(model)


def record(name, attached, metrics):
    results[name] = {
        "run_id": attached.run_id,
        "faults": attached.faults,
        "summary": attached.diagnosis and attached.diagnosis.summary,
        "map50": metrics.box.map50,
        "map50_95": metrics.box.map,
    }


model = YOLO("yolov8n.yaml")
attached = watched(model)
# Small steps without augmentation: the quickest way to a model that detects something.
recipe = {"optimizer": "AdamW", "lr0": 0.002, "warmup_epochs": 0, "mosaic": 0, "scale": 0, "hsv_h": 0}
record("train", attached, model.train(**common, **recipe, epochs=24, batch=8, nbs=8, rect=True, plots=False))
record("val", attached, model.val(**common, name="val", save_json=True))
record("single_cls", attached, model.val(**common, single_cls=True, plots=False))

untrained = RTDETR("rtdetr-l.yaml")  # has a validator of its own, which stretches pictures
record("rtdetr", watched(untrained), untrained.val(**common, plots=False))

Path("results.json").write_text(json.dumps(results))
