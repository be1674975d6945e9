"""The filter that ends the outline network."""

import numpy as np
import pytest
import torch

from orthoscope.training.outlines.smoothing import NOISE, Smoothing


def test_wobble_goes_while_real_variation_and_the_vertebrae_stay():
    random = np.random.default_rng(0)
    usual, bend = random.uniform(-1, 1, (2, 30, 2))
    shapes = usual + 0.05 * bend * random.standard_normal((200, 1, 1))
    shapes[0, 3] = np.nan
    noisy = shapes[1:] + NOISE * random.standard_normal(shapes[1:].shape)
    smoothed = Smoothing(shapes, ["orbit"] * 20 + ["c3"] * 10)(torch.tensor(noisy).float()).numpy()
    assert np.std((smoothed - shapes[1:])[:, :20]) < NOISE / 4
    assert smoothed[:, 20:] == pytest.approx(noisy[:, 20:], abs=1e-6)
