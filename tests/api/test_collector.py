import copy
import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import reporter
from reporter import Collector, InputError
from tests.scenes import as_coco, random_dataset

CAT = {"boxes": [[10, 10, 30, 30]], "labels": [0]}
FOUND = {**CAT, "scores": [0.9]}
NUMBERS = ("counts", "overall", "coco", "classes")


def numbers(result):
    return {key: result.summary[key] for key in NUMBERS}


def per_image(dataset):
    """The arguments of `add`, with boxes as xywh."""
    for index, name in enumerate(dataset.images.names):
        truth, found = (side.take(side.image == index) for side in (dataset.objects, dataset.predictions))
        yield (
            name,
            {"boxes": truth.xywh, "labels": truth.label, "iscrowd": truth.crowd, "area": truth.area},
            {"boxes": found.xywh, "labels": found.label, "scores": found.confidence},
        )


def collected(dataset, images):
    collector = Collector(dataset.classes, box_format="xywh")
    for image in images:
        collector.add(*image)
    return collector


def with_one(truth=CAT, predictions=FOUND, image="a.jpg", classes=("cat", "dog"), **options):
    collector = Collector(classes, **options)
    collector.add(image, truth, predictions)
    return collector


@pytest.mark.parametrize("seed", range(6))
def test_gives_the_numbers_of_files_in_any_order(seed):
    dataset = random_dataset(seed)
    dataset.objects.area[:] *= 0.6  # as of a mask
    for name, content in zip(("gt.json", "pred.json"), as_coco(dataset), strict=True):
        Path(name).write_text(json.dumps(content))
    images = list(per_image(dataset))
    np.random.default_rng(seed).shuffle(images)
    options = {"iou": 0.6, "confidence": "best_f1", "per_class": {"class 1": {"iou": 0.3}}}
    from_files = reporter.diagnose("gt.json", "pred.json", **options)
    collector = collected(dataset, images)
    assert numbers(collector.evaluate(**options)) == numbers(from_files)
    assert collector.diagnose(**options).summary["errors"] == from_files.summary["errors"]


def test_gives_the_numbers_of_files_on_real_data(shared_data):
    files = [shared_data / "coco-detr/coco" / name for name in ("instances_val.json", "predictions_a.json")]
    truth, found = (json.loads(file.read_bytes()) for file in files)

    def side(rows, image, **keys):
        own = [row for row in rows if row["image_id"] == image]
        keys |= {"boxes": "bbox", "labels": "category_id"}
        return {ours: [row[theirs] for row in own] for ours, theirs in keys.items()}

    collector = Collector({row["id"]: row["name"] for row in truth["categories"]}, box_format="xywh")
    for image in reversed([row["id"] for row in truth["images"]]):
        labels = side(truth["annotations"], image, iscrowd="iscrowd", area="area")
        collector.add(image, labels, side(found, image, scores="score"))
    assert numbers(collector.evaluate()) == numbers(reporter.evaluate(*files))


@pytest.mark.parametrize("seed", range(3))
def test_ranks_merge_in_any_order_and_padding_counts_once(seed):
    dataset = random_dataset(seed, images=10)
    images = list(per_image(dataset))
    padded = images + images[:2]
    ranks = [pickle.dumps(collected(dataset, padded[rank::3])) for rank in range(3)]
    whole = collected(dataset, images).evaluate().summary
    for order in itertools.permutations(ranks):
        gathered = [pickle.loads(rank) for rank in order]
        assert pickle.loads(order[0]).merge(*gathered).evaluate().summary == whole


def test_the_copy_kept_of_a_repeated_image_does_not_depend_on_the_order():
    one, other = with_one(), with_one(predictions={**FOUND, "scores": [0.1]})
    merged = [copy.deepcopy(a).merge(b).evaluate().summary for a, b in ((one, other), (other, one))]
    assert merged[0] == merged[1]
    assert merged[0]["counts"]["predictions"] == 1


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (with_one(truth={**CAT, "labels": [1]}), "different labels for 'a.jpg'"),
        (with_one(image="c.jpg", classes=["dog", "cat"]), "different classes"),
        ([with_one()], r"merge\(\*collectors\)"),
    ],
)
def test_a_refused_merge_changes_nothing(other, message):
    collector = with_one()
    with pytest.raises(InputError, match=message):
        collector.merge(with_one(image="b.jpg"), other)
    assert len(collector) == 1


