"""A ROS 1 or ROS 2 bag as a voyage."""

from bisect import bisect_left
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rosbags.interfaces import Connection

from navassist.common.errors import InputError
from navassist.frame import Frame
from navassist.voyages.bag_images import picture_of
from navassist.voyages.bag_messages import Bag, opened, stamp_s
from navassist.voyages.bag_sensors import read_camera, read_telemetry
from navassist.voyages.voyage import EARLIEST_UTC_S, Moment, Moments, Voyage, rate_note


def open_bag(
    source: Path,
    files: list[Path],
    topic: str | None,
    fps: float | None,
    variation_deg: float | None,
    *,
    with_sensors: bool,
) -> Voyage:
    """Its images, timed by their stamps, with the lens and telemetry that were recorded beside them."""
    with opened(source, files) as bag:
        topic, connections = _choose_images(bag, topic)
        connection, first_ns, data = next(bag.raw(connections))
        first = bag.decode(connection, data)
        received_s = first_ns / 1e9
        start_s = (first is not None and stamp_s(first)) or received_s
        camera, notes = read_camera(bag, topic)
        log = read_telemetry(bag, received_s - start_s, variation_deg) if with_sensors else None
        duration_s = (bag.reader.end_time - first_ns) / 1e9

    def read() -> Moments:
        t_s, last_stamp_s, last_ns = 0.0, start_s, first_ns
        with opened(source, files) as bag:
            for index, (connection, received_ns, data) in enumerate(bag.raw(_choose_images(bag, topic)[1])):
                message = bag.decode(connection, data)
                # A stamp that is missing, stuck or runs back gives way to the recorder's clock.
                own_s = 0.0 if message is None else stamp_s(message)
                step_s = own_s - last_stamp_s if own_s > last_stamp_s else (received_ns - last_ns) / 1e9
                t_s, last_stamp_s, last_ns = t_s + step_s, own_s or last_stamp_s + step_s, received_ns
                try:
                    yield Moment(Frame(picture_of(message, f"{source}: frame {index}"), round(t_s, 6), str(index)))
                except InputError as error:
                    yield Moment(Frame(None, round(t_s, 6), str(index)), problem=str(error))

    voyage = Voyage(
        read,
        duration_s,
        camera=camera,
        notes=[f"The frames are from {topic}.", *rate_note(fps, has_times=True), *notes],
        topic=topic,
        start_utc_s=next((time_s for time_s in (start_s, received_s) if time_s > EARLIEST_UTC_S), None),
    )
    return voyage.with_telemetry(log, start_s) if log and log.series else voyage


class BagPictures:
    """Any frame of a bag, by its index in the voyage."""

    def __init__(self, source: Path, files: list[Path], topic: str | None) -> None:
        self._held = ExitStack()
        self._bag = self._held.enter_context(opened(source, files))
        self._connections = _choose_images(self._bag, topic)[1]
        self._times_ns: list[int] = []
        self._next_index, self._messages = 0, self._bag.raw(self._connections)

    def picture(self, index: int) -> NDArray[np.uint8] | None:
        """None past the end. A frame that has been passed once is found again at once."""
        if not self._next_index <= index <= self._next_index + 1 and self._times_ns:
            from_ns = self._times_ns[min(index, len(self._times_ns) - 1)]
            self._next_index, self._messages = (
                bisect_left(self._times_ns, from_ns),
                self._bag.raw(self._connections, from_ns),
            )
        for connection, received_ns, data in self._messages:
            if self._next_index == len(self._times_ns):
                self._times_ns.append(received_ns)
            self._next_index += 1
            if self._next_index > index:
                return picture_of(self._bag.decode(connection, data), f"{self._bag.name}: frame {index}")
        return None

    def close(self) -> None:
        self._held.close()


def _choose_images(bag: Bag, wanted: str | None) -> tuple[str, list[Connection]]:
    topics = bag.topics("Image", "CompressedImage")
    if not topics:
        raise InputError(f"{bag.name}: holds no Image or CompressedImage messages")
    if wanted is not None:
        chosen = [topic for topic in topics if topic.strip("/") == wanted.strip("/")]
    else:
        # A depth map is no picture, and a compressed copy is no second camera.
        chosen = [topic for topic in topics if "depth" not in topic.lower()]
        chosen = [
            topic for topic in chosen if not (topic.endswith("/compressed") and topic.rpartition("/")[0] in topics)
        ]
    if len(chosen) != 1:
        listed = ", ".join(f"{name} ({sum(each.msgcount for each in topics[name])} frames)" for name in topics)
        cause = "choose the camera" if wanted is None else f"it has no images on {wanted}; choose"
        raise InputError(f"{bag.name}: {cause} with --topic, from {listed}")
    return chosen[0], topics[chosen[0]]
