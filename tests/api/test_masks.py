"""Masks from memory, and a whole run of masks: pictures, suspects, storing and comparing."""

import json
import pickle
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pycocotools import mask as coco

import reporter
from reporter.errors import InputError
from tests.helpers import invoke
from tests.mask_scenes import disc, mask_files, pairs_of_discs, rle
from tests.read.inputs import picture, says

WHOLE = disc(60, 60, 30)
RING = WHOLE & ~disc(60, 60, 26)
BOXES = {"boxes": [[30, 30, 91, 91]] * 2, "labels": [0, 0], "scores": [0.9, 0.8]}
MASKS = np.array([RING, WHOLE])


def letterboxed(mask):
    """Twice the size, with bars above and below."""
    return np.pad(mask.repeat(2, axis=0).repeat(2, axis=1), ((24, 24), (0, 0)))


@pytest.mark.parametrize(
    "predictions",
    [
        BOXES | {"masks": MASKS[:, None] * 0.6 + 0.2},
        BOXES | {"masks": MASKS.astype(int).tolist()},
        {"masks": [rle(RING), rle(WHOLE)], "labels": [0, 0], "scores": [0.9, 0.8]},
        SimpleNamespace(xyxy=BOXES["boxes"], class_id=[0, 0], confidence=[0.9, 0.8], mask=MASKS),
        SimpleNamespace(
            orig_shape=(120, 200),
            boxes=SimpleNamespace(xyxy=BOXES["boxes"], cls=[0, 0], conf=[0.9, 0.8]),
            masks=SimpleNamespace(data=np.array([letterboxed(mask) for mask in MASKS], np.uint8)),
        ),
    ],
    ids=["probabilities", "lists", "rle without boxes", "detections", "results"],
)
def test_the_collector_takes_masks(predictions):
    collector = reporter.Collector(["cat"])
    collector.add("a.jpg", {"masks": [WHOLE * np.uint8(255)], "labels": [0]}, predictions)
    collector.add("b.jpg", None, {"masks": np.zeros((0, 1, 120, 200)), "boxes": [], "labels": []})
    collector = pickle.loads(pickle.dumps(collector))
    masks, boxes = collector.evaluate(geometry="mask").summary, collector.evaluate().summary
    assert (masks["matching"]["geometry"], masks["overall"]["map50_95"]) == ("mask", pytest.approx(0.5))
    assert (boxes["matching"]["geometry"], boxes["overall"]["map50_95"]) == ("box", pytest.approx(1))
    assert says(boxes["notes"], "matching.geometry=mask")


@pytest.mark.parametrize(
    ("masks", "words"),
    [(MASKS * 9.0 - 4, "logits"), (MASKS[:1], "2 boxes and 1"), (MASKS[:, :28, :28], "Resize")],
)
def test_unusable_masks_matter_only_if_they_are_wanted(masks, words):
    collector = reporter.Collector(["cat"])
    collector.add("a.jpg", {"masks": [WHOLE], "labels": [0]}, BOXES | {"masks": masks}, size=(200, 120))
    assert collector.evaluate().summary["overall"]["tp"] == 1
    with pytest.raises(InputError, match=rf"a\.jpg.*{words}"):
        collector.evaluate(geometry="mask")


def test_overlays_tint_what_only_one_outline_holds():
    picture("images/im1.jpg", (200, 120))
    files = mask_files([(1, 1, rle(disc(90, 60, 45)))], [(1, 1, rle(disc(104, 60, 45)), 0.9)], [(200, 120)])
    folder = reporter.diagnose(*files, geometry="mask", images="images", overlays="all").save("out")
    [overlay] = (folder / "overlays").iterdir()
    lacking, shared, extra = np.asarray(Image.open(overlay))[60, [52, 97, 142]] > 80
    assert (lacking.tolist(), shared.any(), extra.tolist()) == (
        [True, False, False],
        False,
        [False, False, True],
    )


def exact(discs, rng):
    return [disc(*each) for each in discs]


def redraw_a_label(truth):
    """Hollows out the one with the surest prediction, which leaves its envelope as it was."""
    content = json.loads(truth.read_bytes())
    scores = [each["score"] for each in json.loads(Path("pred.json").read_bytes())]
    label = content["annotations"][np.argmax(scores)]
    x, y, width, _ = cv2.boundingRect(coco.decode(label["segmentation"]))
    label["segmentation"] = rle(
        coco.decode(label["segmentation"]) & ~disc(x + width // 2, y + width // 2, width * 0.4)
    )
    truth.write_text(json.dumps(content))
    return f"im{label['image_id']}.jpg"


def test_a_label_that_changed_inside_its_envelope_is_noticed():
    files = pairs_of_discs(exact)
    before = reporter.diagnose(*files, geometry="mask").save("before")
    assert reporter.compare(before, before).summary["notes"] == []
    image = redraw_a_label(files[0])
    after = reporter.diagnose(*files, geometry="mask").save("after")
    assert says(reporter.compare(before, after).summary["notes"], "The labels differ in 1 image")
    digests = [
        json.loads((each / "showcase.json").read_bytes())["labels"]["digest"] for each in (before, after)
    ]
    assert digests[0] != digests[1]
    assert pd.read_csv(after / "review/suspect_labels.csv").image.tolist() == [image]


def test_stored_masks_are_compared_but_never_with_boxes():
    def hollow(discs, rng):
        return [disc(*discs[0]), disc(*discs[1]) & ~disc(*discs[1][:2], 21)]

    good = reporter.diagnose(*pairs_of_discs(exact), geometry="mask").save("good")
    bad = reporter.diagnose(*pairs_of_discs(hollow), geometry="mask").save("bad")
    boxes = reporter.diagnose("gt.json", "pred.json").save("boxes")
    Path("gt.json").unlink()
    assert reporter.compare(good, bad).summary["verdict"] == "worse"
    with pytest.raises(InputError, match=r"matching\.geometry=box.*with mask"):
        reporter.compare(boxes, bad)


def test_init_chooses_masks():
    pairs_of_discs(exact, images=5)
    assert invoke("init").exit_code == 0
    assert "geometry: mask" in Path("reporter.yaml").read_text()
