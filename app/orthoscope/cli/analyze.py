"""`orthoscope analyze` and `demo`, and `diagnose` and `extraction`, which each show a part."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from orthoscope import embedded
from orthoscope.analysis.report import data
from orthoscope.analysis.workflow import check_options
from orthoscope.cli.arguments import parser
from orthoscope.cli.inputs import TRACING_SUFFIX, find_films
from orthoscope.cli.options import analysis_options, configured_model
from orthoscope.cli.outputs import write_new
from orthoscope.core.batches import in_order
from orthoscope.core.errors import (
    FileAccessError,
    InvalidArgumentError,
    InvalidLandmarksError,
    OrthoscopeError,
)
from orthoscope.core.files import read_bytes
from orthoscope.core.imaging import MAX_BYTES
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.common_pb2 import Error
from orthoscope.v1.measurement_pb2 import MeasureRequest
from orthoscope.v1.reasoning_pb2 import DiagnoseRequest

EXAMPLE = Path(__file__).with_name("example.jpg")
EXAMPLE_MM_PER_PX = 0.15  # scripts/make_example.py draws it at this scale


@dataclass
class _Outcome:
    source: str
    result: Analysis | Error
    files: dict[str, bytes] = field(default_factory=dict)  # by suffix


def demo(arguments: Namespace) -> int:
    print("The example is an average of many films, and its findings are made up.", file=sys.stderr)
    options = [
        f"--mm-per-px={EXAMPLE_MM_PER_PX}",
        f"--out={arguments.out}",
        f"--format={arguments.format}",
    ]
    findings = ["--upper-crowding=5", "--lower-crowding=4", "--molars=I", "--dentition=permanent"]
    return analyze(parser().parse_args(["analyze", str(EXAMPLE), "--age=20", *options, *findings]))


def analyze(arguments: Namespace) -> int:
    sources = find_films(arguments.paths)
    if not sources and not (arguments.landmarks or arguments.value):
        raise InvalidArgumentError("Name a film or a folder, or pass --landmarks or --value.")
    for option in ("landmarks", "outlines", "value", "cervical-stage"):
        if len(sources) > 1 and vars(arguments)[option.replace("-", "_")]:
            raise InvalidArgumentError(f"--{option} belongs to one film, but several were named.")
    if len(sources) > 1 and arguments.checked:
        raise InvalidArgumentError("--checked vouches for one film, but several were named.")
    show = _writer(arguments.format, arguments.part)
    failed = False
    named = sources or [arguments.landmarks or "values"]
    work = _worker(arguments, len(sources))
    if arguments.format == "csv":
        sys.stdout.write(data.csv_header())
    for outcome in in_order(work, named):
        written = _save(outcome, arguments.out) if outcome.files else None
        failed |= isinstance(outcome.result, Error)
        show(outcome.source, outcome.result)
        sys.stdout.flush()
        if written and (len(sources) < 2 or arguments.format == "table"):
            print(f"Report: {written}", file=sys.stderr)
    return int(failed)


def _worker(arguments: Namespace, films: int) -> Callable[[str], _Outcome]:
    """Checks all that the films share, so that a wrong option is reported once and at once."""
    model = configured_model(vars(arguments).get("llm_url"), vars(arguments).get("llm_model"))
    threads = 1 if films > 1 else None
    workflow = embedded.workflow(
        arguments.definitions, arguments.models, threads, model, arguments.machines
    )
    options = analysis_options(arguments)
    check_options(options)
    workflow.reasoning.Diagnose(DiagnoseRequest(options=options.diagnosis))
    trial = MeasureRequest(
        patient=options.patient, norm_set=options.norm_set, values=options.values
    )
    known = [group.code for group in workflow.measurement.Measure(trial).analyses]
    wanted = {code.lower() for code in arguments.analysis or ()}
    if wanted - {code.lower() for code in known}:
        raise InvalidArgumentError(f"--analysis must be one of: {', '.join(known)}.")
    if arguments.out:
        try:
            arguments.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileAccessError(f"The --out folder cannot be made: {error.strerror}.") from error

    def work(source: str) -> _Outcome:
        try:
            if arguments.landmarks or arguments.outlines:
                traced = embedded.options(
                    landmarks=arguments.landmarks, outlines=arguments.outlines
                )
                options.landmarks.extend(traced.landmarks)
                options.outlines.extend(traced.outlines)
            if os.path.isdir(source) and os.access(source, os.R_OK):
                raise FileAccessError(
                    "The folder holds no DICOM, JPEG, PNG or other image that can be read."
                )
            image = read_bytes(source, MAX_BYTES) if films else None
            analysis = workflow.analyze(image, options)
            if arguments.part and not analysis.measurements:
                raise InvalidLandmarksError("Nothing could be measured from these points.")
            withheld = any(m.unreliable for m in analysis.measurements)  # a result, and no error
            if arguments.part == "diagnosis" and not (analysis.diagnosis.mandible or withheld):
                gaps = " ".join(f"{g.name}: {g.reason}" for g in analysis.diagnosis.left_out[:2])
                raise InvalidArgumentError(f"A diagnosis needs SNB or the facial angle. {gaps}")
            if wanted:
                _keep_only(analysis, wanted)
            return _Outcome(
                source, analysis, _files(source, analysis, image) if arguments.out else {}
            )
        except OrthoscopeError as error:
            return _Outcome(source, Error(code=error.code, message=str(error)))

    return work


def _keep_only(analysis: Analysis, wanted: set[str]) -> None:
    groups = [group for group in analysis.analyses if group.code.lower() in wanted]
    codes = {code for group in groups for code in group.measurement_codes}
    measurements = [m for m in analysis.measurements if m.code in codes]
    kept = Analysis(
        analyses=groups,
        measurements=measurements,
        omitted=[gap for gap in analysis.omitted if gap.code in codes],
        norm_sets=[
            s for s in analysis.norm_sets if any(m.norm.norm_set == s.code for m in measurements)
        ],
    )
    for name in ("analyses", "measurements", "omitted", "norm_sets"):
        analysis.ClearField(name)
    analysis.MergeFrom(kept)


def _files(source: str, analysis: Analysis, image: bytes | None) -> dict[str, bytes]:
    from orthoscope.analysis.report.files import Report

    report = Report(analysis, image, os.path.basename(source).encode(errors="replace").decode())
    return {
        ".pdf": report.pdf(),
        TRACING_SUFFIX: report.png(),
        ".tracing.svg": report.svg(),
        ".json": data.json_line(source, analysis).encode(),
        ".csv": report.csv(),
    }


def _save(outcome: _Outcome, folder: Path) -> Path | None:
    """Gives the PDF's path. A failure becomes the outcome's result."""
    path = Path(outcome.source)
    stem = path.name if path.suffix[1:].isdigit() else path.stem  # a UID has no suffix
    try:
        name = write_new(folder, stem, outcome.files)
    except OSError as error:
        message = f"The report cannot be written: {error.strerror}."
        outcome.result = Error(code=FileAccessError.code, message=message)
        return None
    return folder / f"{name}.pdf"


def _writer(kind: str, part: str) -> Callable[[str, Analysis | Error], object]:
    if kind == "json":
        return lambda source, result: sys.stdout.write(data.json_line(source, result, part))
    if kind == "csv":
        return lambda source, result: sys.stdout.write(data.csv_lines(source, result, part))
    from orthoscope.cli.terminal import show_analysis

    return lambda source, result: show_analysis(source, result, part)
