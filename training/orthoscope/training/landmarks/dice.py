"""Random numbers for a batch of square images, drawn on the images' device."""

import torch
import torch.nn.functional as F
from torch import Tensor


class Dice:
    """Each throw gives one number an image, shaped to broadcast over it."""

    def __init__(self, image: Tensor) -> None:
        self.n, self.side, self.device = len(image), image.shape[-1], image.device

    def __call__(self, low: float = 0, high: float = 1) -> Tensor:
        return torch.rand(self.n, 1, 1, 1, device=self.device) * (high - low) + low

    def field(self, cells: int) -> Tensor:
        """Smooth noise over each image, which changes about `cells` times across it."""
        noise = torch.randn(self.n, 1, cells, cells, device=self.device)
        return F.interpolate(noise, size=self.side, mode="bilinear")

    def places_among(self, points: Tensor, count: int, spread: float) -> Tensor:
        """`count` of each image's points (images, points, xy), each missed by about `spread`."""
        chosen = torch.randint(points.shape[1], (self.n, count, 1), device=self.device)
        places = points.gather(1, chosen.expand(-1, -1, 2))
        return places + spread * torch.randn_like(places)
