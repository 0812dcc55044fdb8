"""summary.json's `inputs`, `intervals`, `class_intervals` and `audit`."""

import numpy as np

from reporter.audit.audit import Audit
from reporter.audit.words import audit_line, audit_points
from reporter.config.settings import DataSettings
from reporter.config.splits import evaluated_split, shown_name
from reporter.explain.analysis import Analysis
from reporter.measure.uncertainty import Uncertainty
from reporter.read.joining.join import is_one_split
from reporter.store.summary import Summary, overall_values, plain


def audit_summary(analysis: Analysis, data: DataSettings) -> Summary:
    uncertainty, classes = analysis.uncertainty, analysis.evaluation.dataset.classes
    ends = {key: (plain(each.low), plain(each.high)) for key, each in uncertainty.classes.items()}
    return {
        "inputs": _inputs(analysis, data),
        "intervals": {
            key: {"low": plain(each.low), "high": plain(each.high)}
            for key, each in uncertainty.overall.items()
        },
        "class_intervals": {
            name: {key: {"low": low[label], "high": high[label]} for key, (low, high) in ends.items()}
            for label, name in enumerate(classes)
        },
        "audit": analysis.audit and _audit(analysis.audit, uncertainty),
    }


def _inputs(analysis: Analysis, data: DataSettings) -> Summary:
    """Names, never whole paths, since reports are shared."""
    paths = {
        "ground_truth": data.ground_truth,
        "predictions": data.predictions,
        "images": analysis.evaluation.dataset.images.root,
    }
    training = analysis.audit.training if analysis.audit else None
    return {
        "split": data.split if is_one_split(analysis.evaluation.dataset) else evaluated_split(data),
        **{key: path and shown_name(path) for key, path in paths.items()},
        "train": training.name if training and not training.is_evaluated else None,
    }


def _audit(audit: Audit, uncertainty: Uncertainty) -> Summary:
    dataset, points = audit.evaluation.dataset, audit_points(audit, uncertainty)

    def named(labels: list[int]) -> Summary:
        return {"count": len(labels), "classes": [dataset.classes[label] for label in labels]}

    summary: Summary = {"text": audit_line(audit, points), "concerns": len(points)}
    for key, item in audit.items.items():
        summary[key] = item and {
            "images": len(item.images),
            "without": overall_values(item.without, len(dataset.images) - len(item.images)),
        }
    if leaks := audit.leaks:
        copies = int(leaks.twins.is_copy.sum())
        summary["leaks"] |= {
            "copies": copies,
            "neighbours": len(leaks.twins) - copies,
            "training_images": leaks.checked,
        }
    if duplicates := audit.duplicates:
        summary["duplicates"] |= {
            "groups": len(np.unique(duplicates.group[duplicates.repeats])),
            "agreement": plain(duplicates.agreement.share),
            "median_iou": plain(duplicates.agreement.typical_iou),
        }
    summary["unlabelled"]["empty_images"] = len(audit.empty)
    summary["classes_without_labels"] = named(audit.classes_without_labels.tolist())
    summary["too_few"] = named(uncertainty.too_few.tolist())
    summary["unlike_training"] = audit.splits and {
        **named(sorted({each.label for each in audit.splits.differences})),
        "differences": [
            {
                "class": dataset.classes[each.label],
                "measure": each.measure,
                "train": each.train,
                "evaluated": each.evaluated,
            }
            for each in audit.splits.differences
        ],
    }
    return summary
