"""Fills in the HTML templates."""

import json
from datetime import date
from functools import cache
from importlib.metadata import distribution
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reporter.numerals import counted, decimal, listed, percent, rounded, signed
from reporter.report.html.embedded_images import usual_shape
from reporter.report.html.words import capitalised, count, threshold

_FILTERS = (capitalised, count, counted, threshold, decimal, listed, percent, rounded, signed)


def render(template: str, **values: Any) -> str:
    """`template` extends page.html. Every value is escaped."""
    page, version = _environment().get_template(template), distribution("detection-reporter").version
    return page.render(today=date.today().isoformat(), version=version, **values)


@cache
def _environment() -> Environment:
    """It keeps the compiled templates, as compiling takes longer than filling in."""
    loader = PackageLoader("reporter.templates", "")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {each.__name__: each for each in _FILTERS}
    environment.policies["json.dumps_function"] = compact_json
    environment.globals["source"] = lambda name: Markup(loader.get_source(environment, name)[0])
    environment.globals["usual_shape"] = usual_shape
    return environment


def compact_json(value: Any, **_: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=vars)
