"""The one way in which an image joins a case, whichever front it came by."""

import hashlib
from contextlib import ExitStack
from dataclasses import dataclass, field

from orthoscope.analysis.overrides.conclusions import overrides_of
from orthoscope.analysis.photos import entry_of
from orthoscope.analysis.workflow import Workflow, check_options
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.imaging import media_type
from orthoscope.core.imaging.provenance import read_provenance
from orthoscope.core.limits import Range
from orthoscope.core.serving.calls import current_call
from orthoscope.records import ownership
from orthoscope.records.editing import Editor
from orthoscope.records.film_analysis import FilmAnalysis
from orthoscope.records.images import check_dates, film_of, find_image, images_of, remove_image
from orthoscope.records.inspection import Kind, Labels, Seen, inspect
from orthoscope.records.other_cases import OtherCases
from orthoscope.records.placing import Destination, Placing, ToCase, ToStudy
from orthoscope.records.store.cases import Cases, Change, Receipt
from orthoscope.records.store.ids import new_id
from orthoscope.v1.analysis_pb2 import AnalysisOptions
from orthoscope.v1.cases_pb2 import Case, Image, ImageDetails
from orthoscope.v1.images_pb2 import FiledImage
from orthoscope.v1.overrides_pb2 import Override

MAX_FILMS, MAX_PHOTOS = 30, 200


@dataclass(frozen=True)
class NewImage:
    data: bytes = field(repr=False)
    kind: Kind | Labels
    details: ImageDetails = field(default_factory=ImageDetails)
    scale: AnalysisOptions = field(default_factory=AnalysisOptions)  # a film's, from a person


@dataclass(frozen=True)
class Move:
    case_id: str
    image_id: str
    base_revision: int
    overrule_reason: str


@dataclass(frozen=True)
class _Arriving:
    data: bytes = field(repr=False)
    image: Image
    seen: Seen
    overrule_reason: str
    skip_if_held: bool = False
    move: Move | None = None
    overrides: tuple[Override, ...] = ()


