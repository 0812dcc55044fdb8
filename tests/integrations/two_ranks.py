"""Two real ranks on the CPU: they merge their collectors, and are handed callbacks as Ultralytics does it."""

import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import cloudpickle
import torch.distributed
import torch.multiprocessing
from torch.utils.data import DistributedSampler

from reporter import Collector
from reporter.integrations.ultralytics import attach

CAT = {"boxes": [[10, 10, 30, 30]], "labels": [0]}


def on_rank(rank, pickled_callbacks):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    meeting = Path("meeting").absolute().as_uri()
    torch.distributed.init_process_group("gloo", init_method=meeting, rank=rank, world_size=2)
    collector = Collector(["cat"])
    for image in DistributedSampler(range(5)):
        collector.add(image, CAT, {**CAT, "scores": torch.tensor([0.5 + rank / 1000])})
    gathered = [None, None]
    torch.distributed.all_gather_object(gathered, collector)
    Path(f"{rank}.json").write_text(json.dumps(collector.merge(*gathered).evaluate().summary))

    for callback in cloudpickle.loads(pickled_callbacks)["on_train_start"]:
        callback(SimpleNamespace(validator=None))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    from ultralytics import YOLO

    model = YOLO("yolov8n.yaml")
    attach(model)
    torch.multiprocessing.spawn(on_rank, (cloudpickle.dumps(model.callbacks),), nprocs=2)
