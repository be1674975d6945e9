"""Starting a piece of work on a spare core, while the caller does something else."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from orthoscope.core.runner import usable_cores

T = TypeVar("T")

_SPARE = ThreadPoolExecutor(usable_cores(), "alongside")


def alongside(work: Callable[[], T]) -> Callable[[], T]:
    """Gives a call that waits for the result. If no thread was free, that call does the work.

    The work sees the caller's context, and so its request's deadline and trace.
    """
    future = _SPARE.submit(copy_context().run, work)
    return lambda: work() if future.cancel() else future.result()
