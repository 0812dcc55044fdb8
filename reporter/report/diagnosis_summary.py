"""The whole of summary.json: the measured part, and what the diagnosis adds to it."""

from reporter.diagnose.analysis import Analysis
from reporter.diagnose.errors import ErrorType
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
        "curves": curve_summary(analysis.evaluation),
    }
