"""The structured report's content: TID 1500 (PS3.16). Standard codes are from pydicom's tables."""

import functools
from collections.abc import Iterator
from typing import Any

from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from orthoscope.analysis.report import text
from orthoscope.core.catalogue import LANDMARKS, is_doubtful, is_on_film
from orthoscope.gateway import codes as ours
from orthoscope.gateway.dicom.elements import item, short
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.measurement_pb2 import Measurement
from orthoscope.v1.tracing_pb2 import ORIGIN_DERIVED, ORIGIN_PLACED, Landmark

CONTAINS, PROPERTY = "CONTAINS", "HAS PROPERTIES"
MODIFIER, CONTEXT = "HAS CONCEPT MOD", "HAS OBS CONTEXT"
_NORMALITY = {-1: "SCT.AbnormallyLow", 0: "SCT.Normal", 1: "SCT.AbnormallyHigh"}


@functools.lru_cache(4096)
def _code(value: str, scheme: str, meaning: str) -> bytes:
    key = "CodeValue" if len(value) <= 16 else "LongCodeValue"
    return item(**{key: value}, CodingSchemeDesignator=scheme, CodeMeaning=short(meaning))


@functools.cache
def _concept(name: str) -> bytes:
    """One of ours, or such as "DCM.Finding"."""
    if name in ours.CONCEPTS:
        return _code(name, ours.SCHEME, ours.CONCEPTS[name])
    scheme, keyword = name.split(".")
    code: Code = getattr(getattr(codes, scheme), keyword)
    return _code(code.value, code.scheme_designator, code.meaning)


def _node(relation: str, kind: str, name: str | bytes, *children: bytes, **value: Any) -> bytes:
    concept = name if isinstance(name, bytes) else _concept(name)
    return item(
        RelationshipType=relation,
        ValueType=kind,
        ConceptNameCodeSequence=[concept],
        ContentSequence=children,
        **value,
    )


def _container(name: str | bytes, *children: bytes, template: str = "") -> bytes:
    follows = [item(MappingResource="DCMR", TemplateIdentifier=template)] if template else []
    options = {"ContinuityOfContent": "SEPARATE", "ContentTemplateSequence": follows}
    return _node(CONTAINS, "CONTAINER", name, *children, **options)


@functools.lru_cache(1024)
def _coded(relation: str, name: str, value: bytes) -> bytes:
    return _node(relation, "CODE", name, ConceptCodeSequence=[value])


def _private_text(relation: str, name: str, words: str) -> bytes:
    """Unlike `_text`, it is not remembered, so it may hold what a person typed."""
    return _node(relation, "TEXT", name, TextValue=" ".join(words.split())) if words else b""


_text = functools.lru_cache(1024)(_private_text)


@functools.lru_cache(1024)  # norms recur
def _number(relation: str, name: str | bytes, value: float, unit: str, *children: bytes) -> bytes:
    units = _code(unit, "UCUM", ours.UNITS.get(unit, "pixels"))
    measured = item(MeasurementUnitsCodeSequence=[units], NumericValue=f"{value:.8g}")
    return _node(relation, "NUM", name, *children, MeasuredValueSequence=[measured])


def _image(relation: str, source: Dataset, name: str | bytes = b"") -> bytes:
    sop = {"ReferencedSOPClassUID": source.SOPClassUID}
    sop["ReferencedSOPInstanceUID"] = source.SOPInstanceUID
    return _node(relation, "IMAGE", name, ReferencedSOPSequence=[item(**sop)])


def _group(template: str, source: Dataset, name: str, *children: bytes) -> bytes:
    """Its tracking UID is the same in every revision of a film's report."""
    uid = ours.stable_uid(source.SOPInstanceUID, name)
    return _container(
        "DCM.MeasurementGroup",
        _text(CONTEXT, "DCM.TrackingIdentifier", name),
        _node(CONTEXT, "UIDREF", "DCM.TrackingUniqueIdentifier", UID=uid),
        *children,
        template=template,
    )


def on_film(analysis: Analysis) -> Iterator[tuple[Landmark, tuple[float, float]]]:
    """DICOM counts from the first pixel's corner (PS3.3 C.18.6), and has no place off the image."""
    for point in filter(is_on_film, analysis.landmarks):
        x, y = point.x_px + 0.5, point.y_px + 0.5
        if 0 <= x <= analysis.film.width_px and 0 <= y <= analysis.film.height_px:
            yield point, (x, y)


