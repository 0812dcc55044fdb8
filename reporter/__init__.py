"""Shows where an object detector fails, why, and what to do about it.

    import reporter

    diagnosis = reporter.diagnose("data.yaml", "runs/detect/val/labels")
    diagnosis.save("reports/val")
    diagnosis.log()

docs/python.md is the reference.
"""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING

from reporter.errors import InputError, LoggingError, OutputError, ReporterError

__all__ = [
    "Collector",
    "Comparison",
    "Diagnosis",
    "Evaluation",
    "InputError",
    "LoggingError",
    "OutputError",
    "ReporterError",
    "compare",
    "diagnose",
    "evaluate",
    "run",
]

# Loaded on first use, so that `reporter --help` need not wait for NumPy.
_HOMES = {
    "Collector": "collector",
    "Comparison": "comparison",
    "Diagnosis": "diagnosis",
    "Evaluation": "evaluation",
    "compare": "comparison",
    "diagnose": "diagnosis",
    "evaluate": "evaluation",
    "run": "diagnosis",
}

if TYPE_CHECKING:
    from reporter.api.collector import Collector
    from reporter.api.comparison import Comparison, compare
    from reporter.api.diagnosis import Diagnosis, diagnose, run
    from reporter.api.evaluation import Evaluation, evaluate
else:

    class _Package(ModuleType):
        def __getattr__(self, name: str) -> object:
            if name not in _HOMES:
                raise AttributeError(f"module 'reporter' has no attribute '{name}'", name=name, obj=self)
            return getattr(importlib.import_module(f"reporter.api.{_HOMES[name]}"), name)

        def __setattr__(self, name: str, value: object) -> None:
            # Importing the subpackage `diagnose` or `compare` would put it in its namesake function's place.
            if not (name in _HOMES and isinstance(value, ModuleType)):
                super().__setattr__(name, value)

        def __dir__(self) -> list[str]:
            return sorted({*super().__dir__(), *_HOMES})

    sys.modules[__name__].__class__ = _Package