def test_two_epochs_do_not_merge():
    epochs = [with_one(predictions={**FOUND, "scores": [score]}) for score in (0.5, 0.6)]
    for epoch, score in zip(epochs, (0.5, 0.6), strict=True):
        epoch.add("b.jpg", CAT, {**FOUND, "scores": [score]})
    with pytest.raises(InputError, match="not ranks of one pass"):
        epochs[0].merge(epochs[1])


def test_copies_what_it_is_given_and_can_be_asked_again():
    found = {key: np.array(values, int if key == "labels" else float) for key, values in FOUND.items()}
    collector = with_one(predictions=found)
    for column in found.values():
        column[:] = 1
    assert [collector.evaluate().summary["overall"]["tp"] for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(
    ("first", "second"), [("a/b.jpg", Path("a/b.jpg")), (7, np.int64(7)), ("a/b", "a\\b")]
)
def test_refuses_an_image_added_twice_until_reset(first, second):
    collector = with_one(image=first)
    assert second in collector
    with pytest.raises(InputError, match="added twice"):
        collector.add(second, CAT, FOUND)
    collector.reset()
    with pytest.raises(InputError, match="empty"):
        collector.evaluate()
    collector.add(second, CAT, FOUND)


@pytest.mark.parametrize("nothing", [None, {}, [], {"boxes": [], "labels": []}, {"boxes": np.empty((0, 4))}])
def test_images_without_boxes_count(nothing):
    collector = with_one()
    collector.add("b.jpg", nothing, FOUND)
    collector.add("c.jpg", CAT, nothing)
    collector.add("d.jpg", nothing, nothing)
    overall = collector.evaluate().summary["overall"]
    assert [overall[key] for key in ("tp", "fp", "fn", "fp_per_image")] == [1, 1, 1, 0.25]


@pytest.mark.parametrize("classes", [["cat"], None])
@pytest.mark.parametrize(
    ("truth", "found", "counts"), [(CAT, None, [0, 1]), (None, FOUND, [1, 0]), ({}, {}, [0, 0])]
)
def test_a_side_may_be_wholly_empty(classes, truth, found, counts):
    overall = with_one(truth, found, classes=classes).diagnose().summary["overall"]
    assert [overall["fp"], overall["fn"]] == counts


@pytest.mark.parametrize(
    ("box_format", "box"),
    [
        ("xywh", [10, 10, 20, 20]),
        ("CXCYWH", [20, 20, 20, 20]),
        ("xyxy", [0.05, 0.1, 0.15, 0.3]),
        ("cxcywh", [0.1, 0.2, 0.1, 0.2]),
    ],
)
def test_box_formats_and_fractions(box_format, box):
    collector = Collector(["cat"], box_format=(box_format, "xyxy"))
    collector.add("a.jpg", {**CAT, "boxes": [box]}, FOUND, size=(200, 100))
    assert collector.evaluate(iou=0.999).summary["overall"]["tp"] == 1


def test_fractions_against_pixels_need_a_size():
    collector = with_one(truth={**CAT, "boxes": [[0.1, 0.1, 0.3, 0.3]]})
    with pytest.raises(InputError, match="size of 1 image is unknown"):
        collector.evaluate()
    assert collector.evaluate(image_size=(100, 100)).summary["overall"]["tp"] == 1


def test_a_box_of_one_pixel_is_no_fraction():
    collector = with_one(truth={**CAT, "boxes": [[0, 0, 1, 1]]})
    assert collector.evaluate().summary["overall"]["fn"] == 1


def test_crowds_and_difficult_objects_may_be_marked_in_some_images_only():
    collector = with_one()
    collector.add("b.jpg", {**CAT, "iscrowd": [1]}, FOUND)
    collector.add("c.jpg", {**CAT, "difficult": [True]}, None)
    overall = collector.evaluate().summary["overall"]
    assert [overall[key] for key in ("tp", "fp", "fn")] == [1, 0, 0]


def test_labels_may_be_names_or_ids_of_another_numbering():
    collector = Collector({1: "cat", 2: "dog"}, prediction_classes={17: "cat", 18: "dog"})
    collector.add("a.jpg", {**CAT, "labels": ["Dog"]}, {**FOUND, "labels": [18.0]})
    collector.add("b.jpg", {**CAT, "labels": [1]}, {**FOUND, "labels": np.array(["Cat"], object)})
    assert {name: row["tp"] for name, row in collector.evaluate().summary["classes"].items()} == {
        "cat": 1,
        "dog": 1,
    }


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({**FOUND, "boxes": [[10, 10, 30, 30, 0.9]]}, r"shape \(1, 5\)"),
        ({**FOUND, "boxes": [[[10, 10, 30, 30]]]}, "for one image"),
        ({**FOUND, "boxes": [[10, 10, 30, 30], [1, 2]]}, "rows of one length"),
        ({**FOUND, "boxes": [[40, 40, 20, 20]]}, "box_format='xywh'"),
        ({**FOUND, "scores": [0.9, 0.8]}, "'boxes' has 1 and 'scores' has 2"),
        ({**FOUND, "labels": [0.9]}, "whole numbers or names"),
        ({**FOUND, "labels": [2]}, "ids '2' have no name"),
        ({**FOUND, "labels": [-1]}, "ids '-1' have no name"),
        ({**CAT, "conf": [0.9]}, "under 'scores', not 'conf'"),
        ({"box": [10, 10, 30, 30]}, "'boxes' is missing. The keys are 'box'"),
        ({"boxes": CAT["boxes"]}, "'labels' is missing"),
        ([FOUND, FOUND], "once per image"),
        (np.zeros((3, 6)), "cannot read a ndarray"),
    ],
)
def test_add_refuses_with_the_image_and_the_cause_and_keeps_nothing(given, message):
    collector = Collector(["cat", "dog"])
    with pytest.raises(InputError, match=f"Image 'a.jpg', predictions: .*{message}"):
        collector.add("a.jpg", CAT, given)
    assert len(collector) == 0


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({**FOUND, "boxes": [[10, 10, np.nan, 30]]}, "b.jpg, box 1.*not finite"),
        ({**FOUND, "scores": [np.nan]}, "b.jpg, box 1.*not finite"),
        (CAT, "'b.jpg': its predictions have no 'scores'"),
    ],
)
def test_evaluate_refuses_with_the_image_and_the_cause(given, message):
    collector = with_one()
    collector.add("b.jpg", CAT, given)
    with pytest.raises(InputError, match=message):
        collector.evaluate()


def test_other_bad_arguments_are_refused():
    with pytest.raises(InputError, match="box_format is 'xywhn'"):
        Collector(box_format="xywhn")
    with pytest.raises(InputError, match="path or id, not a list"):
        with_one(image=["a.jpg", "b.jpg"])
    with pytest.raises(InputError, match=r"Give \(width, height\)"):
        Collector().add("a.jpg", CAT, FOUND, size=(3, 480, 640))


@pytest.mark.parametrize("by_path", [True, False])
def test_finds_the_pictures_by_folder_or_by_absolute_path(harbour, by_path):
    folder = harbour / "images/val"
    pictures = sorted(folder.iterdir())[:3]
    collector = Collector(["cat"])
    for picture in pictures:
        collector.add(picture if by_path else picture.stem, CAT, None)
    diagnosis = collector.diagnose() if by_path else collector.diagnose(images=folder)
    assert diagnosis.images.image.tolist() == [picture.name for picture in pictures]
    assert diagnosis.images.width.tolist() == [768] * 3
    assert len(list((diagnosis.save("out") / "overlays").iterdir())) == 3
