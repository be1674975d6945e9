"""Exercises through the API: what a student may see, and the figures."""

import csv
import io

import numpy as np
import pytest
from films import dicom, notices
from PIL import Image, ImageDraw
from rpcs import rest
from scipy.stats import ttest_rel
from sqlalchemy import text

from orthoscope import client as sdk
from orthoscope.v1 import teaching_pb2 as pb
from orthoscope.v1.routes import METHODS, route_of
from orthoscope.v1.tracing_pb2 import ORIGIN_PLACED, Landmark


@pytest.fixture
def approved(client, case):
    """The instructor has moved every point 1 mm down."""
    moved = {p.code: (p.x_px, p.y_px + 10) for p in case.films[0].analysis.landmarks[:29]}
    return client.approve_case(client.correct_film(case, case.films[0].image.id, moved))


@pytest.fixture
def exercise(client, approved):
    return client.create_exercise(approved.id, "Film A", "Year 5")


@pytest.fixture
def student(server, client):
    return lambda name="Student": server.key(name, client.caller().tenant, ["learn"])


def off_by(case, mm):
    return {p.code: (p.x_px + 10 * mm, p.y_px) for p in case.films[0].analysis.landmarks[:29]}


def finish(learner, exercise, case, alone=3, helped=1):
    attempt = learner.submit_tracing(exercise, off_by(case, alone))
    return learner.submit_tracing(attempt.exercise, off_by(case, helped))


def test_a_students_key_cannot_fetch_the_answers(server, approved, exercise, student, film):
    key, other, image = student(), student(), approved.films[0].image.id
    first = server.client(other).submit_tracing(exercise, off_by(approved, 3))
    server.client(other).submit_tracing(first.exercise, off_by(approved, 0))
    known = {
        "case_id": approved.id,
        "record_id": approved.record.id,
        "film_id": image,
        "image_id": image,
        "exercise_id": exercise.id,
        "upload_id": "0",
        "machine_id": "0123456789abcdef",
    }
    known |= {"image": film.read_bytes(), "course": "Year 5", "stage": "STAGE_ASSISTED"}

    def all_it_can_get():
        answered = {}
        with server.http(key) as http:
            for name, method in METHODS.items():
                fields = {k: v for k, v in known.items() if k in method.input_type.fields_by_name}
                if name == "UpdateImage":
                    del fields["stage"]  # an exercise's, and not one of treatment
                response = rest(http, name, **fields)
                assert (response.status_code == 403) == (
                    route_of(method).scope not in ("", "learn")
                )
                answered[name] = response.content
        return b"".join(answered.values())

    model, instructor = (
        str(p.y_px).encode()
        for p in (approved.films[0].detection.landmarks[0], approved.films[0].analysis.landmarks[0])
    )
    assert b"x_px" not in all_it_can_get()
    mine = {code: (5 + i, 5) for i, code in enumerate(exercise.landmark_codes)}
    attempt = server.client(key).submit_tracing(exercise, mine)
    assert [secret in all_it_can_get() for secret in (model, instructor)] == [True, False]
    server.client(key).submit_tracing(attempt.exercise, mine)
    assert instructor in all_it_can_get()


def test_the_command_makes_no_students_key_that_could(cli, server):
    create = ("keys", "create", "S", "--data-dir", server.folder / "data", "--scope")
    assert [cli(*create, scopes)[0] for scopes in ("learn,analyze", "learn")] == [2, 0]
    assert list(server.client(cli(*create, "teach")[1]).caller().scopes) == ["teach", "learn"]


def test_a_tracing_is_whole_and_final(server, approved, exercise, student):
    learner = server.client(student())
    with pytest.raises(sdk.InvalidRequestError, match="just these points"):
        learner.submit_tracing(exercise, {"S": (1, 1)})
    attempt = learner.submit_tracing(exercise, off_by(approved, 3))
    assert learner.submit_tracing(exercise, off_by(approved, 3)) == attempt
    with pytest.raises(sdk.ConflictError, match="already submitted"):
        learner.submit_tracing(exercise, attempt.detected)
    assert learner.list_exercises().exercises[0].stage == pb.STAGE_ASSISTED


