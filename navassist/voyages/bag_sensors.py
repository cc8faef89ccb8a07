"""A bag's CameraInfo, Imu and NavSatFix messages, as a camera and telemetry."""

import math
import re
from array import array
from typing import Any

import numpy as np

from navassist.common.errors import InputError
from navassist.common.yaml_files import validate
from navassist.geometry.camera import Camera
from navassist.geometry.lens_files import lens_keys
from navassist.telemetry.log import Array, Series, TelemetryLog
from navassist.telemetry.mavlink import heading_rate
from navassist.telemetry.track import follows_track
from navassist.voyages.bag_messages import Bag, stamp_s

# Stamps that reach the recorder this much earlier or later than the camera's are on another clock.
_SAME_CLOCK_S = 2.0
# ROS has an IMU's yaw count from magnetic east, or from wherever it started. Neither would pass this for long.
_TRUE_WITHIN_DEG = 5.0
_RECTIFIED = re.compile(r"[/_]rect", re.IGNORECASE)
_UPRIGHT = math.cos(math.radians(30))


def read_camera(bag: Bag, image_topic: str) -> tuple[Camera | None, list[str]]:
    """The lens from the CameraInfo that lies nearest to the image topic, and what the user should know of it."""
    infos = bag.topics("CameraInfo")
    # RealSense's recorder puts it in a folder of its own.
    homes = {topic: topic.rpartition("/")[0].removesuffix("/info") + "/" for topic in infos}
    topics = [topic for topic in infos if image_topic.startswith(homes[topic])]
    if len(infos) == len(bag.topics("Image", "CompressedImage")) == 1:
        topics = list(infos)
    if not topics:
        return None, []
    topic = max(topics, key=lambda topic: len(homes[topic]))
    connection, _, data = next(bag.raw(infos[topic]))
    try:
        camera = validate(Camera, _lens(bag.decode(connection, data), bool(_RECTIFIED.search(image_topic))), topic)
    except InputError as error:
        return None, [f"The bag's CameraInfo was not used: {error}."]
    except ValueError as error:
        return None, [f"The bag's CameraInfo was not used: {topic}: {error}."]
    return camera, []


def _lens(info: Any, rectified: bool) -> dict[str, Any]:
    if info is None:
        raise ValueError("damaged")
    # ROS 1 spells them in capitals.
    matrix, terms, projection = (info.K, info.D, info.P) if hasattr(info, "K") else (info.k, info.d, info.p)
    model = info.distortion_model
    if rectified and np.any(projection):
        matrix, terms, model = np.reshape(projection, (3, 4))[:, :3], [], None
    part = info.roi
    size = (part.width, part.height) if part.width and part.height else (info.width, info.height)
    keys = lens_keys(size, matrix, model, terms)
    return keys | {"cx": keys["cx"] - part.x_offset, "cy": keys["cy"] - part.y_offset}


def read_telemetry(bag: Bag, camera_lag_s: float, variation_deg: float | None) -> TelemetryLog:
    """From the Imu and NavSatFix topics that say most, on the clock of the images' stamps.

    `camera_lag_s` is how long after its stamp an image reached the recorder.
    """
    imus, receivers = bag.topics("Imu"), bag.topics("NavSatFix")
    numbers = {topic: array("d") for topic in imus | receivers}
    for connection, received_ns, data in bag.raw([each for some in (imus | receivers).values() for each in some]):
        if (message := bag.decode(connection, data)) is not None:
            values = _imu_row(message) if connection.topic in imus else _fix_row(message)
            numbers[connection.topic].extend((stamp_s(message), received_ns / 1e9, *values) if values else ())

    def best(topics: dict[str, Any], width: int) -> tuple[str, Array, Array]:
        tables = {topic: np.frombuffer(numbers[topic]).reshape(-1, 2 + width) for topic in topics if numbers[topic]}
        topic = max(tables, key=lambda topic: (np.isfinite(tables[topic]).any(axis=0).sum(), len(tables[topic])))
        columns = tables[topic].T
        return topic, _on_camera_clock(columns[0], columns[1], camera_lag_s), columns[2:]

    series: dict[str, Series] = {}
    notes = []
    if any(numbers[topic] for topic in receivers):
        topic, times_s, (latitude_deg, longitude_deg) = best(receivers, 2)
        series = {"latitude_deg": (times_s, latitude_deg), "longitude_deg": (times_s, longitude_deg)}
        notes.append(f"Positions are from {topic}.")
    if any(numbers[topic] for topic in imus):
        topic, times_s, columns = best(imus, 10)
        with np.errstate(all="ignore"):
            of_hull, note = _attitude(times_s, columns, series, variation_deg)
        series |= {name: (times_s, values) for name, values in of_hull.items()}
        notes.append(f"{topic} {note}")
    return TelemetryLog(series, notes=notes)


