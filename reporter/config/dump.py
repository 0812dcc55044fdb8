"""Writes settings out again, whole and with no secret in them."""

import yaml

from reporter.config.secrets import without_secrets
from reporter.config.settings import Settings


def settings_yaml(settings: Settings) -> str:
    tree = settings.model_dump(mode="json")
    for holder, key in ((tree["mlflow"], "tracking_uri"), (tree, "cluster")):
        holder[key] = holder[key] and without_secrets(holder[key])
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)
