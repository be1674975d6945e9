"""The wide layers inside a MobileNetV3's blocks, which can be narrowed one by one."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn


@dataclass(frozen=True)
class Expansion:
    """Channels that one convolution spreads out, and that only `gather` reads."""

    layers: tuple[nn.Module, ...]  # each has one output for each channel
    squeeze: nn.Conv2d | None  # where a squeeze-and-excitation gate reads their means
    gather: nn.Conv2d
    norm: nn.BatchNorm2d  # what follows `gather`

    def keep(self, channels: Tensor) -> None:
        for layer in self.layers:
            for tensor in (*layer.parameters(), *layer.buffers()):
                if tensor.ndim:
                    tensor.data = tensor.data[channels]
            if isinstance(layer, nn.Conv2d) and layer.groups > 1:
                layer.groups = len(channels)
        for reader in filter(None, (self.squeeze, self.gather)):
            reader.weight.data = reader.weight.data[:, channels]


def expansions(body: Any, lateral: Any) -> list[Expansion]:
    """`body` is timm's, and `lateral` the convolution and norm that read its last map."""
    found = []
    for block in (block for stage in body.blocks for block in stage if hasattr(block, "conv_pwl")):
        layers = (block.conv_pw, block.bn1, block.conv_dw, block.bn2)
        gate = (block.se.conv_expand,) if hasattr(block.se, "conv_expand") else ()
        squeeze = block.se.conv_reduce if gate else None
        found.append(Expansion((*layers, *gate), squeeze, block.conv_pwl, block.bn3))
    last = body.blocks[-1][-1]
    return [*found, Expansion((last.conv, last.bn1), None, lateral[0], lateral[1])]
