"""A case's resources. Each id follows from what it describes, so a later one replaces it."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from orthoscope.analysis.report import crossbite, text
from orthoscope.analysis.report.clinician import stated_by
from orthoscope.gateway import codes
from orthoscope.records.images import age_in
from orthoscope.v1.cases_pb2 import Case, CaseFilm, Study, TreatmentStage
from orthoscope.v1.common_pb2 import Clinician, Model
from orthoscope.v1.crossbite_pb2 import CROSSBITE_STATUS_NOT_ASSESSED, CrossbiteStatus
from orthoscope.v1.measurement_pb2 import Measurement

Json = dict[str, Any]
T = TypeVar("T")

_HL7 = "http://terminology.hl7.org/CodeSystem"
_SIDES = {-1: ("L", "Low"), 0: ("N", "Normal"), 1: ("H", "High")}


def _coding(system: str, code: str, display: str = "") -> Json:
    return {"system": system, "code": code, "display": display}


def _concept(system: str, code: str, display: str) -> Json:
    return {"coding": [_coding(system, code, display)], "text": display}


def _ours(code: str) -> Json:
    return _concept(codes.SYSTEM, code, codes.CONCEPTS[code])


def _quantity(value: float, unit: str) -> Json:
    return {"value": value, "unit": unit, "system": "http://unitsofmeasure.org", "code": unit}


def _resource(kind: str, *key: object, **fields: object) -> Json:
    return {"resourceType": kind, "id": str(codes.stable_id(kind, *key)), **fields}


def link(resource: Json) -> Json:
    return {"reference": f"urn:uuid:{resource['id']}"}


def _device(models: Sequence[Model]) -> Json:
    versions = {model.name: model.version for model in models} | {codes.PRODUCT: codes.VERSION}
    return _resource(
        "Device",
        *versions.items(),
        deviceName=[{"name": codes.PRODUCT, "type": "model-name"}],
        version=[{"type": {"text": name}, "value": value} for name, value in versions.items()],
    )


class Resources:
    def __init__(self, case: Case, subject: Json, only: Sequence[str]) -> None:
        self._case, self._subject = case, subject
        self._only = {code.lower() for code in only}
        self._common = {
            "status": "final" if case.HasField("approval") else "preliminary",
            "subject": subject,
            "issued": case.change.time,
        }

    def of_film(self, film: CaseFilm, study: Study, pdf: bytes) -> Iterator[Json]:
        analysis, key = film.analysis, film.image.id
        device = _device([analysis.model] if analysis.HasField("model") else [])
        of_the_case = study == self._case.study
        day = film.image.date or study.date
        imaging = self._imaging(study, self._case.id if of_the_case else key)
        imaging["started"] = study.date if of_the_case else day
        when = {"effectiveDateTime": day}
        observations = [
            self._observation((key, code), device, when, **own, derivedFrom=[link(imaging)])
            for code, own in self._facts(film)
            if code.lower() in self._only or not self._only
        ]
        remarks = [
            *text.conclusion(analysis),
            *(f"{topic}: {words}." for topic, words in text.facts(analysis)),
            *(notice.message for notice in analysis.notices),
            analysis.disclaimer,
        ]
        report = self._report((key,), "result:analysis", when, observations, remarks)
        report["category"] = [_concept(f"{_HL7}/v2-0074", "RAD", "Radiology")]
        report["imagingStudy"] = [link(imaging)]
        if pdf:
            form = {"contentType": "application/pdf", "title": codes.CONCEPTS["result:analysis"]}
            report["presentedForm"] = [form | {"data": base64.b64encode(pdf).decode()}]
        yield from (report, *observations, imaging, device)

    def _facts(self, film: CaseFilm) -> Iterator[tuple[str, Json]]:
        for m in film.analysis.measurements:
            if not m.unreliable:
                yield m.code, _measured(m, film)
        yield from _of_the_day(age_in(self._case, film.image), film.image.stage)

    def of_photos(self) -> Iterator[Json]:
        case, found = self._case, self._case.crossbite
        device, observations, stated = _device(found.models), [], []
        when = _period([photo.date for photo in case.photos if photo.date] or [case.study.date])
        for side in ("frontal", "lateral"):
            finding = getattr(found, side)
            word = CrossbiteStatus.Name(finding.status).removeprefix("CROSSBITE_STATUS_").lower()
            answer: Json = {"dataAbsentReason": {"text": finding.reason or "Not assessed."}}
            if finding.status > CROSSBITE_STATUS_NOT_ASSESSED:
                answer = {"valueCodeableConcept": _ours(f"crossbite:{word}")}
            answer["code"] = _ours(f"crossbite:{side}")
            observation = self._observation((case.id, side), device, when, **answer)
            if finding.HasField("clinician"):
                _credit(observation, finding.clinician)
                stated.append(
                    f"{codes.CONCEPTS[f'crossbite:{side}']}: {crossbite.finding(finding)}"
                )
            observations.append(observation)
        ages = {age_in(case, photo) for photo in case.photos}
        stages = {photo.stage for photo in case.photos}
        observations += [
            self._observation((case.id, code), device, when, **own)
            for code, own in _of_the_day(_if_agreed(ages), _if_agreed(stages))
            if code in self._only or not self._only
        ]
        remarks = [
            *stated,
            found.referral_hint,
            *(n.message for n in found.notices),
            found.disclaimer,
        ]
        report = self._report((case.id,), "result:crossbite", when, observations, remarks)
        yield from (report, *observations, device)

    def _observation(self, key: tuple[str, str], device: Json, when: Json, **own: Any) -> Json:
        return _resource(
            "Observation",
            *key,
            **self._common,
            category=[_concept(f"{_HL7}/observation-category", "imaging", "Imaging")],
            **when,
            device=link(device),
            **own,
        )

    def _report(
        self, key: tuple[str], code: str, when: Json, results: list[Json], remarks: list[str]
    ) -> Json:
        return _resource(
            "DiagnosticReport",
            *key,
            **self._common,
            identifier=[{"system": codes.SYSTEM, "value": "/".join([self._case.id, *key])}],
            code=_ours(code),
            **when,
            resultsInterpreter=[{"display": self._case.approval.approver_name}],
            result=[link(observation) for observation in results],
            conclusion="\n".join([f"{text.standing(self._case)}.", *filter(None, remarks)]),
        )

    def _imaging(self, study: Study, key: str) -> Json:
        kept = {"", *(f.image.id for f in self._case.films), *(p.id for p in self._case.photos)}
        series: dict[str, Json] = {}
        for one in study.instances:
            if one.image_id in kept and one.series_instance_uid and one.sop_instance_uid:
                modality = _coding(
                    "http://dicom.nema.org/resources/ontology/DCM", one.modality or "OT"
                )
                entry = {"uid": one.series_instance_uid, "modality": modality, "instance": []}
                kind = _coding("urn:ietf:rfc:3986", f"urn:oid:{one.sop_class_uid}")
                series.setdefault(one.series_instance_uid, entry)["instance"].append(
                    {"uid": one.sop_instance_uid, "sopClass": kind}
                )
        identifiers: list[Json] = []
        if uid := study.study_instance_uid:
            identifiers.append({"system": "urn:dicom:uid", "value": f"urn:oid:{uid}"})
        if study.accession_number:
            kind = _concept(f"{_HL7}/v2-0203", "ACSN", "Accession ID")
            identifiers.append({"type": kind, "value": study.accession_number})
        return _resource(
            "ImagingStudy",
            key,
            identifier=identifiers,
            status="available",
            subject=self._subject,
            description="Lateral cephalogram",
            series=list(series.values()),
        )


def _credit(observation: Json, clinician: Clinician) -> None:
    """It is a person's finding, and no device's."""
    del observation["device"]
    observation["performer"] = [{"display": clinician.name or "A clinician"}]
    observation["note"] = [{"text": stated_by(clinician)}]


def _period(days: Sequence[str]) -> Json:
    if min(days) == max(days):
        return {"effectiveDateTime": days[0]}
    return {"effectivePeriod": {"start": min(days), "end": max(days)}}


def _if_agreed(values: set[T]) -> T | None:
    return next(iter(values)) if len(values) == 1 else None


def _of_the_day(age: float | None, stage: TreatmentStage | None) -> Iterator[tuple[str, Json]]:
    """Where the patient stood when the image was taken, each by its code."""
    if age:
        code = _concept(codes.SYSTEM, "image:age", "Age at imaging")
        yield "image:age", {"code": code, "valueQuantity": _quantity(age, "a")}
    if stage:
        word = TreatmentStage.Name(stage).removeprefix("TREATMENT_STAGE_").lower()
        code = _concept(codes.SYSTEM, "image:stage", "Stage of treatment")
        answer = _concept(codes.SYSTEM, f"stage:{word}", f"{word.capitalize()} treatment")
        yield "image:stage", {"code": code, "valueCodeableConcept": answer}


def _measured(m: Measurement, film: CaseFilm) -> Json:
    fields: Json = {
        "code": _concept(codes.SYSTEM, m.code, m.name),
        "valueQuantity": _quantity(m.value, m.unit),
        "interpretation": [{"text": m.reading}],
        "note": [{"text": text.caveats(m)}],
    }
    if m.HasField("norm"):
        side = _coding(f"{_HL7}/v3-ObservationInterpretation", *_SIDES[text.side(m)])
        fields["interpretation"][0]["coding"] = [side]
        low, high = (_quantity(end, m.unit) for end in text.usual_range(m))
        source = text.norm_source(m, film.analysis)
        fields["referenceRange"] = [{"low": low, "high": high, "text": source}]
    if m.HasField("interval95"):
        fields["component"] = [
            {"code": _ours(f"value:{end}95"), "valueQuantity": _quantity(value, m.unit)}
            for end, value in (("low", m.interval95.low), ("high", m.interval95.high))
        ]
    return fields
