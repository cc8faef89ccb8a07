"""Procedural wall faces, for walls put into training photos and for the simulator's banks."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]


@dataclass(frozen=True)
class _Face:
    """A wall face being painted. Every field that it makes tiles sideways."""

    rng: np.random.Generator
    rows: int
    columns: int
    metres_per_px: float

    def uniform(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    @property
    def height_m(self) -> Field:
        """Each row's height above the water, as a column."""
        return (np.arange(self.rows, 0, -1, dtype=np.float32)[:, None] - 0.5) * self.metres_per_px

    def repeats(self, pitch_m: float) -> Field:
        """Position along the wall, as a row, in units of about `pitch_m` that fit it a whole number of times."""
        count = max(1, round(self.columns * self.metres_per_px / pitch_m))
        return np.arange(self.columns, dtype=np.float32)[None] * (count / self.columns)

    def noise(self, across_m: float, up_m: float, octaves: int = 1) -> Field:
        """Smooth noise of about unit deviation, with features of the given size."""
        nx = int(np.clip(self.columns * self.metres_per_px / across_m, 2, self.columns))
        ny = int(np.clip(self.rows * self.metres_per_px / up_m, 1, self.rows)) + 1
        grid = self.rng.standard_normal((ny, nx), np.float32)
        pad = round(2 * self.columns / nx)
        wrapped = np.pad(grid, ((0, 0), (2, 2)), "wrap")
        field = cv2.resize(wrapped, (self.columns + 2 * pad, self.rows), interpolation=cv2.INTER_CUBIC)[:, pad:-pad]
        if octaves > 1:
            return 0.8 * field + 0.6 * self.noise(across_m / 3, up_m / 3, octaves - 1)
        return np.asarray(field, np.float32)

    def colour(
        self, hue_deg: tuple[float, float], saturation: tuple[float, float], value: tuple[float, float]
    ) -> Field:
        hsv = np.array([[[self.uniform(*hue_deg) % 360, self.uniform(*saturation), self.uniform(*value)]]], np.float32)
        return np.asarray(cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0, 0], np.float32)

    def joints(self, position: Field, width: float) -> Field:
        """1 on each whole value of `position`, falling to 0 at `width` from it."""
        return np.maximum(0, 1 - np.abs(position - np.rint(position)) / width)

    def seams(self, across_m: float, up_m: float, width_m: float) -> Field:
        width_m = max(width_m, self.metres_per_px)
        upright = self.joints(self.repeats(across_m), width_m / across_m)
        return np.maximum(upright, self.joints(self.height_m / up_m + self.uniform(0, 1), width_m / up_m))

    def by_cell(self, row: Field, column: Field) -> Field:
        """One random value for each whole (row, column)."""
        return self.rng.standard_normal((61, 127), np.float32)[row.astype(np.intp) % 61, column.astype(np.intp) % 127]

    def courses(self, length_m: float, course_m: float, joint_m: float, wobble: float) -> tuple[Field, Field]:
        """Blocks laid in courses: each block's tone, and the joints."""
        row = self.height_m / course_m + 8 + wobble * self.noise(length_m, course_m * 2)
        along = self.repeats(length_m)
        column = along + 0.5 * np.floor(row) + wobble * self.noise(length_m, course_m)
        joint_m = max(joint_m, self.metres_per_px * 0.8)
        joints = np.maximum(self.joints(row, joint_m / course_m), self.joints(column, joint_m / length_m))
        return self.by_cell(row, column % np.ceil(along.max())), joints

    def stones(self, size_m: float) -> Field:
        """The shading of a heap of stones, around 1."""
        seeds = self.rng.random((self.rows, self.columns), np.float32) > min(0.2, (self.metres_per_px / size_m) ** 2)
        seeds[0, 0] = False
        distance, cell = cv2.distanceTransformWithLabels(
            seeds.astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        tone = self.rng.standard_normal(cell.max() + 1, np.float32)[cell]
        gaps = (np.abs(cv2.Laplacian(tone, cv2.CV_32F)) > 1e-4).astype(np.float32)
        gaps = np.asarray(cv2.GaussianBlur(gaps, (0, 0), max(0.5, 0.05 * size_m / self.metres_per_px)), np.float32)
        rounding = np.minimum(distance * self.metres_per_px / size_m, 1)
        return (1.15 + 0.18 * tone - 0.35 * rounding) * (1 - 0.75 * gaps) + 0.07 * self.noise(0.05, 0.05, 2)


def _tint(shade: Field, colour: Field) -> Field:
    return shade[..., None] * colour


def _cover(picture: Field, colour: Field, share: Field) -> Field:
    return picture + np.clip(share, 0, 1)[..., None] * (colour - picture)


def _concrete(face: _Face) -> Field:
    shade = 1 + face.uniform(0.02, 0.12) * face.noise(1.5, 1.0, 3) + face.uniform(0, 0.05) * face.noise(0.02, 0.02)
    # Old water levels and formwork leave level streaks, which look much like ripples.
    shade += face.uniform(-0.04, 0.12) * face.noise(face.uniform(1, 6), face.uniform(0.04, 0.3), 2)
    shade -= max(0, face.uniform(-0.3, 0.5)) * face.seams(face.uniform(1, 8), face.uniform(0.5, 4), 0.02)
    shade -= face.uniform(0, 0.4) * (face.noise(0.04, 0.04) > 2.5)
    return _tint(shade, face.colour((20, 70) if face.uniform(0, 1) < 0.7 else (70, 230), (0, 0.28), (0.3, 0.85)))


def _painted_steel(face: _Face) -> Field:
    shade = 1 + 0.05 * face.noise(2, 2, 2) - face.uniform(0, 0.4) * face.seams(face.uniform(1, 4), 1.8, 0.015)
    paint = _tint(shade, face.colour((60, 240) if face.uniform(0, 1) < 0.7 else (0, 360), (0.05, 0.6), (0.15, 0.7)))
    rust = face.noise(0.2, 0.5, 3) - face.uniform(1, 3)
    return _cover(paint, face.colour((15, 30), (0.5, 0.8), (0.2, 0.45)), rust)


def _sheet_piling(face: _Face) -> Field:
    phase = face.repeats(face.uniform(0.5, 1.4)) % 1
    facets = np.array([1, face.uniform(0.3, 0.8), face.uniform(0.6, 0.95), face.uniform(0.8, 1.3)], np.float32)
    shade = facets[np.searchsorted([0.35, 0.5, 0.85], phase)] * (1 + 0.1 * face.noise(0.3, 0.8, 3))
    return _tint(shade, face.colour((10, 40) if face.uniform(0, 1) < 0.6 else (90, 230), (0.05, 0.55), (0.15, 0.55)))


def _timber(face: _Face) -> Field:
    width_m = face.uniform(0.1, 0.35)
    if face.uniform(0, 1) < 0.5:
        plank, grain = face.repeats(width_m), face.noise(0.02, 0.7, 2)
    else:
        plank, grain = face.height_m / width_m, face.noise(0.9, 0.02, 2)
    shade = (1 + 0.13 * face.by_cell(plank, plank) + 0.09 * grain) * (1 - 0.75 * face.joints(plank, 0.12))
    shade *= 1 - face.uniform(0, 0.6) * (face.repeats(face.uniform(1, 3)) % 1 < 0.1)
    return _tint(shade, face.colour((18, 45), (0.08, 0.55), (0.15, 0.65)))


def _hull(face: _Face) -> Field:
    shade = 1 + 0.04 * face.noise(2.5, 0.8, 2) + face.uniform(0, 0.2) * np.tanh(face.height_m - 0.6)
    white = face.uniform(0, 1) < 0.5
    picture = _tint(shade, face.colour((0, 360), (0, 0.1) if white else (0.1, 0.8), (0.7, 1) if white else (0.05, 0.6)))
    for centre_m in (0, face.uniform(0.3, 1.6)):
        stripe = np.abs(face.height_m - centre_m) < face.uniform(-0.05, 0.2)
        picture = _cover(picture, face.colour((0, 360), (0, 0.9), (0.03, 0.6)), stripe.astype(np.float32))
    return picture


def _blockwork(face: _Face, course_m: float, wobble: float, colour: Field) -> Field:
    tone, joints = face.courses(course_m * face.uniform(1.5, 3.2), course_m, face.uniform(0.008, 0.03), wobble)
    shade = 1 + face.uniform(0.03, 0.18) * tone + 0.08 * face.noise(0.6, 0.6, 4)
    return _cover(_tint(shade, colour), np.full(3, colour.mean() * face.uniform(0.25, 1.5), np.float32), joints)


def _brick(face: _Face) -> Field:
    return _blockwork(face, face.uniform(0.07, 0.12), 0.01, face.colour((0, 35), (0.1, 0.6), (0.25, 0.65)))


def _masonry(face: _Face) -> Field:
    colour = face.colour((15, 90), (0.02, 0.3), (0.25, 0.75))
    return _blockwork(face, face.uniform(0.18, 0.5), face.uniform(0.01, 0.16), colour)


def _ashlar(face: _Face) -> Field:
    return _blockwork(face, face.uniform(0.55, 0.9), 0, face.colour((-30, 45), (0.08, 0.35), (0.5, 0.85)))


def _reeds(face: _Face) -> Field:
    colour = face.colour((32, 115), (0.25, 0.75), (0.35, 0.8))
    picture = _tint(0.35 + 0.1 * face.noise(0.3, 0.8, 2), colour)
    tall, lean = face.rows, face.uniform(-0.2, 0.2)
    for tone in np.linspace(0.4, 1.3, 6):
        count = int(min(face.columns / 2, face.columns * face.metres_per_px * 14)) + 1
        foot = face.rng.uniform((0, 0.5 * tall), (face.columns, 1.6 * tall), (count, 2))
        length = face.rng.uniform(0.3 * tall, 1.2 * tall, count)
        tip = foot + np.stack([face.rng.normal(lean, 0.13, count) * length, -length], axis=1)
        stems = np.stack([foot, tip], axis=1).astype(np.int32)
        wrapped = [stem for turn in (-1, 0, 1) for stem in stems + np.array([turn * face.columns, 0], np.int32)]
        stroke = (colour * tone * face.rng.uniform(0.9, 1.1, 3)).tolist()
        cv2.polylines(picture, wrapped, False, stroke, max(1, round(0.012 / face.metres_per_px)))
    shadow = 1 - face.uniform(0.1, 0.7) * np.exp(-face.height_m / face.uniform(0.1, 0.5))
    return picture * (shadow * (1 + 0.15 * face.noise(0.7, 1.2, 2)))[..., None]


def _riprap(face: _Face) -> Field:
    return _tint(face.stones(face.uniform(0.2, 0.6)), face.colour((15, 60), (0.02, 0.3), (0.3, 0.75)))


def _gabion(face: _Face) -> Field:
    shade = face.stones(face.uniform(0.08, 0.15)) * (1 - 0.6 * face.seams(1.0, 0.5, 0.025))
    return _tint(shade, face.colour((20, 220), (0.02, 0.2), (0.45, 0.8)))


def _plaster(face: _Face) -> Field:
    wall = _tint(1 + 0.04 * face.noise(1.2, 1.2, 3), face.colour((30, 160), (0.05, 0.35), (0.45, 0.9)))
    flaked = 6 * (face.noise(0.8, 0.4, 4) - face.uniform(1.1, 2.2))
    return _cover(wall, face.colour((20, 50), (0.05, 0.3), (0.3, 0.55)), flaked)


def _rusted_plate(face: _Face) -> Field:
    tone, joints = face.courses(face.uniform(1.5, 3), face.uniform(0.9, 1.5), 0.02, 0)
    shade = (1 + 0.08 * tone + 0.12 * face.noise(0.25, 0.6, 4)) * (1 - 0.5 * joints)
    return _tint(shade, face.colour((12, 32), (0.45, 0.75), (0.25, 0.5)))


def _weathered(face: _Face, picture: Field) -> Field:
    """Adds run-off streaks, stains, and the dark wet band that most walls have at the water."""
    runs = face.noise(face.uniform(0.05, 0.4), face.uniform(1, 5), 3) * np.maximum(0, 0.6 + face.noise(2, 3))
    picture = picture * np.exp(-face.uniform(0.01, 0.25) * runs)[..., None]
    stain = face.uniform(0, 0.5) * (face.noise(1.0, 0.9, 4) - 0.4)
    picture = _cover(picture, face.colour((30, 110), (0.1, 0.5), (0.1, 0.45)), stain)
    for chance, reach_m, value in ((0.4, 0.9, (0.2, 0.75)), (0.75, 0.3, (0.04, 0.3))):
        if face.uniform(0, 1) < chance:
            top_m = face.uniform(0.1, 1) * reach_m * (1 + face.uniform(0.03, 0.25) * face.noise(0.3, 3, 2))
            band = np.clip((top_m - face.height_m) / face.uniform(0.01, 0.15) + 0.5, 0, 1, dtype=np.float32)
            picture = _cover(picture, face.colour((25, 110), (0.1, 0.55), value), face.uniform(0.3, 0.85) * band)
    return picture


_Painter = Callable[[_Face], Field]
_TRAINING: dict[str, _Painter] = {
    "concrete": _concrete,
    "painted_steel": _painted_steel,
    "sheet_piling": _sheet_piling,
    "timber": _timber,
    "hull": _hull,
    "brick": _brick,
    "masonry": _masonry,
    "reeds": _reeds,
    "riprap": _riprap,
}
_HELD_OUT: dict[str, _Painter] = {
    "ashlar": _ashlar,
    "plaster": _plaster,
    "gabion": _gabion,
    "rusted_plate": _rusted_plate,
}
TRAINING_MATERIALS = tuple(_TRAINING)
HELD_OUT_MATERIALS = tuple(_HELD_OUT)
"""Kept out of all training, so that they can measure a network on walls that it has never seen."""


def paint(material: str, rng: np.random.Generator, rows: int, columns: int, metres_per_px: float) -> NDArray[np.uint8]:
    """A BGR wall face that tiles sideways, with the waterline at its bottom row."""
    face = _Face(rng, rows, columns, metres_per_px)
    picture = (_TRAINING | _HELD_OUT)[material](face)
    if material not in ("reeds", "hull"):
        picture = _weathered(face, picture)
    return np.clip(picture * 255, 0, 255).astype(np.uint8)
