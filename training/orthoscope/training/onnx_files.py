"""Making an exported network smaller on disk, and quicker."""

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

LARGE = 20_000  # numbers in a weight


def pool_means(model: ModelProto) -> None:
    """ONNX Runtime pools a map in its own layout, but must convert the map to take its mean."""
    for node in model.graph.node:
        given = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        if node.op_type == "ReduceMean" and given == {"axes": [2, 3], "keepdims": 1}:
            node.op_type = "GlobalAveragePool"
            del node.attribute[:]


def halve_weights(model: ModelProto) -> None:
    """Large weights are stored in 16 bits; the runtime widens them once, as it loads the file."""
    for weight in model.graph.initializer:
        if weight.data_type == TensorProto.FLOAT and np.prod(weight.dims) > LARGE:
            name, values = weight.name, numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(values, f"{name}.half"))
            cast = helper.make_node("Cast", [weight.name], [name], to=TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
