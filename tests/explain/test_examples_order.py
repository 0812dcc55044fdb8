from dataclasses import replace

import numpy as np

from reporter.explain.errors import MissReason
from reporter.geometry.boxes import Boxes
from tests.explain.simulated import analysed
from tests.explain.sound_run import BOXES, CHANCE, OBJECTS, SOUND


def test_a_conditions_first_examples_are_missed_in_its_usual_way():
    """Most small objects get no box. A third get one that lies beside them."""
    area = OBJECTS.xywh[:, 2] * OBJECTS.xywh[:, 3]
    is_small = area < np.quantile(area, 0.25)
    is_unseen, is_loose = is_small & (CHANCE < 0.6), is_small & (CHANCE > 0.67)
    shift = np.outer(is_loose * BOXES.xywh[:, 2] / 2, [1, 0, 0, 0])
    loose = replace(BOXES, shapes=Boxes(BOXES.xywh + shift))
    analysis = analysed(replace(SOUND, predictions=loose.take(~is_unseen)))
    finding = next(each for each in analysis.findings if each.kind == "scale")
    reasons = analysis.best_errors.reason[finding.objects].tolist()
    assert set(reasons[:8]) == {MissReason.NOT_SEEN}
    assert MissReason.LOOSE_BOX in reasons
