"""The closed loop without pictures: the pilot is given ranges to the true shore, which is ten times quicker."""

import cmath
import math
from dataclasses import replace

import numpy as np
import shapely

from navassist import Advice, Telemetry
from navassist.estimation.channel import Channel
from navassist.mapping.scan import Scan
from navassist.navigator import Navigator
from navassist_sim import Scenario, Simulation
from navassist_sim.metrics import Scorecard

RAYS = np.exp(1j * np.arctan(np.linspace(-1, 1, 80) * math.tan(math.radians(36))))
PIXEL_RAD = 1 / 440
NEAR_M = 1.8


def scan_of(ranges_m):
    """What the reference rig would make of the ranges along `RAYS`."""
    dips, nowhere, tilt_rad = 1 / np.maximum(ranges_m, NEAR_M), np.zeros(len(RAYS), bool), math.radians(0.2)
    return Scan(RAYS, dips, nowhere, 1.0, NEAR_M, PIXEL_RAD, tilt_rad, np.full(len(RAYS), 1.2 * tilt_rad), RAYS[:0])


def pilotage(navigator, t_s, telemetry, scan, channel=None):
    navigator.move(t_s, telemetry)
    return navigator.advise(channel or Channel(), scan)


def sail(name, changes=(), *, point=True, telemetry=True, wrong_patches=False):
    """A run's figures, and each frame's truth and pilotage. The edge is a pixel out, the point half a degree."""
    scenario = Scenario.load(name, {"faults": [{"sensor": "camera"}], "duration_s": 45, **dict(changes)})
    simulation, rng = Simulation(scenario), np.random.default_rng(0)
    navigator, card, frames = Navigator(simulation.vessel, scenario.settings), Scorecard(), []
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
        scan = scan_of(np.where((shares >= 0) & (shares <= 1) & (ranges_m > 0), ranges_m, 1e4).min(axis=1))
        dips = scan.dips + PIXEL_RAD * rng.standard_normal(len(RAYS))
        if wrong_patches and len(frames) % 30 >= 28:
            dips[35:45] = 1 / 6
        bearing_rad = None
        if point and truth.bearing_deg is not None and abs(truth.bearing_deg) < 36:
            bearing_rad = math.radians(truth.bearing_deg + 0.7 * math.sin(truth.t_s))
        channel = Channel(bearing_rad=bearing_rad, raw_bearing_rad=bearing_rad)
        said = pilotage(
            navigator, truth.t_s, seen.telemetry if telemetry else Telemetry(), replace(scan, dips=dips), channel
        )
        bearing_deg, steer_deg = (
            None if rad is None else math.degrees(rad) for rad in (said.bearing_rad, said.steer_rad)
        )
        advice = Advice(
            0, 0, "ok", channel_bearing_deg=bearing_deg, steer_deg=steer_deg, advised_speed_mps=said.speed_mps
        )
        card.add(truth, advice)
        frames.append((truth, said))
        if simulation.done:
            return card.to_dict(), frames
        seen = simulation.step(advice)
