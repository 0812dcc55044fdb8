"""A run's name."""

from reporter.config.settings import Settings

# Every run of a framework has these in its path, so they tell no run from another.
_COMMON_NAMES = {"labels", "predictions", "pred", "preds", "detections", "det", "dets", "results", "bbox"}


def run_name(settings: Settings) -> str:
    """The configured name, else the last telling part of the predictions' path."""
    if settings.name or settings.data.predictions is None:
        return settings.name or "diagnosis"
    path = settings.data.predictions
    parts = [path.name if path.is_dir() else path.stem, *(parent.name for parent in path.parents)]
    return next((part for part in parts if part and part.lower() not in _COMMON_NAMES), "diagnosis")
