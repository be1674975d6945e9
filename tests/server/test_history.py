"""A case's history says what each revision changed, and by how much."""

import pytest
from films import values

from orthoscope.v1.findings_pb2 import Findings


@pytest.fixture(scope="module")
def client(server):
    return server.client(server.key("Dr Ng"))


def changes(client, case, *kinds):
    """The latest revision's, in words."""
    [latest] = client.list_revisions(case.id, page_size=1).revisions
    return [found.text for found in latest.differences if found.kind in kinds or not kinds]


def place(case, code, right=0, down=0):
    [point] = (point for point in case.films[0].analysis.landmarks if point.code == code)
    return point.x_px + right, point.y_px + down


def test_points_and_what_follows_them(client, film):
    first = client.add_film(client.create_case().id, film)
    film_id = first.films[0].image.id
    case = client.correct_film(first, film_id, {"N": place(first, "N", 30, 40)})
    [moved, *followed] = client.list_revisions(case.id).revisions[0].differences
    assert (moved.text, moved.image_id) == ("N moved 50.0 pixels", film_id)
    assert not moved.HasField("distance_mm")
    then, now = (values(each.films[0].analysis)["ANB"] for each in (first, case))
    assert f"ANB: from {then:.1f}° to {now:.1f}°" in [found.text for found in followed]
    assert "IMPA" not in [found.code for found in followed]

    case = client.correct_film(case, film_id, mm_per_px=0.15)
    assert changes(client, case, "scale", "point") == ["Scale: 0.15 mm a pixel, as given"]
    case = client.correct_film(case, film_id, {"A": place(case, "A", 20)}, reset_landmarks=["N"])
    assert changes(client, case, "point") == [
        "N given back to the model, 7.5 mm away",
        "A moved 3.0 mm",
    ]
    case = client.correct_film(case, film_id, mm_per_px=0.16, checked=True)
    assert changes(client, case, "scale", "tracing") == [
        "Tracing marked as checked",
        "Scale: from 0.15 mm a pixel, as given to 0.16 mm a pixel, as given",
    ]


def test_outlines(client, film):
    case = client.add_film(client.create_case().id, film, mm_per_px=0.15)
    film_id, nodes = case.films[0].image.id, [(700, 400), (700, 440), (740, 480)]
    case = client.correct_film(case, film_id, outlines={"orbit": nodes})
    assert len(changes(client, case, "outline")) == 1
    reshaped = [nodes[0], (700, 420), nodes[1], (760, 480)]  # one node more, and one moved
    case = client.correct_film(case, film_id, outlines={"orbit": reshaped})
    assert changes(client, case, "outline") == ["Orbit: outline reshaped, by up to 3.0 mm"]
    case = client.correct_film(case, film_id, remove_outlines=["orbit"])
    assert changes(client, case) == ["Orbit: outline removed"]


def test_values_images_overrides_and_approvals(client, bites):
    case = client.create_case("chart-1", age=12, findings=Findings(upper_crowding_mm=4))
    assert changes(client, case) == ["Reference: chart-1", "Age: 12 years", "Upper crowding: 4 mm"]
    findings = Findings(
        lower_crowding_mm=0, left_molars="MOLAR_RELATION_HALF_CLASS_II", missing_teeth=[22, 12]
    )
    case = client.update_case(case, age=12.5, findings=findings)
    assert changes(client, case) == [
        "Age: from 12 years to 12.5 years",
        "Upper crowding removed (was 4 mm)",
        "Lower crowding: 0 mm",
        "Left molars: half class II",
        "Missing teeth: 12, 22",
    ]
    case = client.add_photo(case.id, bites["missed"], date="2024-03-14")
    assert changes(client, case, "image") == ["Photo of 2024-03-14 added"]
    case, photo_id = client.approve_case(case), case.photos[0].id
    assert changes(client, case) == ["Approved by Dr Ng"]
    case = client.override(case, "frontal_crossbite", "present", image_id=photo_id, reason="52")
    assert changes(client, case) == [
        "The approval by Dr Ng ended",
        "Frontal crossbite set to seen (52)",
        "Frontal crossbite: from not seen to seen",
        "The patient's frontal crossbite: from not seen to seen",
    ]
    case = client.update_image(case, photo_id, stage="before")
    assert changes(client, case) == ["Stage: before"]
    assert changes(client, client.delete_image(case, photo_id)) == ["Photo of 2024-03-14 removed"]


def test_pages_of_any_size_tell_the_same(client, film, bites):
    case = client.add_photo(client.add_film(client.create_case().id, film).id, bites["normal"])
    for step in range(4):
        moved = {"N": place(case, "N", 5 if step % 2 else -5)}  # back to a part that is stored
        case = client.correct_film(case, case.films[0].image.id, moved)
    whole, paged, token = client.list_revisions(case.id).revisions, [], ""
    while not paged or token:
        page = client.list_revisions(case.id, page_size=2, page_token=token)
        paged, token = [*paged, *page.revisions], page.next_page_token
    assert paged == list(whole)
    assert [revision.differences[0].distance_px for revision in whole[:4]] == [5] * 4
    assert not case.change.differences
