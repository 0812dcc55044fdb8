"""Keeps the credentials in a URI out of files and messages."""

import re

# A password may itself hold spaces, '@' or '/', so everything up to the URI's last '@' goes.
# A URI without a host names a file, and an '@' in its path is no secret.
_USER_INFO = re.compile(r"(?<=://)(?!/)(?:[^\s/:@]*:[^\n/@]*)?\S*@")
_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")


def without_secrets(text: str) -> str:
    """The text with the user, password and query of every URI in it left out."""
    return _QUERY.sub(r"\1", _USER_INFO.sub("", text))
