"""Drawing the banks and what stands behind them, each with its mirror image below its waterline."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from navassist_sim.render import pixels
from navassist_sim.render.atmosphere import Atmosphere
from navassist_sim.render.panorama import Panorama
from navassist_sim.render.raycast import NOTHING_M, Grove, Hits, Outline
from navassist_sim.render.scenery import TREES_A_SHEET
from navassist_sim.render.styles import Wardrobe
from navassist_sim.world import World

_SHADE_UNDER_BRIDGES = 0.35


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
    """The range of what each pixel shows."""


class Land:
    """The banks, the trees along them, and a skyline further back."""

    def __init__(self, world: World, wardrobe: Wardrobe, atmosphere: Atmosphere, rng: np.random.Generator) -> None:
        self._wardrobe, self._atlas, self._atmosphere = wardrobe, wardrobe.atlas, atmosphere
        self._bank = Outline(world.basin)
        rough = world.basin.simplify(0.5)
        self._skyline = Outline(rough.buffer(rng.uniform(4, 30) if wardrobe.built_up else rng.uniform(7, 16), 3))
        self._stretch_m, self._stretches = rng.uniform(25, 150), rng.choice(wardrobe.banks, 101)
        self._plant(rough, wardrobe.style.wooded, rng)
        marked = [
            (s, face)
            for s, face in zip(world.structures, wardrobe.structures, strict=True)
            if s.kind in ("quay", "deck")
        ]
        self._marked = marked
        self._zones = shapely.STRtree([s.outline.buffer(0.15 if s.kind == "quay" else 0.5) for s, _ in marked])
        shapely.prepare(self._zones.geometries)

    def _plant(self, basin: shapely.Geometry, wooded: float, rng: np.random.Generator) -> None:
        rings = shapely.get_rings(shapely.get_parts(shapely.buffer(basin, rng.uniform(2, 5), quad_segs=2)))
        places = shapely.get_coordinates(shapely.segmentize(rings, rng.uniform(4, 7)))
        copses = np.repeat(rng.random(len(places) // 6 + 1), 6)[: len(places)]
        places = places[(copses + rng.random(len(places))) / 2 < wooded]
        places += rng.uniform(-1, 1, places.shape)
        self._tree_m = rng.uniform(5, 11) * rng.uniform(0.55, 1.35, len(places))
        self._tree_cell = rng.integers(TREES_A_SHEET, size=len(places))
        self._tree_light = rng.uniform(0.7, 1.3, len(places))
        self._grove = Grove(places, self._tree_m * rng.uniform(0.4, 0.6, len(places)))

    def draw(self, panorama: Panorama) -> Canvas:
        """The sky and the land, from far to near."""
        bank, skyline = self._bank.cast(panorama), self._skyline.cast(panorama)
        waterline = panorama.row_of(0, bank.range_m)
        water = pixels.to_bytes(panorama.row_numbers + (0.5 - waterline), 255)
        depth_m = np.tile(skyline.range_m.astype(np.float32), (panorama.rows, 1))
        canvas = Canvas(panorama, self._atmosphere.sky(panorama), water, bank.range_m, depth_m)
        texture = self._wardrobe.skyline
        across = skyline.along_m / self._atlas.width_m[texture]
        light = (self._atmosphere.lighting(skyline) + self._atmosphere.light) / 2
        self._lay(canvas, texture, skyline.range_m, across, self._atlas.height_m[texture], light)
        for range_m, tree, across in self._grove.cast(panorama, 2):
            range_m[range_m > skyline.range_m + 15] = NOTHING_M
            across = (self._tree_cell[tree] + across) / TREES_A_SHEET
            light = self._atmosphere.light * self._tree_light[tree]
            self._lay(canvas, self._wardrobe.trees, range_m, across, self._tree_m[tree], light)
        self._draw_bank(canvas, bank, skyline.range_m)
        return canvas

    def _draw_bank(self, canvas: Canvas, bank: Hits, skyline_m: np.ndarray) -> None:
        atlas, panorama = self._atlas, canvas.panorama
        texture = self._stretches[(bank.along_m / self._stretch_m).astype(np.intp) % len(self._stretches)]
        height_m, solid_m, cut_m = atlas.height_m[texture], atlas.solid_m[texture], None
        light = self._atmosphere.lighting(bank)
        east, north = (panorama.eye_m + panorama.rays * np.minimum(bank.range_m, 1e3)[:, None]).T
        for index in self._zones.query(shapely.box(east.min(), north.min(), east.max(), north.max())):
            (structure, face), within = (
                self._marked[index],
                shapely.contains_xy(self._zones.geometries[index], east, north),
            )
            if structure.kind == "deck":
                light[within] *= _SHADE_UNDER_BRIDGES
            elif within.any():
                cut_m = np.where(within, structure.top_m, np.inf if cut_m is None else cut_m)
                texture[within], solid_m[within] = face, structure.top_m
                height_m[within] = max(atlas.height_m[face], structure.top_m)
        self._draw_ground(canvas, solid_m, np.maximum(skyline_m, bank.range_m))
        self._lay(canvas, texture, bank.range_m, bank.along_m / atlas.width_m[texture], height_m, light, cut_m, True)

    def _draw_ground(self, canvas: Canvas, solid_m: np.ndarray, skyline_m: np.ndarray) -> None:
        """The top of the land. It also backs any gap in the bank's picture, where a mirror image would show through."""
        panorama = canvas.panorama
        first = np.minimum(panorama.row_of(solid_m, skyline_m), panorama.row_of(solid_m, canvas.bank_m))
        last = panorama.row_of(0, canvas.bank_m)
        seen = solid_m < panorama.height_m
        if not seen.any():
            return
        rows = panorama.band(first[seen].min(), last[seen].max())
        if rows.start == rows.stop:
            return
        drop_m = np.maximum(panorama.height_m - solid_m, 0.05).astype(np.float32)
        range_m = drop_m / np.maximum(panorama.slopes[rows], 0.005)
        x, y = (
            range_m * (20 * panorama.rays[:, k]).astype(np.float32) + float(20 * panorama.eye_m[k] % 128)
            for k in (0, 1)
        )
        ground = cv2.remap(self._wardrobe.ground, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_WRAP)
        covered = ((panorama.row_numbers[rows] > first) & (panorama.row_numbers[rows] < last) & seen).view(np.uint8)
        cv2.copyTo(self._atmosphere.shade(ground, canvas.bank_m, self._atmosphere.light), covered, canvas.scene[rows])
        cv2.copyTo(np.maximum(range_m, canvas.bank_m.astype(np.float32)), covered, canvas.depth_m[rows])

    def _lay(
        self,
        canvas: Canvas,
        texture: np.ndarray | int,
        range_m: np.ndarray,
        across: np.ndarray,
        height_m: np.ndarray | float,
        light: np.ndarray,
        cut_m: np.ndarray | None = None,
        hides: bool = False,
    ) -> None:
        panorama = canvas.panorama
        rows = panorama.band(panorama.row_of(height_m, range_m).min(), panorama.row_of(-height_m, range_m).max())
        if rows.start == rows.stop:
            return
        layer = self._atlas.draw(panorama, rows, texture, range_m, across, height_m, cut_m)
        opacity = self._atmosphere.lay(canvas.scene[rows], layer, range_m, light)
        if hides:
            cv2.copyTo(np.tile(range_m.astype(np.float32), (len(layer), 1)), opacity & 128, canvas.depth_m[rows])
