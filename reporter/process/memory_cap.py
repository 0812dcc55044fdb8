"""Under a memory cap, as from `ulimit -v` or a scheduler, a parent process tells how the work ended.

Native libraries that are refused memory crash, abort or exit by themselves, and no handler of ours runs.
"""

import os
import signal
import sys
from contextlib import suppress

from reporter.process.signals import on_stop_signals
from reporter.process.status import Exit

MEMORY_CURE = "Allow more, set workers=1, or split the data set."
# A cap counts what is reserved too: Arrow's own allocator takes a gigabyte, and OpenBLAS a buffer per core.
_RESERVING_LESS = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
_PR_SET_PDEATHSIG = 1
_LOOKING_SECONDS = 3
_LAST_BYTES = 2**16


def watch_if_capped() -> None:
    """Returns in the process that is to do the work."""
    if sys.platform != "linux":  # the others do not enforce these caps
        return
    import resource

    # By the field of /proc/PID/status that counts against each.
    kinds = {"VmPeak": resource.RLIMIT_AS, "VmData": resource.RLIMIT_DATA}
    limits = {field: resource.getrlimit(kind)[0] for field, kind in kinds.items()}
    if not (caps := {field: cap for field, cap in limits.items() if cap != resource.RLIM_INFINITY}):
        return
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # were it ignored, the child's status would be lost
    if child := os.fork():
        os._exit(_status_of(child, caps))
    sys.excepthook = lambda kind, error, _: print(f"{kind.__name__}: {_last_line(error)}", file=sys.stderr)
    os.environ.update(_RESERVING_LESS | dict(os.environ))
    _die_with_parent()


def _status_of(child: int, caps: dict[str, int]) -> int:
    passed_on = []

    def pass_on(number: int, _: object) -> None:
        passed_on.append(number)
        with suppress(ProcessLookupError):
            os.kill(child, number)

    on_stop_signals(pass_on)
    status = _wait_for(child, caps)
    if status in set(Exit) - {Exit.INTERRUPTED}:  # OpenBLAS interrupts itself when it is refused a thread
        return status
    if passed_on:
        return Exit.INTERRUPTED
    ending = f" ({signal.strsignal(-status)})" if status < 0 else ""
    megabytes = min(caps.values()) // 2**20
    with suppress(OSError):
        print(
            f"Error: The command failed{ending}, most likely as the memory ran out: "
            f"it is capped at {megabytes:,} MiB (see `ulimit -v` and `ulimit -d`). {MEMORY_CURE}",
            file=sys.stderr,
            flush=True,
        )
    return Exit.BAD_INPUT


def _wait_for(child: int, caps: dict[str, int]) -> int:
    """Kills one that lingers after it has used up a cap: Python waits for ever on a thread that died so."""
    was_starved = False

    def look(*_: object) -> None:
        nonlocal was_starved
        with suppress(OSError):  # it has just ended
            if was_starved:
                os.kill(child, signal.SIGKILL)
            was_starved = any(cap - _used_bytes(child, field) < _LAST_BYTES for field, cap in caps.items())

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, _LOOKING_SECONDS, _LOOKING_SECONDS)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _used_bytes(process: int, field: str) -> int:
    with open(f"/proc/{process}/status", "rb") as lines:  # noqa: PTH123 (pathlib is slow to import)
        return next((1024 * int(line.split()[1]) for line in lines if line.startswith(field.encode())), 0)


def _die_with_parent() -> None:
    """SIGKILL cannot be passed on."""
    import ctypes

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _last_line(error: BaseException) -> str:
    """NumPy and others put a page of advice on installing before the cause."""
    return str(error).strip().rpartition("\n")[2]
