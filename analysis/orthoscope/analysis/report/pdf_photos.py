"""The printed report's part on photos: the patient's result, then the photos under their maps."""

from collections.abc import Callable

from reportlab.lib.units import mm
from reportlab.platypus import Flowable, Paragraph, Table

from orthoscope.analysis.overrides import crossbites
from orthoscope.analysis.report import crossbite, decisions
from orthoscope.analysis.report.pdf_page import SMALL, WIDTH, markup, section
from orthoscope.analysis.report.pdf_parts import Jpeg
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.crossbite_pb2 import CROSSBITE_STATUS_NOT_ASSESSED, PhotoAssessment

ACROSS, MAX_PHOTOS = 3, 9
CELL = WIDTH / ACROSS - 3 * mm

ReadPhoto = Callable[[pb.Image], bytes | None]


def photos_part(case: pb.Case, read: ReadPhoto | None) -> list[Flowable]:
    """Without `read` it has words alone."""
    if not (case.photos or case.HasField("crossbite")):
        return []
    part = _findings(case)
    # A clinician's word on the patient replaces whatever a photo's map or finding says.
    shows_findings = not _is_overruled(case)
    rests_on_models = not crossbite.is_stated(case.crossbite) or any(
        found.HasField("probability") for found in (case.crossbite.frontal, case.crossbite.lateral)
    )
    images = {photo.id: photo for photo in case.photos}
    cells, has_map = [], False
    for entry in sorted(case.assessed_photos, key=_tells_little)[:MAX_PHOTOS]:
        if read and (image := read(images[entry.image_id])):
            mapped = entry.assessment if shows_findings and rests_on_models else PhotoAssessment()
            has_map |= mapped.HasField("activation_map")
            picture = crossbite.draw_map(mapped, image, 360)
            caption = Paragraph(markup(crossbite.caption(entry.assessment, shows_findings)), SMALL)
            cells.append([Jpeg(picture, CELL * picture.width / max(picture.size)), caption])
    if has_map:
        part.notes.append(crossbite.MAP_LEGEND)
    rows = [cells[i : i + ACROSS] for i in range(0, len(cells), ACROSS)]
    style = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]
    grid = [Table([row], WIDTH / ACROSS, style=style, hAlign="LEFT") for row in rows]
    return [*section(part), *grid]


def _findings(case: pb.Case) -> decisions.Section:
    found, is_stated = case.crossbite, crossbite.is_stated(case.crossbite)
    title = "Crossbite" if is_stated else "Crossbite, from the photos"
    part = decisions.Section(title, has_typed_text=is_stated)
    part.notes = [gap.message for gap in case.missing]
    if case.HasField("crossbite"):
        part.entries = [(f"{label}:", words) for label, words in crossbite.patient_facts(found)]
        part.notes = [notice.message for notice in found.notices]
    if found.models:
        part.notes.append(f"Models: {crossbite.models(found)}.")
    return part


def _is_overruled(case: pb.Case) -> bool:
    """Whether a clinician's finding for the patient differs from what some photo shows."""
    stated = crossbites.of_patient(case)
    return stated is not None and any(
        said.status and shown.status not in (said.status, CROSSBITE_STATUS_NOT_ASSESSED)
        for entry in case.assessed_photos
        for said, shown in (
            (stated.frontal, entry.assessment.frontal),
            (stated.lateral, entry.assessment.lateral),
        )
    )


def _tells_little(entry: pb.AssessedPhoto) -> bool:
    return not (entry.assessment.HasField("activation_map") or entry.HasField("model_assessment"))
