"""The step: a frame and its telemetry in, advice out. docs/architecture.md has its diagram."""

import math
from pathlib import Path

from navassist.advice import Advice, Mode
from navassist.common.errors import InputError
from navassist.common.yaml_files import validate
from navassist.estimation.ego import EgoEstimator
from navassist.frame import Frame, Telemetry
from navassist.geometry.camera import Camera
from navassist.geometry.hull import Outline
from navassist.guidance.planner import Planner
from navassist.mapping.scan import Scanner
from navassist.mapping.shore import Shore
from navassist.mapping.surroundings import UNKNOWN, Surroundings, survey
from navassist.mapping.world import WorldModel
from navassist.perception.percept import Perception
from navassist.perception.view import Vision
from navassist.safety.collision_monitor import CollisionMonitor
from navassist.safety.governor import Governor
from navassist.settings import Settings
from navassist.snapshot import Snapshot
from navassist.vessel import SMALL_BOAT, Vessel

# After a gap this long, the frames may be another voyage's, and nothing is carried over.
FORGET_AFTER_S = 60.0
LEAST_HEIGHT_M, MOST_HEIGHT_M = 0.05, 15.0


class Assistant:
    """Turns frames into advice. It does no I/O and reads no clock, so the same frames give the same advice.

    `camera` is a `Camera`, the path of a camera file, or None; what it leaves out makes the fields that need it None.
    `vessel` is a `Vessel`, a built-in one's name or the path of a vessel file; without one, no speed but 0 is advised.
    `perception` takes the place of the networks that `models` and `device` name.
    """

    def __init__(
        self,
        camera: Camera | str | Path | None,
        vessel: Vessel | str | Path | None = None,
        *,
        perception: Perception | None = None,
        models: str | Path = "fast",
        device: str = "auto",
        settings: Settings | None = None,
    ) -> None:
        self.camera = Camera.load(camera) if isinstance(camera, str | Path) else camera or Camera()
        if (height_m := self.camera.height_m) and not LEAST_HEIGHT_M <= height_m <= MOST_HEIGHT_M:
            raise InputError(
                f"the camera's height, {height_m:g}, is not between {LEAST_HEIGHT_M:g} and {MOST_HEIGHT_M:g}: "
                "give it in metres above the water"
            )
        self.vessel = Vessel.load(vessel) if isinstance(vessel, str | Path) else vessel
        self.settings = settings or Settings()
        if perception is None:
            from navassist.perception.networks import load_networks

            perception = load_networks(models, device)
        self.perception = perception
        self.snapshot: Snapshot | None = None
        """What each stage gave at the last step."""
        self._berth_from_s = self.settings.berth_from_s
        self._first_s = self._last_s = 0.0
        self._start_afresh()

    @property
    def shore(self) -> Shore | None:
        """The last frame's shore on the water; None when blind, or without a field of view, height or pitch."""
        return self.snapshot.shore if self.snapshot else None

    def surroundings(self) -> Surroundings:
        """The range to the shore on each bearing, at the last step. While blind it goes by memory, as that lasts."""
        return survey(self.snapshot.world) if self.snapshot else UNKNOWN

    def learnt_camera(self) -> Camera:
        """The camera, with what the pictures have shown of its lens, tilt and height, and of the own boat."""
        return self.snapshot.learnt_camera() if self.snapshot else self.camera

    def acknowledge(self, alert_id: str | None = None) -> tuple[str, ...]:
        """Marks one alert that is up, or all of them, as seen from the next advice on. Gives the ids that it marked."""
        return self.governor.acknowledge(alert_id)

    def set_mode(self, mode: Mode, berth: str | None = None) -> None:
        """Changes the mode from the next step on, and keeps the shore's memory. Entering `berth` chooses a quay anew.

        `berth` is `auto`, `port`, `starboard` or `bow`; by default, as the settings have it.
        """
        changes = {"mode": mode, "berth": berth or self.settings.berth}
        self.settings = validate(Settings, self.settings.model_dump() | changes, "set_mode")
        self._berth_from_s, self.planner = None, Planner(self.vessel or SMALL_BOAT, self.settings)
        self.world_model.start_mode(self.settings)
        self.governor.start_mode(self.settings)

    def step(self, frame: Frame, telemetry: Telemetry | None = None) -> Advice:
        """The advice for one frame. Frames come in order of time, and `telemetry` is the hull's state at that time."""
        last, now_s = self.snapshot, float(frame.t_s)
        index = last.frame + 1 if last else 0
        if not math.isfinite(now_s) or (last and now_s < self._last_s):
            raise InputError(f"frame {index}: its time, {now_s} s, does not follow {self._last_s} s")
        if last is None:
            self._first_s = now_s
        elif now_s - self._last_s >= FORGET_AFTER_S:
            self._start_afresh()
        t_s = now_s - self._first_s
        if self._berth_from_s is not None and t_s >= self._berth_from_s:
            self.set_mode("berth")

        view = self.vision.see(frame, t_s, self.perception, follow=last is None or not last.ego.instrumented)
        ego = self.estimator.update(t_s, telemetry, view)
        shore, scan = self.scanner.scan(view, ego)
        world = self.world_model.update(view, ego, scan)
        plan = self.planner.plan(ego, world)
        risk = self.monitor.assess(ego, world, self.settings, shown=last.decision.alerts if last else ())
        decision = self.governor.decide(view, ego, world, plan, risk)

        self._last_s = now_s
        self.snapshot = Snapshot(index, self.settings.mode, view, ego, shore, world, plan, risk, decision)
        return self.snapshot.advice()

    def _start_afresh(self) -> None:
        vessel, settings = self.vessel or SMALL_BOAT, self.settings
        hull = Outline(self.vessel.outline_m) if self.vessel else Outline.around(0j, 0.05)
        self.vision, self.estimator = Vision(self.camera), EgoEstimator(self.camera, vessel, settings)
        self.scanner = Scanner(complex(*vessel.camera_m), settings)
        self.world_model, self.planner = WorldModel(vessel, hull, settings), Planner(vessel, settings)
        self.monitor, self.governor = CollisionMonitor(self.vessel, hull), Governor(self.vessel, settings)