def test_the_figures_of_a_class(server, client, approved, exercise, student):
    errors = [(5, 2.2), (2.8, 1), (3.5, 3.5), (8, 0)]
    for number, (alone, helped) in enumerate(errors):
        finish(server.client(student(f"Student {number}")), exercise, approved, alone, helped)
    finish(client, exercise, approved, 40, 40)  # the instructor
    server.client(student()).submit_tracing(exercise, off_by(approved, 50))  # unfinished
    results = client.get_course_results("Year 5")
    overall, (alone, helped) = results.overall, np.transpose(errors)
    assert (results.students, len(results.by_landmark), list(results.notices)) == (4, 29, [])
    assert [overall.model.mre_mm, overall.unaided.mre_mm] == pytest.approx([1, alone.mean()])
    assert (overall.unaided.sdr, overall.assisted.sdr) == ([0, 0, 25, 50], [50, 75, 75, 100])
    assert (overall.changed, overall.improved, overall.took_model_point) == (87, 87, 0)
    assert [row.assisted.mre_mm for row in results.by_student] == pytest.approx(helped)
    assert (results.tests[0].t, results.tests[0].p) == pytest.approx(
        tuple(ttest_rel(helped, alone))
    )
    assert [row.unaided for row in results.classification] == [100] * 9  # a shift changes no class
    assert not client.get_course_results("Year 4").attempts


def test_an_exercise_needs_an_approved_scaled_tracing(server, client, case, student):
    with pytest.raises(sdk.InvalidRequestError, match="approve"):
        client.create_exercise(case.id, "A", "")
    client.approve_case(case)
    exercise = client.create_exercise(case.id, "A", "", landmark_codes=["S", "N", "B"])
    assert client.create_exercise(case.id, "A", "", landmark_codes=["S", "N", "B"]) == exercise
    attempt = client.submit_tracing(exercise, {"S": (1, 1), "N": (9, 1), "B": (1, 9)})
    results = client.submit_tracing(attempt.exercise, attempt.detected).results
    assert "left 100% of the model's points" in notices(results)["REFERENCE_FROM_MODEL"]
    assert [(row.name, row.assisted) for row in results.classification] == [
        ("ISBI_SNB", 100),
        ("mean", 100),
    ]
    client.delete_case(case.id)
    assert not client.list_exercises().exercises


def test_students_get_neither_header_nor_burnt_in_name(server, client, student, film):
    image = Image.open(film).convert("L")
    ImageDraw.Draw(image).rectangle((20, 20, 700, 120), 255)
    case = client.add_film(
        client.create_case().id, dicom(np.asarray(image), PatientName="Secret"), mm_per_px=0.1
    )
    exercise = client.create_exercise(client.approve_case(case).id, "A", "")
    given = server.client(student()).get_exercise_image(exercise.id).content
    shown = np.asarray(Image.open(io.BytesIO(given))).astype(int)
    assert (b"Secret" in given, shown[20:120, 20:700].max()) == (False, 0)
    whole = Image.open(io.BytesIO(client.get_preview(case.id, case.films[0].image.id).content))
    assert np.asarray(whole)[20:120, 20:700].min() > 200
    for p in case.films[0].analysis.landmarks:
        near = np.s_[int(p.y_px) - 60 : int(p.y_px) + 60, int(p.x_px) - 60 : int(p.x_px) + 60]
        assert np.abs(shown[near] - np.asarray(whole)[near]).max() == 0, p.code


def test_the_model_is_scored_only_on_points_that_were_moved(server, client, case, student):
    film = case.films[0]
    placed = [
        Landmark(
            code=p.code, x_px=p.x_px, y_px=p.y_px + 20 * (p.code in "SNB"), origin=ORIGIN_PLACED
        )
        for p in film.analysis.landmarks[:29]
    ]
    case = client.approve_case(client.correct_film(case, film.image.id, placed))
    finish(server.client(student()), client.create_exercise(case.id, "A", ""), case)
    results = client.get_course_results("")
    assert {row.name for row in results.by_landmark if row.HasField("model")} == set("SNB")
    assert results.overall.model.mre_mm == pytest.approx(2)
    assert results.moved_points.model == results.overall.model
    assert [row.name for row in results.classification if row.HasField("model")] == ["ISBI_SNB"]
    assert "left 90% of the model's points" in notices(results)["REFERENCE_FROM_MODEL"]


