"""Reaches a tracking store, gives up on it in good time, and says why."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from reporter.config.secrets import without_secrets
from reporter.errors import InputError, LoggingError, ReporterError
from reporter.tracking.databases import check_database, is_database, quiet_databases, sqlite_uri
from reporter.tracking.deadline import within
from reporter.tracking.failures import explain, may_pass, store_title
from reporter.tracking.hosts import Host, Limits, host_of, limits_of
from reporter.tracking.options import Options, mlflow_options

if TYPE_CHECKING:
    from mlflow import MlflowClient

Result = TypeVar("Result")

TIMEOUT = "MLFLOW_HTTP_REQUEST_TIMEOUT"
ANSWER_SECONDS = 8
_RETRY_PAUSES = (0.2, 0.8, 2.0)
# Left to itself MLflow waits for minutes, and prints. A variable that the user has set goes first.
_WHILE_CONNECTED = {
    TIMEOUT: ANSWER_SECONDS,
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": 0,
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": True,
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": False,
}
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True, repr=False)
class Store:
    uri: str
    """May hold credentials."""
    options: Options
    plain_client: "MlflowClient"

    @property
    def title(self) -> str:
        return store_title(self.uri)

    @property
    def host(self) -> Host:
        return host_of(self.uri)

    @property
    def limits(self) -> Limits:
        return limits_of(self.host)

    @property
    def client(self) -> "MlflowClient":
        """Makes each of its calls as `call` does."""
        return cast("MlflowClient", _Calling(self))

    def call(self, function: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
        """From any thread. Tries again after a quick failure that may pass."""
        if self.host is Host.DATABRICKS:  # its SDK heeds none of MLflow's timeouts
            function = partial(within, float(os.environ.get(TIMEOUT, ANSWER_SECONDS)), function)
        return self.transfer(function, *arguments, **keywords)

    def transfer(self, function: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
        """As `call`, but with no deadline of ours, since a large file takes its time."""
        with mlflow_options(self.options):
            return retried(function, *arguments, **keywords)


def users_uri() -> str | None:
    """The store that MLflow's own settings name."""
    import mlflow

    return mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None  # type: ignore[no-untyped-call]


@contextmanager
def connected(tracking_uri: str | None, *, writing: bool) -> Iterator[Store]:
    """Whatever goes wrong inside comes out as an error of ours, with no credential in it."""
    from mlflow import MlflowClient

    uri = _chosen_uri(tracking_uri)
    with _ONE_AT_A_TIME, mlflow_options(_options()), quiet_databases():
        try:
            if is_database(uri):
                check_database(uri, ANSWER_SECONDS, writing=writing)
            yield Store(uri, _options(), MlflowClient(uri))
        except ReporterError:
            raise
        # Stores are plugins, and raise what they like. Their tracebacks would show the whole URI.
        except Exception as error:
            raise LoggingError(explain(error, uri)) from None


@contextmanager
def reading(tracking_uri: str | None, job: str) -> Iterator[Store]:
    """Every failure is an `InputError`, a server that is down included: there is no report to log later."""
    try:
        with connected(tracking_uri, writing=False) as store:
            yield store
    except LoggingError as error:
        raise InputError(f"Cannot {job}. {error}") from None


def retried(call: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
    """Outlasts a hiccup. A call that has timed out has used up the time, and is not repeated."""
    deadline = time.monotonic() + sum(_RETRY_PAUSES) + 1
    for pause in _RETRY_PAUSES:
        try:
            return call(*arguments, **keywords)
        except Exception as error:
            if not may_pass(error) or time.monotonic() + pause > deadline:
                raise
        time.sleep(pause)
    return call(*arguments, **keywords)


class _Calling:
    def __init__(self, store: Store) -> None:
        self._store = store

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._store.call, getattr(self._store.plain_client, method))


def _options() -> Options:
    return {name: value for name, value in _WHILE_CONNECTED.items() if name not in os.environ}


def _chosen_uri(configured: str | None) -> str:
    own = users_uri()
    # A folder's config.yaml names its store without the credentials.
    if own and configured in (None, without_secrets(own)):
        return own
    return configured or sqlite_uri(Path("mlflow.db").absolute())
