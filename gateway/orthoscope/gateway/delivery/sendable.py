"""A case as it may leave the server: with no result of an image that names another patient."""

from copy import deepcopy

from orthoscope.records.editing import Editor
from orthoscope.records.film_analysis import MISFILED
from orthoscope.records.images import images_of
from orthoscope.records.ownership import is_misfiled
from orthoscope.records.store.cases import Cases
from orthoscope.v1.cases_pb2 import Case


def read(cases: Cases, case_id: str, revision: int = 0) -> Case:
    """It is put into the audit trail."""
    case = cases.read(case_id, revision)
    if case.record.headers_unread or not all(i.HasField("header") for i in images_of(case)):
        _take_headers(case, Editor(cases).load(case_id))
    return without_misfiled(case)


def without_misfiled(case: Case) -> Case:
    """The case itself, if it has no such image."""
    misfiled = {image.id for image in images_of(case) if is_misfiled(image, case.record)}
    return _without(case, misfiled) if misfiled else case


def without_marked(case: Case) -> Case:
    """All that an earlier revision may have sent. Today's record cannot tell what it was then."""
    marked = {
        film.image.id
        for film in case.films
        if any(notice.code == MISFILED.code for notice in film.analysis.notices)
    }
    return _without(case, marked) if marked else case


def _take_headers(case: Case, today: Case) -> None:
    """An earlier store kept none. A DICOM file that has gone since may have been anyone's."""
    held, gone = {image.id: image for image in images_of(today)}, set()
    case.record.CopyFrom(today.record)
    for image in images_of(case):
        if image.HasField("header"):
            continue
        if known := held.get(image.id):
            image.CopyFrom(known)
        elif image.media_type == "application/dicom":
            gone.add(image.id)
    if gone:
        case.CopyFrom(_without(case, gone))


def _without(case: Case, image_ids: set[str]) -> Case:
    """The crossbite findings rest on every photo, and on the last film's overjet."""
    rest = deepcopy(case)
    behind_crossbite = {*(p.id for p in case.photos), *(f.image.id for f in case.films[-1:])}
    if image_ids & behind_crossbite:
        for name in ("crossbite", "model_crossbite", "photos", "assessed_photos"):
            rest.ClearField(name)
    rest.ClearField("films")
    rest.films.extend(film for film in case.films if film.image.id not in image_ids)
    return rest