class Intake:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._cases, self._workflow = cases, workflow
        self._editor, self._films = Editor(cases), FilmAnalysis(cases, workflow)
        self._other_cases = OtherCases(cases, self._editor, self._films)

    def add(self, new: NewImage, to: Destination, receipt: Receipt | None = None) -> FiledImage:
        """Checks, analyses and stores an image. If it is refused, nothing is stored or opened."""
        if earlier := self.repeated(receipt):
            return earlier
        check_options(new.scale)
        if isinstance(to, ToCase):
            self._cases.check_exists(to.case_id)  # before the costly part
        elif isinstance(to, ToStudy) and (known := self._known_instance(new.data, to)):
            return known
        seen = inspect(self._workflow, new.data, new.kind)
        if seen.film is not None:
            seen.film.corrections.CopyFrom(new.scale)
        image = _described(new, is_photo=seen.film is None)
        skip_if_held = isinstance(new.kind, Labels) and not isinstance(to, ToStudy)
        arriving = _Arriving(new.data, image, seen, new.details.overrule_reason, skip_if_held)
        return self._file(arriving, to, receipt)

    def move(self, move: Move, to: Destination, receipt: Receipt | None) -> FiledImage:
        """Both cases change in one transaction, and the image passes the checks of a new one."""
        if earlier := self.repeated(receipt):
            return earlier
        if to == ToCase(move.case_id):
            raise InvalidArgumentError("The image is in that case already.")
        source = self._editor.editable(move.case_id, move.base_revision)
        image = find_image(source, move.image_id)
        data = self._cases.image(source, image)
        seen, overrides = _as_stored(source, image.id), overrides_of(source, image.id).values()
        image.id = new_id()  # so that nothing sent under the old id can pass for the new patient's
        arriving = _Arriving(
            data, image, seen, move.overrule_reason, move=move, overrides=tuple(overrides)
        )
        return self._file(arriving, to, receipt)

    def repeated(self, receipt: Receipt | None) -> FiledImage | None:
        earlier = self._editor.repeated(receipt)
        return self._filed_before(earlier) if earlier else None

    def held_anywhere(self, data: bytes) -> FiledImage | None:
        sha256 = hashlib.sha256(data).hexdigest()
        if case := Placing(self._cases, self._editor, Image(sha256=sha256)).of_file():
            case = self._cases.read(case.id)
            for image in images_of(case):
                if image.sha256 == sha256:
                    return _filed(case, image.id, already_held=True)
        return None

    def _known_instance(self, data: bytes, to: ToStudy) -> FiledImage | None:
        image = Image(header=read_provenance(data))
        case = Placing(self._cases, self._editor, image).of_study(to.study)
        if case is None or not (image_id := _held_as(case, to)):
            return None
        return _filed(case, image_id, already_held=True)

    def _file(self, arriving: _Arriving, to: Destination, receipt: Receipt | None) -> FiledImage:
        image, move = arriving.image, arriving.move
        placing = Placing(self._cases, self._editor, image)
        uploaded, held_as = set[str](), ""

        def plan() -> Change | Case:
            nonlocal held_as
            source = self._editor.editable(move.case_id, move.base_revision) if move else None
            if move and source:
                before = self._films.inputs(source)
                remove_image(source, move.image_id)
                ownership.learn(source.record, source)
            change = placing.find(to, source)
            [case] = change.cases
            if held_as := _held_as(case, to) or _same_file(case, arriving):
                return case
            same_patient = source is not None and source.record.id == case.record.id
            self._attach(case, arriving, same_patient)
            if isinstance(to, ToStudy):
                case.study.instances.add().CopyFrom(to.study.instances[0])
                case.study.instances[-1].image_id = image.id
            if move and source:
                if same_patient:
                    source.record.CopyFrom(case.record)
                self._films.follow(source, before)
                change.cases.append(source)
                change.removed = move.case_id, move.image_id
            if case.id not in uploaded:
                uploads.enter_context(self._cases.uploading(case.id, image.id, arriving.data))
                uploaded.add(case.id)
            change.added = image.id
            return self._other_cases.include(change)

        with ExitStack() as uploads:
            case = self._editor.commit(receipt, plan)
        if held_as:
            return _filed(case, held_as, already_held=True)
        return self._filed_before(case) if current_call.get().repeated else _filed(case, image.id)

    def _filed_before(self, case: Case) -> FiledImage:
        """The image that this revision added."""
        before = self._cases.load(case.id, case.revision - 1) if case.revision > 1 else Case()
        [image_id] = {i.id for i in images_of(case)} - {i.id for i in images_of(before)}
        return _filed(case, image_id)

    def _attach(self, case: Case, arriving: _Arriving, same_patient: bool) -> None:
        seen, before = arriving.seen, self._films.inputs(case)
        if seen.film is not None:
            Range("The number of a case's films", 1, MAX_FILMS).check(len(case.films) + 1)
            case.films.append(seen.film)
            image = case.films[-1].image
        else:
            Range("The number of a case's photos", 1, MAX_PHOTOS).check(len(case.photos) + 1)
            image = case.photos.add()
            if seen.assessment is not None:
                case.assessed_photos.add(
                    image_id=arriving.image.id,
                    assessment=seen.assessment,
                    model_assessment=seen.model_assessment,
                )
        image.CopyFrom(arriving.image)
        for override in arriving.overrides:
            case.overrides.append(override)
            case.overrides[-1].image_id = image.id
        if not (same_patient and image.HasField("overruling")):
            ownership.file_under(case, image, arriving.overrule_reason)
        check_dates(image, case.record)
        if seen.film is not None:
            self._films.measure(case, case.films[-1], arriving.data)
        self._films.follow(case, before)  # the header may have given the birth date or the sex


def _as_stored(case: Case, image_id: str) -> Seen:
    if (entry := entry_of(case, image_id)) is None:
        return Seen(film_of(case, image_id))
    own = entry.model_assessment if entry.HasField("model_assessment") else None
    return Seen(assessment=entry.assessment, model_assessment=own)


def _described(new: NewImage, is_photo: bool) -> Image:
    header, details = read_provenance(new.data, is_photo), new.details
    image = Image(
        id=new_id(),
        media_type=media_type(new.data),
        size_bytes=len(new.data),
        sha256=hashlib.sha256(new.data).hexdigest(),
        header=header,
        date=details.date or header.date,
        age_years=details.age_years if details.HasField("age_years") else None,
        stage=details.stage,
    )
    image.header.SetInParent()
    return image


def _held_as(case: Case, to: Destination) -> str:
    """The image that a DICOM instance became, even if it has since been deleted or moved."""
    if not isinstance(to, ToStudy):
        return ""
    uid = to.study.instances[0].sop_instance_uid
    return next((i.image_id for i in case.study.instances if i.sop_instance_uid == uid), "")


def _same_file(case: Case, arriving: _Arriving) -> str:
    held = images_of(case) if arriving.skip_if_held else ()
    return next((image.id for image in held if image.sha256 == arriving.image.sha256), "")


def _filed(case: Case, image_id: str, already_held: bool = False) -> FiledImage:
    is_film = film_of(case, image_id) is not None
    return FiledImage(case=case, image_id=image_id, is_film=is_film, already_held=already_held)
