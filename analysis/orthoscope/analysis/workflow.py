"""The analysis of a film, written once against the services' interfaces."""

from collections.abc import Sequence
from copy import copy, deepcopy
from typing import Any

from orthoscope.analysis import interfaces, scales
from orthoscope.analysis.corrected import corrected
from orthoscope.analysis.growth import growth
from orthoscope.analysis.proxy import staged
from orthoscope.analysis.waiting_limit import WaitingLimit
from orthoscope.core.catalogue import check_codes_and_ranges, check_landmarks
from orthoscope.core.detection import FilmToDetect
from orthoscope.core.disclaimer import NOT_A_DEVICE
from orthoscope.core.errors import (
    InvalidArgumentError,
    OverloadedError,
    UnavailableError,
)
from orthoscope.core.findings import check_findings
from orthoscope.core.imaging import read_film
from orthoscope.core.limits import AGE_YEARS, CERVICAL_STAGE, MAGNIFICATION, MM_PER_PX
from orthoscope.core.outlines import check_outlines
from orthoscope.v1.analysis_pb2 import Analysis, AnalysisOptions, MissingPart
from orthoscope.v1.common_pb2 import Notice, Patient
from orthoscope.v1.extraction_pb2 import PlanExtractionRequest
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.landmarks_pb2 import DetectResponse
from orthoscope.v1.machines_pb2 import ConfirmedScale
from orthoscope.v1.measurement_pb2 import (
    MeasureRequest,
    MeasureResponse,
)
from orthoscope.v1.reasoning_pb2 import DiagnoseRequest, Diagnosis
from orthoscope.v1.tracing_pb2 import Calibration

DISCLAIMER = f"{NOT_A_DEVICE} A clinician must check the tracing before relying on any value."


