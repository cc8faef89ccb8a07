"""Drawing the banks and what stands behind them, each with its mirror image below its waterline."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from navassist_sim.render import pixels
from navassist_sim.render.atmosphere import Atmosphere
from navassist_sim.render.backdrop import Backdrop
from navassist_sim.render.panorama import Panorama
from navassist_sim.render.raycast import Outline
from navassist_sim.render.styles import Wardrobe
from navassist_sim.world import World
from navassist_sim.world.outline import SIGHT_M

SHADE_UNDER_BRIDGES = 0.4


@dataclass(slots=True)
class Canvas:
    """A panorama while it is being drawn."""

    panorama: Panorama
    scene: np.ndarray
    """What is seen directly. Under the water it holds a perfect mirror image."""
    water: np.ndarray
    """How much of each pixel is water, from 0 to 255."""
    bank_m: np.ndarray
    """The range of the bank in each column."""
    depth_m: np.ndarray
    """The range of the bank or body in each pixel, and infinity elsewhere."""
    roofed_m: np.ndarray
    """Two rows: the ranges between which the nearest bridge deck shades the water of each column."""


class Land:
    """The banks and quays, in front of their backdrop."""

    def __init__(self, world: World, wardrobe: Wardrobe, atmosphere: Atmosphere, rng: np.random.Generator) -> None:
        self._atlas, self._atmosphere = wardrobe.atlas, atmosphere
        self._bank, self._backdrop = Outline(world.basin), Backdrop(world.basin, wardrobe, atmosphere, rng)
        self._stretch_m, self._stretches = rng.uniform(25, 150), rng.choice(wardrobe.banks, 101)
        pairs = zip(world.structures, wardrobe.structures, strict=True)
        self._marked = [(structure, face) for structure, face in pairs if structure.kind in ("quay", "deck")]
        self._zones = shapely.STRtree([each.outline.buffer(0.15) for each, _ in self._marked])
        shapely.prepare(self._zones.geometries)

    def draw(self, panorama: Panorama) -> Canvas:
        """The sky and the land."""
        atlas, bank = self._atlas, self._bank.cast(panorama)
        texture = self._stretches[(bank.along_m / self._stretch_m).astype(np.intp) % len(self._stretches)]
        height_m, land_m, cut_m = atlas.height_m[texture], atlas.land_m[texture], None
        light = self._atmosphere.lighting(bank)
        east, north = (panorama.eye_m + panorama.rays * np.minimum(bank.range_m, SIGHT_M)[:, None]).T
        for index in self._zones.query(shapely.box(east.min(), north.min(), east.max(), north.max())):
            structure, face = self._marked[index]
            within = shapely.contains_xy(self._zones.geometries[index], east, north)
            if structure.kind == "deck":
                light[within] *= SHADE_UNDER_BRIDGES
            elif within.any():
                cut_m = np.where(within, structure.top_m, np.inf if cut_m is None else cut_m)
                texture[within], land_m[within] = face, structure.top_m
                height_m[within] = max(atlas.height_m[face], structure.top_m)
        scene = self._backdrop.draw(panorama, bank.range_m, land_m)
        depth_m = np.full(scene.shape[:2], np.inf, np.float32)
        if rows := panorama.wall_band(height_m, bank.range_m):
            across = bank.along_m / atlas.width_m[texture]
            layer = atlas.draw(panorama, rows, texture, bank.range_m, across, height_m, cut_m, grainy=True)
            opacity = self._atmosphere.lay(scene[rows], layer, bank.range_m, light)
            cv2.copyTo(np.tile(bank.range_m.astype(np.float32), (len(layer), 1)), opacity & 128, depth_m[rows])
        water = pixels.to_bytes(panorama.row_numbers + (0.5 - panorama.row_of(0, bank.range_m)), 255)
        return Canvas(panorama, scene, water, bank.range_m, depth_m, np.zeros((2, panorama.columns)))
