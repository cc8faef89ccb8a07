"""A boat on a waterway, stepped one camera frame at a time by any controller."""

import cmath
import math
import zlib
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from navassist.advice import Advice
from navassist.common.errors import InputError
from navassist.frame import Frame, Telemetry
from navassist.safety.alerts import WAY_BLOCKED
from navassist_sim.boat.dynamics import MAX_STEP_S, Actuators, Hull, resistance
from navassist_sim.boat.environment import Environment
from navassist_sim.boat.helmsman import Command, Helmsman
from navassist_sim.boat.sensors import Sensors
from navassist_sim.boat.state import BoatState
from navassist_sim.faults import Faults
from navassist_sim.render import Pose, Renderer, View
from navassist_sim.scenario import Scenario
from navassist_sim.truth import Surveyor, Truth
from navassist_sim.world import World
from navassist_sim.world.specs import WEATHERS

# Where a waterway that is on no map lies: in the open Atlantic, so that nobody takes it for a real one.
_NOWHERE_LONLAT = (-30.0, 45.0)


@dataclass(frozen=True, slots=True)
class Observation:
    """What a controller is given."""

    frame: Frame
    telemetry: Telemetry
    jpeg: bytes | None = None
    """The picture as the camera sent it. Real ones compress too, and it keeps a recorded run small."""


