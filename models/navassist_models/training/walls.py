"""Walls stood in the water of training photos, with their reflections and exact labels.

Real sets show few close walls, and so teach that whatever is smooth and low in the picture is water.
"""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from navassist_models.materials import paint
from navassist_models.training.batch import Batch, Dice, pixel_centres, ramp, sample
from navassist_models.training.photo_store import PhotoStore
from navassist_models.training.views import FOCAL

FACE_SIZE = (256, 512)
METRES_PER_PX = 0.012
ASPECT = 1.8
MIN_DEPRESSION = 0.025
"""Of the wall's foot below the horizon, in half-widths. It ends there, some 50 camera heights away."""


def _bank_face(planes: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    """A real bank with its waterline laid level, or any patch of a dry photo, such as asphalt."""
    water = planes[3] > 127
    rows, columns = water.shape
    edge = np.where(water.any(0), water.argmax(0) - 2, rows - 1).astype(np.float32)
    span = rng.uniform(0.3, 1) * (columns - 1)
    x = np.linspace(0, span, FACE_SIZE[1]) + rng.uniform(0, columns - 1 - span)
    foot = np.interp(x, np.arange(columns), cv2.blur(edge[None], (9, 1))[0].astype(float)).clip(min=24)
    y = foot - np.linspace(1, 0, FACE_SIZE[0])[:, None] * np.minimum(foot, span / 2)
    maps = np.broadcast_arrays(x.astype(np.float32), y.astype(np.float32))
    picture = np.ascontiguousarray(planes[:3].transpose(1, 2, 0))
    return np.asarray(cv2.remap(picture, maps[0].copy(), maps[1].copy(), cv2.INTER_CUBIC), np.uint8)


def _grained(face: NDArray[np.uint8], planes: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    """Gives a painted face the grain and mottling of any patch of a photo, so that looking painted is no clue."""
    rows, columns = (int(rng.uniform(0.25, 1) * side) for side in planes.shape[1:])
    top, left = rng.integers(planes.shape[1] - rows + 1), rng.integers(planes.shape[2] - columns + 1)
    patch: np.ndarray = planes[1, top : top + rows, left : left + columns].astype(np.float32) + 20
    patch = cv2.resize(patch.T if rng.random() < 0.7 else patch, FACE_SIZE[::-1], interpolation=cv2.INTER_CUBIC)
    grain = (patch / cv2.blur(patch, (int(rng.integers(8, 90)),) * 2)).clip(0.5, 1.6) ** rng.uniform(0.2, 0.9)
    return (face * grain[..., None]).clip(0, 255).astype(np.uint8)


def wall_faces(store: PhotoStore, materials: tuple[str, ...], count: int, seed: int) -> Tensor:
    """count x 3 x rows x columns of uint8: painted faces, concrete above all, and a quarter from the photos."""
    choices = [*materials, *["concrete"] * 4] if "concrete" in materials else list(materials)
    odds = (store.odds * (store.masked + 1e-6)).double().cpu().numpy()

    def face(number: int) -> NDArray[np.uint8]:
        rng = np.random.default_rng([seed, number])
        planes = store.planes[rng.choice(len(store), p=odds / odds.sum())].cpu().numpy()
        if number % 4 == 3:
            return _bank_face(planes, rng)
        painted = paint(str(rng.choice(choices)), rng, *FACE_SIZE, METRES_PER_PX * rng.uniform(0.5, 1.3))
        return _grained(painted, planes, rng) if number % 2 == 0 else painted

    with ThreadPoolExecutor() as pool:
        faces = np.stack(list(pool.map(face, range(count))))
    return torch.from_numpy(faces).permute(0, 3, 1, 2).contiguous().to(store.planes.device)


def _draw_faces(faces: Tensor, count: int) -> Tensor:
    """Some of the faces at random, from 0 to 1."""
    return faces[torch.randint(len(faces), (count,), device=faces.device)] * (1 / 255)


def _blur(picture: Tensor, factor: int) -> Tensor:
    return functional.interpolate(functional.avg_pool2d(picture, factor), picture.shape[2:], mode="bilinear")


def add_walls(batch: Batch, which: Tensor, faces: Tensor) -> None:
    """Stands a wall in some pictures of the batch.

    Picture positions here are in half-widths from the centre. A flat wall meets the water along a straight line in
    the picture, and that line's drop below the horizon is inversely proportional to the wall's distance.
    """
    picture, water = batch.picture[which], batch.water[which]
    if not len(picture):
        return
    dice, size = Dice(len(picture), picture.device), picture.shape[2:]
    u, v = pixel_centres(size, picture.device)
    v, bottom, pixel = v / ASPECT, 1 / ASPECT, 2 / ASPECT / size[0]
    wet_rows = water.mean(3, keepdim=True) > 0.15
    horizon = torch.where(wet_rows, v, bottom).amin(2, keepdim=True) - dice.scale(0.01, 0.15)
    side, camera_m = dice.sign(), dice.scale(0.3, 2.5)

    # The foot runs from a point on the horizon (a quay alongside) or across the picture (a quay ahead).
    alongside = dice.chance(0.7)
    slope = torch.where(alongside, side * dice.scale(0.12, 3), dice.spread(0.35))
    middle = dice.uniform(-1, 1)
    drop = torch.where(alongside, 0, (bottom - horizon) * dice.uniform(0.15, 1.15)) - slope * middle
    depression = drop + slope * u
    foot = horizon + depression
    metres = camera_m / depression.clamp(min=MIN_DEPRESSION)  # across one half-width, at the wall
    along_m = (drop * u - slope * FOCAL**2) / torch.hypot(drop, slope * FOCAL) * metres
    lapping = dice.clouds(torch.Size((1, size[1])), (1, 24)) * dice.scale(0.001, 0.02) * depression
    up = foot + lapping - v
    edge = pixel * (1 + slope.abs()) * dice.scale(1, 2.5)

    top = camera_m * dice.scale(0.35, 8) / metres
    ends = dice.chance(0.35)
    extent = torch.where(ends, ramp(side * (u - middle) - dice.uniform(-0.3, 0.5), 2 / size[1]), 1)
    # Nearer land hides the wall, so it only stands where its foot is in the water or below the frame.
    afloat = (sample(water, u.expand_as(foot), (foot * ASPECT).clamp(-1, 0.97)) > 0.5) | (foot > bottom)
    extent = extent * (depression > MIN_DEPRESSION) * afloat * wet_rows.any(2, keepdim=True)

    face = _draw_faces(faces, dice.count)
    water_colour = (picture * water).sum((2, 3), keepdim=True) / (water.sum((2, 3), keepdim=True) + 1)
    face_colour = face.mean((2, 3), keepdim=True)
    face = face_colour + (face - face_colour) * dice.scale(0.35, 1.3)
    likeness = dice.chance(0.4) * dice.uniform(0.3, 1)
    face = face * torch.lerp(
        dice.scale(0.65, 1.4), water_colour * dice.scale(0.6, 1.5) / (face_colour + 0.01), likeness
    )
    far_face = functional.avg_pool2d(face, (2, 8))
    texel_m = METRES_PER_PX * camera_m * dice.scale(0.2, 1.2)
    farness = (along_m.diff(dim=3, append=along_m[..., -1:]).abs() / texel_m / 6 - 0.3).clamp(0, 1)
    shift, batter = dice.uniform(-1, 1), dice.chance(0.3) * dice.spread(1.2)

    # The photo's own ripples, and made-up ones, break up the mirror image.
    ripples = picture - _blur(picture, 8)
    below = (v - horizon).clamp(min=0.02)
    waves = torch.randn(dice.count, 2, 96, 96, device=picture.device)
    waves = sample(
        waves, u / below * dice.scale(0.02, 0.2), below.log().expand(-1, -1, -1, size[1]) * dice.scale(0.15, 0.7)
    )
    waves = (waves + 12 * ripples.mean(1, keepdim=True)) * below * dice.scale(0.004, 0.12)
    mirrored = (up < 0).float()
    height = (up.abs() * (1 + mirrored * batter.abs() * 0.5) + mirrored * waves[:, :1] * ramp(-up - 0.02, 0.04)).abs()
    height_m = height * metres
    x = (along_m + batter * height_m + mirrored * waves[:, 1:] * 0.4 * metres) / texel_m * (2 / FACE_SIZE[1]) + shift
    # Above its own height a face repeats its upper part, and not its wet band.
    y = height_m / texel_m * (2 / FACE_SIZE[0])
    y = torch.where(y < 2, 1 - y, -0.4 - 0.6 * torch.cos((y - 2) * 2.6))
    wall = torch.lerp(sample(face, x, y), sample(far_face, x, y), farness)
    wall = wall * (1 + dice.uniform(0, 0.15) * dice.clouds(size, (4, 6)))
    wall = wall * (1 - dice.uniform(-0.3, 0.7).clamp(min=0) * torch.exp(-height_m / dice.scale(0.01, 0.12)))

    within = ramp(top - height, edge) * extent
    body = water_colour * dice.uniform(0.35, 1)
    reflection = torch.lerp(wall, _blur(wall, 4), dice.uniform(0, 1.5).clamp(max=1))
    reflection = torch.lerp(body, reflection * dice.uniform(0.6, 1), dice.uniform(0.1, 0.85))
    reflection = reflection * (1 + waves[:, 1:].clamp(-0.1, 0.1)) + ripples * dice.uniform(0.2, 1)
    opacity = (dice.uniform(0.45, 1.4).clamp(max=1) * torch.exp(-height * dice.scale(0.05, 4))) * within * water
    picture = torch.lerp(picture, reflection, opacity * ramp(edge - up, edge))

    standing = ramp(up, edge) * within
    picture = torch.lerp(picture, wall, standing)
    # Behind a low wall lies its deck, which is level, smooth, and not water.
    deck = ramp(up - top, edge) * extent * water * dice.chance(0.8) * (~ends | alongside)
    ground = sample(face, u / below * dice.scale(0.1, 0.6), -0.4 + 0.6 * torch.cos(dice.scale(0.5, 3) / below))
    batch.picture[which] = torch.lerp(picture, ground * dice.scale(0.8, 1.6), deck).clamp(0, 1)
    batch.cover(which, (standing + deck).clamp(max=1))
    for weight in (batch.point_weight, batch.channel_weight, batch.horizon_weight, batch.plain):
        weight[which] = 0
