"""A network that reads square grey images, as ONNX and as Triton's configuration for it."""

import tempfile
import warnings
from collections.abc import Mapping

import onnx
import torch
from onnx import TensorProto, helper
from torch import nn

from orthoscope.core.runner import onnx_runtime
from orthoscope.training.onnx_files import halve_weights, pool_means

Outputs = Mapping[str, list[int]]  # each one's shape, without the batch

CONFIG = """name: "{name}"
backend: "onnxruntime"
max_batch_size: 16
input [{{ name: "image" data_type: TYPE_UINT8 dims: [1, {side}, {side}] }}]
output [
{outputs}
]
dynamic_batching {{ }}
instance_group [{{ count: 1 kind: KIND_AUTO }}]
parameters {{ key: "orthoscope_version" value {{ string_value: "{version}" }} }}
"""


def triton_config(name: str, side: int, outputs: Outputs, version: str) -> str:
    lines = (
        f'  {{ name: "{output}" data_type: TYPE_FP32 dims: {dims} }}'
        for output, dims in outputs.items()
    )
    return CONFIG.format(name=name, side=side, outputs=",\n".join(lines), version=version)


def to_onnx(network: nn.Module, side: int, outputs: Outputs) -> bytes:
    # PyTorch's exporter warns of sizes that are fixed on purpose.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        traced, folded = (f"{folder}/{name}.onnx" for name in ("traced", "folded"))
        torch.onnx.export(
            network.cpu().eval(),
            (torch.zeros(2, 1, side, side, dtype=torch.uint8),),
            traced,
            input_names=["image"],
            output_names=list(outputs),
            dynamic_axes={name: {0: "batch"} for name in ("image", *outputs)},
            opset_version=17,
            dynamo=False,
        )
        # The portable part of the runtime's optimising is done now, which halves every start.
        runtime = onnx_runtime()
        options = runtime.SessionOptions()
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = folded
        runtime.InferenceSession(traced, options, ["CPUExecutionProvider"])
        model = onnx.load(folded)
    standard = [opset for opset in model.opset_import if not opset.domain]
    del model.opset_import[:]
    model.opset_import.extend(standard)
    pool_means(model)
    halve_weights(model)
    # PyTorch's exporter cannot tell that only the batch axis varies.
    for output, dims in zip(model.graph.output, outputs.values(), strict=True):
        output.CopyFrom(
            helper.make_tensor_value_info(output.name, TensorProto.FLOAT, ["batch", *dims])
        )
    return bytes(model.SerializeToString())
