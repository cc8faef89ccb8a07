"""All of a world's textures in one picture, each at every pair of sideways and upright scales.

A bank seen at a grazing angle shrinks sideways far more than upright, so one scale for both would blur it or flicker.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from navassist_sim.render import pixels
from navassist_sim.render.panorama import Panorama

_LEVELS_ACROSS, _LEVELS_UP = 9, 7
_GRAIN_PER_TEXEL = 6
_BLURRED_BELOW = 0.27
"""Texels a pixel."""


@dataclass(frozen=True, slots=True)
class Texture:
    """An upright surface that tiles sideways, with the waterline at its bottom row."""

    picture: np.ndarray
    """BGR already multiplied by its opacity, which is the fourth channel."""
    metres_per_px: float
    land_m: float = 0.0
    """For a bank, the height of the land behind it."""


def _halvings(size: int, count: int) -> np.ndarray:
    return np.maximum(size >> np.arange(count), 1)


class Atlas:
    """Textures by their index, for drawing a column at a time."""

    def __init__(self, textures: Sequence[Texture], grain: np.ndarray) -> None:
        """`grain` is a tile of brightness changes, in 128ths: the detail of surfaces that are very close."""
        self._grain = grain
        self._heights = np.array([_halvings(each.picture.shape[0], _LEVELS_UP) for each in textures])
        self._widths = np.array([_halvings(each.picture.shape[1], _LEVELS_ACROSS) for each in textures])
        # Each copy has a border of one pixel: clear above, repeated below, and wrapped at the sides.
        self._tops = np.cumsum(self._heights + 2).reshape(self._heights.shape) - self._heights - 1
        self._lefts = np.cumsum(self._widths + 2, axis=1) - self._widths - 1
        self._sheet = np.zeros(((self._heights + 2).sum(), (self._widths + 2).sum(axis=1).max(), 4), np.uint8)
        for index, texture in enumerate(textures):
            self._lay_out(index, texture.picture)
        metres_per_px = np.array([each.metres_per_px for each in textures])
        self.height_m, self.width_m = self._heights[:, 0] * metres_per_px, self._widths[:, 0] * metres_per_px
        self.land_m = np.array([each.land_m for each in textures])
        self.colour = np.array([cv2.mean(each.picture)[:3] for each in textures])

    def _lay_out(self, index: int, picture: np.ndarray) -> None:
        copies = []
        for width in self._widths[index]:
            picture = cv2.resize(picture, (int(width), len(picture)))
            copies += [picture[:, -1:], picture, picture[:, :1]]
        strip = np.hstack(copies)
        for top, height in zip(self._tops[index], self._heights[index], strict=True):
            strip = cv2.resize(strip, (strip.shape[1], int(height)))
            self._sheet[top : top + height, : strip.shape[1]] = strip
            self._sheet[top + height, : strip.shape[1]] = strip[-1]

    def draw(
        self,
        panorama: Panorama,
        rows: slice,
        texture: np.ndarray | int,
        range_m: np.ndarray,
        across: np.ndarray,
        height_m: np.ndarray | float,
        cut_m: np.ndarray | float | None = None,
        grainy: bool = False,
        setback: np.ndarray | None = None,
    ) -> np.ndarray:
        """A surface and, below its waterline, its mirror image, given each column's texture, range and place across it.

        `across` counts in widths of the texture, which is stretched to `height_m`. Above `cut_m` it is clear.
        `setback` is how much farther along each column's ray a sloping surface lies for each metre of its height.
        """
        steps = np.abs(np.diff(across, prepend=np.inf, append=np.inf))
        # The lesser of the steps to either side ignores the jump at the edge of a nearer surface.
        texels_across = np.minimum(steps[:-1], steps[1:]) * self._widths[texture, 0]
        texels_up = range_m / panorama.px_per_rad * self._heights[texture, 0] / height_m
        level_across = np.log2(np.clip(texels_across * 1.2, 1, 2 ** (_LEVELS_ACROSS - 1))).astype(np.intp)
        level_up = np.log2(np.clip(texels_up * 1.2, 1, 2 ** (_LEVELS_UP - 1))).astype(np.intp)
        top, height = self._tops[texture, level_up], self._heights[texture, level_up]
        x = self._lefts[texture, level_across] - 0.5 + across % 1 * self._widths[texture, level_across]
        up = height / height_m
        y = panorama.slopes[rows] * (range_m * up).astype(np.float32)
        y -= (panorama.height_m * up).astype(np.float32)
        if setback is not None:
            # A falling ray meets a slope lower than it would a wall; its reflection rises, and meets it higher.
            y /= np.maximum(1 - np.sign(y) * panorama.slopes[rows] * setback.astype(np.float32), 1e-3)
        foot = (top + height - 0.5).astype(np.float32)
        np.subtract(foot, np.abs(y, out=y), out=y)
        np.maximum(y, (top - 1).astype(np.float32), out=y)
        if cut_m is not None:
            y *= y >= (foot - cut_m * up).astype(np.float32)
        xs = np.tile(x.astype(np.float32), (len(y), 1))
        layer = cv2.remap(self._sheet, xs, y, cv2.INTER_LINEAR)
        close = np.flatnonzero(np.maximum(texels_up, texels_across) < _BLURRED_BELOW)
        if grainy and len(close):
            part = np.s_[:, close[0] : close[-1] + 1]
            grain = pixels.tiled(self._grain, xs[:1][part], y[part], (0, 0), _GRAIN_PER_TEXEL)
            strength = np.clip(3 - 3 * texels_up[part[1]] / _BLURRED_BELOW, 0, 1).astype(np.float32)
            gain = pixels.to_bytes(128 + grain * strength)
            layer[part] = pixels.scaled(layer[part], cv2.merge([gain, gain, gain, np.full_like(gain, 128)]), 128)
        return layer
