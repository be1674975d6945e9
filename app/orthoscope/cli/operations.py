"""`orthoscope backup`, `restore`, `migrate` and `copy-networks`."""

import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from orthoscope.cli.serve import settings_for
from orthoscope.core.errors import FileAccessError, InvalidArgumentError
from orthoscope.core.model_versions import (
    CONFIG,
    at_one_moment,
    check_one_version,
    config_of,
    number_for,
    version_of,
)
from orthoscope.core.runner import default_repository, model_folder
from orthoscope.crossbite.card import read_cards
from orthoscope.landmarks.card import MODELS
from orthoscope.landmarks.tracer import TRACER, has_tracer
from orthoscope.records.store import backup as backups
from orthoscope.records.store.blobs import Blobs, open_blobs
from orthoscope.records.store.database import Database, stored_format


@contextmanager
def _store(arguments: Namespace, read_only: bool = False) -> Iterator[tuple[Database, Blobs]]:
    settings = settings_for(arguments)
    with closing(Database(settings, read_only)) as database:
        yield database, open_blobs(settings, read_only)


@contextmanager
def _files(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileAccessError(f"{failure}: {error.strerror}.") from error


@contextmanager
def _new_file(name: str) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it gets its name once it is whole and on disk."""
    if name == "-":
        if sys.stdout.isatty():
            raise InvalidArgumentError("Send the backup to a file or a pipe, not to a terminal.")
        yield sys.stdout.buffer
        return
    path = Path(name)
    if path.exists():
        raise InvalidArgumentError("That file exists. Give each backup a new name.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        (part := Path(scratch, "part")).touch(0o600)
        with part.open("wb") as file:
            yield file
            os.fsync(file.fileno())
        part.rename(path)


def _report(done: str, contents: backups.Contents) -> int:
    print(f"{done} {contents.cases} cases and {contents.images} images.", file=sys.stderr)
    for key in contents.lost:
        print(f"orthoscope: The store had lost the image {key}.", file=sys.stderr)
    return int(bool(contents.lost))


def backup(arguments: Namespace) -> int:
    with (
        _store(arguments, read_only=True) as store,
        _files("The backup cannot be written"),
        _new_file(arguments.file) as file,
    ):
        contents = backups.back_up(*store, file)
    return _report("Backed up", contents)


def restore(arguments: Namespace) -> int:
    with (
        _files("The backup cannot be read"),
        nullcontext(sys.stdin.buffer)
        if arguments.file == "-"
        else open(arguments.file, "rb") as file,
    ):
        if arguments.check:
            backups.check(file)
            print("The backup is whole.", file=sys.stderr)
            return 0
        with _store(arguments) as store:
            return _report("Restored", backups.restore(*store, file))


def migrate(arguments: Namespace) -> int:
    with closing(Database(settings_for(arguments))) as database:
        database.migrate()
        with database.reading() as connection:
            print(f"The store is in format {stored_format(connection)}.")
    return 0


def copy_networks(arguments: Namespace) -> int:
    """Each gets a version number that only its weights have, by which the services ask for it."""
    repository = arguments.models or default_repository()
    networks = at_one_moment(repository, lambda: _read_networks(repository))
    for model, (version, config, weights) in networks.items():
        number = number_for(version)
        folder = arguments.folder / model / str(number)
        # Triton would otherwise serve the highest number, which an earlier copy may have.
        if "version_policy" not in config:
            config += f"\nversion_policy {{ specific {{ versions: [{number}] }} }}\n"
        with _files("The networks cannot be copied"):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "model.onnx").write_bytes(weights)
            folder.with_name(CONFIG).write_text(config, "utf-8")
        print(f"{model} {version}")
    return 0


def _read_networks(repository: Path) -> dict[str, tuple[str, str, bytes]]:
    """By model: its version, its configuration and its weights."""
    check_one_version(repository, MODELS)
    networks = {}
    tracers = (TRACER,) if has_tracer(repository) else ()
    for model in (*MODELS, *tracers, *read_cards(repository)):
        folder = model_folder(repository, model)
        with _files("The networks cannot be copied"):
            config = config_of(folder).read_text("utf-8")
            networks[model] = version_of(folder), config, (folder / "model.onnx").read_bytes()
    return networks
