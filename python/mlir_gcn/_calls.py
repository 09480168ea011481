"""Long calls into the library, beside Ctrl-C and fork.

Python handles a signal only between its own instructions, and only on the main thread. So a call
from that thread runs on another, and the caller waits for it.
"""

import atexit
import ctypes
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from ._library import Result

# Each call, with the flag that cancels it.
_running: dict["Future[Result]", ctypes.c_int] = {}
_admission = threading.RLock()


def call(function: Callable[..., int], *arguments: object, borrowed: object = None) -> Result:
    """Calls a function whose last parameter cancels it, as any exception in the caller does.

    A cancelled compile may need long to reach the end of its pass, and does so in the background.
    A call that writes to `borrowed` memory is waited for.
    """
    cancelled = ctypes.c_int(0)
    outcome: Future[Result] = Future()

    def work(keep_alive: object) -> None:
        with _admission:
            _running[outcome] = cancelled
        try:
            if outcome.set_running_or_notify_cancel():
                outcome.set_result(Result(function(*arguments, cancelled)))
        except Exception as error:
            outcome.set_exception(error)
        finally:
            _running.pop(outcome, None)

    if threading.current_thread() is not threading.main_thread():
        work(borrowed)
        return outcome.result()
    try:
        threading.Thread(target=work, args=[borrowed], name="mlir-gcn", daemon=True).start()
        return outcome.result()
    except BaseException:
        cancelled.value = 1
        if not outcome.cancel() and borrowed:
            outcome.exception()
        raise


def _wait_for_calls() -> None:
    wait([outcome for outcome in _running.copy() if not outcome.cancelled()])


def _drain() -> None:
    """Waits for the calls that run, and lets no other start."""
    _admission.acquire()
    _wait_for_calls()


def _restart_in_child() -> None:
    global _admission
    _admission = threading.RLock()
    _running.clear()


@atexit.register
def _finish() -> None:
    """LLVM's destructors must not run under a compile. An end by Ctrl-C does not run them."""
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        with _admission:
            # Only daemon threads are left, and Python does not wait for those.
            for cancelled in _running.copy().values():
                cancelled.value = 1
            _wait_for_calls()


# A child would inherit the locks that a running call holds, and no thread to release them.
os.register_at_fork(
    before=_drain, after_in_parent=lambda: _admission.release(), after_in_child=_restart_in_child
)