def _fix_row(fix: Any) -> tuple[float, ...]:
    sound = fix.status.status >= 0 and abs(fix.latitude) <= 90 and abs(fix.longitude) <= 180
    return (fix.latitude, fix.longitude) if sound and (fix.latitude or fix.longitude) else ()


def _imu_row(imu: Any) -> tuple[float, ...]:
    """A covariance that opens with -1 marks what an IMU does not measure."""
    q, w, a = imu.orientation, imu.angular_velocity, imu.linear_acceleration
    has_orientation = imu.orientation_covariance[0] != -1 and abs(math.hypot(q.x, q.y, q.z, q.w) - 1) < 0.1
    return (
        *((q.x, q.y, q.z, q.w) if has_orientation else (math.nan,) * 4),
        *((w.x, w.y, w.z) if imu.angular_velocity_covariance[0] != -1 else (math.nan,) * 3),
        *(a.x, a.y, a.z),
    )


def _on_camera_clock(stamps_s: Array, received_s: Array, camera_lag_s: float) -> Array:
    if not stamps_s.any() or stamps_s[-1] <= stamps_s[0]:
        return received_s - camera_lag_s
    lag_s = float(np.median((received_s - stamps_s)[:100])) - camera_lag_s
    return stamps_s + lag_s * (abs(lag_s) > _SAME_CLOCK_S)


def _attitude(
    times_s: Array, columns: Array, track: dict[str, Series], variation_deg: float | None
) -> tuple[dict[str, Array], str]:
    """ROS's body frame is forward, left and up, and its world east, north and up."""
    (x, y, z, w), gyro = columns[:4] / np.linalg.norm(columns[:4], axis=0), columns[4:7]
    up = np.nan_to_num(columns[7:]).mean(axis=1)
    if (gravity := np.linalg.norm(up)) > 0.5 and up[2] / gravity < _UPRIGHT:
        return {"yaw_rate_dps": -np.degrees(up / gravity @ gyro)}, "is not mounted z up, so it gives only the yaw rate."
    # Drivers of a bare gyro often leave the orientation at its default.
    if not (np.nan_to_num(columns[:3]) != 0).any():
        return {"yaw_rate_dps": -np.degrees(gyro[2])}, "has no orientation, so it gives only the yaw rate."
    roll = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    bow_down = np.arcsin((2 * (w * y - x * z)).clip(-1, 1))
    heading_deg = (90 - np.degrees(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))) % 360
    rate = heading_rate(np.nan_to_num(roll), np.nan_to_num(bow_down), gyro[1], gyro[2])
    # A gyro that is not filled in reads zero.
    of_hull = {"yaw_rate_dps": -np.degrees(rate)} if gyro.any() else {}
    of_hull |= {"roll_deg": np.degrees(roll), "pitch_deg": -np.degrees(bow_down)}
    known = np.isfinite(heading_deg)
    if variation_deg is not None:
        return of_hull | {"heading_deg": (heading_deg + variation_deg) % 360}, "gives the attitude and the heading."
    if follows_track((times_s[known], heading_deg[known]), track, _TRUE_WITHIN_DEG):
        return of_hull | {"heading_deg": heading_deg}, "gives the attitude, and a heading that agrees with the track."
    return of_hull, (
        "gives the attitude, but no track shows its yaw to be a true heading, so that was left out. "
        "If it counts from magnetic east, set --variation; if from true east, --variation 0."
    )
