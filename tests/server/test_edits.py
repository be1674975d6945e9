"""A preview is what saving gives, and an approval is of what was shown."""

import random

import pytest
from films import values

from orthoscope import client as sdk
from orthoscope.v1.edits_pb2 import CaseEdits


@pytest.fixture
def client(server):
    return server.client()


@pytest.fixture
def case(client, film):
    return client.add_film(client.create_case("chart", age=14).id, film, mm_per_px=0.15)


def random_edits(case, rng):
    film = case.films[0]
    moved = [
        {"code": p.code, "x_px": p.x_px + rng.uniform(-9, 9), "y_px": p.y_px + rng.uniform(-9, 9)}
        for p in film.analysis.landmarks
        if rng.random() < 0.1 or (p.code in ("PPOcc", "L1") and rng.random() < 0.5)
    ]
    scale = rng.choice([{}, {}, {"mm_per_px": rng.uniform(0.14, 0.16)}, {"reset_scale": True}])
    label = rng.choice(["", "normal", "prognathic"])
    return CaseEdits(
        details={
            "findings": {"upper_crowding_mm": rng.randint(0, 12), "lower_crowding_mm": 5},
            "overrides": [{"image_id": film.image.id, "conclusion": "mandible", "value": label}],
        },
        images=[{"image_id": film.image.id, "age_years": rng.randint(8, 30)}],
        films=[{"film_id": film.image.id, "landmarks": moved, **scale}],
    )


def test_both_previews_give_what_saving_then_gives(client, case):
    rng, film_id, codes = random.Random(1), case.films[0].image.id, ["ANB", "Wits", "IMPA"]
    for _ in range(8):
        edits = random_edits(case, rng)
        preview = client.preview_edits(case, edits)
        quick = client.measure_edits(case, film_id, edits, codes)
        assert client.get_case(case.id) == case
        saved = client.edit_case(case, edits)
        before, case = case, client.get_case(case.id)
        assert case.revision == before.revision + 1
        assert preview.digest == saved.digest == client.view_case(case.id).digest
        assert preview.case.films == case.films
        stored = case.films[0].analysis
        assert values(quick) == {c: v for c, v in values(stored).items() if c in codes}
        points = [*before.films[0].analysis.landmarks, *quick.landmarks]
        assert {p.code: p for p in points} == {p.code: p for p in stored.landmarks}


def test_edits_are_saved_together_or_not_at_all(client, case):
    film_id = case.films[0].image.id
    edits = CaseEdits(details={"reference": "new"}, films=[{"film_id": film_id, "mm_per_px": -1}])
    with pytest.raises(sdk.InvalidRequestError):
        client.edit_case(case, edits)
    with pytest.raises(sdk.InvalidRequestError, match="twice"):
        client.edit_case(case, CaseEdits(films=[{"film_id": film_id}] * 2))
    assert client.get_case(case.id) == case


def test_edits_that_change_nothing_keep_the_approval(client, case):
    case = client.approve_case(case)
    saved = client.edit_case(case, CaseEdits(details={"reference": "chart"}))
    assert (saved.case.approval, client.get_case(case.id)) == (case.approval, case)


def test_an_approval_is_refused_unless_the_case_is_as_it_was_shown(client, case):
    edits = CaseEdits(details={"findings": {"upper_crowding_mm": 6}})
    shown = client.preview_edits(case, edits).digest
    with pytest.raises(sdk.ConflictError, match="not as it was shown"):
        client.approve_case(case, seen_digest=shown)  # the edits were never saved
    saved = client.edit_case(case, edits).case
    assert client.approve_case(saved, seen_digest=shown).HasField("approval")


def test_an_answer_leaves_out_the_films_that_did_not_change(client, case, film):
    case = client.add_film(case.id, film + b"\0", mm_per_px=0.15)
    first, second = (one.image.id for one in case.films)
    saved = client.edit_case(case, CaseEdits(films=[{"film_id": second, "checked": True}]))
    assert [one.image.id for one in saved.case.films] == [second]
    assert (saved.unchanged_image_ids, len(saved.images)) == ([first], 2)


def test_previews_are_audited_but_not_each_one_and_polling_is_not(client, case):
    for _ in range(5):
        client.preview_edits(case, CaseEdits(details={"reference": "new"}))
        assert client.get_latest_revision(case.id).revision == case.revision
    actions = [event.action for event in client.list_audit_events(case.id).events]
    assert actions.count("PreviewEdits") in (1, 2)  # a minute may have ended meanwhile
    assert "GetLatestRevision" not in actions


def test_an_outline_drawn_before_a_move_follows_as_if_it_had_been_saved_first(client, case):
    film = {"film_id": case.films[0].image.id}
    at = {p.code: (p.x_px, p.y_px) for p in case.films[0].analysis.landmarks}
    x_px, y_px = zip(*(at[code] for code in ("Ar", "R", "Go", "Me", "Pog")), strict=True)
    draw = {"outlines": [{"code": "mandible", "x_px": x_px, "y_px": y_px}]}
    was = {"code": "Go", "x_px": at["Go"][0], "y_px": at["Go"][1]}
    move = {"landmarks": [was | {"x_px": was["x_px"] - 20}]}

    def at_once(*codes):
        drawn_with = [{"code": code, "landmarks": [was]} for code in codes]
        edits = CaseEdits(films=[film | draw | move | {"drawn_with": drawn_with}])
        return client.preview_edits(case, edits).case.films[0].corrections.outlines[0]

    for codes in (["maxilla"], ["mandible", "mandible"]):
        with pytest.raises(sdk.InvalidRequestError, match="drawn_with"):
            at_once(*codes)
    as_given, followed = at_once(), at_once("mandible")
    for step in (draw, move):
        case = client.edit_case(case, CaseEdits(films=[film | step])).case
    assert (followed, as_given.x_px) == (case.films[0].corrections.outlines[0], list(x_px))
    assert followed != as_given
