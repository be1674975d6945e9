"""From a patient's photos and film to their crossbite findings, stored in a case or not."""

from collections.abc import Iterable
from copy import deepcopy

from orthoscope.analysis.interfaces import CrossbiteService
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.crossbite_pb2 import (
    AssessPhotoRequest,
    CombinePhotosRequest,
    CrossbiteAssessment,
    PhotoAssessment,
    StatedCrossbites,
)
from orthoscope.v1.measurement_pb2 import Measurement


def assess_photo(
    service: CrossbiteService, image: bytes, stated: StatedCrossbites | None = None
) -> PhotoAssessment:
    return service.AssessPhoto(AssessPhotoRequest(image=image, stated=stated))


def overjet_of(analysis: Analysis) -> Measurement | None:
    """A copy of the one measurement of a film that the photos' result takes."""
    return next((deepcopy(m) for m in analysis.measurements if m.code == "Overjet"), None)


def combine_photos(
    service: CrossbiteService,
    photos: Iterable[PhotoAssessment],
    overjet: Measurement | None = None,
    stated: StatedCrossbites | None = None,
) -> CrossbiteAssessment:
    """One result for the patient whose photos these are."""
    return service.CombinePhotos(
        CombinePhotosRequest(photos=photos, overjet=overjet, stated=stated)
    )
