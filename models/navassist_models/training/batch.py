"""A batch of labelled pictures, and the random draws that augmentation makes for it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


@dataclass
class Batch:
    """Positions are shares of the frame, from 0 to 1. Augmentation changes a batch in place."""

    picture: Tensor
    """batch x 3 x rows x columns, BGR from 0 to 1."""
    water: Tensor
    """batch x 1 x rows x columns: the share of each pixel that is water."""
    known: Tensor
    """Like `water`: 1 where it is labelled."""
    objects: Tensor
    own_boat: Tensor
    things_known: Tensor
    """1 where both `objects` and `own_boat` are labelled."""
    horizon: Tensor
    """batch x columns: its row in each."""
    horizon_weight: Tensor
    plain: Tensor
    """True where the picture is only a turned and zoomed view of a photo of water."""
    point: Tensor
    """batch x 2."""
    point_weight: Tensor
    """How much `point` counts; 0 without one."""
    channel: Tensor
    """1 where the picture shows a channel."""
    channel_weight: Tensor
    point_unlabelled: Tensor
    """True where the photo has neither a point nor the label that it has none."""
    photo_from_view: Tensor
    """batch x 3 x 3: takes a position in the picture back to the stored photo."""

    def cover(self, where: Any, share: Tensor, *, objects: bool = False, own_boat: bool = False) -> None:
        """Labels what has been drawn over `share` of each pixel: an object, the own boat, or else land."""
        for plane, value in ((self.water, False), (self.objects, objects), (self.own_boat, own_boat)):
            plane[where] = plane[where] * (1 - share) + share * value
        for known in (self.known, self.things_known):
            known[where] = torch.maximum(known[where], share)

    def some(self, share: float) -> Tensor:
        """The indices of about this share of the pictures."""
        return (torch.rand(len(self.picture)) < share).nonzero()[:, 0]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Even in its logarithm."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


@dataclass(frozen=True)
class Dice:
    """Draws one value for each picture, shaped to broadcast over it."""

    count: int
    device: torch.device

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, channels, 1, 1, device=self.device).uniform_(low, high)

    def spread(self, limit: float, channels: int = 1) -> Tensor:
        """Within the limit either way, and more often small."""
        return self.uniform(-limit, limit, channels) * self.uniform(0, 1, channels).sqrt()

    def scale(self, low: float, high: float) -> Tensor:
        """Even in its logarithm."""
        return self.uniform(math.log(low), math.log(high)).exp()

    def chance(self, share: float) -> Tensor:
        return self.uniform(0, 1) < share

    def sign(self) -> Tensor:
        return self.chance(0.5) * 2.0 - 1

    def clouds(self, size: torch.Size, cells: tuple[int, int], channels: int = 1) -> Tensor:
        """Smooth noise of about unit deviation."""
        noise = torch.randn(self.count, channels, *cells, device=self.device)
        return functional.interpolate(noise, size, mode="bilinear")


def pixel_centres(size: tuple[int, ...], device: torch.device) -> tuple[Tensor, Tensor]:
    """x as a row and y as a column, from -1 to 1 across the frame."""
    y, x = ((torch.arange(count, device=device) + 0.5) * (2 / count) - 1 for count in size)
    return x.view(1, 1, 1, -1), y.view(1, 1, -1, 1)


def ramp(distance: Tensor, width: Tensor | float) -> Tensor:
    """How much of a pixel `width` across lies on the positive side of an edge."""
    return (distance / width + 0.5).clamp(0, 1)


def sample(source: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """`source` at positions from -1 to 1, mirrored beyond them."""
    grid = torch.stack(torch.broadcast_tensors(x[:, 0], y[:, 0]), -1)
    return functional.grid_sample(source, grid, padding_mode="reflection", align_corners=False)
