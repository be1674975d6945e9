"""A small network that learns a few points of the neck from a few dozen crops, on a CPU."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch

from orthoscope.core.geometry import Floats, affine, apply, from_pixels
from orthoscope.core.imaging.film import Grey
from orthoscope.training.landmarks.losses import against_tracings
from orthoscope.training.landmarks.network import Network, chances, peak
from orthoscope.training.landmarks.record import Architecture
from orthoscope.training.outlines.crops import blurred

SIDE = 192
SHAPE = Architecture("mobilenetv4_conv_small.e2400_r224_in1k", 48, SIDE)
BATCH = 8
LEARNING_RATE = 2e-3
VIEWS = 5  # of each crop, when finding points


@dataclass(frozen=True)
class Window:
    """The square of a crop that a finder looks at, in the crop's pixels."""

    x: float
    y: float
    half_side: float

    def view(self, rng: np.random.Generator, strength: float) -> Floats:
        """Takes -1..1 to the crop: the window, shifted, turned and stretched at random."""
        shift = rng.uniform(-0.16, 0.16, 2) * strength
        distortion = np.eye(3)
        turn, zoom, stretch, shear = rng.uniform(-1, 1, 4) * (0.22, 0.14, 0.14, 0.1) * strength
        distortion[:2, :2] = np.exp(zoom) * np.array(
            [[np.cos(turn), shear - np.sin(turn)], [np.sin(turn), np.cos(turn) * np.exp(stretch)]]
        )
        place = affine(self.half_side, self.half_side, self.x, self.y)
        return place @ affine(1, 1, *shift) @ distortion


def _seen(crop: Grey, view: Floats) -> Floats:
    to_crop = (view @ from_pixels(SIDE))[:2]
    smooth = blurred(crop.astype(np.float32), 0.7)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(smooth, to_crop, (SIDE, SIDE), flags=flags), np.float32)


def _levelled(image: Floats) -> Floats:
    """With the same local contrast everywhere, which hides most of what sets machines apart."""
    detail = image - blurred(image, 10)
    return np.asarray(np.tanh(0.5 * detail / (np.sqrt(blurred(detail * detail, 10)) + 1.5)))


def _from_another_machine(image: Floats, rng: np.random.Generator) -> Floats:
    image = 255 * (image / 255) ** float(np.exp(rng.uniform(-0.6, 0.6)))
    image = image + float(rng.uniform(-0.6, 2)) * (image - blurred(image, rng.uniform(0.8, 4)))
    image = image + float(rng.uniform(0, 2.2) ** 2) * rng.standard_normal(image.shape, np.float32)
    if rng.random() < 0.3:  # the film ends early
        image[rng.integers(SIDE * 5 // 8, SIDE) :] = rng.choice([0, 0, 255])
    return np.asarray(image)


def new_finder(points: int, pretrained: bool = True) -> Network:
    torch.manual_seed(0)
    return Network(SHAPE, points, pretrained)


def learn(network: Network, crops: list[Grey], points: Floats, window: Window, steps: int) -> None:
    """`points` is (crops, points, xy), with NaN for the unknown."""
    rng = np.random.default_rng(0)
    network.train()
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.1)
    for _ in range(steps):
        images, targets = [], []
        for index in rng.integers(len(crops), size=BATCH):
            view = window.view(rng, 1)
            images.append(_levelled(_from_another_machine(_seen(crops[index], view), rng)))
            targets.append(apply(np.linalg.inv(view), points[index]))
        logits, _ = network(torch.tensor(np.array(images))[:, None])
        log_chances = logits.flatten(2).log_softmax(2).view(logits.shape)
        loss = against_tracings(log_chances, torch.tensor(np.array(targets)).float()[:, None])
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    network.eval()


@torch.no_grad()
def find(network: Network, crop: Grey, window: Window) -> tuple[Floats, Floats]:
    """The points, and how far several views of the crop disagree on each, in its pixels."""
    rng = np.random.default_rng(0)
    views = [window.view(rng, 0.5) for _ in range(VIEWS)]
    images = np.array([_levelled(_seen(crop, view)) for view in views])
    logits, _ = network(torch.tensor(images)[:, None])
    found = np.array(list(map(apply, views, peak(chances(logits)).numpy())))
    points = np.median(found, 0)
    return points, np.linalg.norm(found - points, axis=2).mean(0)
