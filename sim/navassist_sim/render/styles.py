"""Bank styles, and the textures that one draw of a style gives a world."""

from dataclasses import dataclass

import cv2
import numpy as np

from navassist_models import materials
from navassist_sim.render import pixels, scenery
from navassist_sim.render.atlas import Atlas, Texture
from navassist_sim.render.photos import PhotoBanks
from navassist_sim.render.scenery import Crown, Roof
from navassist_sim.world import World
from navassist_sim.world.specs import HELD_OUT_STYLES
from navassist_sim.world.structures import Structure

_WALL_M_PER_PX = 0.016
_COLUMNS = 768


@dataclass(frozen=True, slots=True)
class Style:
    """What a stretch of bank may have. Shares run from 0 to 1."""

    walls: tuple[str, ...]
    wall_m: tuple[float, float]
    overgrown: float
    """The share of banks whose plants come down to the water."""
    railed: float
    wooded: float
    built_up: float
    crowns: tuple[Crown, ...]
    roof: Roof = "flat"


STYLES = {
    "canal": Style(("concrete", "masonry"), (0.6, 3.5), 0.1, 0.5, 0.6, 0.6, ("round",)),
    "industrial": Style(("sheet_piling", "painted_steel", "concrete"), (1, 4.5), 0, 0.3, 0.1, 0.9, ("bare", "round")),
    "old_town": Style(("brick", "masonry"), (0.8, 4), 0.1, 0.6, 0.4, 1, ("round", "bare")),
    "wharf": Style(("timber", "concrete", "painted_steel", "hull"), (0.3, 2.5), 0, 0.3, 0.15, 0.6, ("round",)),
    "marsh": Style(("reeds",), (0.8, 2.8), 0.15, 0, 0.3, 0.1, ("round", "bare")),
    "woodland": Style(("riprap", "reeds"), (0.1, 0.6), 0.9, 0, 1, 0, ("round", "round", "conifer")),
    "park": Style(("masonry", "riprap", "concrete", "timber"), (0.2, 1.3), 0.5, 0.4, 0.9, 0.4, ("round", "conifer")),
    "embankment": Style(("concrete", "concrete", "riprap"), (1.5, 5), 0.05, 0.3, 0.4, 0.5, ("round", "conifer")),
    "boulevard": Style(("ashlar",), (1, 3.5), 0.05, 0.8, 0.7, 1, ("poplar",), "gabled"),
    "village": Style(("plaster", "ashlar"), (0.6, 3), 0.2, 0.3, 0.4, 0.9, ("willow", "poplar"), "gabled"),
    "greenway": Style(("gabion",), (0.4, 1.8), 0.4, 0.2, 0.7, 0.2, ("poplar", "willow"), "gabled"),
    "shipyard": Style(("rusted_plate", "plaster"), (1, 4.5), 0, 0.3, 0.1, 0.8, ("poplar",), "gabled"),
    "willows": Style(("gabion",), (0.1, 0.4), 1, 0, 1, 0, ("willow",), "gabled"),
}


