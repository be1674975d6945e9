"""A case as an editor is given it."""

import hashlib
from copy import deepcopy

from orthoscope.records import ownership
from orthoscope.records.images import age_of, film_of, images_of
from orthoscope.v1.cases_pb2 import Case
from orthoscope.v1.edits_pb2 import CaseView
from orthoscope.v1.identity_pb2 import PatientRecord
from orthoscope.v1.patients_pb2 import TimelineImage


def timeline_images(case: Case) -> list[TimelineImage]:
    listed = []
    for image in images_of(case):
        years, source = age_of(case, image)
        listed.append(
            TimelineImage(
                case_id=case.id,
                image=image,
                is_film=film_of(case, image.id) is not None,
                age_years=years,
                age_source=source,
                differences=ownership.unexplained_differences(image, case.record),
            )
        )
    return listed


def digest_of(case: Case) -> str:
    """Equal for two cases that say the same of the same patient, whenever each was saved."""
    said = deepcopy(case)
    for name in ("revision", "change", "approval", "status"):
        said.ClearField(name)
    for override in said.overrides:
        override.ClearField("time")
    record = case.record
    said.record.CopyFrom(
        PatientRecord(id=record.id, identity=record.identity, population=record.population)
    )
    return hashlib.sha256(said.SerializeToString(deterministic=True)).hexdigest()


def view_of(case: Case, base: Case | None = None) -> CaseView:
    """It leaves out the results of each image that are as they were in `base`."""
    view = CaseView(case=case, digest=digest_of(case), images=timeline_images(case))
    if base is None:
        return view
    view.case.ClearField("films")
    view.case.ClearField("assessed_photos")
    for film in case.films:
        if film == film_of(base, film.image.id):
            view.unchanged_image_ids.append(film.image.id)
        else:
            view.case.films.append(film)
    assessed = {photo.image_id: photo for photo in base.assessed_photos}
    for photo in case.assessed_photos:
        if photo == assessed.get(photo.image_id):
            view.unchanged_image_ids.append(photo.image_id)
        else:
            view.case.assessed_photos.append(photo)
    return view
