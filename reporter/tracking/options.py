"""Sets options that MLflow reads from the environment, for our own calls alone.

The environment is the whole process's: a training thread that logs meanwhile must keep its retries.
MLflow's client takes no such arguments, so the objects that read the variables are taught to ask here first.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

Options = Mapping[str, int]

_OURS: ContextVar[Options] = ContextVar("mlflow_options")


@contextmanager
def mlflow_options(options: Options) -> Iterator[None]:
    """By the names of their variables. They hold in this thread only."""
    for name in options:
        _ask_us_first(name)
    token = _OURS.set({**_OURS.get({}), **options})
    try:
        yield
    finally:
        _OURS.reset(token)


def set_for_this_thread(options: Options) -> None:
    """For a new thread, while another holds the same options."""
    _OURS.set(options)


@cache
def _ask_us_first(name: str) -> None:
    from mlflow import environment_variables

    variable = getattr(environment_variables, name)
    from_environment = variable.get

    def get() -> Any:
        ours = _OURS.get({})
        return ours[name] if name in ours else from_environment()

    variable.get = get
