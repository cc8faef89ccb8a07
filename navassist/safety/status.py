"""Whether the advice can be relied on, and if not, why."""

import math
from dataclasses import replace

from navassist.advice import Alert, Status
from navassist.estimation.ego import EgoState
from navassist.mapping.world import World
from navassist.perception.view import View
from navassist.safety import alerts
from navassist.settings import Settings

_CALIBRATED_RAD = math.radians(0.85)
# A view that is poor again within the first of these times is held to be so until it has been good for the second.
_RELAPSE_S, _PROBATION_S = 30.0, 20.0


class StatusMonitor:
    """`ok` means that a collision could be warned of now, unless no height was given and so none is expected."""

    def __init__(self) -> None:
        self._poor_s, self._held_s = -math.inf, -math.inf
        self._poor = False

    def diagnose(self, view: View, ego: EgoState, world: World, settings: Settings) -> tuple[Status, list[Alert]]:
        health = view.health
        faults = [alerts.about(alerts.STALE_TELEMETRY, ego.stale)] if ego.stale else []
        faults += [alerts.CAMERA_KNOCKED] * ego.knocked
        # Only berthing takes a boat so close that a bare wall can pass for a spoilt lens.
        by_memory = world.fills_view and (health.fault is None or (health.featureless and world.quay is not None))
        no_metres = [alerts.NO_METRES] * (world.scan is None and not by_memory)
        if view.waterline is None and not by_memory:
            blind = alerts.BLIND[health.fault or "no_water"]
            return "blind", [
                replace(blind, text=f"Blind: {health.cause}") if health.cause else blind,
                *faults,
                *no_metres,
            ]
        faults += [alerts.about(alerts.BAD_MOUNTING, ego.slips)] if ego.slips else []
        causes = [alerts.WALL_FILLS_VIEW] if by_memory else _poor_view(view, ego, world, settings)
        poor = bool(causes or (no_metres and view.camera.height_m))
        if poor and (ego.t_s < self._held_s or (not self._poor and ego.t_s - self._poor_s < _RELAPSE_S)):
            self._held_s = ego.t_s + _PROBATION_S
        self._poor, self._poor_s = poor, ego.t_s if poor else self._poor_s
        causes += [alerts.UNSTEADY] * (not poor and ego.t_s < self._held_s)
        return "degraded" if poor or causes or faults else "ok", causes + faults + no_metres


def _poor_view(view: View, ego: EgoState, world: World, settings: Settings) -> list[Alert]:
    scan, channel = world.scan, ego.channel
    # Where the banks are tracked, the steering does not rest on the point.
    by_point = settings.mode == "channel" and channel.is_channel and not (world.reach and world.reach.is_channel)
    holding = {
        alerts.LITTLE_WATER: view.little_water,
        alerts.LENS_OBSCURED: view.health.obscured is not None,
        alerts.BLOCKED_AHEAD: scan and scan.shore.blocked_ahead,
        alerts.NO_EDGE: view.waterline and not len(view.waterline.pixels),
        alerts.CALIBRATING: scan and ego.mounting and ego.mounting.sigma_rad > _CALIBRATED_RAD,
        alerts.MIST: world.misty,
        alerts.POINT_LOST: by_point and (channel.age_s or 0.0) > settings.point_expiry_s / 2,
    }
    return [alert for alert, holds in holding.items() if holds]
