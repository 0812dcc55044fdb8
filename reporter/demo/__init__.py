"""A generated harbour data set and simulated detectors, for trying the product without data."""

from reporter.demo.project import make_demo, write_decisions, write_scenes

__all__ = ["make_demo", "write_decisions", "write_scenes"]
