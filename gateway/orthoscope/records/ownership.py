"""Keeping each image under the patient whom its header names.

Agreement does not carry over: "Doe, J" agrees with both Jane and John. So a record lists the
headers that it has accepted, and a new one must agree with each of them. Its identity is what was
stated, filled in from those headers, so what an image taught goes when the image does.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from orthoscope.core.errors import AnotherPatientError
from orthoscope.core.identity import complete, differences, has_name, real_id, same_issuer
from orthoscope.core.limits import Range
from orthoscope.core.serving.calls import current_call
from orthoscope.records.images import images_of
from orthoscope.records.store.database import now
from orthoscope.v1.cases_pb2 import Case, Image
from orthoscope.v1.common_pb2 import SEX_UNSPECIFIED, Sex
from orthoscope.v1.identity_pb2 import Identity, Overruling, PatientRecord

MAX_IDENTITIES = 100  # of a patient's headers, and of their aliases

_REASON = Range("The length of overrule_reason", 0, 500)
_IDENTITIES = Range("The number of ways in which a patient is named", 0, MAX_IDENTITIES)


def headers_of(record: PatientRecord) -> list[Identity]:
    return [header.identity for header in record.headers]


def identities(record: PatientRecord) -> Iterator[Identity]:
    """The patient's own, then each alias. An alias excuses only what it states."""
    yield record.identity
    for alias in record.aliases:
        if alias.HasField("overruling") or not differences(alias.identity, record.identity):
            known = deepcopy(alias.identity)
            complete(known, record.identity)
            yield known


def contradictions(record: PatientRecord, identity: Identity) -> list[str]:
    """How it differs from the patient, unless it fits a way in which they are known."""
    headers = headers_of(record)
    if identity in headers or not identity.ListFields():
        return []
    found = []
    for known in identities(record):
        alike = [known, *(header for header in headers if not differences(known, header))]
        found.append([part for one in alike for part in differences(one, identity)])
    return list(dict.fromkeys(found[0])) if all(found) else []


def contradictions_in(case: Case, identity: Identity) -> list[str]:
    """A sex that was typed for the case stands for the patient's, while the record has none."""
    differing = contradictions(case.record, identity)
    if not case.record.identity.sex and differences(Identity(sex=case.patient.sex), identity):
        differing.append("sex")
    return differing


def typed_sex(record: PatientRecord, cases: Sequence[Case]) -> Sex:
    """The one that was last typed for a case, unless the record has its own."""
    typed = [case.patient.sex for case in cases if case.patient.sex]
    return typed[-1] if typed and not record.identity.sex else SEX_UNSPECIFIED


def is_found_by(record: PatientRecord, identity: Identity) -> bool:
    """By a real ID with its issuer, and only when nothing else differs."""
    has_the_id = any(
        real_id(known) == real_id(identity) != "" and same_issuer(known, identity)
        for known in (*identities(record), *headers_of(record))
    )
    return has_the_id and not contradictions(record, identity)


def is_misfiled(image: Image, record: PatientRecord) -> bool:
    """Only an earlier store can hold such an image. Its results go to no destination."""
    return bool(unexplained_differences(image, record))


def unexplained_differences(image: Image, record: PatientRecord) -> list[str]:
    return [] if image.HasField("overruling") else contradictions(record, image.header.identity)


def overruling(differing: list[str], reason: str, refusal: str) -> Overruling:
    """Raises unless a person has given a reason. `refusal` has a place for what differs."""
    _REASON.check(len(reason))
    if not reason.strip():
        *others, last = differing
        listed = f"{', '.join(others)} and {last}" if others else last
        advice = "If it is the same patient, give your reason (`overrule_reason`)."
        raise AnotherPatientError(f"{refusal.format(listed)} {advice}", differing)
    caller = current_call.get().caller
    return Overruling(
        differences=differing,
        reason=reason.strip(),
        time=now(),
        author_id=caller.id,
        author_name=caller.name,
    )


def file_under(case: Case, image: Image, overrule_reason: str = "") -> None:
    """Raises if the image contradicts the patient. Otherwise the record learns from its header."""
    image.ClearField("overruling")
    if differing := contradictions_in(case, image.header.identity):
        refusal = "The image's header differs from this patient in {}."
        image.overruling.CopyFrom(overruling(differing, overrule_reason, refusal))
    else:
        _accept(case.record, case.id, image.header.identity)
        check_size(case.record)


def learn(record: PatientRecord, case: Case) -> None:
    """Brings the record up to date with a case's images. A misfiled one teaches nothing."""
    of_study = {instance.image_id for instance in case.study.instances}
    images = sorted(images_of(case), key=lambda image: image.id not in of_study)
    held = [image.header.identity for image in images if not image.HasField("overruling")]
    for header in list(record.headers):
        if case.id in header.case_ids and header.identity not in held:
            header.case_ids.remove(case.id)
        if not header.case_ids:
            record.headers.remove(header)
    derive_identity(record)
    for identity in held:
        if not contradictions(record, identity):
            _accept(record, case.id, identity)


def derive_identity(record: PatientRecord) -> None:
    identity = deepcopy(record.stated)
    for header in headers_of(record):
        if not differences(identity, header):
            complete(identity, header)
            if record.implicit and has_name(header) and len(header.name) > len(identity.name):
                identity.name = header.name  # nobody chose the shorter spelling
    if identity != record.identity:
        record.identity.CopyFrom(identity)


def check_size(record: PatientRecord) -> None:
    _IDENTITIES.check(max(len(record.headers), len(record.aliases)))


def _accept(record: PatientRecord, case_id: str, identity: Identity) -> None:
    if not identity.ListFields():
        return
    known = (header for header in record.headers if header.identity == identity)
    header = next(known, None) or record.headers.add(identity=identity)
    if case_id not in header.case_ids:
        header.case_ids.append(case_id)
    derive_identity(record)
