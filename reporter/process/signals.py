"""A cancelled job and a closed terminal end the command as Ctrl-C does."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reporter.process.status import Exit

_TIDYING_SECONDS = 3


def on_stop_signals(handler: Callable[[int, object], object]) -> dict[signal.Signals, object]:
    """Returns the earlier handlers. A signal that is ignored, as under nohup, stays so."""
    stops = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    return {each: signal.signal(each, handler) for each in stops if signal.getsignal(each) != signal.SIG_IGN}


def exit_on_signals() -> None:
    """For as long as there is nothing to tidy up."""
    on_stop_signals(lambda *_: os._exit(Exit.INTERRUPTED))


@contextmanager
def interrupting_on_signals() -> Iterator[None]:
    """A signal ends the block with `KeyboardInterrupt`, even where a library has made another error of it."""
    interrupted_at: float | None = None
    report_unraisable = sys.unraisablehook

    def interrupt(*_: object) -> None:
        # Wrappers pass on a signal that we got too, and the second would interrupt the tidying.
        nonlocal interrupted_at
        if interrupted_at is None or time.monotonic() >= interrupted_at + _TIDYING_SECONDS:
            interrupted_at = time.monotonic()
            raise KeyboardInterrupt

    def interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception within a finalizer, as each import runs, and would carry on."""
        nonlocal interrupted_at
        if lost.exc_type is KeyboardInterrupt:
            interrupted_at = None
            sys.setprofile(lambda _, event, __: interrupt() if event == "call" else None)
        else:
            report_unraisable(lost)

    earlier = on_stop_signals(interrupt)
    sys.unraisablehook = interrupt_again
    try:
        yield
    except Exception:
        if interrupted_at is None:
            raise
        raise KeyboardInterrupt from None
    finally:
        sys.unraisablehook = report_unraisable
        for each, handler in earlier.items():
            signal.signal(each, handler)  # type: ignore[arg-type]
