"""Follows the tutorial, the how-tos and the README in one terminal, as a new user would.

| On a page | Is |
|---|---|
| A line of an `sh` block | Run. Its status must be 0, or the one in its comment `# exits with status 4` |
| A `python` block | Run as a script |
| A `yaml` block that starts with `# NAME.yaml` | Saved under that name |
| A `text` block | Output of the block before it, in order. Spacing is free, and `…` stands for anything |
| A figure such as 0.123, or a `path/to.html`, in the prose | Must have been printed, or must exist |

A command that an earlier page gave, such as the installation, is not run again.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/how-to/*.md")), ROOT / "README.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"(?P<command>.*?)(?: +# (?:exits with status (?P<status>\d+)|.*))?")


class Terminal:
    """Keeps the working folder and the environment from one command to the next."""

    def __init__(self, scratch, environment):
        self.scratch, self.environment, self.printed = scratch, environment, {}

    @property
    def folder(self):
        return Path(self.environment["PWD"])

    def type(self, line):
        command, status = COMMAND.fullmatch(line).groups()
        if command not in self.printed:
            state = self.scratch / "environment"
            script = f'{command}\nstatus=$?; env -0 > "$0"; exit $status'
            self.printed[command] = self._run(["bash", "-c", script, state], int(status or 0))
            self.environment = dict(each.split("=", 1) for each in state.read_text().split("\0")[:-1])
        return self.printed[command]

    def python(self, code):
        script = self.scratch / "example.py"
        script.write_text(code, "utf-8")
        self.printed[code] = self._run(["python", script], 0)
        return self.printed[code]

    def _run(self, words, status):
        done = subprocess.run(words, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def terminal(tmp_path):
    """In a copy of the checkout. The dependencies are at hand, so pip builds and installs just the wheel."""
    checkout, tools, libraries = (tmp_path / name for name in ("checkout", "tools", "libraries"))
    for name in ("reporter", "templates"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, checkout)
    tools.mkdir(), libraries.mkdir()
    (tools / "python3").symlink_to(Path(sys.executable).resolve())
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if not re.match(r"reporter$|detection_reporter|__editable__|pip\b", library.name):
            (libraries / library.name).symlink_to(library)
    own = {"PWD": str(checkout), "PATH": f"{tools}:{os.defpath}", "PYTHONPATH": str(libraries)}
    return Terminal(tmp_path, os.environ | own)


def misquoted(quote, output):
    """The lines of the quote that the output lacks, or has in another order."""
    output, start = " ".join(output.split()), 0
    for line in quote.splitlines():
        pattern = ".*?".join(re.escape(" ".join(part.split())) for part in line.split("…"))
        if found := re.compile(rf"(?<!\S){pattern}(?!\S)").search(output, start):
            start = found.end()
        elif line:
            yield line


def stale_parts(text, terminal):
    """Follows a page, and yields what no longer holds."""
    output = ""
    for language, block in BLOCK.findall(text):
        if language == "sh":
            output = "".join(map(terminal.type, block.replace("\\\n", "").splitlines()))
        elif language == "python":
            output = terminal.python(block)
        elif language == "text":
            if lines := list(misquoted(block, output)):
                yield "\n".join(["It quotes:", *lines, "but the output ends:", output[-5000:]])
        elif name := re.match(r"# (\w+\.yaml)\n", block):
            (terminal.folder / name[1]).write_text(block, "utf-8")
        else:  # a CI job, which cannot run here
            steps = re.findall(r"run: (reporter .*)", block)
            assert steps, f"This block cannot be checked:\n{block}"
            yield from (
                f"The job's step was never run: {step}" for step in set(steps) - set(terminal.printed)
            )

    prose, printed = BLOCK.sub("", text), "".join(terminal.printed.values())
    for figure in re.findall(r"\b0\.\d{3}\b", prose.replace("0.001", "")):
        if figure not in printed:
            yield f"No command printed {figure}"
    for path in re.findall(r"`(\w[\w/-]*/[\w-]+\.(?:html|csv|json|md|txt|yaml))`", prose):
        if not (terminal.folder / path).exists():
            yield f"There is no {path}"


def test_a_new_user_can_follow_every_page(terminal):
    stale = [
        f"{page.name}: {part}" for page in PAGES for part in stale_parts(page.read_text("utf-8"), terminal)
    ]
    if stale:
        pytest.fail("\n\n".join(stale), pytrace=False)

    suggested = re.findall(r"^  \w[\w ]+: +(reporter .*)", terminal.printed["reporter demo"], re.M)
    assert suggested
    assert set(suggested) <= set(terminal.printed)
    assert "checkout/.venv/" in terminal.python("import reporter; print(reporter.__file__)")


@pytest.mark.parametrize(
    "page",
    [
        "```sh\necho mAP 0.751\n```\n```text\nmAP 0.75\n```",
        "```sh\necho one two\n```\n```text\ntwo\none\n```",
        "```sh\necho 0.751\n```\nIt scores 0.752.",
        "Open `reports/gone.html`.",
        "```yaml\nsteps:\n  - run: reporter run untried.yaml\n```",
    ],
)
def test_a_stale_page_is_noticed(page, tmp_path):
    assert list(stale_parts(page, Terminal(tmp_path, os.environ | {"PWD": str(tmp_path)})))


@pytest.mark.parametrize("line", ["false", "true  # exits with status 4"])
def test_another_exit_status_is_noticed(line, tmp_path):
    with pytest.raises(AssertionError):
        Terminal(tmp_path, os.environ | {"PWD": str(tmp_path)}).type(line)