def _landmark(point: Landmark, at: tuple[float, float], source: Dataset) -> bytes:
    finding = _code(ours.landmark_code(point.code), ours.SCHEME, LANDMARKS[point.code].name)
    origin = "detected, and needs checking" if point.needs_review else "detected"
    derived = "derived, and only an estimate" if is_doubtful(point) else "derived"
    origin = {ORIGIN_PLACED: "placed by a person", ORIGIN_DERIVED: derived}.get(
        point.origin, origin
    )
    image = _image("SELECTED FROM", source, "SCT.Source")
    radius = point.radius95_px
    return _group(
        "1410",
        source,
        point.code,
        _coded(CONTAINS, "DCM.Finding", finding),
        _node(CONTAINS, "SCOORD", "DCM.ImageRegion", image, GraphicType="POINT", GraphicData=at),
        _number(CONTAINS, "point:radius95", radius, "{pixels}") if radius else b"",
        _text(CONTAINS, "point:origin", origin),
    )


def _measurement(m: Measurement, analysis: Analysis) -> bytes:
    """TID 300, with TID 310's properties."""
    facts = []
    if m.HasField("norm"):
        low, high = text.usual_range(m)
        facts += [
            _coded(PROPERTY, "DCM.Normality", _concept(_NORMALITY[text.side(m)])),
            _number(PROPERTY, "SCT.NormalRangeLowerLimit", low, m.unit),
            _number(PROPERTY, "SCT.NormalRangeUpperLimit", high, m.unit),
            _text(PROPERTY, "DCM.NormalRangeAuthority", text.norm_source(m, analysis)),
        ]
    if m.HasField("interval95"):
        facts.append(_number(PROPERTY, "value:low95", m.interval95.low, m.unit))
        facts.append(_number(PROPERTY, "value:high95", m.interval95.high, m.unit))
    facts.append(_text(PROPERTY, "value:reading", m.reading))
    facts.append(_text(PROPERTY, "result:notice", text.caveats(m)))
    return _number(CONTAINS, _code(m.code, ours.SCHEME, m.name), m.value, m.unit, *facts)


def report_content(analysis: Analysis, source: Dataset) -> list[bytes]:
    """The items under the root."""
    model = analysis.model
    remarks = [
        *(("result:source", f"{topic}: {words}") for topic, words in text.facts(analysis)),
        *(("result:notice", notice.message) for notice in analysis.notices),
        *(
            ("result:omitted", f"{'; '.join(gap.name for gap in gaps)}. {why}")
            for why, gaps in text.omissions(analysis).items()
        ),
        ("result:notice", analysis.disclaimer),
    ]
    english = _code("en", "RFC5646", "English")
    device = ours.stable_uid("device", model.name, model.version)
    return [
        _coded(MODIFIER, "DCM.LanguageOfContentItemAndDescendants", english),
        _coded(CONTEXT, "DCM.ObserverType", _concept("DCM.Device")),
        _node(CONTEXT, "UIDREF", "DCM.DeviceObserverUID", UID=device),
        _text(CONTEXT, "DCM.DeviceObserverName", ours.PRODUCT),
        _coded(MODIFIER, "DCM.ProcedureReported", _concept("LN.XRUnspecifiedBodyRegion")),
        _container(
            "DCM.ImageLibrary", _container("DCM.ImageLibraryGroup", _image(CONTAINS, source))
        ),
        _container(
            "DCM.ImagingMeasurements",
            _text(MODIFIER, "DCM.AlgorithmName", model.name),
            _text(MODIFIER, "DCM.AlgorithmVersion", model.version),
            _group(
                "1501",
                source,
                ours.CONCEPTS["result:analysis"],
                *(_measurement(m, analysis) for m in analysis.measurements if not m.unreliable),
                _image(CONTAINS, source, "DCM.SourceOfMeasurement"),
            ),
            *(_landmark(point, at, source) for point, at in on_film(analysis)),
        ),
        _container(
            _code("C0034375", "UMLS", "Qualitative Evaluations"),  # which pydicom lacks
            *(
                _private_text(CONTAINS, "result:conclusion", line)
                for line in text.conclusion(analysis)
            ),
            *(_text(CONTAINS, *remark) for remark in remarks),
        ),
    ]
