from dataclasses import replace

import numpy as np
import pytest

from reporter.explain.suspects import SuspectKind
from reporter.geometry.boxes import Boxes
from tests.explain.simulated import analysed, boxes_on, labelled, predicted, strays
from tests.scenes import dataset_of


def scene(scale=1.0):
    rng = np.random.default_rng(0)
    dataset = labelled(rng, images=200)
    confidence = rng.uniform(0.4, 0.9, len(dataset.objects))
    confidence[[10, 20, 30]] = 0.95
    noise = [strays(np.arange(n, 200, 10), confidence=scale * (0.3 + n / 30)) for n in range(8)]
    return predicted(dataset, boxes_on(dataset.objects, slice(None), scale * confidence), *noise)


@pytest.mark.parametrize("scale", [1, 0.2])
def test_spoiled_labels_lead_whatever_the_scale_of_the_confidences(scale):
    dataset = scene(scale)
    objects = dataset.objects
    label, xywh = objects.label.copy(), objects.xywh.copy()
    label[10] = (label[10] + 1) % 3
    xywh[20, 0] += xywh[20, 2] * 0.4
    spoiled = replace(objects, label=label, shapes=Boxes(xywh)).take(np.arange(len(objects)) != 30)
    suspects = analysed(replace(dataset, objects=spoiled)).suspects
    leading = set(zip(suspects.kind[:3], suspects.object[:3], strict=True))
    assert leading == {(SuspectKind.WRONG_CLASS, 10), (SuspectKind.LOOSE_BOX, 20), (SuspectKind.MISSING, -1)}
    assert (np.diff(suspects.score) <= 0).all()


def test_a_duplicate_box_accuses_no_label():
    dataset = labelled(np.random.default_rng(0), images=20)
    everything = boxes_on(dataset.objects, slice(None))
    assert len(analysed(predicted(dataset, everything, everything)).suspects) == 0


def test_many_missing_labels_are_a_finding():
    dataset = scene()
    dataset = replace(dataset, objects=dataset.objects.take(np.arange(len(dataset.objects)) % 7 > 0))
    [finding] = [each for each in analysed(dataset).findings if each.kind == "labels"]
    assert finding.evidence["problem"] == "missing"
    assert finding.cost == len(finding.predictions) > 20


def box(x, y=50):
    return [x, y, 20, 20]


def scores_by_image(*cases):
    """An image per case, of (the label's class or None, the box's class, the box), beside a found object."""
    objects, predictions = [], []
    for image, (true, predicted_class, xywh) in enumerate(cases):
        objects += [(image, 0, box(0, 0))] + ([] if true is None else [(image, true, box(50))])
        predictions += [(image, 0, box(0, 0), 0.9), (image, predicted_class, xywh, 0.9)]
    dataset = dataset_of(objects, predictions)
    suspects = analysed(dataset).suspects
    return dict(zip(dataset.predictions.image[suspects.prediction].tolist(), suspects.score, strict=True))


@pytest.mark.parametrize(
    ("plain", "doubtful"),
    [
        pytest.param([(None, 0, box(50))], [(None, 0, box(12, 0))], id="clear of a found object"),
        pytest.param([(0, 0, box(60))], [(0, 0, box(55))], id="far from fitting its label"),
        pytest.param([(0, 1, box(50))], [(0, 1, box(55))], id="exactly on a label of another class"),
        pytest.param([(0, 1, box(50))], [(1, 0, box(50))] * 3, id="a pair of classes mixed up only once"),
    ],
)
def test_of_equally_confident_boxes_the_plainer_disagreement_ranks_higher(plain, doubtful):
    scores = scores_by_image(*plain, *doubtful)
    assert scores[0] > 1.2 * scores[1]


def test_no_label_is_missing_where_one_of_that_class_lies_or_is_proposed_already():
    labels = [(0, 0, [0, 0, 60, 60]), (1, 0, box(50), "difficult")]
    part, beside_difficult, twice = (0, 0, box(5, 5)), (1, 0, box(58)), [(2, 0, box(50)), (2, 0, box(52))]
    dataset = dataset_of(labels, [(*each, 0.9) for each in (labels[0], part, beside_difficult, *twice)])
    assert dataset.predictions.image[analysed(dataset).suspects.prediction].tolist() == [2]


def test_the_list_ends_before_boxes_that_are_usually_the_models_own_mistakes():
    rng = np.random.default_rng(0)
    dataset = labelled(rng, images=200)
    found = boxes_on(dataset.objects, slice(None), rng.uniform(0.2, 0.9, len(dataset.objects)))
    noise = [strays(np.arange(200), confidence=0.3 + n / 200) for n in range(12)]
    assert len(analysed(predicted(dataset, found, *noise)).suspects) == 10


def test_of_repeats_the_likeliest_stays_and_doubts_about_other_labels_are_untouched():
    labels = [(0, 0, [0, 0, 60, 60]), (1, 0, box(50))]
    found, part, misnamed = (*labels[0], 0.5), (0, 0, box(5, 5), 0.6), (1, 1, box(50), 0.99)
    dataset = dataset_of(labels, [found, part, misnamed, (2, 0, box(50), 0.7), (2, 0, box(52), 0.8)])
    assert sorted(analysed(dataset).suspects.prediction.tolist()) == [2, 4]
