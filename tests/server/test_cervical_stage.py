"""A clinician's cervical stage belongs to one film of a case."""

import pytest

from orthoscope import client as sdk


def stages(case):
    return [film.analysis.growth.cervical_stage for film in case.films]


def test_a_stage_stays_with_its_film_until_it_is_withdrawn(server, film):
    client = server.client()
    case = client.add_film(client.create_case("chart", age=12).id, film)
    film_id = case.films[0].image.id
    case = client.correct_film(case, film_id, cervical_stage=3)
    latest = client.list_revisions(case.id).revisions[0]
    assert [difference.text for difference in latest.differences] == ["Cervical stage: 3"]

    with pytest.raises(sdk.InvalidRequestError, match="from 1 to 6"):
        client.correct_film(case, film_id, cervical_stage=7)
    case = client.correct_film(case, film_id, retrace=True, mm_per_px=0.15)
    assert stages(client.get_case(case.id)) == [3]
    assert stages(client.correct_film(case, film_id, cervical_stage=0)) == [0]