def test_a_student_who_could_know_the_answers_is_pointed_out(
    server, client, approved, exercise, student
):
    honest, twice, again = (server.client(student(name)) for name in "ABC")
    reader = server.client(server.key("D", client.caller().tenant, ["learn", "read"]))
    finish(twice, client.create_exercise(approved.id, "The same film", "Year 4"), approved)
    finish(again, exercise, approved, 9)
    client.delete_attempt(exercise.id, again.caller().id)
    assert again.get_attempt(exercise.id).exercise.stage == pb.STAGE_UNAIDED
    assert not client.get_course_results("Year 5").by_attempt
    for learner in (honest, twice, again, reader):
        finish(learner, exercise, approved)
    results = client.get_course_results("Year 5")
    assert [row.could_know_answers for row in results.by_attempt] == [False, True, True, True]
    assert "In 3 of these attempts" in notices(results)["ANSWERS_WITHIN_REACH"]


@pytest.mark.parametrize("what", ["film", "case", "patient"])
def test_deleting_leaves_the_scores_and_nothing_of_the_patient(
    server, client, approved, exercise, student, what
):
    learner, late = server.client(student()), server.client(student())
    before = finish(learner, exercise, approved)
    late.submit_tracing(exercise, off_by(approved, 2))
    [listed] = client.list_patient_exercises(approved.record.id).exercises
    assert (listed.finished, listed.half_done) == (1, 1)
    table = client.export_course_results("Year 5", by_point=True)
    {
        "film": lambda: client.delete_image(approved, approved.films[0].image.id),
        "case": lambda: client.delete_case(approved.id),
        "patient": lambda: client.delete_patient(approved.record.id),
    }[what]()

    after = learner.get_attempt(exercise.id)
    assert (after.results, after.exercise.film_deleted) == (before.results, True)
    assert client.export_course_results("Year 5", by_point=True) == table
    with pytest.raises(sdk.NotFoundError, match="deleted"):
        learner.get_exercise_image(exercise.id)
    with pytest.raises(sdk.ConflictError, match="deleted"):
        late.submit_tracing(exercise, off_by(approved, 1))
    query = "SELECT * FROM exercises JOIN attempts ON exercise_id = id WHERE id = :id"
    with server.database() as database, database.reading() as connection:
        [row] = connection.execute(text(query), {"id": exercise.id}).all()
    kinds = pb.AnsweredExercise, pb.Attempt
    documents = [cell for cell in row if isinstance(cell, bytes)]
    stored = str([row, *(kind.FromString(d) for kind, d in zip(kinds, documents, strict=True))])
    traces = "_px", "_classes", approved.id, approved.films[0].image.id
    assert [trace for trace in traces if trace in stored] == []
    client.delete_exercise(exercise.id)


def test_an_exercise_follows_its_film_to_another_case(server, client, approved, exercise, student):
    learner = server.client(student())
    picture = learner.get_exercise_image(exercise.id)
    client.move_image(approved, approved.films[0].image.id)
    client.delete_patient(approved.record.id)
    assert learner.get_exercise_image(exercise.id) == picture


def test_the_table_keeps_peoples_text_as_text(server, client, approved, student):
    exercise = client.create_exercise(approved.id, '+A, "B"', "@Year")
    finish(server.client(student("=1+1 Özdemir")), exercise, approved, 3, 1)
    finish(client, exercise, approved)

    def rows(**options):
        content = client.export_course_results("@year", **options).content
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    [row] = rows()
    assert [row[name] for name in ("course", "exercise", "student")] == [
        "'@Year",
        '\'+A, "B"',
        "'=1+1 Özdemir",
    ]
    errors = [float(row[f"{group}_mre_mm"]) for group in ("model", "unaided", "assisted")]
    assert errors == [1, 3, 1]
    assert [float(row["unaided_mm"]) for row in rows(by_point=True)] == [3] * 29
