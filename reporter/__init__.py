"""Shows where an object detector fails, why, and what to do about it.

    import reporter

    diagnosis = reporter.diagnose("data.yaml", "runs/detect/val/labels")
    diagnosis.save("reports/val")
    diagnosis.log()

docs/python.md is the reference.
"""

__all__ = [
    "Collector",
    "Comparison",
    "Diagnosis",
    "Evaluation",
    "InputError",
    "LoggingError",
    "OutputError",
    "Ranking",
    "ReporterError",
    "compare",
    "diagnose",
    "evaluate",
    "export",
    "fix",
    "run",
    "select",
]

# Loaded on first use, so that `reporter --help` need not wait for NumPy, nor Ctrl-C for any import at all.
_HOMES = {
    "Collector": "api.collector",
    "Comparison": "api.comparison",
    "Diagnosis": "api.diagnosis",
    "Evaluation": "api.evaluation",
    "InputError": "errors",
    "LoggingError": "errors",
    "OutputError": "errors",
    "Ranking": "api.comparison",
    "ReporterError": "errors",
    "compare": "api.comparison",
    "diagnose": "api.diagnosis",
    "evaluate": "api.evaluation",
    "export": "api.exporting",
    "fix": "api.fixing",
    "run": "api.diagnosis",
    "select": "api.selecting",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from reporter.api.collector import Collector
    from reporter.api.comparison import Comparison, Ranking, compare
    from reporter.api.diagnosis import Diagnosis, diagnose, run
    from reporter.api.evaluation import Evaluation, evaluate
    from reporter.api.exporting import export
    from reporter.api.fixing import fix
    from reporter.api.selecting import select
    from reporter.errors import InputError, LoggingError, OutputError, ReporterError
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'reporter' has no attribute '{name}'")
        from importlib import import_module

        return getattr(import_module(f"reporter.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
