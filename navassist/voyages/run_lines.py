"""The lines of a run's advice as it grows, in one file or in a recording's segments."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from navassist.common.errors import InputError

SEGMENTS = "segments"

_SEGMENT_BYTES = 2**28
_ADVICE_HEAD = re.compile(rb'\{"t_s": (\d+(?:\.\d+)?(?:e-\d+)?), "frame": (\d+)')


class Lines:
    """A text file that only grows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = self._end = 0

    def new(self) -> Iterator[tuple[int, bytes]]:
        """Each whole line that has not yet been given, with its offset."""
        with self.path.open("rb") as file:
            file.seek(self._end)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self._end, self.count = self._end + len(line), self.count + 1
                yield self._end - len(line), line

    def at(self, offset: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(offset)
            return file.readline()

    def damaged(self, number: int, error: Exception) -> InputError:
        return InputError(f"{self.path}: line {number} is damaged ({error})")


@dataclass(frozen=True, slots=True)
class Segment:
    """A run folder that is one stretch of a recording."""

    folder: Path
    first: int
    """The index of its first frame in the whole."""
    frames: int
    start_s: float

    def in_whole(self, line: bytes) -> bytes:
        """A line of its advice, with the time and index that it has in the whole."""
        if not (head := _ADVICE_HEAD.match(line)):
            return line
        t_s, frame = round(float(head[1]) + self.start_s, 6), int(head[2]) + self.first
        return b'{"t_s": %r, "frame": %d' % (t_s, frame) + line[head.end() :]


class JoinedLines(Lines):
    """The advice of segments, as it was when they were opened. An offset holds the segment's number too."""

    def __init__(self, folder: Path, segments: list[Segment]) -> None:
        super().__init__(folder / SEGMENTS)
        self._segments = segments

    def new(self) -> Iterator[tuple[int, bytes]]:
        for number, segment in enumerate(self._segments):
            lines = Lines(segment.folder / "advice.jsonl").new()
            for offset, line in islice(lines, self.count - segment.first, segment.frames):
                self.count += 1
                yield number * _SEGMENT_BYTES + offset, segment.in_whole(line)

    def at(self, offset: int) -> bytes:
        segment = self._segments[offset // _SEGMENT_BYTES]
        return segment.in_whole(Lines(segment.folder / "advice.jsonl").at(offset % _SEGMENT_BYTES))

    def damaged(self, number: int, error: Exception) -> InputError:
        segment = holder(self._segments, number - 1)
        return Lines(segment.folder / "advice.jsonl").damaged(number - segment.first, error)


def segment_folders(recording: Path) -> list[Path]:
    """Oldest first."""
    numbered = (path for path in (recording / SEGMENTS).glob("*") if path.name.isascii() and path.name.isdigit())
    return sorted(numbered, key=lambda path: int(path.name))


def count_lines(path: Path) -> int:
    return path.read_bytes().count(b"\n") if path.exists() else 0


def holder(segments: list[Segment], index: int) -> Segment:
    return segments[bisect_right(segments, index, key=lambda segment: segment.first) - 1]
