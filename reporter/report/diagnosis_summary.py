"""The whole of summary.json: the measured part, and what the diagnosis adds to it."""

from reporter.diagnose.analysis import Analysis
from reporter.diagnose.errors import ErrorType
from reporter.diagnose.slices import Slices
from reporter.report.summary import Summary, curve_summary, evaluation_summary, plain


def diagnosis_summary(analysis: Analysis, name: str) -> Summary:
    counts = analysis.errors.counts.sum(axis=0)
    return {
        **evaluation_summary(analysis.evaluation, name),
        "warnings": list(analysis.warnings),
        "errors": {
            error.name.lower(): {"count": plain(counts[error]), "ap_gain": plain(analysis.ap_gains[error])}
            for error in ErrorType
        },
        "findings": [
            {key: getattr(finding, key) for key in ("kind", "classes", "text", "advice", "evidence")}
            for finding in analysis.findings
        ],
        "slices": {each.condition.key: _slices(each) for each in analysis.slices},
        "curves": curve_summary(analysis.evaluation),
    }


def _slices(slices: Slices) -> Summary:
    columns = {name: plain(getattr(slices, name)) for name in ("objects", "found", "recall", "low", "high")}
    rows = zip(slices.condition.labels, *columns.values(), strict=True)
    return {label: dict(zip(columns, row, strict=True)) for label, *row in rows}
