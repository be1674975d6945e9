"""Bringing a stored film's analysis up to date with its case."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

from orthoscope.analysis import photos
from orthoscope.analysis.overrides.films import lifted
from orthoscope.analysis.workflow import Workflow, check_options
from orthoscope.core.errors import (
    NotACephalogramError,
    TooLargeError,
    UnavailableError,
    UnreadableImageError,
)
from orthoscope.core.imaging import read_film
from orthoscope.records import outdated
from orthoscope.records.images import age_in, has_anothers_header
from orthoscope.records.ownership import is_misfiled
from orthoscope.records.store.cases import Cases
from orthoscope.v1.analysis_pb2 import AnalysisOptions
from orthoscope.v1.cases_pb2 import Case, CaseFilm
from orthoscope.v1.common_pb2 import Notice, Patient
from orthoscope.v1.findings_pb2 import Findings

MISFILED = Notice(
    code="ANOTHER_PATIENT",
    message="This film's header names another patient, so its results are sent nowhere. Move it to "
    "its patient, or say why it is this one's.",
)


@dataclass(frozen=True)
class Inputs:
    """What a film's analysis takes from its case, its image and its patient."""

    patient: Patient
    norm_set: str
    findings: Findings
    misfiled: bool


@dataclass(frozen=True)
class CaseInputs:
    films: dict[str, Inputs]  # by the film's id
    photos: photos.Inputs


def _inputs(case: Case, film: CaseFilm) -> Inputs:
    of_header = Patient() if has_anothers_header(film.image) else film.detection.patient
    patient = Patient(
        age_years=age_in(case, film.image),
        sex=case.patient.sex or case.record.identity.sex or of_header.sex,
        population=case.patient.population or case.record.population,
    )
    findings = deepcopy(case.findings)
    findings.ClearField("notes")
    return Inputs(patient, case.norm_set, findings, is_misfiled(film.image, case.record))


def _is_behind(case: Case, film: CaseFilm) -> bool:
    """A film from an earlier store may be, or one approved before its patient changed."""
    inputs = _inputs(case, film)
    if inputs.misfiled != any(notice.code == MISFILED.code for notice in film.analysis.notices):
        return True
    then, now = film.analysis.patient, inputs.patient
    return (then.age_years, then.sex, then.population) != (now.age_years, now.sex, now.population)


