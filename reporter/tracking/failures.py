"""Reads MLflow's errors: what went wrong, whether it may pass, and how to say so."""

import re
import textwrap
from urllib.parse import unquote

from reporter.config.secrets import without_secrets
from reporter.tracking.hosts import Host, host_of

_BUSY = {408, 429, 500, 502, 503, 504}
# An answer in MLflow's own form is told by its code alone.
_REFUSALS = {"UNAUTHENTICATED": 401, "PERMISSION_DENIED": 403}
_STATUS_OF_CODE = {
    **_REFUSALS,
    "REQUEST_LIMIT_EXCEEDED": 429,
    "RESOURCE_EXHAUSTED": 429,
    "INTERNAL_ERROR": 500,
    "TEMPORARILY_UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}


def code_of(error: Exception) -> str:
    """MLflow's own, or "" for another's error."""
    return getattr(error, "error_code", "")


def is_missing(error: Exception) -> bool:
    return code_of(error) == "RESOURCE_DOES_NOT_EXIST"


def store_title(uri: str) -> str:
    return f"MLflow at {without_secrets(uri)}"


def may_pass(error: Exception) -> bool:
    return _status(error) in _BUSY or _caused_by(error, ConnectionError)


def is_outage(error: Exception) -> bool:
    """True if the store is out of order, rather than unwilling."""
    return may_pass(error) or _caused_by(error, TimeoutError)


def explain(error: Exception, uri: str) -> str:
    """Names the store, the cause and the cure."""
    store, status = store_title(uri), _status(error)
    if "Invalid Host header" in str(error):
        return (
            f"{store} refused the Host header, which is the name in that address. Use the name that the "
            "server expects, or add this one to its --allowed-hosts."
        )
    if status in (401, 403) and host_of(uri) is not Host.SERVER:
        return (
            f"{store} refused access (HTTP {status}). Sign in to that service with an account that has it, "
            "or set mlflow.experiment to one that you may write to."
        )
    if status in (401, 403):
        return (
            f"{store} refused access (HTTP {status}). Set MLFLOW_TRACKING_USERNAME and "
            "MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN, to an account that has it."
        )
    if status in _BUSY:
        return f"{store} is failing or overloaded (HTTP {status}). The server's log says why."
    if status in (404, 405):
        return f"{store} is no tracking server, or too old a one (HTTP {status}). Check the address."
    if _caused_by(error, TimeoutError):
        cure = ", or give it more seconds with MLFLOW_HTTP_REQUEST_TIMEOUT" if uri.startswith("http") else ""
        return f"{store} did not answer in time. Check that it is running and not overloaded{cure}."
    if isinstance(error, OSError) and error.filename:
        return (
            f"{store} cannot use {error.filename2 or error.filename}: {error.strerror}. "
            "Mend that, or set mlflow.tracking_uri to another store."
        )
    if _caused_by(error, ConnectionError):
        return f"{store} cannot be reached. Check the address, and that the server is running."
    return f"{store} failed: {_plain_cause(error, uri)}."


def explain_artifact_store(error: Exception, location: str) -> str:
    """For a bucket or the like, which the client reaches without the tracking server."""
    store = f"MLflow's artifact store at {without_secrets(location)}"
    if _caused_by(error, ConnectionError) or _caused_by(error, TimeoutError):
        return (
            f"{store} cannot be reached. Check its endpoint, such as MLFLOW_S3_ENDPOINT_URL, and the network."
        )
    return (
        f"{store} failed: {_plain_cause(error, location)}. "
        "This machine needs that store's own client library and credentials."
    )


def _plain_cause(error: Exception, uri: str) -> str:
    # Of a failed request, the innermost error is the plain one: an unknown host, a bad certificate.
    cause = _causes(error)[-1] if str(error).startswith("API request") else error
    # Of a database's error, the driver's own: the others quote the SQL.
    cause = next(filter(None, (getattr(each, "orig", None) for each in _causes(error))), cause)
    words = _without_credentials(str(cause) or type(cause).__name__, uri)
    return textwrap.shorten(words, 400).rstrip(".")


def _status(error: Exception) -> int | None:
    """The HTTP status, which MLflow keeps only in its message."""
    text = str(error)
    found = re.search(r"error code (\d{3}) !=|too many (\d{3}) error|^(\d{3}) (?:Client|Server) Error", text)
    if found:
        return int(found[found.lastindex or 0])
    # A local store raises the same codes, but only a server's error keeps its answer.
    answer, code = getattr(error, "json", None), code_of(error)
    was_sent = isinstance(answer, dict) and answer.get("error_code") == code
    return _STATUS_OF_CODE.get(code) if was_sent else _REFUSALS.get(code)


def _causes(error: BaseException) -> list[BaseException]:
    """Outermost first. urllib3 keeps a cause among an error's arguments."""
    chain = [error]
    for outer in chain:
        inner = [outer.__cause__ or outer.__context__, *outer.args]
        chain += [each for each in inner if isinstance(each, BaseException) and each not in chain]
    return chain


def _caused_by(error: Exception, kind: type[OSError]) -> bool:
    return any(isinstance(cause, kind) for cause in _causes(error))


def _without_credentials(text: str, uri: str) -> str:
    """A parser that stumbles over a password quotes a piece of it, outside any URI."""
    user_info = uri.partition("://")[2].rpartition("@")[0] if not uri.startswith("sqlite") else ""
    pieces = {*re.split(r"[:/?#@\s]", user_info), *unquote(user_info).split(":", 1)} - {""}
    for piece in sorted(pieces, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", text, flags=re.IGNORECASE)
    return without_secrets(text)
