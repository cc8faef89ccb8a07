"""Drawing the banks and what stands behind them, each with its mirror image below its waterline."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from navassist_sim.render import pixels
from navassist_sim.render.atmosphere import Atmosphere
from navassist_sim.render.backdrop import Backdrop
from navassist_sim.render.panorama import Panorama
from navassist_sim.render.raycast import TOUCHING_M, Outline
from navassist_sim.render.styles import Wardrobe
from navassist_sim.world import World
from navassist_sim.world.outline import SIGHT_M

SHADE_UNDER_BRIDGES = 0.4
_SHADE_UNDER_BRANCHES = 0.55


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
    objects: np.ndarray
    """The `object_id` of what each pixel shows directly."""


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
        self._run = math.tan(math.pi / 2 - world.bank_slope_rad)
        self._branches = wardrobe.branches
        self._drip_line = Outline(world.basin.buffer(-world.overhang_m, 2)) if world.overhang_m else None

    def draw(self, panorama: Panorama) -> Canvas:
        """The sky and the land."""
        atlas, bank = self._atlas, self._bank.cast(panorama)
        texture = self._stretches[(bank.along_m / self._stretch_m).astype(np.intp) % len(self._stretches)]
        height_m, land_m, cut_m = atlas.height_m[texture], atlas.land_m[texture], None
        light = self._atmosphere.lighting(bank) * (_SHADE_UNDER_BRANCHES if self._drip_line else 1)
        # Seen aslant, a slope lies farther back along the ray.
        setback = self._run / np.maximum(np.abs((bank.normal * panorama.rays).sum(axis=1)), 0.15)
        east, north = (panorama.eye_m + panorama.rays * np.minimum(bank.range_m, SIGHT_M)[:, None]).T
        for index in self._zones.query(shapely.box(east.min(), north.min(), east.max(), north.max())):
            structure, face = self._marked[index]
            within = shapely.contains_xy(self._zones.geometries[index], east, north)
            if structure.kind == "deck":
                light[within] *= SHADE_UNDER_BRIDGES
            elif within.any():
                cut_m = np.where(within, structure.top_m, np.inf if cut_m is None else cut_m)
                texture[within], land_m[within], setback[within] = face, structure.top_m, 0
                height_m[within] = max(atlas.height_m[face], structure.top_m)
        scene = self._backdrop.draw(panorama, bank.range_m, land_m)
        depth_m = np.full(scene.shape[:2], np.inf, np.float32)
        if rows := panorama.wall_band(height_m, np.stack([bank.range_m, bank.range_m + setback * height_m])):
            across, slope = bank.along_m / atlas.width_m[texture], setback if self._run else None
            layer = atlas.draw(panorama, rows, texture, bank.range_m, across, height_m, cut_m, True, slope)
            opacity = self._atmosphere.lay(scene[rows], layer, bank.range_m, light)
            cv2.copyTo(np.tile(bank.range_m.astype(np.float32), (len(layer), 1)), opacity & 128, depth_m[rows])
        water = pixels.to_bytes(panorama.row_numbers + (0.5 - panorama.row_of(0, bank.range_m)), 255)
        roofed_m, objects = np.zeros((2, panorama.columns)), np.zeros(water.shape, np.uint16)
        canvas = Canvas(panorama, scene, water, bank.range_m, depth_m, roofed_m, objects)
        self._draw_branches(canvas)
        return canvas

    def _draw_branches(self, canvas: Canvas) -> None:
        """A curtain of leaves along their outer edge. From beneath them, none is drawn."""
        if self._drip_line is None or self._branches is None:
            return
        panorama, atlas, texture = canvas.panorama, self._atlas, self._branches
        edge = self._drip_line.cast(panorama)
        if edge.range_m.min() > TOUCHING_M and (rows := panorama.wall_band(atlas.height_m[texture], edge.range_m)):
            across = edge.along_m / atlas.width_m[texture]
            layer = atlas.draw(panorama, rows, texture, edge.range_m, across, atlas.height_m[texture])
            opacity = self._atmosphere.lay(canvas.scene[rows], layer, edge.range_m, self._atmosphere.lighting(edge))
            direct = opacity * (panorama.row_numbers[rows] < panorama.row_of(0, edge.range_m))
            canvas.water[rows] = pixels.scaled(canvas.water[rows], ~direct)
            np.copyto(canvas.depth_m[rows], edge.range_m.astype(np.float32), where=opacity > 127)