class FilmAnalysis:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._cases, self._workflow = cases, workflow

    def inputs(self, case: Case) -> CaseInputs:
        """To be given to `follow` after a change."""
        films = {film.image.id: _inputs(case, film) for film in case.films}
        return CaseInputs(films, photos.inputs(case))

    def follow(self, case: Case, before: CaseInputs, keep_approved: bool = False) -> None:
        """Works out again only what a change has touched, so an outage costs nothing else."""
        is_kept = keep_approved and case.HasField("approval")
        for film in case.films:
            then, now = before.films.get(film.image.id), _inputs(case, film)
            if then is None or then == now:
                continue
            if is_kept:
                self._mark_change(case, film)
            elif replace(then, findings=now.findings) == now:
                with lifted(case, film):
                    self._workflow.plan_again(film.analysis, now.findings)
            else:
                self.measure(case, film)
        if not is_kept:
            self.catch_up(case, partial(_is_behind, case))
            photos.follow(self._workflow.crossbite, case, before.photos)

    def catch_up(self, case: Case, is_behind: Callable[[CaseFilm], bool]) -> None:
        """Measures such films again, unless a service is down: what they have is then more."""
        for film in filter(is_behind, case.films):
            fresh = deepcopy(film)
            self.measure(case, fresh)
            if fresh.analysis.missing:
                return
            film.CopyFrom(fresh)

    def measure(
        self,
        case: Case,
        film: CaseFilm,
        data: bytes = b"",
        wait: bool = False,
        codes: Sequence[str] = (),
    ) -> None:
        """From its detection and corrections. Only with `wait` is the language model waited for.

        `data` is its file, if that is not stored under this case yet. `codes` are as for
        `Workflow.measure`.
        """
        inputs = _inputs(case, film)
        options = AnalysisOptions(
            patient=inputs.patient, norm_set=inputs.norm_set, findings=inputs.findings
        )
        options.MergeFrom(film.corrections)
        options.diagnosis.remembered_only = not wait
        check_options(options)
        if film.HasField("detection"):
            found = deepcopy(film.detection)
        else:
            found = read_film(data or self._cases.image(case, film.image)).described()
        found.ClearField("patient")  # what holds of the header's is among the inputs
        with lifted(case, film):
            refused, earlier = film.HasField("error"), [film.analysis.diagnosis]
            film.analysis.CopyFrom(self._workflow.measure(found, options, refused, earlier, codes))
        if outdated.is_outdated(film):
            misread = outdated.is_misread(film, data) if data else self.is_misread(case, film)
            film.analysis.notices.insert(0, outdated.MISREAD if misread else outdated.NOT_REREAD)
        if inputs.misfiled:
            film.analysis.notices.insert(0, MISFILED)

    def renew(self, case: Case, film: CaseFilm) -> None:
        """With all that is known today. A fuller analysis is not given up for a partial one."""
        missing = len(film.analysis.missing)
        if not film.HasField("detection"):
            self._detect(case, film)
        elif outdated.is_outdated(film):
            self._read_again(case, film)
        elif not (film.detection.outlines or case.HasField("approval")):
            self._add_outlines(case, film)
        self.measure(case, film)
        if len(film.analysis.missing) > missing:
            raise UnavailableError(film.analysis.missing[-1].message)

    def mark(self, case: Case, film: CaseFilm) -> None:
        """An approved film keeps its values, and says so if today's would differ."""
        today = deepcopy(film)
        self.renew(case, today)
        self._mark(case, film, today)

    def _mark_change(self, case: Case, film: CaseFilm) -> None:
        """While a service is down, it can still be said that the norms would be others."""
        try:
            self.mark(case, film)
        except UnavailableError:
            today = deepcopy(film)
            today.analysis.patient.CopyFrom(_inputs(case, film).patient)
            said = [deepcopy(n) for n in film.analysis.notices if n.code == outdated.DIFFERS]
            self._mark(case, film, today)
            if not any(notice.code == outdated.DIFFERS for notice in film.analysis.notices):
                film.analysis.notices.extend(said)

    def _mark(self, case: Case, film: CaseFilm, today: CaseFilm) -> None:
        lasting = [MISFILED] if is_misfiled(film.image, case.record) else []
        lasting += [outdated.MISREAD] if self.is_misread(case, film) else []
        outdated.mark(film.analysis, today.analysis, lasting)

    def retrace(self, case: Case, film: CaseFilm) -> None:
        film.detection.CopyFrom(self._workflow.detect(self._cases.image(case, film.image)))
        film.ClearField("error")
        for name in ("landmarks", "outlines", "removed_outlines", "checked"):
            film.corrections.ClearField(name)
        film.analysis.ClearField("landmarks")
        film.analysis.ClearField("outlines")

    def is_misread(self, case: Case, film: CaseFilm) -> bool:
        if not outdated.may_be_misread(film):
            return False
        return outdated.is_misread(film, self._cases.image(case, film.image))

    def _detect(self, case: Case, film: CaseFilm) -> None:
        try:
            film.detection.CopyFrom(self._workflow.detect(self._cases.image(case, film.image)))
            film.ClearField("error")
        except NotACephalogramError as error:
            film.error.code, film.error.message = error.code, str(error)
        except UnavailableError:
            pass  # the analysis says that the landmarks are missing

    def _read_again(self, case: Case, film: CaseFilm) -> None:
        image = self._cases.image(case, film.image)
        if film.corrections.landmarks and outdated.is_misread(film, image):
            return  # they may have been placed on the swapped picture, or on the true one
        # A film that today's reader refuses keeps its old reading, and is marked.
        with suppress(NotACephalogramError, UnreadableImageError, TooLargeError):
            outdated.take_up(film, self._workflow.detect(image))

    def _add_outlines(self, case: Case, film: CaseFilm) -> None:
        """To a film that was traced without them. It is whole as it is, so no failure counts."""
        with suppress(UnavailableError, NotACephalogramError, UnreadableImageError, TooLargeError):
            fresh = self._workflow.detect(self._cases.image(case, film.image), scale_known=True)
            outdated.add_outlines(film.detection, fresh)
