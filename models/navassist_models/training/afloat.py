"""Cut-outs stood in the water of training photos, with their reflections and exact labels."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from navassist_models.training.batch import Batch, log_uniform, sample
from navassist_models.training.cutouts import Cutouts

_MOST_A_PHOTO = 20
_REAL_SHARE, _ASHORE_SHARE = 0.15, 0.12
_LEAST_CONTRAST = 0.07
_SMALLEST, _LARGEST = 4.5, 130
"""The side of a square of a thing's area, in rows."""


def _lit(cutout: Tensor, picture: Tensor, rng: np.random.Generator) -> Tensor:
    """In about the picture's own light and haze, or dark against it."""
    ambient, colours, opacity = picture[:, ::16, ::16].mean((1, 2), keepdim=True), cutout[:3], cutout[3:]
    gain = log_uniform(rng, 0.1, 0.4) if rng.random() < 0.1 else log_uniform(rng, 0.75, 1.5)
    colours = colours.flip(0) if rng.random() < 0.15 else colours
    colours = torch.minimum(colours * gain * (ambient / 0.45) ** rng.uniform(0, 0.6), opacity)
    return torch.cat([torch.lerp(colours, ambient * opacity, 0.4 * rng.random() ** 3), opacity])


def _with_reflection(thing: Tensor, gap: int, rng: np.random.Generator) -> Tensor:
    """Two layers: the thing at the top, with room at its sides; and its rippled image, `gap` rows beneath it."""
    _, rows, columns = thing.shape
    margin, device = 4 + columns // 6, thing.device
    direct = functional.pad(thing, (margin, margin, 0, gap + math.ceil(1.3 * rows)))
    y, x = (torch.arange(count, device=device) + 0.5 for count in direct.shape[1:])
    # Seen from above, a hull meets the water higher up at its far end.
    lowest = ((direct[3] > 0.5) * y[:, None]).amax(0) + 0.5
    foot = torch.where(lowest > 0.7 * rows, lowest, rows) + gap / 2
    below = (y[:, None] - foot).clamp(min=0)
    ripples = torch.randn(1, 3, max(2, int(len(y) / rng.uniform(2, 9))), 2 + columns // 24, device=device)
    sway, heave, breaks = functional.interpolate(ripples, direct.shape[1:], mode="bilinear")[0]
    roughness = log_uniform(rng, 0.1, 2.5)
    swing = roughness * (below / 12).sqrt()
    from_x, from_y = x + sway * swing * 0.6, foot - below / rng.uniform(0.8, 1.25) + heave * swing - gap / 2
    image = sample(
        direct[None], (2 * from_x / len(x) - 1)[None, None], (2 * from_y.clamp(min=0) / len(y) - 1)[None, None]
    )[0]
    # On still, dark water the image is almost as bold as the thing, and that is the case to learn.
    mirror = rng.random() < 0.45
    fading, boldness = (
        (log_uniform(rng, 0.02, 0.4), rng.uniform(0.75, 1))
        if mirror
        else (log_uniform(rng, 0.1, 3), rng.uniform(0.1, 0.8))
    )
    strength = (1 + breaks * min(roughness, 1.5) * 0.5).clamp(0, 1) * torch.exp(-below / rows * fading)
    image = image * strength * (below > 0) * (from_y > 0) * boldness
    image[:3] *= rng.uniform(0.65 if mirror else 0.4, 1)
    return torch.stack([direct, image])


def _stand(batch: Batch, index: int, thing: Tensor, foot: tuple[int, int], gap: int, rng: np.random.Generator) -> None:
    """`thing` is at twice the picture's resolution, and stands `gap` rows above the water at `foot`."""
    layers = _with_reflection(thing, 4 * gap, rng)
    layers = functional.avg_pool2d(functional.pad(layers, (int(rng.integers(2)), 0, int(rng.integers(2)), 0)), 2)
    top, left = foot[0] - gap - thing.shape[1] // 2, foot[1] - layers.shape[3] // 2
    box = np.s_[index, :, max(top, 0) : top + layers.shape[2], max(left, 0) : left + layers.shape[3]]
    picture, water = batch.picture[box], batch.water[box]
    layers = layers[..., max(-top, 0) :, max(-left, 0) :][..., : water.shape[1], : water.shape[2]]
    direct, image = layers[0] * (1 - (water if gap else batch.own_boat[box])), layers[1] * water
    # To label what cannot be seen would teach a network to guess.
    if (direct[:3] - picture * direct[3:]).abs().amax(0).sum() < _LEAST_CONTRAST * direct[3].sum():
        return
    for layer in (image, direct):
        picture.mul_(1 - layer[3:]).add_(layer[:3])
    if not gap:
        batch.cover(box, direct[3:], objects=True)


def add_objects(batch: Batch, which: Tensor, cutouts: Cutouts) -> None:
    """Most are small and near the far shore. Some stand on the bank, where they are no objects, but still reflect."""
    rng = np.random.default_rng(int(torch.randint(2**31, ())))
    for index in which.tolist():
        wet = ((batch.water[index, 0] > 0.5) & (batch.known[index, 0] > 0.5)).cpu().numpy()
        if not len(wet_columns := np.flatnonzero(wet.any(0))):
            continue
        edge, feet = wet.argmax(0), []
        for column in rng.choice(wet_columns, rng.integers(1, _MOST_A_PHOTO + 1)).tolist():
            row = int(edge[column] + 2 + (len(wet) - edge[column]) * rng.random() ** 1.8)
            if rng.random() < _ASHORE_SHARE and edge[column] > 20:
                feet.append((int(edge[column]), column, int(rng.integers(3, 16))))
            elif row < len(wet) and wet[row, column]:
                feet.append((row, column, 0))
        # Frames of every shape are stretched to the network's.
        squeeze = log_uniform(rng, 0.38, 0.68) if rng.random() < 0.92 else 1.3
        for row, column, gap in sorted(feet):
            real = not gap and rng.random() < _REAL_SHARE
            cutout = _lit(cutouts.object(real), batch.picture[index], rng)
            side = (row - edge[wet_columns].min() + 10) * log_uniform(rng, *((0.2, 1.5) if real else (0.05, 0.45)))
            side = min(max(side, _SMALLEST * rng.uniform(1, 2.4) * (1 + real)), _LARGEST)
            slender = math.sqrt(cutout.shape[1] / cutout.shape[2])
            side *= max(1, slender / 2) ** rng.random()
            size = (min(round(2 * side * slender), 2 * len(wet)), max(2, round(2 * side / slender * squeeze)))
            thing = functional.interpolate(cutout[None], size, mode="bilinear", antialias=True)[0]
            _stand(batch, index, thing, (row, column), gap, rng)
