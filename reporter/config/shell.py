"""Commands for the user to paste."""

import os
import shlex
import subprocess


def command_line(*words: str) -> str:
    """A command that can be pasted into this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
