"""Room on the data folder's disk. docs/operators/storage.md says what happens as it fills."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from prometheus_client import Gauge

from orthoscope.core.errors import FileAccessError, UnavailableError
from orthoscope.core.files import MEGABYTE
from orthoscope.core.serving import metrics
from orthoscope.core.serving.logs import log

MAX_RESERVE = 64 * MEGABYTE
RESERVE_SHARE = 16  # of a small disk, one part in so many
BLOCK = 4096

FULL = Gauge(
    "orthoscope_store_full", "Whether new images or edits are refused for lack of room.", ["store"]
)
DISK_IS_FULL = (
    "The data folder's disk is full, so nothing was stored. Delete cases, or make room on it."
)


def writable_folder(path: Path) -> Path:
    try:
        path.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise FileAccessError(f"The data folder cannot be made: {error.strerror}.") from error
    check_writable(path)
    return path


def check_writable(path: Path) -> None:
    if os.path.exists(path) and not os.access(path, os.R_OK | os.W_OK):
        raise FileAccessError(
            "The data folder cannot be written: it is read-only, or another user's. Mount it "
            "writable, run as its owner, or pass another --data-dir."
        )


class Disk:
    def __init__(self, folder: Path, store: str) -> None:
        """`store` names what is kept in the folder, for the metric and the log."""
        self._folder, self._store, self._was_full = folder, store, False
        self.reserve = min(MAX_RESERVE, shutil.disk_usage(folder).total // RESERVE_SHARE)
        metrics.DISK_BYTES.labels("free").set_function(self.free)
        metrics.DISK_BYTES.labels("total").set_function(lambda: shutil.disk_usage(folder).total)
        FULL.labels(store).set_function(self.is_full)

    def free(self) -> int:
        return shutil.disk_usage(self._folder).free

    def is_full(self) -> bool:
        """Whether less than the reserve is free. A change is logged."""
        free = self.free()
        full = free < self.reserve
        if full != self._was_full:
            self._was_full = full
            fields = {"store": self._store, "free_bytes": free, "reserve_bytes": self.reserve}
            if full:
                log.warning("the disk is full", extra={"fields": fields})
            else:
                log.info("the disk has room again", extra={"fields": fields})
        return full

    def admit(self, size: int = 0) -> None:
        """Refuses what would take the reserve."""
        if self.is_full() or self.free() - size < self.reserve:
            raise UnavailableError(DISK_IS_FULL)


class Ballast:
    """An empty file that holds room which no other program can take.

    It is lent for one write at a time and only as far as needed, since whatever filled the disk
    may take each byte that comes free.
    """

    def __init__(self, path: Path, disk: Disk) -> None:
        self._path, self._disk = path, disk

    def size(self) -> int:
        try:
            return self._path.stat().st_size
        except OSError:
            return 0

    def is_short(self) -> bool:
        return self.size() < self._disk.reserve

    def top_up(self) -> None:
        self._grow_to(self._disk.reserve)

    @contextmanager
    def lent(self, needed: int) -> Iterator[None]:
        """Sees that so many bytes are free, as far as it can, and takes back what is left."""
        lacking = needed - self._disk.free()
        if lacking <= 0 or not (size := self.size()):
            yield
            return
        with suppress(OSError):  # the write will then fail, and say why
            os.truncate(self._path, max(0, size - lacking))
        try:
            yield
        finally:
            self._grow_to(size)

    def _grow_to(self, wanted: int) -> None:
        # The whole is tried first, as root may take more than is shown as free.
        with suppress(OSError):
            try:
                self._allocate(wanted)
            except OSError:
                self._allocate(min(wanted, (self.size() + self._disk.free()) // BLOCK * BLOCK))

    def _allocate(self, size: int) -> None:
        with open(self._path, "ab", buffering=0) as file:
            if (start := file.tell()) >= size:
                return
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), start, size - start)
            else:
                file.write(bytes(size - start))
