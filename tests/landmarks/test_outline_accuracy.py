"""The shipped outline network on validation films. benchmarks/outlines.py has the full figures."""

import numpy as np
import outlined
import pytest

from orthoscope.core.outlines import OUTLINES
from orthoscope.training.landmarks.dataset import read_cases
from orthoscope.v1.tracing_pb2 import REVIEW_REASON_OFF_OUTLINE


@pytest.fixture(scope="module")
def films(data):
    cases = [case for case in read_cases(data / "cephalograms") if case.split == "valid"]
    return [(case, outlined.outlined(case.film().unscaled())) for case in cases]


def means(rows):
    return {code: np.mean([row[code] for row in rows if code in row]) for code in rows[0]}


def test_the_clinicians_points_lie_on_outlines_that_never_saw_them(films):
    distances = means([outlined.mm_to_outlines(*film) for film in films])
    assert distances.keys() == set(outlined.ON_OUTLINES)
    assert max(distances.values()) <= 1.0


def test_hidden_landmarks_are_carried(films):
    assert np.mean(list(means([outlined.mm_to_nodes(*film) for film in films]).values())) <= 1.8


def test_the_skull_bases_angle_is_that_of_the_growth_tracings(films):
    angles = [outlined.saddle_angle(found.places) for _, found in films]
    assert np.mean(angles) == pytest.approx(130.3, abs=3)
    assert np.std(angles) == pytest.approx(4.5, rel=1 / 3)


def test_nearly_every_outline_is_given_and_few_landmarks_are_disputed(films):
    assert np.mean([len(found.drawn()) for _, found in films]) > len(OUTLINES) - 0.5
    reasons = [point.review_reason for _, found in films for point in found.response.landmarks]
    assert reasons.count(REVIEW_REASON_OFF_OUTLINE) < len(films) / 4


@pytest.mark.parametrize("copy", outlined.COPIES)
def test_copies_have_the_same_outlines(films, copy):
    for case, found in films[::28]:
        distances = outlined.px_between_copies(case.film().unscaled(), found, copy)
        assert max(distances.values()) * case.scoring_scale <= 0.5


def test_go_on_the_airways_wall_is_disputed_on_harsh_copies(films):
    for case, plain in films[::14]:
        found = outlined.outlined(outlined.harsh(case.film().unscaled()))
        assert found.disputes({"Go": outlined.go_on_airway(case, plain)}) == {"Go"}
