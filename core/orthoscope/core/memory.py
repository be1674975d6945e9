"""A process's memory budget, from which work takes what it needs before it allocates it.

A request takes room in one order: for its upload as it arrives, and then for the work on it. It
never waits for an earlier pool while it holds a later one, and the last has an overdraft, so
requests cannot deadlock. docs/operators/capacity.md has the sizes.
"""

import contextlib
import ctypes
import functools
import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from orthoscope.core.errors import OrthoscopeError, OverloadedError
from orthoscope.core.files import MEGABYTE
from orthoscope.core.shares import Hold, Owner, Pool

T = TypeVar("T")

MAX_SMALL_UPLOAD = 16 * MEGABYTE
_LARGE_WORK = 200 * MEGABYTE  # from here on, a few milliseconds to tidy up are worth it


class Budget:
    """`shared` bytes, and beside them one piece of work of any size.

    `copies` is how many times over the process holds a file while it works on it.
    """

    def __init__(self, shared: int, copies: int) -> None:
        self.copies = copies
        self.small_uploads = Pool(shared // 10)
        self.large_uploads = Pool(shared // 2)
        self.work = Pool(shared * 2 // 5, overdraft=True)

    @property
    def pools(self) -> dict[str, Pool]:
        return {
            "small_uploads": self.small_uploads,
            "large_uploads": self.large_uploads,
            "work": self.work,
        }


budget = Budget(2500 * MEGABYTE, copies=1)  # a batch's; a server puts its own in this one's place


class Claim:
    """All the memory of one request, delivery or film of a batch.

    `patience` gives the seconds that it may still wait for room; None is for ever.
    """

    def __init__(
        self, owner: Owner | None = None, patience: Callable[[], float | None] = lambda: None
    ) -> None:
        self.patience, self._copies = patience, budget.copies
        self.while_waiting: Callable[[], contextlib.AbstractContextManager[object]] = (
            contextlib.nullcontext
        )
        holds = [Hold(pool, owner or Owner()) for pool in budget.pools.values()]
        self._small_upload, self._large_upload, self._work = self._holds = holds
        self._upload_bytes = self._answer_bytes = 0
        self._files: list[int] = []
        self._images: list[int] = []

    def upload_hold(self, size: int) -> Hold:
        """Where an upload of up to that size waits for room."""
        return self._small_upload if size <= MAX_SMALL_UPLOAD else self._large_upload

    def take(self, hold: Hold, size: int) -> None:
        """Waits until the hold has that size."""
        if size <= hold.size:
            return
        woken = threading.Event()
        if not hold.pool.grow(hold, size, woken.set):
            with self.while_waiting():
                try:
                    woken.wait(self.patience())
                finally:
                    hold.pool.stop_waiting(hold)
        if hold.size < size:
            raise no_room()

    def uploaded(self, size: int) -> None:
        """The upload is whole, so what was held in case it was larger goes back."""
        self._upload_bytes = size
        if self._large_upload.size:
            self._small_upload.pool.shrink(self._small_upload, 0)
        for hold in (self._small_upload, self._large_upload):
            hold.pool.shrink(hold, size)

    def run(self, work: Callable[[], T]) -> T:
        """Within `work`, `reserve` draws on this claim. After it, only a kept answer is held."""
        token = _current.set(self)
        try:
            self.take(self._work, self._needed())
            for hold in (self._small_upload, self._large_upload):
                hold.pool.shrink(hold, 0)
            return work()
        except OrthoscopeError as error:
            _drop_tracebacks(error)
            raise
        finally:
            _current.reset(token)
            self._shrink_work(self._answer_bytes)

    @contextlib.contextmanager
    def step(self) -> Iterator[None]:
        """A part of the work that keeps none of the images that it decodes."""
        before = list(self._images)
        yield
        self._images = before  # not after a failure, whose traceback still holds them
        self._shrink_work(self._needed())

    def add_image(self, size: int) -> None:
        self._images = _two_largest(*self._images, size)
        self.take(self._work, self._needed())

    def add_file(self, size: int) -> None:
        self._files = _two_largest(*self._files, size)
        self.take(self._work, self._needed())

    def keep_answer(self, size: int) -> None:
        """Holds that much past the work's end. Whoever sends the answer then calls `release`."""
        self._answer_bytes = size

    def stop_waiting(self) -> None:
        for hold in self._holds:
            hold.pool.stop_waiting(hold)

    def release(self) -> None:
        for hold in self._holds:
            hold.pool.shrink(hold, 0)

    def _needed(self) -> int:
        """Files are worked on one at a time, though one may be kept while the next is."""
        largest, *others = sorted([self._upload_bytes, *self._files], reverse=True)
        return self._copies * largest + sum(others) + sum(self._images)

    def _shrink_work(self, size: int) -> None:
        if self._work.size - size >= _LARGE_WORK:
            gc.collect()  # an image in a reference cycle would outlast its reservation
            _trim_heap()()
        self._work.pool.shrink(self._work, size)


_current: ContextVar[Claim | None] = ContextVar("claim", default=None)


def reserve(size: int) -> None:
    """Called before an image is decoded, with the most bytes that decoding and using it take.

    It waits for room, or raises OverloadedError. Work that has no claim, such as one film on the
    command line, has the process to itself.
    """
    if claim := _current.get():
        claim.add_image(size)


def reserve_file(size: int) -> None:
    """Called before a file of that size is read from the store or from another server."""
    if claim := _current.get():
        claim.add_file(size)


def current_claim() -> Claim | None:
    return _current.get()


def no_room() -> OverloadedError:
    return OverloadedError("The server's memory is taken by other images. Try again in a second.")


def _two_largest(*sizes: int) -> list[int]:
    """A report keeps its film while it goes through the photos; nothing keeps more."""
    return sorted(sizes)[-2:]


def _drop_tracebacks(error: BaseException | None) -> None:
    """A traceback keeps its frames' variables, and so their images, for as long as it lives."""
    while error and error.__traceback__:
        error.__traceback__ = None
        error = error.__cause__ or error.__context__


@functools.cache
def _trim_heap() -> Callable[[], object]:
    """glibc keeps what was freed in pieces, and a container's limit counts it."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    return functools.partial(trim, 0) if trim else lambda: None
