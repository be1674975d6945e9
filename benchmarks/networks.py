"""Time and score other ways to run the two networks: networks.py FOLDER_WITH_CASES_JSONL.

ONNX Runtime uses a GPU if its build has one. OpenVINO is tried if it is installed.
"""

import logging
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
from timing import medians

from orthoscope.core.geometry import apply, from_pixels
from orthoscope.core.runner import OnnxRunner, default_repository, model_folder, onnx_runtime
from orthoscope.landmarks.card import MODELS, read_card
from orthoscope.landmarks.detector import Detector
from orthoscope.training.landmarks.dataset import Case, divided, read_cases

BATCH = 16
REPOSITORY, CARD = default_repository(), read_card(default_repository())
Network = Callable[[Any], Any]  # images to points


def in_onnx_runtime(path: Path) -> Network:
    runtime = onnx_runtime()
    options = runtime.SessionOptions()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    wanted = ("CUDAExecutionProvider", "CPUExecutionProvider")
    providers = [name for name in wanted if name in runtime.get_available_providers()]
    session = runtime.InferenceSession(path, options, providers)
    return lambda images: session.run(["points"], {"image": images})[0]


def in_openvino(path: Path) -> Network:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    core = import_module("openvino").Core()

    @cache
    def compiled(shape: tuple[int, ...]) -> Any:
        """A fixed shape is quicker. It computes in bfloat16 on a processor that can."""
        model = core.read_model(path)
        model.reshape(list(shape))
        return core.compile_model(model, "CPU")

    return lambda images: compiled(images.shape)([images])["points"]


def quantised(path: Path, images: Any, scratch: Path) -> Path:
    """The backbone in eight bits, with its ranges from `images`."""
    runtime, tools = onnx_runtime(), import_module("onnxruntime.quantization")
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = folded = str(scratch / "folded.onnx")
    runtime.InferenceSession(path, options, ["CPUExecutionProvider"])
    tools.quantize_static(
        folded,
        scratch / "int8.onnx",
        SimpleNamespace(get_next=partial(next, ({"image": x[None]} for x in images), None)),
        per_channel=True,
        reduce_range=True,
        activation_type=tools.QuantType.QUInt8,
        op_types_to_quantize=["Conv", "Relu", "Add", "Mul"],
        nodes_to_exclude=[n.name for n in onnx.load(folded).graph.node if "/body/" not in n.name],
    )
    return scratch / "int8.onnx"


def main(folder: Path, scratch: Path) -> None:
    lessons, valid = divided(read_cases(folder))
    detector = Detector(OnnxRunner(REPOSITORY, MODELS, threads=1), CARD)

    def seen(case: Case) -> tuple[Any, Any, Any]:
        looks = detector.detect(film := case.film())
        small, large = (
            film.sample(look.pose @ from_pixels(side), side, side)[None]
            for look, side in zip(looks, (CARD.locator_side, CARD.refiner_side), strict=True)
        )
        return small, large, looks[1].pose

    smalls, larges, poses = map(np.array, zip(*map(seen, valid), strict=True))
    paths = [model_folder(REPOSITORY, model) / "model.onnx" for model in MODELS]
    usual = [in_onnx_runtime(path) for path in paths]
    int8 = quantised(paths[1], [seen(case)[1] for case in lessons[::20]], scratch)
    ways = {"ONNX Runtime": usual, "with an int8 refiner": [usual[0], in_onnx_runtime(int8)]}
    if find_spec("openvino"):
        ways["OpenVINO"] = [in_openvino(path) for path in paths]

    def both(way: str, count: int) -> None:
        for network, images in zip(ways[way], (smalls, larges), strict=True):
            network(images[:count])

    one, many = (
        medians({way: [partial(both, way, count)] * calls for way in ways}, rounds=7)
        for count, calls in ((1, 12), (BATCH, 1))
    )
    print(f"| | One film, ms | Films a second, {BATCH} at once | Error, mm |\n|---|--:|--:|--:|")
    for way, (_, refiner) in ways.items():
        errors = [
            np.hypot(*(apply(pose, refiner(x[None])[0]) - case.reference[: len(CARD.codes)]).T)
            * case.scoring_scale
            for case, x, pose in zip(valid, larges, poses, strict=True)
        ]
        rate = 1000 * BATCH / many[way]
        print(f"| {way} | {one[way]:.1f} | {rate:.0f} | {np.nanmean(errors):.3f} |")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