class Workflow:
    def __init__(
        self,
        landmarks: interfaces.LandmarkService,
        measurement: interfaces.MeasurementService,
        reasoning: interfaces.ReasoningService,
        extraction: interfaces.ExtractionService,
        crossbite: interfaces.CrossbiteService,
    ) -> None:
        self.landmarks: interfaces.LandmarkService = staged("landmarks", landmarks)
        self.measurement: interfaces.MeasurementService = staged("measurement", measurement)
        self.reasoning: interfaces.ReasoningService = staged("reasoning", WaitingLimit(reasoning))
        self.extraction: interfaces.ExtractionService = staged("extraction", extraction)
        self.crossbite: interfaces.CrossbiteService = staged("crossbite", crossbite)
        self._find_confirmed: scales.FindConfirmed = scales.none_confirmed

    def with_machines(self, find_confirmed: scales.FindConfirmed) -> "Workflow":
        """The same services, with the scales that a clinic has confirmed."""
        workflow = copy(self)
        workflow._find_confirmed = find_confirmed
        return workflow

    def confirm_scale(
        self, found: DetectResponse, options: AnalysisOptions, by: str = ""
    ) -> ConfirmedScale:
        """The scale that the film has with these options, as its machine's. It stores nothing."""
        options = deepcopy(options)
        options.diagnosis.classifier_only = True
        check_options(options)
        analysis = self.with_machines(scales.none_confirmed).measure(found, options)
        if any(part.service == "measurement" for part in analysis.missing):
            raise UnavailableError("The measurement service did not answer. Try again later.")
        return scales.confirmation(found, analysis, by)

    def check_norms(self, patient: Patient, norm_set: str) -> None:
        """Refuses a population or a norm set that no norm has."""
        if patient.population or norm_set:
            asked = MeasureRequest(patient=patient, norm_set=norm_set, codes=["SNA"])
            self.measurement.Measure(asked)

    def plan_again(self, analysis: Analysis, findings: Findings) -> None:
        """For other findings, on the same measurements."""
        if not analysis.measurements:
            return
        analysis.ClearField("extraction")
        others = [deepcopy(part) for part in analysis.missing if part.service != "extraction"]
        analysis.ClearField("missing")
        analysis.missing.extend(others)
        self._plan(analysis, findings)
        _name_missing_parts(analysis)

    def analyze(self, image: bytes | None, options: AnalysisOptions) -> Analysis:
        """With no image, the options' landmarks and values stand alone."""
        check_options(options)
        check_landmarks(options.landmarks, on_film=image is not None)
        if image is None and not (options.landmarks or options.values):
            raise InvalidArgumentError(
                "There is nothing to analyse. Give an image, landmarks or values."
            )
        try:
            scale_known = options.HasField("mm_per_px")
            found = DetectResponse() if image is None else self.detect(image, scale_known)
        except UnavailableError:
            if image is None or not options.landmarks:
                raise  # no part of a result can be given
            found = read_film(image).described()
        return self.measure(found, options)

    def detect(self, image: bytes, scale_known: bool = False) -> DetectResponse:
        return self.landmarks.Detect(FilmToDetect(image, scale_known))

    def measure(
        self,
        found: DetectResponse,
        options: AnalysisOptions,
        refused: bool = False,
        earlier: Sequence[Diagnosis] = (),
        codes: Sequence[str] = (),
    ) -> Analysis:
        """All that follows from a detection and a person's corrections to it.

        A film that is `found` without a model is one that the landmark service has not seen,
        unless it was `refused`. An `earlier` diagnosis keeps its explanation if that still holds.
        With `codes`, only those are measured, and nothing is concluded from them.
        """
        calibration, notices = scales.gather(found, options, self._find_confirmed)
        tracing = corrected(found, options)
        request = MeasureRequest(
            landmarks=tracing.landmarks,
            calibration=calibration,
            patient=found.patient,
            norm_set=options.norm_set,
            values=options.values,
            checked=options.checked,
            codes=codes,
        )
        request.patient.MergeFrom(options.patient)
        missing = []
        if found.HasField("film") and not found.HasField("model") and not refused:
            missing.append(missing_part("landmarks", "no point was detected"))
        try:
            measured = self.measurement.Measure(request)
        except UnavailableError:
            # The scale is left out too, as it was not checked against the skull.
            unchecked = Calibration(pixel_aspect=calibration.pixel_aspect or None)
            measured = MeasureResponse(calibration=unchecked)
            missing.append(missing_part("measurement", "nothing was measured"))
        if flagged := [point.code for point in request.landmarks if point.needs_review]:
            message = f"Check these points on the tracing: {', '.join(flagged)}."
            notices.append(Notice(code="REVIEW_LANDMARKS", message=message))
        analysis = Analysis(
            landmarks=request.landmarks,
            measurements=measured.measurements,
            omitted=measured.omitted,
            calibration=measured.calibration,
            patient=request.patient,
            analyses=measured.analyses,
            norm_sets=measured.norm_sets,
            notices=[*measured.notices, *notices],
            film=found.film if found.HasField("film") else None,
            model=found.model if found.HasField("model") else None,
            disclaimer=DISCLAIMER,
            missing=missing,
            profile=tracing.profile,
            outlines=tracing.outlines,
        )
        if not codes and (neck := growth(analysis, options.cervical_stage)):
            analysis.growth.CopyFrom(neck)
        if analysis.measurements and not codes:
            self._interpret(analysis, options, earlier)
        _name_missing_parts(analysis)
        return analysis

    def _interpret(
        self, analysis: Analysis, options: AnalysisOptions, earlier: Sequence[Diagnosis]
    ) -> None:
        known: dict[str, Any] = {"measurements": analysis.measurements, "patient": analysis.patient}
        try:
            diagnose = DiagnoseRequest(options=options.diagnosis, earlier=earlier, **known)
            analysis.diagnosis.CopyFrom(self.reasoning.Diagnose(diagnose))
        except (UnavailableError, OverloadedError):
            analysis.missing.append(missing_part("reasoning", "it gives no diagnosis"))
        self._plan(analysis, options.findings)

    def _plan(self, analysis: Analysis, findings: Findings) -> None:
        try:
            plan = PlanExtractionRequest(
                findings=findings, measurements=analysis.measurements, patient=analysis.patient
            )
            plan.findings.ClearField("notes")
            analysis.extraction.CopyFrom(self.extraction.PlanExtraction(plan))
        except (UnavailableError, OverloadedError):
            analysis.missing.append(missing_part("extraction", "it gives no extraction plan"))


def _name_missing_parts(analysis: Analysis) -> None:
    for notice in [notice for notice in analysis.notices if notice.code == "PARTIAL_RESULT"]:
        analysis.notices.remove(notice)
    for part in analysis.missing:
        analysis.notices.add(code="PARTIAL_RESULT", message=part.message)


def missing_part(service: str, loss: str) -> MissingPart:
    message = f"The {service} service did not answer, so {loss}. Analyse again later."
    return MissingPart(service=service, message=message)


def check_options(options: AnalysisOptions) -> None:
    if options.HasField("mm_per_px"):
        MM_PER_PX.check(options.mm_per_px)
    if options.HasField("magnification"):
        MAGNIFICATION.check(options.magnification)
    if options.patient.HasField("age_years"):
        AGE_YEARS.check(options.patient.age_years)
    if options.cervical_stage:
        CERVICAL_STAGE.check(options.cervical_stage)
    check_codes_and_ranges(options.landmarks)
    check_outlines(options.outlines, options.removed_outlines)
    check_findings(options.findings)
