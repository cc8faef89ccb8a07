"""The assistant without pictures: its perception is made from ranges to the shore, which is several times quicker."""

import cmath
import math

import numpy as np
import shapely

from canal import rig, scenery
from navassist import Assistant, Frame, Settings, Telemetry
from navassist.perception.percept import Detection, Percept, VanishingPoint
from navassist_sim import Scenario, Simulation
from navassist_sim.metrics import Scorecard

CAMERA = rig(width=160, height=80)
LEVEL = CAMERA.level_from_camera()
RAYS = np.exp(1j * np.linspace(-0.72, 0.72, 160))
PIXEL_RAD = 1 / 440
"""Of the reference rig."""

_AHEAD, _STARBOARD, _DOWN = np.moveaxis(CAMERA.rays(np.mgrid[:160, :80].T) @ LEVEL.T, 2, 0)
_DIPS = _DOWN / np.hypot(_AHEAD, _STARBOARD)
_ON_RAY = np.interp(np.arctan2(_STARBOARD, _AHEAD), np.angle(RAYS), np.arange(len(RAYS)))


def percept_of(ranges_m, *, islands_m=np.inf, blocked=False, feet_m=(), bearing_rad=None, noise=0.0):
    """Ranges are along `RAYS`. An island is 0.3 m tall, and where a ray is `blocked` land lines the picture's foot."""
    nearest = _ON_RAY.round().astype(int)
    logits = _DIPS - np.interp(_ON_RAY, np.arange(len(RAYS)), 1 / ranges_m + noise)
    foot = np.broadcast_to(1 / np.asarray(islands_m), RAYS.shape)[nearest]
    logits = np.where(foot > 0, np.minimum(logits, np.maximum(_DIPS - foot, 0.7 * foot - _DIPS)), logits)
    logits[-8:][np.broadcast_to(blocked, RAYS.shape)[nearest[-8:]]] = -0.02
    feet_px = [tuple(CAMERA.from_water((foot_m.real, foot_m.imag), LEVEL)) for foot_m in feet_m]
    objects = tuple(Detection((x - 1, y - 9, x + 1, y), (x, y), 0.9) for x, y in feet_px if 0 <= y < 80)
    point = None
    if bearing_rad is not None:
        point = VanishingPoint(
            *CAMERA.from_water(1e6 * np.array([math.cos(bearing_rad), math.sin(bearing_rad)]), LEVEL), 0
        )
    return Percept(np.float32(200 * logits).clip(-4, 4), point, objects)


class Ranged:
    """An assistant that is handed each frame's percept, or None for a lost picture."""

    def __init__(self, vessel="otter", settings=None, **keys):
        self.assistant = Assistant(
            CAMERA, vessel, perception=lambda _: self._percept, settings=settings or Settings(**keys)
        )

    def step(self, t_s, percept, telemetry=None):
        self._percept = percept
        return self.assistant.step(scenery(CAMERA, t_s) if percept else Frame(None, t_s), telemetry)


def sail(name, changes=(), *, point=True, telemetry=True, wrong_patches=False, blind_s=(0, 0), seed=0):
    """A run's figures, and each frame's truth and advice. The edge is a pixel out, the point half a degree."""
    still = {"waves": {"roll_deg": 0, "pitch_deg": 0}, "rig": {"fps": 5, "attitude_deg": {"white": 0.05, "bias": 0}}}
    keys = {"faults": [{"sensor": "camera"}], "duration_s": 45, **still, **dict(changes)}
    simulation, rng = Simulation(Scenario.load(name, keys), seed), np.random.default_rng(seed)
    ranged, card, frames = Ranged(simulation.vessel, simulation.scenario.settings), Scorecard(), []
    rings = [shapely.get_coordinates(ring) @ (1j, 1) for ring in shapely.get_rings(simulation.world.water)]
    starts, legs = np.concatenate([ring[:-1] for ring in rings]), np.concatenate([np.diff(ring) for ring in rings])
    seen = simulation.reset()
    while True:
        truth = simulation.truth
        bow = cmath.rect(1, math.radians(truth.heading_deg))
        eye = complex(truth.north_m, truth.east_m) + bow * complex(*simulation.vessel.camera_m)
        rays = (RAYS * bow).conj()[:, None]
        crossing = (rays * legs).imag + 1e-12
        ranges_m, shares = ((starts - eye).conj() * legs).imag / crossing, -(rays * (starts - eye)).imag / crossing
        ranges_m = np.where((shares >= 0) & (shares <= 1) & (ranges_m > 0), ranges_m, 1e4).min(axis=1)
        if wrong_patches and len(frames) % 15 == 14:
            ranges_m[70:90] = 6
        bearing_rad = None
        if point and truth.bearing_deg is not None and abs(truth.bearing_deg) < 36:
            bearing_rad = math.radians(truth.bearing_deg + 0.7 * math.sin(truth.t_s))
        percept = percept_of(ranges_m, bearing_rad=bearing_rad, noise=PIXEL_RAD * rng.standard_normal(len(RAYS)))
        percept = None if blind_s[0] < truth.t_s < blind_s[1] else percept
        advice = ranged.step(truth.t_s, percept, seen.telemetry if telemetry else Telemetry())
        card.add(truth, advice)
        frames.append((truth, advice))
        if simulation.done:
            return card.to_dict(), frames
        seen = simulation.step(advice)
