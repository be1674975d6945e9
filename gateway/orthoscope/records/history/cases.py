"""How two revisions of a case differ. Any part that they share may be left out of both."""

from collections.abc import Iterable, Iterator

from orthoscope.analysis.overrides.conclusions import CONCLUSIONS, in_words
from orthoscope.analysis.report import crossbite
from orthoscope.records.history import films
from orthoscope.records.history.wording import changed, changed_fields
from orthoscope.records.images import images_of
from orthoscope.v1.cases_pb2 import Case, Image
from orthoscope.v1.crossbite_pb2 import CrossbiteAssessment, PhotoAssessment
from orthoscope.v1.history_pb2 import Difference
from orthoscope.v1.overrides_pb2 import Override


def differences(old: Case, new: Case) -> Iterator[Difference]:
    yield from _approval(old, new)
    yield from changed_fields("reference", old, new, "reference")
    yield from changed_fields("patient", old.patient, new.patient)
    yield from changed_fields("norm_set", old, new, "norm_set")
    yield from changed_fields("finding", old.findings, new.findings)
    yield from _images(old, new)
    yield from _overrides(old, new)
    earlier_films = {film.image.id: film for film in old.films}
    for film in new.films:
        if earlier := earlier_films.get(film.image.id):
            yield from _of(film.image.id, films.differences(earlier, film))
    earlier_photos = {entry.image_id: entry.assessment for entry in old.assessed_photos}
    for entry in new.assessed_photos:
        if assessment := earlier_photos.get(entry.image_id):
            yield from _of(entry.image_id, _photo(assessment, entry.assessment))
    if new.HasField("crossbite"):
        yield from _crossbites(old.crossbite, new.crossbite, "The patient's {}")


def _of(image_id: str, found: Iterable[Difference]) -> Iterator[Difference]:
    for difference in found:
        difference.image_id = image_id
        yield difference


def _approval(old: Case, new: Case) -> Iterator[Difference]:
    if old.approval != new.approval:
        before, after = old.approval.approver_name, new.approval.approver_name
        words = f"Approved by {after}" if after else f"The approval by {before} ended"
        yield Difference(kind="approval", before=before, after=after, text=words)


def _images(old: Case, new: Case) -> Iterator[Difference]:
    before, after = ({image.id: image for image in images_of(case)} for case in (old, new))
    film_ids = {film.image.id for film in (*old.films, *new.films)}
    for image_id, image in (before | after).items():
        if image_id in before and image_id in after:
            yield from _of(image_id, _details(before[image_id], image))
            continue
        kind = "film" if image_id in film_ids else "photo"
        named = f"{kind.capitalize()} of {image.date}" if image.date else kind.capitalize()
        difference = Difference(kind="image", code=kind, image_id=image_id)
        if image_id in after:
            difference.after, difference.text = named, f"{named} added"
        else:
            difference.before, difference.text = named, f"{named} removed"
        yield difference


def _details(old: Image, new: Image) -> Iterator[Difference]:
    # An earlier store kept no header, and its date is read from the file at the next change.
    was_unread = not old.HasField("header") and new.date == new.header.date
    codes = ("age_years", "stage") if was_unread else ("date", "age_years", "stage")
    yield from changed_fields("image_detail", old, new, *codes)
    reasons = old.overruling.reason, new.overruling.reason
    yield from changed("image_detail", "overruling", "Why it is this patient's", *reasons)


def _overrides(old: Case, new: Case) -> Iterator[Difference]:
    before, after = ({(o.image_id, o.conclusion): o for o in c.overrides} for c in (old, new))
    gone = {image.id for image in images_of(old)} - {image.id for image in images_of(new)}
    for key in before | after:
        then, now = before.get(key), after.get(key)
        if then == now or key[0] in gone:
            continue
        image_id, code = key
        name = CONCLUSIONS[code].name
        if now:
            words = f"{name} set to {_said(now)}" + (f", from {_said(then)}" if then else "")
        else:
            words = f"{name}: the clinician's word is withdrawn (was {_said(then)})"
        yield Difference(
            kind="override",
            code=code,
            image_id=image_id,
            before=_said(then),
            after=_said(now),
            text=words,
        )


def _said(override: Override | None) -> str:
    if override is None:
        return ""
    return in_words(override) + (f" ({override.reason})" if override.reason else "")


def _photo(old: PhotoAssessment, new: PhotoAssessment) -> Iterator[Difference]:
    yield from changed("conclusion", "view", "View", crossbite.view(old), crossbite.view(new))
    yield from _crossbites(old, new, "{}")


def _crossbites(
    old: PhotoAssessment | CrossbiteAssessment,
    new: PhotoAssessment | CrossbiteAssessment,
    phrase: str,
) -> Iterator[Difference]:
    for code, then, now in (
        ("frontal_crossbite", old.frontal, new.frontal),
        ("lateral_crossbite", old.lateral, new.lateral),
    ):
        words = crossbite.status(then), crossbite.status(now)
        name = phrase.format(CONCLUSIONS[code].name).capitalize()
        yield from changed("conclusion", code, name, *words)
