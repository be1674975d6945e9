import threading
from contextvars import ContextVar

import pytest

from orthoscope.core.alongside import alongside
from orthoscope.core.runner import usable_cores


def test_work_runs_meanwhile_in_the_callers_context_and_its_error_is_the_callers():
    request, began = ContextVar("request"), threading.Event()

    def work():
        began.set()
        raise LookupError(request.get())

    request.set("ours")
    result = alongside(work)
    assert began.wait(30)
    with pytest.raises(LookupError, match="ours"):
        result()


def test_with_no_thread_free_the_caller_does_the_work():
    release = threading.Event()
    others = [alongside(release.wait) for _ in range(usable_cores())]
    try:
        assert alongside(threading.current_thread)() is threading.current_thread()
    finally:
        release.set()
    assert all(other() for other in others)
