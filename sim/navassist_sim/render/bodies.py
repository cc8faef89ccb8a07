"""Drawing bridges, boats, posts and buoys."""

import cv2
import numpy as np
import shapely

from navassist_sim.render import pixels
from navassist_sim.render.atmosphere import Atmosphere
from navassist_sim.render.land import SHADE_UNDER_BRIDGES, Canvas
from navassist_sim.render.panorama import Panorama
from navassist_sim.render.raycast import Convex, Passage
from navassist_sim.render.styles import Wardrobe
from navassist_sim.world import World
from navassist_sim.world.outline import SIGHT_M
from navassist_sim.world.structures import Structure

_SMALLEST_PX = 0.4
_SLACK_M = 0.1
"""A body this little behind the bank is drawn before it, so that abutments flush with the bank show."""


class Bodies:
    """Every structure but the quays, which are part of the bank."""

    def __init__(self, world: World, wardrobe: Wardrobe, atmosphere: Atmosphere) -> None:
        self._atlas, self._atmosphere = wardrobe.atlas, atmosphere
        pairs = zip(world.structures, wardrobe.structures, strict=True)
        self._bodies = [(each, Convex(each.outline), face) for each, face in pairs if each.kind != "quay"]
        outlines = [each.outline for each, _, _ in self._bodies]
        self._centres_m = shapely.get_coordinates(shapely.centroid(outlines))
        self._radii_m = np.array([outline.length / 4 for outline in outlines])

    def draw(self, canvas: Canvas) -> np.ndarray:
        """Adds the bodies to the scene and takes them out of its water. Gives the picture that the water reflects."""
        panorama, mirror = canvas.panorama, canvas.scene.copy() if self._bodies else canvas.scene
        offsets = self._centres_m - panorama.eye_m
        distances_m = np.maximum(np.hypot(*offsets.T), 1e-3)
        sizes = np.where(distances_m > self._radii_m, np.arcsin(np.minimum(self._radii_m / distances_m, 1)), np.pi)
        halves, middles = sizes * panorama.px_per_rad, panorama.column_of(np.arctan2(*offsets.T))
        shown = (middles + halves > 0) & (middles - halves < panorama.columns)
        shown &= (halves > _SMALLEST_PX / 2) & (distances_m < SIGHT_M)
        for index in np.flatnonzero(shown)[np.argsort(-distances_m[shown])]:
            structure, convex, face = self._bodies[index]
            passage = convex.cast(panorama)
            if passage and (passage.entry.range_m < canvas.bank_m[passage.columns] + _SLACK_M).any():
                self._draw_body(canvas, mirror, structure, face, passage)
                if structure.kind == "deck":
                    canvas.roofed_m[:, passage.columns] = passage.entry.range_m, passage.exit_m
        return mirror

    def _draw_body(self, canvas: Canvas, mirror: np.ndarray, body: Structure, face: int, passage: Passage) -> None:
        panorama = canvas.panorama
        heights_m = np.array([body.top_m, body.bottom_m, -body.bottom_m, -body.top_m])[:, None]
        near, far = panorama.row_of(heights_m, passage.entry.range_m), panorama.row_of(heights_m, passage.exit_m)
        firsts, lasts = np.minimum(near, far), np.maximum(near, far)
        # Most of the picture may lie between a deck and its image, so they are drawn apart.
        for top, bottom in ((0, 1), (2, 3)) if body.kind == "deck" else ((0, 3),):
            if not (rows := panorama.band(firsts[top].min(), lasts[bottom].max())):
                continue
            box = (rows, passage.columns)
            layer, depth_m = self._surface(panorama, rows, body, face, passage)
            visible = depth_m - np.float32(_SLACK_M) < canvas.depth_m[box]
            direct = _between(panorama, rows, firsts[0], lasts[1], passage.share)
            reflected = _between(panorama, rows, firsts[2], lasts[3], passage.share) * visible
            both = cv2.add(direct * visible, reflected)
            if top == 0:
                # With its image beneath it, no light from behind leaks through the pixels of its waterline.
                pixels.mix(canvas.scene[box], layer, cv2.add(direct * visible, cv2.min(reflected, canvas.water[box])))
                canvas.water[box] = pixels.scaled(canvas.water[box], ~direct)
                canvas.objects[box][(direct > 127) & visible] = body.object_id
            # Ripples would smear a low body into the water beyond it.
            pixels.mix(mirror[box], layer, both if body.top_m > panorama.height_m else reflected)
            np.copyto(canvas.depth_m[box], depth_m, where=both > 127)

    def _surface(
        self, panorama: Panorama, rows: slice, body: Structure, face: int, passage: Passage
    ) -> tuple[np.ndarray, np.ndarray]:
        """The colour and range of a body or its image, wherever in these rows a ray may meet it."""
        atlas, entry = self._atlas, passage.entry
        tall_m = max(0 if body.kind == "cabin" else atlas.height_m[face], body.top_m * 1.03)
        layer = atlas.draw(
            panorama, rows, face, entry.range_m, entry.along_m / atlas.width_m[face], tall_m, grainy=True
        )
        depth_m = entry.range_m.astype(np.float32)
        if body.bottom_m > 0 or body.top_m < panorama.height_m:
            # A ray that passes over or under the upright face meets the top or the underside.
            up_m = panorama.height_m - panorama.slopes[rows] * depth_m
            level_m = np.copysign(np.clip(np.abs(up_m), body.bottom_m, body.top_m), up_m)
            depth_m = np.maximum(np.abs((panorama.height_m - level_m) / (panorama.slopes[rows] + 1e-9)), depth_m)
            lid = atlas.colour[face] * (0.25 if body.kind == "deck" else 1.1)
            cv2.copyTo(pixels.filled(lid, *up_m.shape), (level_m != up_m).view(np.uint8), layer)
        light = self._atmosphere.lighting(entry)
        if body.kind == "pier":
            # The faces that run along the waterway are under the deck.
            light[np.abs(entry.normal @ _direction(body.outline)) < 0.5] *= SHADE_UNDER_BRIDGES
        return self._atmosphere.shade(layer, entry.range_m, light), depth_m


def _direction(box: shapely.Polygon) -> np.ndarray:
    """The way along a box, as it was placed."""
    side = np.diff(shapely.get_coordinates(box)[1:3], axis=0)[0]
    return side / np.hypot(*side)


def _between(panorama: Panorama, rows: slice, first: np.ndarray, last: np.ndarray, share: np.ndarray) -> np.ndarray:
    """How much of each pixel lies between two fractional rows, from 0 to 255."""
    numbers = panorama.row_numbers[rows]
    return pixels.to_bytes((np.minimum(numbers + 0.5, last) - np.maximum(numbers - 0.5, first)) * share, 255)
