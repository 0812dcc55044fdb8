"""The report's charts."""

import math

import numpy as np

from reporter.arrays import Floats, Ints, mean_of_defined, ratio
from reporter.explain.analysis import Analysis
from reporter.explain.timeline import SequenceCounts, Timeline
from reporter.match.criteria import IOU_STEPS
from reporter.measure.calibration import Calibration
from reporter.measure.evaluation import Evaluation
from reporter.measure.precision import RECALL_LEVELS
from reporter.measure.sweep import THRESHOLDS, best_f1
from reporter.report.html.charts import Chart, series
from reporter.report.html.words import capitalised

_MOST_SEQUENCES = 8
_MOST_POINTS = 240


def threshold_charts(analysis: Analysis) -> dict[str, Chart]:
    """Empty where there is nothing to rank by confidence."""
    evaluation = analysis.evaluation
    if not (evaluation.dataset.predictions.has_confidence and len(evaluation.dataset.predictions)):
        return {}
    charts = {
        "recall": _by_recall(evaluation),
        "threshold": _by_threshold(evaluation),
        "iou": _by_iou(evaluation),
    }
    return charts | ({"calibration": _calibration(analysis.calibration)} if analysis.calibration else {})


def timeline_charts(timeline: Timeline | None) -> list[Chart]:
    """Of the sequences with most errors."""
    sequences = timeline.sequences if timeline else []
    worst = sorted(sequences, key=lambda frames: -(frames.counts.fp + frames.counts.fn).sum())
    return [_errors_by_frame(frames) for frames in worst[:_MOST_SEQUENCES]]


def class_curves(evaluation: Evaluation, labels: list[int]) -> list[list[int]]:
    """Precision in thousandths at each hundredth of recall, up to the highest recall reached."""
    precision = (np.nan_to_num(evaluation.curves.sampled()[labels]) * 1000).round().astype(int)
    return [row[:length] for row, length in zip(precision.tolist(), (precision > 0).sum(axis=1), strict=True)]


def _by_recall(evaluation: Evaluation) -> Chart:
    pooled = evaluation.sweep.pooled()
    lines = [
        series("All classes pooled, at each threshold", pooled.recall, pooled.precision),
        series("Mean of the classes", RECALL_LEVELS, evaluation.curves.mean_sampled(), "muted", "dash"),
    ]
    return Chart("Precision against recall", "Recall", "Precision", lines)


def _by_threshold(evaluation: Evaluation) -> Chart:
    pooled = evaluation.sweep.pooled()
    f1, threshold = best_f1(pooled)
    lines = [
        series("Precision", THRESHOLDS, pooled.precision, "fp", "dot"),
        series("Recall", THRESHOLDS, pooled.recall, "fn", "dash"),
        series("F1", THRESHOLDS, pooled.f1),
        series("Best F1", [threshold], [f1], "ink", "points"),
    ]
    return Chart("Precision, recall and F1 by confidence", "Confidence threshold", "Score", lines)


def _by_iou(evaluation: Evaluation) -> Chart:
    line = series("mAP", IOU_STEPS, [mean_of_defined(ap) for ap in evaluation.ap_by_iou], style="points")
    similarity = evaluation.dataset.objects.shapes.similarity_name
    across = f"{capitalised(similarity)} that a prediction must reach"
    return Chart(f"mAP by {similarity}", across, "mAP", [line], (0.5, 0.95))


def _calibration(calibration: Calibration) -> Chart:
    used = calibration.predictions > 0
    lines = [
        series("This model", calibration.confidence[used], calibration.precision[used], style="points"),
        series("Perfectly calibrated", [0, 1], [0, 1], "muted", "dash"),
    ]
    return Chart("Calibration", "Confidence", "Share that is right", lines)


def _errors_by_frame(frames: SequenceCounts) -> Chart:
    stride = math.ceil(len(frames.numbers) / _MOST_POINTS)
    point = np.arange(len(frames.numbers)) // stride

    def mean(values: Ints) -> Floats:
        return ratio(np.bincount(point, values), np.bincount(point))

    numbers, fn, fp = mean(frames.numbers), mean(frames.counts.fn), mean(frames.counts.fp)
    lines = [series("Misses", numbers, fn, "fn"), series("False alarms", numbers, fp, "fp", "dot")]
    across = "Frame" if stride == 1 else f"Frame (each point is the mean of {stride})"
    return Chart(frames.name or "Frames", across, "Errors per frame", lines, None, None)
