"""Finds the logged model or registered version that `mlflow.model` names."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reporter.errors import LoggingError
from reporter.report.overlays.showcase import ValidationSet
from reporter.tracking.connection import Store
from reporter.tracking.failures import is_missing

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

_FORMS = "Give a logged model's id (m-...), models:/NAME/VERSION, models:/NAME/latest or models:/NAME@ALIAS."


@dataclass(frozen=True)
class Model:
    logged_id: str | None = None
    version: "ModelVersion | None" = None

    def metric_fields(self, labels: ValidationSet | None = None) -> dict[str, str]:
        """What makes a run's metric show on the model too."""
        if not self.logged_id:
            return {}
        dataset = {"dataset_name": labels.name, "dataset_digest": labels.digest} if labels else {}
        return {"model_id": self.logged_id, **dataset}


def find_model(store: Store, named: str | None) -> Model:
    """Asked before anything is logged, as MLflow would notice a wrong id only halfway through."""
    if named is None:
        return Model()
    try:
        if found := re.fullmatch(r"models:/([^/]+)/(\d+)", named):
            return Model(version=store.client.get_model_version(*found.groups()))
        if found := re.fullmatch(r"models:/([^/]+)/(?i:latest)", named):
            of_each_stage = store.client.get_registered_model(found[1]).latest_versions
            if of_each_stage:
                return Model(version=max(of_each_stage, key=lambda version: int(version.version)))
        if found := re.fullmatch(r"models:/([^/]+)@([\w-]+)", named):
            return Model(version=store.client.get_model_version_by_alias(*found.groups()))
        if found := re.fullmatch(r"(?:models:/)?([\w-]+)", named):
            return Model(logged_id=store.client.get_logged_model(found[1]).model_id)
    except Exception as error:
        if not is_missing(error):
            raise
    raise LoggingError(f"mlflow.model: {store.title} has no model '{named}'. {_FORMS}")
