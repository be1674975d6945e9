"""Each feature through each interface: interfaces.py FOLDER_OF_JPEG_FILMS FRONTAL_PHOTO."""

import http.client
import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import grpc
from analyze import as_dicom, run
from crossbite import as_from_a_camera
from PIL import Image
from timing import medians

from orthoscope import embedded
from orthoscope.client.calls import analyses as calls
from orthoscope.core.json_form import as_dict
from orthoscope.core.serving.grpc_server import MESSAGE_LIMITS
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.routes import METHODS, route_of

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from servers import ORTHOSCOPE, Orthoscope

Job = Callable[[], object]
# The client's call; then the same in process and as a command, unless analyze.py times those.
Feature = tuple[Any, Job | None, list[str | Path]]


def features(film: Path, photo: Path, scratch: Path) -> dict[str, Feature]:
    usual, workflow = Image.open(film), embedded.workflow()
    large = usual.resize((round(usual.width * 10**0.5), round(usual.height * 10**0.5)))
    found: dict[str, Feature] = {}
    for suffix, picture, size in (("", usual, (1900, 1270)), (", 10x", large, (6000, 4000))):
        jpeg, dicom, mouth = (scratch / f"{name}{len(suffix)}" for name in "jdm")
        picture.save(jpeg, "JPEG", quality=90)
        dicom.write_bytes(as_dicom(picture))
        mouth.write_bytes(as_from_a_camera(Image.open(photo).convert("RGB"), size))
        for name, path in (("JPEG", jpeg), ("DICOM", dicom)):
            found[f"Analysis, {name}{suffix}"] = calls.analyze(path), None, []
        found[f"Report as PDF{suffix}"] = calls.report(jpeg), None, []
        call = calls.assess_photo(mouth)
        assess = partial(workflow.crossbite.AssessPhoto, call.request)  # type: ignore[arg-type]
        found[f"Photo{suffix}"] = call, assess, ["crossbite", mouth]

    a, points = embedded.analyze(film, age=20), scratch / "points.json"
    points.write_text(json.dumps(as_dict(a)))
    given: list[str | Path] = ["--landmarks", points, "--mm-per-px=0.1", "--age=20"]
    crowding = ["--upper-crowding=6", "--lower-crowding=5"]
    plan = calls.plan_extraction(a, Findings(upper_crowding_mm=6, lower_crowding_mm=5))
    rest: dict[str, tuple[Any, Any, list[str | Path]]] = {
        "Measuring points": (
            calls.measure(a.landmarks, a.calibration),
            workflow.measurement.Measure,
            ["analyze", *given],
        ),
        "Diagnosis": (calls.diagnose(a), workflow.reasoning.Diagnose, ["diagnose", *given]),
        "Extraction plan": (
            plan,
            workflow.extraction.PlanExtraction,
            ["extraction", *given, *crowding],
        ),
        "Superimposition": (
            calls.superimpose(a, a),
            workflow.measurement.Superimpose,
            ["superimpose", film, film],
        ),
    }
    later = {n: (c, partial(method, c.request), words) for n, (c, method, words) in rest.items()}
    return dict(sorted(found.items())) | later


def remote(server: Any, key: str, call: Any) -> dict[str, Job]:
    method = next(m for m in METHODS.values() if m.input_type is call.request.DESCRIPTOR)
    image = getattr(call.request, "image", b"")
    body = image or json.dumps(as_dict(call.request)).encode()
    headers = {"Authorization": f"Bearer {key}"}
    headers["Content-Type"] = "application/octet-stream" if image else "application/json"
    connection = http.client.HTTPConnection("127.0.0.1", server.port)

    def rest() -> None:
        connection.request("POST", route_of(method).path, body, headers)
        response = connection.getresponse()
        assert (bool(response.read()), response.status) == (True, 200)

    channel = grpc.insecure_channel(server.address, MESSAGE_LIMITS)
    path = f"/{method.containing_service.full_name}/{method.name}"
    stub: Any = channel.unary_unary(path, type(call.request).SerializeToString)
    return {
        "REST": rest,
        "gRPC": partial(stub, call.request, metadata=[("authorization", f"Bearer {key}")]),
        "client": partial(server.client(key).send, call),
    }


def main(film: Path, photo: Path, scratch: Path) -> None:
    print("| ms | In process | REST | gRPC | Python client | A cold command |")
    print("|---|--:|--:|--:|--:|--:|")
    with Orthoscope() as server:
        key = server.key()
        for name, (call, direct, command) in features(film, photo, scratch).items():
            ways = ({"direct": direct} if direct else {}) | remote(server, key, call)
            warm = medians({way: [job] for way, job in ways.items()}, rounds=7)
            cold = medians({"": [partial(run, ORTHOSCOPE, *command)]}, rounds=3) if command else {}
            cells = [f"{ms:.{int(ms < 10)}f}" for ms in (*warm.values(), *cold.values())]
            row = [name, *cells] if direct else [name, "", *cells, ""]
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(min(Path(sys.argv[1]).glob("*.jpg")), Path(sys.argv[2]), Path(folder))
