"""Ctrl-C at the worst moments."""

import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from reporter.process.signals import interrupting_on_signals

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
MODULE, FUNCTION = PROJECT["scripts"]["reporter"].split(":")
STARTS = {
    "script": f"from {MODULE} import {FUNCTION}; {FUNCTION}()",
    "module": "runpy.run_module('reporter', run_name='__main__')",
}
INTERRUPTING = """
import os, runpy, sys

waiting = True

def interrupt(event, details):
    global waiting
    if waiting and event == "import" and "reporter" in sys.modules and {when}:
        waiting = False
        os.kill(os.getpid(), 2)

sys.addaudithook(interrupt)
"""


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize(
    "when", ["details[0] != 'reporter.__main__'", "details[0] == 'click'", "details[0] == 'pydantic'"]
)
def test_ctrl_c_during_any_import_ends_quietly(start, when):
    script = INTERRUPTING.format(when=when) + STARTS[start]
    done = subprocess.run([sys.executable, "-c", script, "run"], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (130, False)


def test_a_signal_that_comes_twice_interrupts_once():
    with interrupting_on_signals():
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            pytest.fail("the second signal would cut the tidying short")


def test_an_interruption_that_a_library_disguises_is_still_one():
    def import_numpy():
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError("could not import module 'datetime'") from None

    with pytest.raises(KeyboardInterrupt), interrupting_on_signals():
        import_numpy()


def test_an_interruption_within_a_finalizer_is_not_lost():
    class Finalized:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    def work():
        Finalized()
        carry_on()

    def carry_on():
        pytest.fail("the work went on")

    with pytest.raises(KeyboardInterrupt), interrupting_on_signals():
        work()
    assert sys.getprofile() is None
