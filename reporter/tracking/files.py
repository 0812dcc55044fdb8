"""Reaches the files of a run or a logged model, wherever the store keeps them."""

import filecmp
import posixpath
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from reporter.config.secrets import without_secrets
from reporter.errors import LoggingError
from reporter.tracking.connection import Store
from reporter.tracking.databases import served_files, sqlite_file
from reporter.tracking.failures import explain_artifact_store, is_outage
from reporter.tracking.hosts import Host
from reporter.tracking.options import set_for_this_thread

if TYPE_CHECKING:
    from mlflow.store.artifact.artifact_repo import ArtifactRepository

_BEHIND_THE_SERVER = "mlflow-artifacts"
_CLOUD_SCHEMES = {"s3", "gs", "wasbs", "abfss", "r2", "b2", "ftp", "sftp", "hdfs"}


def reachable_location(store: Store, location: str) -> str:
    """An experiment that a server made names its files by way of that server."""
    parts = urlsplit(location)
    if parts.scheme != _BEHIND_THE_SERVER or store.host is not Host.LOCAL:
        return location
    if database := sqlite_file(store.uri):
        return (served_files(database) / parts.path.lstrip("/")).as_uri()
    raise LoggingError(
        f"This experiment was made through an MLflow server, and {without_secrets(store.uri)} does not say "
        "where that keeps its files. Set mlflow.tracking_uri to the server's http address, or set "
        "mlflow.experiment to a new name."
    )


class Files:
    """Its methods may be called from any thread."""

    def __init__(self, store: Store, location: str) -> None:
        from mlflow.utils.uri import add_databricks_profile_info_to_artifact_uri

        self._store = store
        reachable = reachable_location(store, location)
        self._location: str = add_databricks_profile_info_to_artifact_uri(reachable, store.uri)  # type: ignore[no-untyped-call]
        self._repository = self._new_repository()

    def listed(self, folder: str | None = None) -> set[str]:
        with self._naming_a_cloud_store():
            return {file.path for file in self._store.transfer(self._repository.list_artifacts, folder)}

    def download(self, path: str, folder: Path) -> Path:
        repository = self._new_repository()
        # MLflow downloads in a pool of threads, which need our timeout too.
        pool = ThreadPoolExecutor(1, initializer=set_for_this_thread, initargs=(self._store.options,))
        with self._naming_a_cloud_store(), pool:
            repository.thread_pool = pool
            return Path(self._store.transfer(repository.download_artifacts, path, str(folder)))

    def put(self, source: Path, folder: str | None = None) -> None:
        """Under the file's own name. A store that writes each path once passes if it has this very file."""
        path = posixpath.join(folder or "", source.name)
        with self._naming_a_cloud_store():
            try:
                self._store.transfer(self._repository.log_artifact, str(source), folder)
            except Exception as error:
                if is_outage(error) or not _is_a_conflict(error) or path not in self.listed(folder):
                    raise
                if not self.holds(path, source):
                    raise LoggingError(
                        f"{self._store.title} writes each file only once, and this run has another {path}. "
                        "Log to a new run, or set mlflow.prefix to a new name."
                    ) from None

    def holds(self, path: str, source: Path) -> bool:
        """Whether the stored file, which must exist, equals `source`."""
        with TemporaryDirectory() as scratch:
            return filecmp.cmp(self.download(path, Path(scratch)), source, shallow=False)

    def deleted(self, path: str) -> bool:
        """False if the store refuses: an account may be allowed to write and not to delete."""
        with self._naming_a_cloud_store():
            try:
                self._store.transfer(self._repository.delete_artifacts, path)
            except Exception as error:
                if is_outage(error):
                    raise
                return False
        return True

    def _new_repository(self) -> "ArtifactRepository":
        from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

        with self._naming_a_cloud_store():
            return get_artifact_repository(self._location, tracking_uri=self._store.uri)

    @contextmanager
    def _naming_a_cloud_store(self) -> Iterator[None]:
        """Such a store is reached directly, so its failure is not the tracking server's."""
        try:
            yield
        except Exception as error:
            if isinstance(error, LoggingError) or urlsplit(self._location).scheme not in _CLOUD_SCHEMES:
                raise
            raise LoggingError(explain_artifact_store(error, self._location)) from None


def _is_a_conflict(error: Exception) -> bool:
    return any(word in str(error).lower() for word in ("conflict", "exists", "precondition"))
