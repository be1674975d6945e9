"""What the diagnosis and the plan add to an analysis: decisions.py FOLDER_OF_JPEG_FILMS."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import medians

from orthoscope import embedded
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.extraction_pb2 import PlanExtractionRequest
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.reasoning_pb2 import DiagnoseRequest


def main(films: list[bytes]) -> None:
    workflow = embedded.workflow()
    findings = Findings(upper_crowding_mm=6, lower_crowding_mm=5)
    options = embedded.options(mm_per_px=0.1, age=20, findings=findings)
    analyses = [workflow.analyze(film, options) for film in films]

    def diagnose(a: Analysis) -> object:
        return workflow.reasoning.Diagnose(
            DiagnoseRequest(measurements=a.measurements, patient=a.patient)
        )

    def plan(a: Analysis) -> object:
        request = PlanExtractionRequest(
            measurements=a.measurements, patient=a.patient, findings=findings
        )
        return workflow.extraction.PlanExtraction(request)

    jobs: dict[str, list[Callable[[], object]]] = {
        "A whole analysis": [partial(workflow.analyze, film, options) for film in films],
        "The diagnosis": [partial(diagnose, a) for a in analyses],
        "The extraction plan": [partial(plan, a) for a in analyses if a.extraction.primary.name],
    }
    times = medians(jobs, rounds=20)
    whole = times.pop("A whole analysis")
    print("| Part | Share of an analysis |\n|---|--:|")
    for name, ms in times.items():
        print(f"| {name} | {ms / whole:.0%} |")


if __name__ == "__main__":
    main([path.read_bytes() for path in sorted(Path(sys.argv[1]).glob("*.jpg"))])