class Simulation:
    """One run of a scenario, given as a `Scenario`, a name or a file. The same seed and commands give the same run.

    `truth` and `view`, which holds the exact labels of the latest picture, are for judging a controller.
    """

    truth: Truth
    view: View | None

    def __init__(self, scenario: Scenario | str | Path, seed: int = 0) -> None:
        scenario = scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
        if seed < 0:
            raise InputError(f"seed: {seed} is negative")
        self.scenario = scenario = scenario.drawn(seed)
        keys = scenario.keys
        self.seed, self.camera, self.vessel = seed, keys.rig.told_camera, scenario.vessel
        self.weather = WEATHERS[seed % len(WEATHERS)] if keys.weather == "any" else keys.weather
        self.frame_count = max(round(keys.duration_s * keys.rig.fps), 1)
        # With the waterway mixed in, a sweep's scenarios do not all meet the same few banks and sensor biases.
        shape = keys.waterway.model_dump_json(include={"centreline_m", "width_m", "route_lonlat"})
        self._seeds = np.random.SeedSequence([seed, zlib.crc32(shape.encode())]).generate_state(4).tolist()
        self._current_mps = complex(keys.current_mps[1], keys.current_mps[0])
        self._delay_s = keys.rig.camera.latency_s + keys.rig.untold_delay_s
        self._start_mps = scenario.speed_mps if keys.start.speed_mps is None else keys.start.speed_mps
        self._frame: int | None = None
        try:
            self.world = World(keys.waterway, keys.banks, keys.obstacles, self._seeds[0], scenario.path.parent)
            self._surveyor = Surveyor(self.world, self.vessel, keys.settings)
            self._start = self._checked_start()
        except InputError as error:
            raise InputError(f"{scenario.path}: {error}") from None
        self.origin_lonlat = self.world.origin_lonlat or _NOWHERE_LONLAT

    @property
    def done(self) -> bool:
        """Whether the time is up, the hull has touched, or the boat is made fast."""
        if self._frame is None:
            return False
        after_s = self.scenario.keys.make_fast_after_s
        made_fast = after_s is not None and self._berthed_s > after_s
        return self._frame + 1 >= self.frame_count or self.truth.clearance_m == 0 or made_fast

    def reset(self) -> Observation:
        """Puts the boat at its start."""
        keys = self.scenario.keys
        assert self.vessel.dynamics is not None
        self._hull = Hull(self.vessel.dynamics, *self._start, self._start_mps)
        self._helmsman = Helmsman(self._hull, self.vessel.turn_lag_s)
        self._environment = Environment(keys.wind, keys.waves, np.random.default_rng(self._seeds[1]))
        self._sensors = Sensors(keys.rig, self.origin_lonlat, np.random.default_rng(self._seeds[2]))
        self._history: deque[BoatState] = deque(maxlen=math.ceil(self._delay_s * keys.rig.fps) + 2)
        self._faults = Faults(keys.faults, 1 / keys.rig.fps, np.random.default_rng(self._seeds[3]))
        self._orders = deque(sorted(keys.orders, key=lambda order: order.at_s))
        self._frame, self._berthed_s = 0, 0.0
        return self._observe(self._helmsman.work(0.0, self._current_mps))

    def step(self, command: Command | Advice | Actuators | None = None) -> Observation:
        """Moves on one frame. The helmsman follows a `Command` or `Advice`; `Actuators` bypass the helmsman."""
        if self._frame is None or self.done:
            raise RuntimeError("call reset() before the first step, and once the run is done")
        frame_s = 1 / self.scenario.keys.rig.fps
        if isinstance(command, Advice):
            berthed = command.guidance == "berth" and command.advised_speed_mps == 0
            berthed &= all(alert.id != WAY_BLOCKED.id for alert in command.alerts)
            self._berthed_s = self._berthed_s + frame_s if berthed else 0.0
            command = Command(command.steer_deg, command.advised_speed_mps)
        if isinstance(command, Command):
            self._helmsman.order(command)
        elif not isinstance(command, Actuators | None):
            raise TypeError(f"expected a Command, Advice, Actuators or None, not {type(command).__name__}")
        while self._orders and self._orders[0].at_s <= self.truth.t_s:
            order = self._orders.popleft()
            self._helmsman.order(Command(order.steer_deg, order.speed_mps))
        steps = math.ceil(frame_s / MAX_STEP_S - 1e-9)
        wind_mps = self._environment.wind_mps(self.truth.t_s)
        for _ in range(steps):
            if isinstance(command, Actuators):
                orders = command
            else:
                orders = self._helmsman.work(frame_s / steps, self._current_mps)
            self._hull.advance(orders, frame_s / steps, self._current_mps, wind_mps)
        if isinstance(command, Actuators):
            self._helmsman.order(Command(0.0, max(self._hull.u, 0.0)))
        self._frame += 1
        return self._observe(orders)

    @cached_property
    def _renderer(self) -> Renderer:
        try:
            return Renderer(self.world, self.scenario.keys.rig.camera, self.weather, self._seeds[0])
        except InputError as error:
            raise InputError(f"{self.scenario.path}: banks.photos: {error}") from None

    def _checked_start(self) -> tuple[complex, float]:
        start, dynamics = self.scenario.keys.start, self.vessel.dynamics
        if dynamics and resistance(dynamics.surge, self.scenario.speed_mps) > dynamics.thrust.ahead_n:
            raise InputError(f"speed_mps: {self.scenario.speed_mps:g} is more than this vessel can make")
        if start.along_m > (length_m := self.world.centreline.length_m):
            raise InputError(f"start.along_m: is past the end of the waterway, at {length_m:.1f} m")
        east_m, north_m, tangent_rad = self.world.centreline.pose_at(start.along_m, start.offset_m)
        pose = complex(north_m, east_m), tangent_rad + math.radians(start.heading_error_deg)
        if self._surveyor.clearance_m(*pose) == 0:
            port_m, starboard_m = (self.world.bank_m(start.along_m, side) for side in ("port", "starboard"))
            raise InputError(
                f"start.offset_m: at {start.offset_m:g} m the hull is on land or on an obstacle; "
                f"the banks are at {-port_m:.1f} and {starboard_m:.1f} m"
            )
        return pose

    def _observe(self, orders: Actuators) -> Observation:
        assert self._frame is not None
        keys, hull = self.scenario.keys, self._hull
        t_s = self._frame / keys.rig.fps
        velocity_mps = hull.ground_velocity_mps(self._current_mps)
        attitude_rad = self._environment.attitude_rad(t_s)
        state = BoatState(t_s, hull.position_m, velocity_mps, hull.heading_rad, hull.r, *attitude_rad)
        self._history.append(state)
        camera_fault = self._faults.kind("camera", t_s)
        self.truth = self._surveyor.measure(state, orders, blinded=camera_fault is not None)
        self.view = None if camera_fault == "dropped" else self._look(t_s - self._delay_s)
        telemetry = Telemetry() if keys.rig.bare else self._faults.telemetry(t_s, self._sensors.read(state))
        if self.view is None:
            return Observation(Frame(None, t_s), telemetry)
        jpeg = cv2.imencode(".jpg", self._faults.picture(t_s, self.view.picture), (cv2.IMWRITE_JPEG_QUALITY, 92))[1]
        picture = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
        return Observation(Frame(picture, t_s), telemetry, jpeg.tobytes())

    def _look(self, t_s: float) -> View:
        return self._renderer.render(self._camera_pose(t_s), t_s)

    def _camera_pose(self, t_s: float) -> Pose:
        """Where the camera was, by dead reckoning from the nearest frame."""
        state = min(self._history, key=lambda past: abs(past.t_s - t_s))
        heading_rad = state.heading_rad + state.yaw_rate_rad_s * (t_s - state.t_s)
        place_m = state.position_m + state.velocity_mps * (t_s - state.t_s)
        place_m += complex(*self.vessel.camera_m) * cmath.rect(1.0, heading_rad)
        return Pose(place_m.imag, place_m.real, heading_rad, *self._environment.attitude_rad(t_s))
