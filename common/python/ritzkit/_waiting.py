"""Long work that Ctrl-C can interrupt."""

from collections.abc import Callable
from threading import Event, Thread
from typing import TypeVar

from . import _core

T = TypeVar("T")

# A signal ends a wait at once, but `_thread.interrupt_main` is seen only between two of them.
SECONDS_BETWEEN_LOOKS = 0.05


def interruptibly(work: Callable[[_core.Stop], T]) -> T:
    """Does the work on a thread of its own, so that this one can attend to signals.

    An interrupt comes back at once, even from deep inside another library. The work is asked to
    stop and ends at its next look, and Python waits for that before it exits.
    """
    stop = _core.Stop()
    ended = Event()
    results: list[T] = []
    failures: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work(stop))
        except Exception as failure:
            failures.append(failure.with_traceback(None))
        finally:
            ended.set()

    try:
        Thread(target=attempt, name="ritzkit", daemon=False).start()
        while not ended.wait(SECONDS_BETWEEN_LOOKS):
            pass
    except BaseException:
        stop.request()
        raise
    if failures:
        raise failures.pop()
    return results.pop()
