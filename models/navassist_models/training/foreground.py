"""What stays put in a user's picture, laid over training photos: the own boat, burnt-in text and black bars.

Without a bow a network also learns that all above a large near object is land, and is lost on a boat that shows one.
"""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from navassist_models.training.batch import Batch, Dice, pixel_centres
from navassist_models.training.cutouts import Cutouts

_REAL_SHARE = 0.4
_WORDS = ("CAM 1", "Bow", "REC", "IPCamera", "FWD", "SOG 3.4 kn", "HDG 271", "N52.3731 E4.8922", "12.6V", "Mon", "PM")


def add_own_boats(batch: Batch, which: Tensor, cutouts: Cutouts) -> None:
    """Each is stretched about the foot of the picture, and has no reflection."""
    if not len(which):
        return
    picture = batch.picture[which]
    dice = Dice(len(which), picture.device)
    boats = torch.stack([cutouts.own_boat(bool(torch.rand(()) < _REAL_SHARE)) for _ in which])
    u, v = pixel_centres(picture.shape[2:], picture.device)
    x, y = (u - dice.spread(0.15)) * dice.scale(0.7, 1.3), 1 + (v - 1 + u * dice.spread(0.08)) * dice.scale(0.9, 1.5)
    grid = torch.stack(torch.broadcast_tensors(x[:, 0], y[:, 0]), -1)
    colours, cover = functional.grid_sample(boats, grid, padding_mode="border", align_corners=False).split(3, 1)
    colours = torch.where(dice.chance(0.3), colours.roll(1, 1), colours)
    colours = torch.lerp(colours, colours.mean(1, keepdim=True), dice.chance(0.3) * dice.uniform(0.6, 1))
    light = dice.scale(0.6, 1.3) * (picture[..., ::16, ::16].mean((2, 3), keepdim=True) / 0.45) ** 0.6
    batch.picture[which] = picture * (1 - cover) + torch.minimum(colours * light, cover)
    batch.cover(which, cover, own_boat=True)


def _text(rng: np.random.Generator, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The ink and the opacity of a clock or a caption, small enough for a picture of this shape."""
    day = "{}-{:02d}-{:02d}".format(*rng.integers((2010, 1, 1), (2040, 13, 29))).replace("-", rng.choice(["-", "/"]))
    words = [day, "{:02d}:{:02d}:{:02d}".format(*rng.integers(60, size=3)), *rng.choice(_WORDS, 2)]
    line = " ".join([word for word in words if rng.random() < 0.6] or words[1:2])
    font, weight = int(rng.choice([0, 1, 2, 3])), int(rng.integers(1, 4))
    (width, height), foot = cv2.getTextSize(line, font, 1, weight)
    glyphs = np.zeros((height + foot + 6, width + 8), np.uint8)
    cv2.putText(glyphs, line, (4, height + 3), font, 1, 255, weight, cv2.LINE_AA)
    outlined = cv2.dilate(glyphs, np.ones((3, 3), np.uint8))
    opacity = [glyphs, outlined, np.maximum(glyphs, np.uint8(rng.uniform(100, 255)))][rng.integers(3)]
    rows = max(1, round(shape[0] * rng.uniform(0.03, 0.075)))
    columns = int(np.clip(rows * glyphs.shape[1] / len(glyphs) * rng.uniform(0.4, 0.7), 1, 0.8 * shape[1]))
    ink, opacity = (cv2.resize(each, (columns, rows), interpolation=cv2.INTER_AREA) / 255 for each in (glyphs, opacity))
    return ink, opacity


def add_text(batch: Batch, which: Tensor) -> None:
    """Near an edge. The water behind it stays water, so that a clock is never a shore."""
    rng = np.random.default_rng(int(torch.randint(2**31, ())))
    size = batch.picture.shape[2:]
    for index in which.repeat_interleave(torch.randint(1, 3, which.shape)).tolist():
        ink, opacity = (torch.from_numpy(each).to(batch.picture) for each in _text(rng, size))
        places = (abs(rng.integers(2) - rng.uniform(0, 0.1)), abs(rng.integers(2) - rng.uniform(0, 0.7) ** 3))
        top, left = (int(place * (whole - part)) for place, whole, part in zip(places, size, ink.shape, strict=True))
        box = np.s_[index, :, top : top + ink.shape[0], left : left + ink.shape[1]]
        colour = [(1, 1, 1), (1, 1, 1), (0, 1, 1), (0, 0.5, 1), (0, 1, 0), (0, 0, 0)][rng.integers(6)]
        batch.picture[box] = batch.picture[box] * (1 - opacity) + ink * ink.new_tensor(colour).view(3, 1, 1)
        batch.own_boat[box], batch.objects[box], batch.things_known[box] = 1, 0, 1


def add_bars(batch: Batch, which: Tensor) -> None:
    """Above and below, at the sides, or round a lens's circle."""
    dice = Dice(len(which), batch.picture.device)
    u, v = pixel_centres(batch.picture.shape[2:], batch.picture.device)
    bars = torch.where(dice.chance(0.5), u.abs() > dice.uniform(0.32, 0.97), v.abs() > dice.uniform(0.7, 0.97))
    cover = torch.where(dice.chance(0.2), torch.hypot(u, v * 0.6) > dice.uniform(0.7, 1.05), bars).float()
    batch.picture[which] = torch.lerp(batch.picture[which], dice.uniform(-0.07, 0.07).clamp(min=0), cover)
    batch.cover(which, cover, own_boat=True)
