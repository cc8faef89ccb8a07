"""Whether the advice can be relied on, and if not, why."""

import math

from navassist.advice import Alert, Status
from navassist.estimation.ego import EgoState
from navassist.mapping.world import World
from navassist.perception.view import View
from navassist.safety import alerts
from navassist.settings import Settings

_CALIBRATED_RAD = math.radians(0.85)


def diagnose(view: View, ego: EgoState, world: World, settings: Settings) -> tuple[Status, list[Alert]]:
    """`ok` means that a collision could be warned of now, unless no height was given and so none is expected."""
    health, waterline, scan = view.health, view.waterline, world.scan
    causes = [alerts.about(alerts.STALE_TELEMETRY, ego.stale)] if ego.stale else []
    causes += [alerts.CAMERA_KNOCKED] * ego.knocked
    # Only berthing takes a boat so close that a bare wall can pass for a spoilt lens.
    by_memory = world.fills_view and (health.fault is None or (health.featureless and world.quay is not None))
    if by_memory:
        return "degraded", [alerts.WALL_FILLS_VIEW, *causes]
    no_metres = [alerts.NO_METRES] * (scan is None)
    if waterline is None:
        return "blind", [alerts.BLIND[health.fault or "no_water"], *causes, *no_metres]
    causes += [alerts.LITTLE_WATER] * view.little_water
    causes += [alerts.BLOCKED_AHEAD] * bool(scan and scan.shore.blocked_ahead)
    causes += [alerts.NO_EDGE] * (not len(waterline.pixels))
    causes += [alerts.CALIBRATING] * (scan is not None and ego.pitch_sigma_rad > _CALIBRATED_RAD)
    causes += [alerts.MIST] * world.misty
    if settings.mode == "channel" and (ego.channel.age_s or 0.0) > settings.point_expiry_s / 2:
        causes.append(alerts.POINT_LOST)
    return "degraded" if causes or (no_metres and view.camera.height_m) else "ok", causes + no_metres