class Wardrobe:
    """The textures of one world, and the index of each in their atlas."""

    def __init__(self, world: World, water_colour: np.ndarray, rng: np.random.Generator) -> None:
        self.style, self._rng, self._water_colour = STYLES[world.style], rng, water_colour
        self._held_out = world.style in HELD_OUT_STYLES
        self._textures: list[Texture] = []
        self._faces: dict[tuple[str, int], int] = {}
        self._leaves = scenery.leaf_colour(rng)
        photos = PhotoBanks(world.photos, world.recordings) if world.photos else None
        self.banks = np.array([self._add(photos.texture(rng) if photos else self._bank()) for _ in range(3)])
        self.built_up = rng.random() < self.style.built_up
        self.skyline = self._add(self._skyline())
        self.trees = self._add(Texture(scenery.trees(rng, self.style.crowns, self._leaves), 1 / scenery.TREE_PX))
        paved = rng.random() < self.style.railed + 0.3 * self.style.built_up
        ground = pixels.hsv(40, rng.uniform(0, 0.3), rng.uniform(0.3, 0.7)) if paved else self._leaves * 1.2
        self.ground = pixels.to_bytes((1 + 0.15 * pixels.noise(rng, 128, 128, 2, 2))[..., None] * np.append(ground, 0))
        """A tile of the land's top, for a camera that is higher than the bank."""
        self._masonry = str(rng.choice([wall for wall in self.style.walls if wall != "reeds"] or ["timber"]))
        self.structures = [self._face(structure) for structure in world.structures]
        grain = pixels.noise(rng, 256, 256, rng.uniform(1, 4), rng.uniform(1, 2)) + pixels.noise(rng, 256, 256, 9, 7)
        grain *= rng.uniform(0.5, 7)
        self.branches = self._add(self._branches()) if world.overhang_m else None
        self.atlas = Atlas(self._textures, grain)

    def _add(self, texture: Texture) -> int:
        self._textures.append(texture)
        return len(self._textures) - 1

    def _wall(self, material: str, rows: int, columns: int, metres_per_px: float) -> np.ndarray:
        wall: np.ndarray = materials.paint(material, self._rng, rows, columns, metres_per_px)
        if material != "reeds" and self._rng.random() < 0.2:
            # The hardest walls to tell from the water have its colour.
            gain = (self._water_colour + self._rng.uniform(0, 35)) / np.maximum(cv2.mean(wall)[:3], 1)
            wall = cv2.transform(wall, np.diag(gain))
        return cv2.cvtColor(wall, cv2.COLOR_BGR2BGRA)

    def _bank(self) -> Texture:
        rng, style = self._rng, self.style
        material, wall_m = str(rng.choice(style.walls)), rng.uniform(*style.wall_m)
        overgrown = rng.random() < style.overgrown
        plants_m = wall_m + rng.uniform(0.4, 2.2)
        scale = max(_WALL_M_PER_PX * (1.3 if overgrown else 1), wall_m / 170)
        shape, wall_px = (int(max(1.35 * plants_m, wall_m + 1.5) / scale), _COLUMNS), max(4, int(wall_m / scale))
        picture = np.zeros((*shape, 4), np.uint8)
        picture[-wall_px:] = self._wall(material, wall_px, _COLUMNS, scale)
        if material in ("reeds", "riprap", "gabion"):
            tips = pixels.noise(rng, 1, _COLUMNS, 1, 1.5 if material == "reeds" else 12) + pixels.noise(
                rng, 1, _COLUMNS, 1, 70
            )
            picture[np.arange(shape[0], 0, -1)[:, None] > wall_px * (0.85 + 0.08 * np.maximum(tips, -3))] = 0
        elif rng.random() < 0.6:
            coping = picture[-wall_px:][: int(rng.uniform(0.08, 0.3) / scale), :, :3]
            coping[:] = np.minimum(coping * rng.uniform(0.6, 1.5), 255)
        if rng.random() < style.railed:
            picture = scenery.over(picture, scenery.railing(rng, shape, wall_px, scale))
        colour, droop = self._leaves * rng.uniform(0.8, 1.4), 5 if style.crowns == ("willow",) else rng.uniform(1, 2.5)
        if overgrown:
            plants = scenery.hedge(rng, shape, plants_m / scale, rng.uniform(0, 0.45), colour, droop)
            up_m = np.arange(shape[0], 0, -1, dtype=np.float32)[:, None] * scale
            hollow = rng.uniform(0.1, 0.6) * np.exp(0.6 * pixels.noise(rng, 1, _COLUMNS, 1, 40))
            light = pixels.to_bytes(1 - rng.uniform(0.3, 0.9) * np.exp(-up_m / hollow), 255)
            picture = pixels.scaled(scenery.over(plants, picture), cv2.merge([light] * 3 + [np.full_like(light, 255)]))
        elif rng.random() < style.wooded:
            picture = scenery.over(
                picture, scenery.hedge(rng, shape, plants_m / scale, rng.uniform(0, 0.4), colour, droop)
            )
        return Texture(picture, scale, 0.6 * wall_m)

    def _branches(self) -> Texture:
        """Clumps of leaves that hang clear of the water, in places almost down to it."""
        rng, rows, scale = self._rng, 200, 0.022
        up_m = np.arange(rows, 0, -1, dtype=np.float32)[:, None] * scale
        lowest_m = rng.uniform(0.15, 0.9) * np.exp(0.9 * pixels.noise(rng, 1, _COLUMNS, 1, 70))
        highest_m = 3.2 + 0.3 * pixels.noise(rng, 1, _COLUMNS, 1, 50)
        depth = np.minimum(up_m - lowest_m, highest_m - up_m) / 1.2
        leaves = scenery.foliage(
            rng, depth, self._leaves * rng.uniform(0.8, 1.5), rng.uniform(1.6, 3), rng.uniform(1, 6)
        )
        leaves[-3:] = 0
        return Texture(leaves, scale)

    def _skyline(self) -> Texture:
        rng, shape = self._rng, (160, _COLUMNS)
        scale = rng.uniform(0.07, 0.2 if self.built_up else 0.13)
        tall_px = rng.uniform(15, 40) if self.built_up else rng.uniform(30, 60) + 50 * self.style.wooded
        picture = scenery.hedge(rng, shape, tall_px, 0.6 * self.built_up, self._leaves * 0.85, 1)
        if self.built_up:
            picture = scenery.over(picture, scenery.buildings(rng, shape, scale, self.style.roof))
        return Texture(picture, scale)

    def _face(self, structure: Structure) -> int:
        """Structures of one material share a texture; boats and buoys share two or three."""
        rng, variant = self._rng, 0
        match structure.kind:
            case kind if kind == "buoy" or structure.material == "plastic":
                material, variant = "plastic", int(rng.integers(3))
            case "cabin":
                material = "windows"
            case "hull":
                material, variant = ("rusted_plate" if self._held_out else "hull"), int(rng.integers(2))
            case "post":
                material = "rusted_plate" if self._held_out else str(rng.choice(["timber", "painted_steel"]))
            case _:
                material = structure.material or self._masonry
        if (material, variant) not in self._faces:
            self._faces[material, variant] = self._add(self._paint(material))
        return self._faces[material, variant]

    def _paint(self, material: str) -> Texture:
        rng = self._rng
        if material not in ("plastic", "windows"):
            return Texture(self._wall(material, 160, 384, _WALL_M_PER_PX), _WALL_M_PER_PX)
        saturation = rng.choice([0.05, 0.85]) if material == "plastic" else rng.uniform(0, 0.25)
        paint = pixels.hsv(rng.choice([0, 20, 50, 140, 210]), saturation, rng.uniform(0.5, 1))
        picture = pixels.to_bytes((1 + 0.07 * pixels.noise(rng, 64, 128, 6, 6))[..., None] * paint)
        if material == "windows":
            picture[8:22, np.arange(128) % 32 > 8] = (50, 42, 35)
        return Texture(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), 0.03)
