"""Each set of films has clinicians with habits of their own: a school.

Left alone, a network tells the schools apart by their X-ray machines and copies each one's habits,
so that on a new machine it follows one or the other by chance. Here a school is one offset a point,
which is taken off its tracings. What the network is left to learn lies between the schools.
"""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from orthoscope.core.geometry import Floats
from orthoscope.training.landmarks.alignment import Aligned

RATE = 0.03  # quick, so that the offsets take up a habit before the network can
MAX_MISS = 0.025  # in the template's units, about 2 mm: a larger miss is a slip, and no habit
FULL_SAY_FILMS = 100  # a school with this many tracings of a point counts as much as any larger


def _says(counts: Floats) -> Floats:
    """Each school's share in a point's place, from how many films (schools, points) it traced."""
    capped = np.minimum(counts, FULL_SAY_FILMS)
    return np.asarray(capped / capped.sum(0).clip(1))


class Schools(nn.Module):
    """The last row of `offsets` is for any school without training films, and stays zero."""

    offsets: Tensor  # (schools, points, xy)
    says: Tensor

    def __init__(self, films: Sequence[Aligned]) -> None:
        super().__init__()
        self.names = sorted({film.school for film in films})
        counts = np.zeros((len(self.names) + 1, films[0].tracings.shape[1]))
        for film in films:
            counts[self.row_of(film)] += np.isfinite(film.tracings.sum((0, 2)))
        self.register_buffer("says", torch.tensor(_says(counts)).float()[..., None])
        self.register_buffer("offsets", torch.zeros(*counts.shape, 2))

    def row_of(self, film: Aligned) -> int:
        return self.names.index(film.school) if film.school in self.names else len(self.names)

    @torch.no_grad()
    def learn(self, rows: Tensor, misses: Tensor) -> None:
        """`misses` (views, points, xy) go from the network's points to the offset tracings."""
        member = F.one_hot(rows, len(self.offsets)).float().T
        sums = member @ misses.nan_to_num().clamp(-MAX_MISS, MAX_MISS).flatten(1)
        counts = member @ misses.isfinite().float().flatten(1)
        moved = self.offsets + RATE * (sums / counts.clamp(min=1)).view_as(self.offsets)
        self.offsets.copy_((moved - (self.says * moved).sum(0)) * (self.says > 0))
