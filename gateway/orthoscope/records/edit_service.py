"""Showing a case to an editor, trying edits on it, and saving them."""

import functools
import time
from copy import deepcopy

from orthoscope.analysis.workflow import Workflow
from orthoscope.core.serving.calls import current_call
from orthoscope.records import corrections
from orthoscope.records.editing import Editor, status_of
from orthoscope.records.edits import Edits
from orthoscope.records.film_analysis import FilmAnalysis
from orthoscope.records.images import find_film
from orthoscope.records.receipts import receipt_of
from orthoscope.records.store.cases import Cases, Change
from orthoscope.records.views import view_of
from orthoscope.v1 import edits_pb2 as pb
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.cases_pb2 import Case

AUDIT_EVERY_S = 60  # of one caller's previews of one revision: a drag makes sixty a second
MAX_REMEMBERED_AUDITS = 1024


class EditService:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._cases, self._editor = cases, Editor(cases)
        self._edits, self._films = Edits(cases, workflow), FilmAnalysis(cases, workflow)
        self._audit_once = functools.lru_cache(MAX_REMEMBERED_AUDITS)(self._audit)

    def ViewCase(self, request: pb.ViewCaseRequest) -> pb.CaseView:
        case = self._editor.load(request.case_id, request.revision)
        self._cases.record_reading(case.id, case.revision)
        return view_of(case)

    def GetLatestRevision(self, request: pb.GetLatestRevisionRequest) -> pb.LatestRevision:
        return pb.LatestRevision(revision=self._cases.latest_revision(request.case_id))

    def EditCase(self, request: pb.EditCaseRequest) -> pb.CaseView:
        is_empty = False

        def edit() -> Change | Case:
            nonlocal is_empty
            case = self._editor.editable(request.case_id, request.base_revision)
            if is_empty := self._edits.change_nothing(case, request.edits):
                return case
            self._edits.apply(case, request.edits)
            return Change([case])

        case = self._editor.commit(receipt_of(request), edit)
        base = self._editor.load(case.id, request.base_revision)
        if is_empty:
            return view_of(base, base)
        if not current_call.get().repeated:
            for film in request.edits.films:
                codes = (point.code for point in film.landmarks)
                corrections.record(find_film(case, film.film_id), codes)
        return view_of(case, base)

    def PreviewEdits(self, request: pb.PreviewEditsRequest) -> pb.CaseView:
        base = self._to_try(request.case_id, request.base_revision)
        case = deepcopy(base)
        if not self._edits.change_nothing(case, request.edits):
            self._edits.apply(case, request.edits)
            case.ClearField("approval")
            case.status = status_of(case)
        return view_of(case, base)

    def MeasureEdits(self, request: pb.MeasureEditsRequest) -> Analysis:
        case = self._to_try(request.case_id, request.base_revision)
        film = find_film(case, request.film_id)
        saved = deepcopy(film.analysis)
        points = {point.code: point for point in saved.landmarks}
        outlines = {outline.code: outline for outline in saved.outlines}
        self._edits.enter(case, request.edits)
        self._films.measure(case, film, codes=request.codes or ["ANB"])
        analysis = film.analysis
        return Analysis(
            measurements=analysis.measurements,
            omitted=analysis.omitted,
            missing=analysis.missing,
            calibration=analysis.calibration,
            landmarks=[point for point in analysis.landmarks if point != points.get(point.code)],
            outlines=[line for line in analysis.outlines if line != outlines.get(line.code)],
            profile=[] if analysis.profile == saved.profile else analysis.profile,
            disclaimer=analysis.disclaimer,
        )

    def _to_try(self, case_id: str, base_revision: int) -> Case:
        case = self._editor.load(case_id, base_revision)
        period = time.monotonic() // AUDIT_EVERY_S
        self._audit_once(case.id, case.revision, (current_call.get().caller.id, period))
        return case

    def _audit(self, case_id: str, revision: int, once_for: object) -> None:
        self._cases.record_reading(case_id, revision)
