"""The clinician has the last word on what the models say, and the models' answer is kept."""

import io
import random
import zipfile

import pydicom
import pytest
from films import notices
from hospital import faults, resources
from pypdf import PdfReader
from rpcs import rest, rpc

from orthoscope import client as sdk
from orthoscope.v1 import crossbite_pb2 as pb
from orthoscope.v1 import extraction_pb2, reasoning_pb2
from orthoscope.v1.findings_pb2 import Findings

PRESENT, ABSENT = pb.CROSSBITE_STATUS_PRESENT, pb.CROSSBITE_STATUS_ABSENT
CROWDED = Findings(upper_crowding_mm=10, lower_crowding_mm=10)
STATED = "Stated by the clinician (Dr Ng)."


@pytest.fixture(scope="module")
def key(server):
    return server.key("Dr Ng")


@pytest.fixture(scope="module")
def client(server, key):
    return server.client(key)


@pytest.fixture
def with_photos(client, bites):
    def make(*names, film=None):
        case = client.create_case(age=20, findings=CROWDED)
        if film:
            case = client.add_film(case.id, film, mm_per_px=0.15)
        for name in names:
            case = client.add_photo(case.id, bites[name])
        return case

    return make


def printed(client, case):
    pages = PdfReader(io.BytesIO(client.get_report(case.id).content)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def results(case):
    return list(case.films), list(case.assessed_photos), case.crossbite, case.model_crossbite


def test_a_missed_crossbite_is_put_right_and_all_else_follows(client, with_photos):
    before = with_photos("missed", "normal")
    assert before.crossbite.frontal.status == ABSENT
    photo_id = before.photos[0].id
    case = client.override(before, "frontal_crossbite", "present", image_id=photo_id, reason="52")
    found, [entry, other] = case.crossbite, case.assessed_photos
    assert (found.frontal.status, found.either.status) == (PRESENT, PRESENT)
    assert (found.crossbite_class, found.referral) == (
        pb.CROSSBITE_CLASS_FRONTAL,
        pb.REFERRAL_REFER,
    )
    assert [grade.index for grade in found.grades] == ["KIG", "IOTN"]
    assert not found.frontal.HasField("probability")
    assert not entry.assessment.HasField("activation_map")
    assert entry.model_assessment == before.assessed_photos[0].assessment
    assert (other, case.model_crossbite) == (before.assessed_photos[1], before.crossbite)
    text = printed(client, case)
    assert f"Frontal crossbite: seen. {STATED} 52." in text
    assert [words for words in ("not seen", "Blue marks", "starter model") if words in text] == []

    taken_back = client.override(case, "frontal_crossbite", None, image_id=photo_id)
    assert (results(taken_back), list(taken_back.overrides)) == (results(before), [])


def test_the_word_on_the_patient_outweighs_every_photo(client, with_photos):
    case = with_photos("crossbite")
    assert case.crossbite.referral == pb.REFERRAL_REFER
    assert "Blue marks" in printed(client, case)
    case = client.override(case, "frontal_crossbite", "absent")
    assert (case.crossbite.referral, case.crossbite.grades) == (pb.REFERRAL_NOT_ASSESSED, [])
    case = client.override(case, "lateral_crossbite", "absent")
    assert case.crossbite.referral == pb.REFERRAL_NO_CROSSBITE_SEEN
    text = printed(client, case)
    assert [
        words for words in ("Blue marks", "probability", "starter model") if words in text
    ] == []

    found = resources(client.get_fhir_bundle(case.id).content)
    by_code = {o["code"]["coding"][0]["code"]: o for o in found["Observation"]}
    frontal = by_code["crossbite:frontal"]
    assert frontal["valueCodeableConcept"]["text"] == "Not seen"
    assert (frontal["performer"], "device" in frontal) == ([{"display": "Dr Ng"}], False)
    assert STATED in found["DiagnosticReport"][0]["conclusion"]


def test_the_word_on_the_patient_outlasts_the_photos_and_outweighs_the_film(
    client, with_photos, film
):
    case = with_photos("normal", film=film)
    tip = next(point for point in case.films[0].analysis.landmarks if point.code == "U1")
    case = client.correct_film(case, case.films[0].image.id, {"L1": (tip.x_px + 20, tip.y_px)})
    assert case.crossbite.referral == pb.REFERRAL_REFER
    case = client.override(case, "frontal_crossbite", "absent")
    case = client.delete_image(case, case.photos[0].id)
    assert (case.crossbite.referral, case.crossbite.grades) == (pb.REFERRAL_NOT_ASSESSED, [])
    text = printed(client, case)
    assert f"Frontal crossbite: not seen. {STATED}" in text
    assert "The film and the clinician's finding disagree" in text
    assert len(resources(client.get_fhir_bundle(case.id).content)["DiagnosticReport"]) == 2


def test_a_posterior_crossbite_in_the_findings_is_the_lateral_finding(client, with_photos):
    findings = Findings(posterior_crossbite="POSTERIOR_CROSSBITE_ONE_SIDE")
    case = client.update_case(with_photos("normal"), findings=findings)
    assert case.crossbite.crossbite_class == pb.CROSSBITE_CLASS_LATERAL
    assert "One side, as recorded in the case's findings" in printed(client, case)
    with pytest.raises(sdk.InvalidRequestError, match="would disagree"):
        client.override(case, "lateral_crossbite", "absent")


def test_excluding_a_lateral_crossbite_takes_both_sides(client, key, server, with_photos):
    case = with_photos("side", "other side")
    overrides = [
        {"image_id": photo.id, "conclusion": conclusion, "value": value}
        for photo in case.photos
        for conclusion, value in (("view", "side_bite"), ("lateral_crossbite", "absent"))
    ]
    for some, status in ((overrides[:2], pb.CROSSBITE_STATUS_NOT_ASSESSED), (overrides, ABSENT)):
        edit = {"case_id": case.id, "base_revision": case.revision, "overrides": some}
        case = rpc(server.address, "UpdateCase", key, **edit)
        assert case.crossbite.lateral.status == status


@pytest.mark.parametrize(
    ("photo", "view", "refusal", "assessed"),
    [
        ("side", "frontal_bite", "", True),
        ("occlusal", "Frontal bite", "", True),
        ("crossbite", "side_bite", "", False),
        ("crossbite", "occlusal", "OCCLUSAL_VIEW", False),
        ("crossbite", "not_intraoral", "NOT_AN_INTRAORAL_PHOTO", False),
        ("crossbite", "unfit", "UNFIT", False),
    ],
)
def test_a_corrected_view_is_screened_as_that_view(
    client, with_photos, photo, view, refusal, assessed
):
    before = with_photos(photo)
    case = client.override(before, "view", view, image_id=before.photos[0].id)
    found = case.assessed_photos[0].assessment
    assert (found.refusal.code, found.view_clinician.name) == (refusal, "Dr Ng")
    assert found.frontal.HasField("probability") == assessed
    assert case.crossbite.assessed_photo_count == assessed != before.crossbite.assessed_photo_count
    assert STATED in printed(client, case)


def test_a_lifted_refusal_never_makes_the_model_sure(client, with_photos, film):
    case = client.add_photo(with_photos("teeth apart").id, film)
    for photo in case.photos:
        case = client.override(case, "view", "frontal_bite", image_id=photo.id)
    statuses = [entry.assessment.frontal.status for entry in case.assessed_photos]
    assert statuses == [pb.CROSSBITE_STATUS_UNSURE] * 2
    assert "SCREENED_DESPITE_FAULT" in notices(case.crossbite)


def test_the_diagnosis_and_the_plan_are_the_clinicians_in_every_output(
    client, with_photos, film, tmp_path
):
    before = with_photos(film=film)
    own, film_id = before.films[0].analysis, before.films[0].image.id
    assert (own.diagnosis.mandible, own.extraction.primary.teeth) == (2, [14, 24, 34, 44])
    reason = "=Chin <b>forward</b> &\nMüller"
    case = client.override(before, "mandible", "Prognathic", image_id=film_id, reason=reason)
    case = client.override(case, "extraction", [25, 15], image_id=film_id, reason="Both are filled")
    [stored] = case.films
    assert (stored.model_diagnosis, stored.model_extraction) == (own.diagnosis, own.extraction)
    assert stored.analysis.diagnosis.basis == reasoning_pb2.DIAGNOSIS_BASIS_CLINICIAN
    assert stored.analysis.extraction.basis == extraction_pb2.EXTRACTION_BASIS_CLINICIAN
    assert stored.analysis.extraction.primary.teeth == [15, 25]

    zipfile.ZipFile(io.BytesIO(client.get_dicom(case.id).content)).extractall(tmp_path)
    [report] = (file for file in tmp_path.rglob("*.dcm") if pydicom.dcmread(file).Modality == "SR")
    assert faults(report) == []
    texts = (e.value for e in pydicom.dcmread(report).iterall() if e.keyword == "TextValue")
    [fhir] = resources(client.get_fhir_bundle(case.id).content)["DiagnosticReport"]
    table = client.get_report(case.id, "csv").content.decode()
    for output in (printed(client, case), " ".join(texts), fhir["conclusion"], table):
        assert f"{STATED} =Chin <b>forward</b> & Müller." in output
        assert f"{STATED} Both are filled." in output
        assert ("prognathic" in output, "Extract 15, 25" in output) == (True, True)
        of_the_models = ("Mandible: normal", "likeliest", "premolars", "Alternate", "uideline")
        assert [words for words in of_the_models if words in output] == []


def test_a_confirmed_diagnosis_keeps_its_reasons_and_a_plan_can_be_left_open(
    client, with_photos, film
):
    case = with_photos(film=film)
    film_id = case.films[0].image.id
    case = client.override(case, "mandible", "normal", image_id=film_id)
    text = printed(client, client.override(case, "extraction", "undecided", image_id=film_id))
    assert f"Mandible: normal {STATED} Classifier: normal" in text
    assert f"Extraction plan (the clinician's) Undecided. {STATED}" in text
    assert "premolars" not in text


def test_an_override_is_an_ordinary_edit(client, server, key, with_photos):
    approved = client.approve_case(with_photos("missed"))
    stated = {"conclusion": "frontal_crossbite", "value": "present", "author_name": "Another"}
    edit = {"case_id": approved.id, "base_revision": approved.revision, "overrides": [stated]}
    assert rest(server.http(server.key(scopes=["read"])), "UpdateCase", **edit).status_code == 403
    answer = rest(server.http(key), "UpdateCase", **edit).json()
    assert (answer["revision"], "approval" in answer) == (approved.revision + 1, False)
    assert answer["overrides"][0]["author_name"] == "Dr Ng"
    with pytest.raises(sdk.ConflictError):
        client.override(approved, "frontal_crossbite", "absent")
    assert client.get_case(approved.id, approved.revision) == approved

    approved = client.approve_case(client.get_case(approved.id))
    assert client.analyze_case(approved.id) == approved


@pytest.mark.parametrize(
    ("of", "conclusion", "value", "reason", "cause"),
    [
        ("patient", "mandible", "normal", "", "Give image_id"),
        ("photo", "mandible", "normal", "", "of a photo is one of: view"),
        ("film", "mandible", "small", "", "retrognathic, normal, prognathic"),
        ("film", "extraction", "14-24", "", "FDI numbers"),
        ("film", "extraction", "19", "", "FDI numbers"),
        ("film", "extraction", ",", "", "FDI numbers"),
        ("film", "mandible", "normal", "x" * 501, "length of an override's reason"),
        ("photo", "frontal_crossbite", "present", "", "Correct the photo's view"),
        ("nothing", "view", "occlusal", "", "no such image"),
    ],
)
def test_what_cannot_be_meant_is_refused(
    client, with_photos, film, of, conclusion, value, reason, cause
):
    case = with_photos("occlusal", film=film if of == "film" else None)
    ids = {"film": case.films and case.films[0].image.id, "photo": case.photos[0].id}
    image_id = (ids | {"patient": "", "nothing": "0" * 32})[of]
    with pytest.raises((sdk.InvalidRequestError, sdk.NotFoundError), match=cause):
        client.override(case, conclusion, value, image_id=image_id, reason=reason)
    assert client.get_case(case.id) == case


def test_overrides_move_with_their_image(client, with_photos, film):
    source, target = with_photos("side", film=film), with_photos()
    film_id, photo_id = source.films[0].image.id, source.photos[0].id
    source = client.override(source, "view", "frontal_bite", image_id=photo_id)
    source = stated = client.override(source, "extraction", [], image_id=film_id)
    for image_id in (film_id, photo_id):
        target = client.move_image(source, image_id, to_case_id=target.id).case
        source = client.get_case(source.id)
    assert (list(source.overrides), source.HasField("model_crossbite")) == ([], False)
    assert [o.image_id for o in target.overrides] == [target.films[0].image.id, target.photos[0].id]
    assert target.films[0].analysis == stated.films[0].analysis
    assert (target.crossbite, target.model_crossbite) == (stated.crossbite, stated.model_crossbite)
    assert client.analyze_case(target.id) == target


@pytest.mark.parametrize("seed", range(2))
def test_whatever_is_edited_the_models_answers_are_those_of_a_case_without_overrides(
    client, with_photos, film, seed
):
    chance, said = random.Random(seed), {}
    case, plain = (with_photos("missed", film=film) for _ in range(2))
    film_id, photo_id = case.films[0].image.id, case.photos[0].id
    choices = [
        (film_id, "mandible", ["retrognathic", "normal", "prognathic"]),
        (film_id, "extraction", ["none", "15, 25", "undecided"]),
        (photo_id, "view", ["frontal_bite", "side_bite"]),
        (photo_id, "frontal_crossbite", ["present", "absent", "unsure"]),
        ("", "frontal_crossbite", ["present", "absent"]),
    ]
    edits = [
        lambda c, n: client.correct_film(c, c.films[0].image.id, {"B": (770 + 8 * n, 880)}),
        lambda c, n: client.update_case(c, findings=Findings(upper_crowding_mm=n)),
        lambda c, n: client.update_case(c, age=10 + n),
        lambda c, _: client.correct_film(c, c.films[0].image.id, retrace=True),
        lambda c, _: client.analyze_case(c.id),
    ]
    for _ in range(12):
        image_id, conclusion, values = chance.choice(choices)
        said[image_id, conclusion] = chance.choice([*values, None])
        case = client.override(case, conclusion, said[image_id, conclusion], image_id=image_id)
        edit, number = chance.choice(edits), chance.randrange(10)
        case, plain = edit(case, number), edit(plain, number)

        [stored], [entry], expected = case.films, case.assessed_photos, plain.films[0].analysis
        if label := said.get((film_id, "mandible")):
            assert reasoning_pb2.Mandible.Name(stored.analysis.diagnosis.mandible).endswith(
                label.upper()
            )
        assert expected.diagnosis == (
            stored.model_diagnosis if label else stored.analysis.diagnosis
        )
        has_plan = bool(said.get((film_id, "extraction")))
        assert stored.analysis.extraction.HasField("clinician") == has_plan
        assert expected.extraction == (
            stored.model_extraction if has_plan else stored.analysis.extraction
        )
        word = said.get(("", "frontal_crossbite")) or said.get((photo_id, "frontal_crossbite"))
        assert case.crossbite.frontal.HasField("clinician") == bool(word)
        assert pb.CrossbiteStatus.Name(case.crossbite.frontal.status).endswith((word or "").upper())
        assert plain.crossbite in (case.model_crossbite, case.crossbite)
        assert plain.assessed_photos[0].assessment in (entry.model_assessment, entry.assessment)
