"""Pictures of a world from a boat's camera."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from navassist.geometry.camera import Camera
from navassist_sim.render.atmosphere import Atmosphere
from navassist_sim.render.bodies import Bodies
from navassist_sim.render.land import Land
from navassist_sim.render.lens import Lens
from navassist_sim.render.panorama import Pose, Projection
from navassist_sim.render.styles import Wardrobe
from navassist_sim.render.water import Water
from navassist_sim.world import Weather, World


@dataclass(frozen=True, slots=True)
class View:
    """A picture and its exact labels."""

    picture: NDArray[np.uint8]
    coverage: NDArray[np.uint8]
    """How much of each pixel is water, from 0 to 255."""
    vanishing_point_px: tuple[float, float] | None
    objects: NDArray[np.uint16]
    """The `object_id` of the boat, post or buoy in each pixel, and 0 elsewhere and in reflections."""
    own_boat: NDArray[np.bool_]

    @property
    def water(self) -> NDArray[np.bool_]:
        """The water mask."""
        return self.coverage > 127

    @property
    def water_logits(self) -> NDArray[np.float32]:
        """Positive for water, and crossing zero at the shoreline to a fraction of a pixel."""
        return (self.coverage.astype(np.float32) - 127.5) / 16


class Renderer:
    """Draws one world in one weather. The same seed, pose and time give the same picture."""

    def __init__(self, world: World, camera: Camera, weather: Weather, seed: int, dusk: bool = False) -> None:
        # Once it has freed a block this large, glibc keeps a frame's scratch memory instead of faulting it in afresh,
        # which would take a quarter of the time.
        np.empty(30_000_000, np.uint8)
        # Each part has its own stream, so that a change of weather or camera leaves the banks as they were.
        air, water, textures, land, self._lens_seed = np.random.SeedSequence(seed).spawn(5)
        self._world, self._weather, self._dusk = world, weather, dusk
        self.atmosphere = Atmosphere(weather, dusk, np.random.default_rng(air))
        self._water = Water(weather, self.atmosphere, np.random.default_rng(water))
        wardrobe = Wardrobe(world, self._water.colour, np.random.default_rng(textures))
        self._land = Land(world, wardrobe, self.atmosphere, np.random.default_rng(land))
        self._bodies = Bodies(world, wardrobe, self.atmosphere)
        self.mount(camera)

    def mount(self, camera: Camera) -> None:
        """Changes the camera, and keeps the world's textures."""
        self._projection = Projection(camera)
        self._lens = Lens(self._projection, self._weather, self._dusk, np.random.default_rng(self._lens_seed))

    def render(self, pose: Pose, t_s: float) -> View:
        """What the camera sees."""
        panorama, columns, rows = self._projection(pose)
        canvas = self._land.draw(panorama)
        self._water.draw(canvas, self._bodies.draw(canvas), t_s)
        cv2.insertChannel(canvas.water, canvas.scene, 3)
        seen = cv2.remap(canvas.scene, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        coverage = cv2.extractChannel(seen, 3)
        picture = self._lens.develop(cv2.cvtColor(seen, cv2.COLOR_BGRA2BGR), coverage, t_s)
        looking_rad = pose.heading_rad + math.radians(self._projection.camera.yaw_deg)
        channel_rad = self._world.channel_rad(pose.east_m, pose.north_m, looking_rad)
        point = None if channel_rad is None else self._projection.horizon_px(pose, channel_rad)
        own_boat, objects = self._lens.covered.view(np.bool_), np.zeros(coverage.shape, np.uint16)
        if cv2.hasNonZero(canvas.objects):
            cv2.remap(canvas.objects, columns, rows, cv2.INTER_NEAREST, objects, cv2.BORDER_REPLICATE)
            objects[own_boat] = 0
        return View(np.asarray(picture, np.uint8), np.asarray(coverage, np.uint8), point, objects, own_boat)

    def horizon_rows_px(self, pose: Pose) -> tuple[float, float, float] | None:
        """The horizon's rows at the picture's left edge, middle and right edge."""
        return self._projection.horizon_rows_px(pose)
