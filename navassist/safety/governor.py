"""The last stage of the step, which alone sets the status, the alerts, the speed and the steering.

docs/safety.md has its rules in one table.
"""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from navassist.advice import Alert, Guidance, Status
from navassist.common.arrays import within
from navassist.estimation.ego import EgoState
from navassist.guidance.berthing import CREEP_MPS
from navassist.guidance.planner import Plan
from navassist.mapping.world import World
from navassist.perception.view import View
from navassist.safety import alerts
from navassist.safety.alerts import AlertBoard
from navassist.safety.collision_monitor import Risk
from navassist.safety.status import StatusMonitor
from navassist.settings import Settings
from navassist.vessel import SMALL_BOAT, Vessel

# Less than the first of these speeds is a stop, which holds until the second is safe.
_STOP_BELOW_MPS, _GO_ABOVE_MPS = 0.3, 0.6
# A lost frame or two changes nothing. After that the boat would be running into water that it has not seen.
_GRACE_S = 1.0
# Unless the status is ok, only this share of the water that seems free is counted on for stopping.
_DEGRADED_ROOM = 0.5
_TURN_SHARES = np.linspace(1, 0, 11)
# A person can follow steering that changes this fast. One picture moves it no further than in the second time.
_STEER_RATE_RPS, _ONE_PICTURE_S = math.radians(45), 0.2


@dataclass(frozen=True, slots=True)
class Decision:
    """None is no advice, or unknown."""

    status: Status
    alerts: tuple[Alert, ...]
    max_speed_mps: float | None
    guidance: Guidance = "none"
    steer_rad: float | None = None
    speed_mps: float | None = None


class Governor:
    """Call `decide` for every frame."""

    def __init__(self, vessel: Vessel | None, settings: Settings) -> None:
        self._has_vessel, self._vessel = vessel is not None, vessel or SMALL_BOAT
        self._board, self._status = AlertBoard(), StatusMonitor()
        self._ranged_s = -math.inf
        self.start_mode(settings)

    def start_mode(self, settings: Settings) -> None:
        """The new mode's plan is judged afresh."""
        self._settings, self._blocked, self._cruising = settings, False, True
        self._steered_rad: float | None = None

    def acknowledge(self, alert_id: str | None) -> tuple[str, ...]:
        return self._board.acknowledge(alert_id)

    def decide(self, view: View, ego: EgoState, world: World, plan: Plan, risk: Risk) -> Decision:
        status, raised = self._status.diagnose(view, ego, world, self._settings)
        steered_rad, self._steered_rad = self._steered_rad, None
        has_metres = None not in (view.camera.height_m, ego.mounting) and view.camera.has_field_of_view
        room_m = min(risk.room_m, world.visibility_m) * (1 if status == "ok" else _DEGRADED_ROOM)
        max_speed_mps = self._vessel.stoppable_speed_mps(room_m) if has_metres and self._has_vessel else None
        if world.scan and not view.health.repeated:
            self._ranged_s = ego.t_s
        if self._settings.mode == "berth" and status != "blind" and not (self._has_vessel and world.quay):
            raised.append(alerts.NO_QUAY if self._has_vessel else alerts.NO_VESSEL)
            plan = plan if self._has_vessel else replace(plan, steer_rad=None)
        if plan.speed_mps is None:
            return Decision(status, self._board.update(ego.t_s, [*raised, *risk.alerts]), max_speed_mps)

        speed_mps = self._speed_mps(view, ego, world, plan, risk, status, has_metres)
        shown = self._board.update(ego.t_s, [*raised, *[alerts.WAY_BLOCKED] * self._blocked, *risk.alerts])
        alarm = any((each.id, each.priority) == (alerts.COLLISION.id, "alarm") for each in shown)
        blocked = any(each.id == alerts.WAY_BLOCKED.id for each in shown)
        if alarm or blocked:
            speed_mps = 0.0
        elif speed_mps and max_speed_mps is not None:
            speed_mps = min(speed_mps, max_speed_mps)
        if speed_mps is not None:
            self._cruising = speed_mps > _GO_ABOVE_MPS and not risk.alerts and self._settings.mode == "channel"
        speed_mps = speed_mps if self._has_vessel or speed_mps == 0 else None
        if status == "blind" or plan.steer_rad is None:
            return Decision(status, shown, max_speed_mps, speed_mps=speed_mps)
        # A boat that can stop in time keeps its heading, and with that the cause of the stop in view.
        steer_rad = 0.0 if blocked and not alarm else plan.steer_rad
        if steered_rad is not None:
            most_rad = _STEER_RATE_RPS * min(ego.motion.dt_s, _ONE_PICTURE_S)
            steer_rad = steered_rad + within(steer_rad - steered_rad, most_rad)
        self._steered_rad = steer_rad = self._steer_rad(steer_rad, speed_mps or 0.0, world, risk)
        return Decision(status, shown, max_speed_mps, plan.guidance, steer_rad, speed_mps)

    def _speed_mps(
        self, view: View, ego: EgoState, world: World, plan: Plan, risk: Risk, status: Status, has_metres: bool
    ) -> float | None:
        """What the planned track allows. It also sets and lifts the stop for a way that is blocked."""
        assert plan.speed_mps is not None
        if status != "blind" and world.quay:
            clear_mps = self._vessel.stoppable_speed_mps(risk.threat_m - 1.0, self._settings.warning_lead_s)
            stop_below_mps, go_above_mps = CREEP_MPS * bool(plan.speed_mps), CREEP_MPS
        elif status != "blind" and world.scan:
            clear_mps = self._vessel.stoppable_speed_mps(plan.free_m)
            stop_below_mps, go_above_mps = _STOP_BELOW_MPS, _GO_ABOVE_MPS
        elif status != "blind" and not has_metres:
            return None
        else:
            self._blocked |= world.fills_view and self._settings.mode == "channel"
            return None if self._cruising and not risk.alerts and ego.t_s - self._ranged_s <= _GRACE_S else 0.0
        sees_the_way = world.scan is not None and not view.little_water and not world.scan.shore.blocked_ahead
        self._blocked = clear_mps < stop_below_mps or (
            self._blocked and not (sees_the_way and clear_mps >= go_above_mps)
        )
        return min(plan.speed_mps, clear_mps)

    def _steer_rad(self, wanted_rad: float, speed_mps: float, world: World, risk: Risk) -> float:
        """As much of the turn as leaves room to stop, or at least as much room as there is without it."""
        track, places_m = risk.track, world.points.places_m
        stopping_m = self._vessel.stopping_m(max(speed_mps, track.speed_mps if track else 0.0))
        near_m = places_m[world.hazards & (np.abs(places_m) < stopping_m + world.hull.radius_m)]
        if not len(near_m) or not wanted_rad:
            return wanted_rad
        turns_rad = wanted_rad * _TURN_SHARES
        direction = track.direction if track and abs(cmath.phase(track.direction)) < 1 else 1
        rooms_m = world.hull.runs_m(near_m * np.exp(-1j * turns_rad)[:, None], direction, 0.0).min(axis=1)
        return float(turns_rad[(rooms_m >= min(stopping_m, rooms_m[-1])).argmax()])
