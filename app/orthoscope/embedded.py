"""Every service in one process.

>>> from orthoscope.embedded import analyze
>>> analysis = analyze("film.dcm", age=12, sex="f")  # doctest: +SKIP
"""

import functools
import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from orthoscope.analysis.proxy import on_demand
from orthoscope.analysis.workflow import Workflow
from orthoscope.core import imaging
from orthoscope.core.catalogue import find_code
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.files import read_bytes
from orthoscope.core.model_versions import at_one_moment, check_one_version
from orthoscope.core.runner import OnnxRunner, default_repository, usable_cores
from orthoscope.extraction.service import Extractions, clinic_model
from orthoscope.landmarks.card import MODELS, read_card
from orthoscope.landmarks.service import Landmarks
from orthoscope.landmarks.tracer import TRACER, Tracer, has_tracer, read_tracer_card
from orthoscope.measurement.loading import load_definitions
from orthoscope.measurement.service import Measurements
from orthoscope.reasoning.cohorts import clinic_cohort
from orthoscope.reasoning.service import Reasoning
from orthoscope.v1.analysis_pb2 import Analysis, AnalysisOptions
from orthoscope.v1.options import (
    AnalysisArguments,
    OptionError,
    Outlines,
    analysis_options,
    check_names,
)
from orthoscope.v1.tracing_pb2 import Landmark

if TYPE_CHECKING:
    from orthoscope.crossbite.service import Crossbites
    from orthoscope.reasoning.language_model import LanguageModel

__all__ = ["analyze", "options", "workflow"]

StrPath = str | os.PathLike[str]
Points = StrPath | Mapping[str, tuple[float, float]]

MAX_THREADS = 4  # networks this small gain nothing from more
_LOADING = threading.Lock()


def workflow(
    definitions: Sequence[StrPath] = (),
    models: StrPath | None = None,
    threads: int | None = None,
    language_model: "LanguageModel | None" = None,
    machines: StrPath | None = None,
) -> Workflow:
    """The services, wired together. `threads` work on a film; 1 suits films run side by side."""
    repository = Path(models) if models else default_repository()
    wired = Workflow(
        landmark_service(repository, threads),
        measurement_service(definitions),
        reasoning_service(repository, language_model),
        extraction_service(repository),
        on_demand(lambda: crossbite_service(repository)),  # most runs have no photo
    )
    if machines is None:
        return wired
    from orthoscope.machines_file import read_scales  # seldom needed

    return wired.with_machines(read_scales(Path(machines)).get)


def reasoning_service(repository: Path, language_model: "LanguageModel | None") -> Reasoning:
    if language_model is None:
        return Reasoning(clinic_cohort(repository))
    from orthoscope.reasoning.consultation import Consultant  # slow to import

    return Reasoning(clinic_cohort(repository), Consultant(language_model))


def extraction_service(repository: Path) -> Extractions:
    return Extractions(clinic_model(repository))


def crossbite_service(repository: Path) -> "Crossbites":
    with _LOADING:
        return _crossbites(repository)


def landmark_service(repository: Path, threads: int | None = None) -> Landmarks:
    with _LOADING:
        return _landmarks(repository, threads or min(usable_cores(), MAX_THREADS))


def measurement_service(definitions: Sequence[StrPath]) -> Measurements:
    paths = map(Path, definitions)
    return _measurements(tuple((p, p.stat().st_mtime_ns if p.exists() else 0) for p in paths))


@functools.lru_cache(4)
def _landmarks(repository: Path, threads: int) -> Landmarks:
    def load() -> Landmarks:
        check_one_version(repository, MODELS)
        runner = OnnxRunner(repository, MODELS, threads)
        return Landmarks(runner, read_card(repository), tracer(repository, threads))

    return at_one_moment(repository, load)


def tracer(repository: Path, threads: int) -> Tracer:
    """The shipped one serves a clinic's repository that has none."""
    holder = repository if has_tracer(repository) else default_repository()
    spare = max(1, threads - 1)  # one thread reads the ruler meanwhile
    return Tracer(OnnxRunner(holder, (TRACER,), spare), read_tracer_card(holder))


@functools.lru_cache(4)
def _crossbites(repository: Path) -> "Crossbites":
    from orthoscope.crossbite.service import in_process

    return in_process(repository)


@functools.lru_cache(8)
def _measurements(files_and_times: tuple[tuple[Path, int], ...]) -> Measurements:
    return Measurements(load_definitions([path for path, _ in files_and_times]))


class Options(AnalysisArguments, total=False):
    landmarks: Points | None
    outlines: StrPath | Outlines | None


def options(**given: Unpack[Options]) -> AnalysisOptions:
    """The arguments of `analyze`, as the message that a workflow takes."""
    check_names(given, Options)
    try:
        return analysis_options(
            given, _points(given.get("landmarks")), _outlines(given.get("outlines"))
        )
    except OptionError as error:
        raise InvalidArgumentError(str(error)) from None


def _points(landmarks: Points | None) -> list[Landmark]:
    if landmarks is None:
        return []
    if isinstance(landmarks, Mapping):
        return [Landmark(code=find_code(c) or c, x_px=x, y_px=y) for c, (x, y) in landmarks.items()]
    from orthoscope.core import landmark_files  # seldom needed, and slow to import

    return landmark_files.read_landmarks(read_bytes(landmarks, landmark_files.MAX_BYTES))


def _outlines(outlines: StrPath | Outlines | None) -> Outlines:
    if not isinstance(outlines, str | os.PathLike):
        return outlines or ()
    from orthoscope.core import outline_files  # seldom needed

    return outline_files.read_outlines(read_bytes(outlines, outline_files.MAX_BYTES))


def analyze(
    film: StrPath | bytes | None = None,
    *,
    definitions: Sequence[StrPath] = (),
    machines: StrPath | None = None,
    **given: Unpack[Options],
) -> Analysis:
    """Analyse a lateral cephalogram, given as a path or as the file's bytes.

    `landmarks` is a CSV or JSON file, or a map from code to (x, y). Its points override the
    detected ones, or are measured alone when there is no film. `outlines` is a JSON file, or a map
    from code to a list of (x, y), and `remove_outlines` are codes to leave out. `definitions` are a
    clinic's own files, and `machines` is its file of confirmed scales. Raises an `OrthoscopeError`
    that names the cause.
    """
    wanted = options(**given)
    image = film if film is None or isinstance(film, bytes) else read_bytes(film, imaging.MAX_BYTES)
    return workflow(definitions, machines=machines).analyze(image, wanted)
