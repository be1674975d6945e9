"""A language model's explanation of a stored case, which alone never makes a revision."""

from collections.abc import Callable
from copy import deepcopy

from orthoscope.analysis.overrides import films as overrides
from orthoscope.analysis.overrides.films import OF_THE_LANGUAGE_MODEL, own_diagnosis
from orthoscope.v1.cases_pb2 import Case, CaseFilm
from orthoscope.v1.reasoning_pb2 import Diagnosis

_FAILED = "LANGUAGE_MODEL_FAILED"


def asked(stored: Case, measure: Callable[[Case, CaseFilm], None]) -> Case:
    """A copy in which `measure` has been applied to each film that has no explanation."""
    fresh = deepcopy(stored)
    for film in fresh.films:
        own = own_diagnosis(film)
        if own.mandible and not _text(own) and overrides.shows_explanation(fresh, film):
            measure(fresh, film)
            if any(notice.code == _FAILED for notice in own_diagnosis(film).notices):
                break  # it may have used most of the request's time
    return fresh


def is_awaited(film: CaseFilm) -> bool:
    notices = own_diagnosis(film).notices
    return any(notice.code == "LANGUAGE_MODEL_NOT_ASKED" for notice in notices)


def relabels(stored: Case, fresh: Case) -> bool:
    """Whether the only news is that of a model that leads, for a case that nobody has approved."""
    return _unexplained(stored) == _unexplained(fresh) and needs_revision(stored, fresh)


def needs_revision(stored: Case, fresh: Case) -> bool:
    """Whether analysing a case again has changed more than who explains it."""
    if _unexplained(stored) != _unexplained(fresh):
        return True
    if stored.HasField("approval"):
        return False
    # A model that leads gave another label, or stored text no longer passes the checks.
    return any(
        old.mandible != new.mandible or (_text(old) and _text(old) != _text(new))
        for old, new in _diagnoses(stored, fresh)
    )


def with_explanations(stored: Case, fresh: Case) -> Case:
    """The stored case, with each of `fresh`'s explanations that is of the stored diagnosis."""
    shown = deepcopy(stored)
    for old, new in _diagnoses(shown, fresh):
        if old.mandible == new.mandible and _classified(old) == _classified(new) and not _text(old):
            old.CopyFrom(new)
    for film in shown.films:
        overrides.apply(shown, film)
    return shown


def _diagnoses(stored: Case, fresh: Case) -> list[tuple[Diagnosis, Diagnosis]]:
    return [
        (own_diagnosis(old), own_diagnosis(new))
        for old, new in zip(stored.films, fresh.films, strict=True)
        if own_diagnosis(old).ListFields()
    ]


def _text(diagnosis: Diagnosis) -> list[str]:
    return [step.text for step in diagnosis.language_model.steps if step.text]


def _unexplained(case: Case) -> Case:
    bare = deepcopy(case)
    for film in bare.films:
        overrides.lift(film)
        if film.analysis.HasField("diagnosis"):
            film.analysis.diagnosis.CopyFrom(_classified(film.analysis.diagnosis))
    return bare


def _classified(diagnosis: Diagnosis) -> Diagnosis:
    """What is left without anything that depends on a language model."""
    bare = deepcopy(diagnosis)
    for name in ("language_model", "basis", "notices"):
        bare.ClearField(name)
    bare.notices.extend(n for n in diagnosis.notices if n.code not in OF_THE_LANGUAGE_MODEL)
    bare.mandible = diagnosis.classifier.mandible
    return bare
