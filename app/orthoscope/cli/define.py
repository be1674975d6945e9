"""`orthoscope define`: what a code means."""

import json
import re
from argparse import Namespace
from collections.abc import Iterable

from orthoscope.cli.terminal import BOLD, paragraph, styled
from orthoscope.core.catalogue import find_code
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.json_form import as_dict
from orthoscope.core.outlines import find_outline
from orthoscope.measurement.loading import load_definitions
from orthoscope.measurement.service import Measurements
from orthoscope.v1.measurement_pb2 import GetCatalogueRequest, GetCatalogueResponse


def define(arguments: Namespace) -> int:
    service = Measurements(load_definitions(arguments.definitions))
    catalogue = service.GetCatalogue(GetCatalogueRequest())
    if arguments.codes:
        catalogue = _select(catalogue, arguments.codes)
    if arguments.format == "json":
        print(json.dumps(as_dict(catalogue)))
        return 0
    for point in catalogue.landmarks:
        also = f"Also written: {', '.join(point.aliases)}" if point.aliases else ""
        _show(f"{point.code}: {point.name} (landmark)", point.definition, also)
    for outline in catalogue.outlines:
        through = f"Points: {', '.join(outline.landmark_codes)}" if outline.landmark_codes else ""
        _show(f"{outline.code}: {outline.name} (outline)", outline.definition, through)
    for m in catalogue.measurements:
        points = f"Points: {', '.join(m.landmark_codes)}"
        span = f"Humanly possible: {m.possible.low:g} to {m.possible.high:g}"
        lines = m.definition, f"= {m.formula}", points, span if m.HasField("possible") else ""
        _show(f"{m.code}: {m.name} (measurement, {m.unit})", *lines)
    for code, formula in sorted(catalogue.constructions.items()):
        _show(f"{code} (construction)", f"= {formula}")
    for group in catalogue.analyses:
        _show(f"{group.code}: {group.name} (analysis)", ", ".join(group.measurement_codes))
    for source in catalogue.norm_sets:
        population = f"Population: {source.population}" if source.population else ""
        enlargement = f"Film enlargement: {source.enlargement:g}" if source.enlargement else ""
        _show(f"{source.code} (norm set)", source.citation, population, enlargement)
    return 0


def _show(title: str, *lines: str) -> None:
    print(styled(title, BOLD))
    for line in filter(None, lines):
        paragraph(line, indent="    ")


def _select(whole: GetCatalogueResponse, codes: Iterable[str]) -> GetCatalogueResponse:
    part = GetCatalogueResponse()
    for code in codes:
        key = code.lower()
        found = GetCatalogueResponse(
            landmarks=[p for p in whole.landmarks if p.code == find_code(code)],
            outlines=[o for o in whole.outlines if o.code == find_outline(code)],
            measurements=[m for m in whole.measurements if key in (m.code.lower(), m.name.lower())],
            analyses=[group for group in whole.analyses if group.code.lower() == key],
            norm_sets=[source for source in whole.norm_sets if source.code.lower() == key],
        )
        used = {name for m in found.measurements for name in re.findall(r"\w+", m.formula)}
        for name, formula in whole.constructions.items():
            if name.lower() == key or name in used:
                found.constructions[name] = formula
        if not found.ByteSize():
            raise InvalidArgumentError(
                f"{code!r} is not a known code. `orthoscope define` lists all."
            )
        part.MergeFrom(found)
    return part
