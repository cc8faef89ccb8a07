"""What each stage of the step gave for one frame, and the advice that sums it up."""

import math
from dataclasses import dataclass

from navassist.advice import Advice, Mode
from navassist.estimation.cross_checks import HeightCheck
from navassist.estimation.ego import EgoState
from navassist.geometry.camera import Camera
from navassist.guidance.planner import Plan
from navassist.mapping.shore import Shore
from navassist.mapping.world import World
from navassist.perception.view import View
from navassist.safety.collision_monitor import Risk
from navassist.safety.governor import Decision


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Charts and links read this, and never a stage."""

    frame: int
    mode: Mode
    view: View
    ego: EgoState
    shore: Shore | None
    world: World
    plan: Plan
    risk: Risk
    decision: Decision

    def advice(self) -> Advice:
        world, risk, decision = self.world, self.risk, self.decision
        telemetry, channel, attitude = self.ego.telemetry, self.ego.channel, self.ego.attitude
        # The fields of the hull need both a vessel and metres, as the stopping speed does.
        of_hull = decision.max_speed_mps is not None
        gap = risk.gap if of_hull else None
        reach = world.reach if self.plan.lane_offset_m is not None else None
        return Advice(
            t_s=self.ego.t_s,
            frame=self.frame,
            status=decision.status,
            mode=self.mode,
            latitude_deg=telemetry.latitude_deg,
            longitude_deg=telemetry.longitude_deg,
            heading_deg=None if telemetry.heading_deg is None else telemetry.heading_deg % 360,
            vanishing_point_px=channel.point_px,
            channel_bearing_deg=_degrees(reach.bearing_rad if reach else channel.bearing_rad),
            raw_vanishing_point_px=channel.raw_point_px,
            raw_bearing_deg=_degrees(channel.raw_bearing_rad),
            guidance=decision.guidance,
            steer_deg=_degrees(decision.steer_rad),
            advised_speed_mps=decision.speed_mps,
            port_m=world.port.value_m if world.port else None,
            starboard_m=world.starboard.value_m if world.starboard else None,
            ahead_m=world.ahead.value_m if world.ahead else None,
            port_sigma_m=world.port.sigma_m if world.port else None,
            starboard_sigma_m=world.starboard.sigma_m if world.starboard else None,
            ahead_sigma_m=world.ahead.sigma_m if world.ahead else None,
            clearance_m=gap.value_m if gap else None,
            clearance_min_m=gap.least_m if gap and self.view.health.obscured is None else None,
            unseen=risk.unseen if of_hull else None,
            closing_speed_mps=risk.closing_mps,
            time_to_contact_s=risk.contact_s if of_hull else None,
            max_speed_mps=decision.max_speed_mps,
            quay_angle_deg=math.degrees(abs(world.quay.angle_rad)) if world.quay else None,
            alerts=decision.alerts,
            camera_pitch_deg=math.degrees(attitude.pitch_rad) if attitude else None,
            camera_roll_deg=math.degrees(attitude.roll_rad) if attitude else None,
        )

    def learnt_camera(self) -> Camera:
        """The camera as it was given, with what has been found of its lens, tilt and height, and of the own boat."""
        camera, mounting, found = self.view.camera, self.ego.mounting, {}
        if mounting and mounting.sigma_rad:
            angles_rad = mounting.pitch_rad, math.remainder(mounting.roll_rad, math.tau), max(mounting.sigma_rad, 1e-3)
            found = {
                key: round(math.degrees(angle_rad), 2)
                for key, angle_rad in zip(("pitch_deg", "roll_deg", "pitch_sigma_deg"), angles_rad, strict=True)
            }
        if (height_m := self.ego.height_m) and camera.height_m is None:
            found |= {"height_m": round(height_m, 2), "height_sigma_m": round(HeightCheck.ERROR * height_m, 2)}
        return camera.model_copy(update=found)


def _degrees(angle_rad: float | None) -> float | None:
    return None if angle_rad is None else math.degrees(angle_rad)
