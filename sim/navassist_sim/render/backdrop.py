"""What lies behind the banks: the sky, a skyline, trees and the ground. It is drawn coarser than the banks."""

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from navassist_sim.render import pixels
from navassist_sim.render.atmosphere import Atmosphere
from navassist_sim.render.panorama import Panorama
from navassist_sim.render.raycast import NOTHING_M, Grove, Outline
from navassist_sim.render.scenery import TREES_A_SHEET
from navassist_sim.render.styles import Wardrobe

_RESOLUTION = 0.55
_GROUND_PX_PER_M = 20


class Backdrop:
    """The surroundings of one basin."""

    def __init__(
        self, basin: BaseGeometry, wardrobe: Wardrobe, atmosphere: Atmosphere, rng: np.random.Generator
    ) -> None:
        self._wardrobe, self._atlas, self._atmosphere = wardrobe, wardrobe.atlas, atmosphere
        rough = basin.simplify(0.5)
        self._skyline = Outline(rough.buffer(rng.uniform(5, 30) if wardrobe.built_up else rng.uniform(7, 16), 3))
        rings = shapely.get_rings(shapely.get_parts(rough.buffer(rng.uniform(2.5, 5), 2)))
        places = shapely.get_coordinates(shapely.segmentize(rings, rng.uniform(4, 7)))
        copses = np.repeat(rng.random(len(places) // 6 + 1), 6)[: len(places)]
        places = places[(copses + rng.random(len(places))) / 2 < wardrobe.style.wooded]
        places += rng.uniform(-1, 1, places.shape)
        self._tree_m = rng.uniform(5, 11) * rng.uniform(0.55, 1.35, len(places))
        self._tree_cell = rng.integers(TREES_A_SHEET, size=len(places))
        self._tree_light = rng.uniform(0.7, 1.3, len(places))
        self._grove = Grove(places, self._tree_m * rng.uniform(0.4, 0.6, len(places)), self._tree_m)

    def draw(self, fine: Panorama, bank_m: np.ndarray, land_m: np.ndarray) -> np.ndarray:
        """The backdrop and its mirror image, given the range of the bank and the height of the land in each column."""
        panorama, atlas, atmosphere = fine.coarser(_RESOLUTION), self._atlas, self._atmosphere
        scene, skyline, texture = atmosphere.sky(panorama), self._skyline.cast(panorama), self._wardrobe.skyline
        light = (atmosphere.lighting(skyline) + atmosphere.light) / 2
        across = skyline.along_m / atlas.width_m[texture]
        self._lay(scene, panorama, texture, skyline.range_m, across, atlas.height_m[texture], light)
        for range_m, tree, across in self._grove.cast(panorama):
            range_m[range_m > skyline.range_m + 40] = NOTHING_M
            across, light = (self._tree_cell[tree] + across) / TREES_A_SHEET, atmosphere.light * self._tree_light[tree]
            self._lay(scene, panorama, self._wardrobe.trees, range_m, across, self._tree_m[tree], light)
        columns = np.minimum(np.arange(panorama.columns) / _RESOLUTION, fine.columns - 1).astype(np.intp)
        self._draw_ground(scene, panorama, bank_m[columns], land_m[columns], skyline.range_m)
        enlarge = np.eye(2, 3) / _RESOLUTION
        return cv2.warpAffine(scene, enlarge, (fine.columns, fine.rows), borderMode=cv2.BORDER_REPLICATE)

    def _lay(
        self,
        scene: np.ndarray,
        panorama: Panorama,
        texture: int,
        range_m: np.ndarray,
        across: np.ndarray,
        height_m: np.ndarray,
        light: np.ndarray,
    ) -> None:
        if rows := panorama.wall_band(height_m, range_m):
            layer = self._atlas.draw(panorama, rows, texture, range_m, across, height_m)
            self._atmosphere.lay(scene[rows], layer, range_m, light)

    def _draw_ground(
        self, scene: np.ndarray, panorama: Panorama, bank_m: np.ndarray, land_m: np.ndarray, skyline_m: np.ndarray
    ) -> None:
        """The top of the land. It also backs any gap in the bank, where a mirror image would otherwise show."""
        first, last = panorama.row_of(land_m, np.maximum(skyline_m, bank_m)), panorama.row_of(0, bank_m)
        seen = land_m < panorama.height_m
        if not seen.any() or not (rows := panorama.band(first[seen].min(), last[seen].max())):
            return
        drop_m = np.maximum(panorama.height_m - land_m, 0.05).astype(np.float32)
        range_m = drop_m / np.maximum(panorama.slopes[rows], 0.005)
        east, north = panorama.rays.T.astype(np.float32)
        ground = pixels.tiled(self._wardrobe.ground, range_m * east, range_m * north, panorama.eye_m, _GROUND_PX_PER_M)
        covered = ((panorama.row_numbers[rows] > first) & (panorama.row_numbers[rows] < last) & seen).view(np.uint8)
        cv2.copyTo(self._atmosphere.shade(ground, bank_m, self._atmosphere.light), covered, scene[rows])
