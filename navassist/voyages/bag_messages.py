"""Opening a ROS bag, and reading its messages with their times."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore

from navassist.common.errors import InputError

_REPAIR = "If its recording was cut off, repair it with `rosbag reindex` or `mcap recover`"


class Bag:
    """One recording, which may be split over several files."""

    def __init__(self, reader: AnyReader, name: Path) -> None:
        self.reader, self.name = reader, name

    def topics(self, *kinds: str) -> dict[str, list[Connection]]:
        """Those that hold messages of some kinds from sensor_msgs, in order of name."""
        topics: dict[str, list[Connection]] = {}
        for connection in sorted(self.reader.connections, key=lambda connection: connection.topic):
            if connection.msgcount and connection.msgtype.removeprefix("sensor_msgs/msg/") in kinds:
                topics.setdefault(connection.topic, []).append(connection)
        return topics

    def raw(
        self, connections: Sequence[Connection], from_ns: int | None = None
    ) -> Iterator[tuple[Connection, int, bytes]]:
        """Each message as stored, with the time at which the recorder received it."""
        if connections:
            with _as_input_error(self.name):
                yield from self.reader.messages(connections, start=from_ns)

    def decode(self, connection: Connection, data: bytes) -> Any:
        """None if it is damaged."""
        try:
            return self.reader.deserialize(data, connection.msgtype)
        except (AnyReaderError, ValueError, struct.error, AssertionError):
            return None


@contextmanager
def opened(source: Path, files: Sequence[Path]) -> Iterator[Bag]:
    with _as_input_error(source):
        # Before Iron, ROS 2 stored no definitions in SQLite bags. The messages that we read have not changed.
        bare = any(file.suffix == ".db3" or next(file.glob("*.db3"), None) for file in files)
        reader = AnyReader(files, default_typestore=get_typestore(Stores.ROS2_HUMBLE) if bare else None)
        reader.open()
    try:
        yield Bag(reader, source)
    finally:
        reader.close()


def stamp_s(message: Any) -> float:
    """When it was measured; 0 if its driver did not say."""
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


@contextmanager
def _as_input_error(source: Path) -> Iterator[None]:
    try:
        yield
    # On damage, rosbags lets through the errors of struct, SQLite, YAML and three decompressors, and its assertions.
    except Exception as error:
        cause = str(error).rstrip(".")[:200] or type(error).__name__
        raise InputError(f"{source}: cannot be read as a ROS bag ({cause}). {_REPAIR}") from None
