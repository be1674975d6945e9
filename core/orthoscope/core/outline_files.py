"""Outlines from a JSON file."""

import json
from typing import Any

from orthoscope.core.cells import as_text
from orthoscope.core.errors import InvalidLandmarksError
from orthoscope.core.files import MEGABYTE, check_size
from orthoscope.core.outlines import find_outline
from orthoscope.v1.tracing_pb2 import Outline

MAX_BYTES = 2 * MEGABYTE

_FORMS = (
    'The outlines file must be JSON like {"mandible": [[812, 1040], [790, 1102], ...]}, or an '
    "analysis with its `outlines`, each with `code`, `x_px` and `y_px`."
)


def read_outlines(data: bytes) -> list[Outline]:
    """A map from code to nodes, or a list of outlines as an analysis has them; or an analysis."""
    check_size(len(data), MAX_BYTES)
    try:
        # Objects stay tuples of pairs, so that a code given twice is noticed.
        document = json.loads(as_text(data), object_pairs_hook=tuple, parse_int=float)
    except json.JSONDecodeError as error:
        raise InvalidLandmarksError(f"{_FORMS} Line {error.lineno}: {error.msg}.") from error
    except RecursionError as error:
        raise InvalidLandmarksError("The outlines file is nested too deeply.") from error
    try:
        if isinstance(document, tuple):
            document = _fields(document).get("outlines", document)
        if isinstance(document, tuple):
            outlines = [_from_nodes(code, nodes) for code, nodes in document]
        else:
            outlines = [_from_fields(_fields(pairs)) for pairs in document]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InvalidLandmarksError(
            f"{_FORMS} Each node needs two numbers, without quotes."
        ) from None
    if not outlines:
        raise InvalidLandmarksError(f"The file holds no outlines. {_FORMS}")
    return outlines


def _fields(pairs: Any) -> dict[str, Any]:
    """Protobuf's JSON may spell `x_px` as `xPx`."""
    return {key.lower().replace("_", ""): value for key, value in pairs}


def _from_nodes(code: str, nodes: Any) -> Outline:
    xs, ys = zip(*nodes, strict=True)
    return Outline(code=find_outline(code) or code, x_px=xs, y_px=ys)


def _from_fields(fields: dict[str, Any]) -> Outline:
    return Outline(
        code=find_outline(fields["code"]) or fields["code"],
        x_px=fields["xpx"],
        y_px=fields["ypx"],
        closed=fields.get("closed"),
        origin=fields.get("origin"),
    )
