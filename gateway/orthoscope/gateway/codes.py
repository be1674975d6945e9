"""Our private code system, and the ids of what we send. docs/integrators/dicom.md defines both."""

import uuid
from importlib.metadata import version

PRODUCT, VERSION = "Orthoscope", version("orthoscope")

_ROOT = uuid.UUID("c4f2a7de-5b1c-4e8a-9d37-0a6e83b1f952")


def stable_id(*parts: object) -> uuid.UUID:
    """The same parts give the same id, so that what is sent twice is stored once."""
    return uuid.uuid5(_ROOT, "/".join(map(str, parts)))


def stable_uid(*parts: object) -> str:
    return f"2.25.{stable_id(*parts).int}"  # PS3.5 B.2: a UUID needs no registered root


SCHEME, SCHEME_UID = "99ORTHOSCOPE", f"2.25.{_ROOT.int}"
SYSTEM = f"urn:oid:{SCHEME_UID}"

# A measurement's code is the catalogue's, which never holds a colon.
CONCEPTS = {
    "result:analysis": "Cephalometric analysis",
    "result:conclusion": "Conclusion",
    "result:source": "Source of the result",
    "result:notice": "Notice",
    "result:omitted": "Not measured",
    "value:reading": "Reading",
    "value:low95": "Lower end of the 95% interval",
    "value:high95": "Upper end of the 95% interval",
    "result:crossbite": "Crossbite screening",
    "crossbite:frontal": "Frontal crossbite",
    "crossbite:lateral": "Lateral crossbite",
    "crossbite:present": "Seen",
    "crossbite:absent": "Not seen",
    "crossbite:unsure": "Unsure",
    "point:origin": "Origin of the point",
    "point:radius95": "Radius of the 95% circle",
}
UNITS = {"deg": "degree", "mm": "millimeter", "%": "percent", "1": "no units"}  # by UCUM code


def landmark_code(code: str) -> str:
    return f"landmark:{code}"
