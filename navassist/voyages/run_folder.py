"""The run folder: run.json, advice.jsonl, chart.bin and summary.json; or such folders in a row, as `segments`."""

import json
import math
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from navassist.advice import Advice
from navassist.chart import ChartFrame, ChartMemory, chart_frame, chart_memory
from navassist.common.errors import InputError
from navassist.common.outputs import require_unused
from navassist.common.yaml_files import validate
from navassist.frame import Telemetry
from navassist.geometry.camera import Camera
from navassist.vessel import Vessel
from navassist.voyages.chart_file import Chart, ChartWriter, JoinedChart
from navassist.voyages.learnt_camera import NAME
from navassist.voyages.run_lines import JoinedLines, Lines, Segment, count_lines, holder, segment_folders
from navassist.voyages.summary import Summary

if TYPE_CHECKING:
    # Reading a run does not need the step, which is slow to import.
    from navassist.assistant import Assistant

FORMAT_VERSION = 1
SEGMENTED_VERSION = 2
"""Of a recording, which holds numbered run folders in `segments`, each with its `start_s`."""


class RunWriter:
    """Writes a run line by line. However its `with` block ends, the folder is readable and has its summary.

    Further keywords go into run.json, and whatever is put in `results` goes into summary.json.
    """

    def __init__(
        self,
        folder: Path,
        *,
        source: str,
        settings: Mapping[str, Any],
        models: Mapping[str, str],
        camera: Camera | None = None,
        vessel: Vessel | None = None,
        **more: Any,
    ) -> None:
        header = {"format_version": FORMAT_VERSION, "navassist": version("navassist"), "source": source}
        for name, keys in (("camera", camera), ("vessel", vessel)):
            more[name] = keys and keys.model_dump(mode="json", exclude_none=True)
        text = json.dumps(header | {"settings": dict(settings), "models": dict(models)} | more, indent=2)
        require_unused(folder)
        folder.mkdir(parents=True, exist_ok=True)
        # Exclusive creation, because another process may have been given the same folder.
        with (folder / "run.json").open("x", encoding="utf-8") as file:
            file.write(text + "\n")
        self.folder = folder
        self.summary = Summary()
        self.results: dict[str, Any] = {}
        self.totals: dict[str, Any] = {}
        """The contents of summary.json, once the block has ended."""
        self._advice = (folder / "advice.jsonl").open("x", encoding="utf-8", buffering=1)
        self._chart = ChartWriter(folder / "chart.bin")
        self._memory_s = -math.inf

    def write(self, advice: Advice, telemetry: Telemetry | None = None, assistant: "Assistant | None" = None) -> None:
        """Adds one frame's advice. The telemetry's yaw rate lets the summary check the bearing, and the assistant
        that has just given the advice supplies the chart.
        """
        if assistant is not None:
            chart = chart_frame(assistant)
            due = advice.t_s - self._memory_s > chart.memory_lasts_s - 1e-3
            self.draw(advice.frame, chart, chart_memory(assistant) if due else None)
            self._memory_s = advice.t_s if due else self._memory_s
        self._advice.write(advice.to_json() + "\n")
        self.summary.add(advice, telemetry)

    def draw(self, index: int, chart: ChartFrame, memory: ChartMemory | None = None) -> None:
        """Adds a frame to the chart. Call it before `write`, in place of giving that the assistant."""
        self._chart.add_frame(index, chart)
        if memory is not None:
            self._chart.add_memory(index, memory)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self._advice.close()
        self._chart.close()
        self.totals = {"complete": kind is None} | self.summary.to_dict() | self.results
        (self.folder / "summary.json").write_text(json.dumps(self.totals, indent=2) + "\n", encoding="utf-8")


class Run:
    """A run folder, opened for reading. A recording's segments are read as one run, from the oldest that is kept."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.info = read_json(self.folder / "run.json")
        self.segments: list[Segment] = []
        """Empty unless it is a recording in segments."""
        self.notes: list[str] = []
        if (found := self.info.get("format_version")) == SEGMENTED_VERSION:
            self._join()
        elif found != FORMAT_VERSION:
            known = f"{FORMAT_VERSION} and {SEGMENTED_VERSION}"
            raise InputError(f"{self.folder / 'run.json'}: format version {found}; this program reads {known}")

    @property
    def camera(self) -> Camera:
        """What was known of the camera. `for_frame` brings it to a `ChartFrame`'s size."""
        return validate(Camera, self.info.get("camera") or {}, self.folder / "run.json")

    @property
    def learnt_camera(self) -> Camera:
        """The same, with what the run learnt of it."""
        return Camera.load(self.folder / NAME) if (self.folder / NAME).exists() else self.camera

    @property
    def vessel(self) -> Vessel | None:
        keys = self.info.get("vessel")
        return validate(Vessel, keys, self.folder / "run.json") if keys else None

    @property
    def has_chart(self) -> bool:
        return bool(self.segments) or (self.folder / "chart.bin").exists()

    @property
    def has_frames(self) -> bool:
        """Whether it holds its own pictures."""
        return bool(self.segments) or (self.folder / "frames").is_dir()

    def frame_path(self, index: int) -> Path:
        """Where that frame's picture is, if it has one."""
        if not self.segments:
            return frame_path(self.folder, index)
        segment = holder(self.segments, index)
        return frame_path(segment.folder, index - segment.first)

    def chart(self) -> Chart | JoinedChart:
        """The geometry of each frame."""
        if self.segments:
            return JoinedChart([(segment.folder / "chart.bin", segment.frames) for segment in self.segments])
        return Chart(self.folder / "chart.bin")

    def lines(self) -> Lines:
        """Each frame's advice, as JSON."""
        return JoinedLines(self.folder, self.segments) if self.segments else Lines(self.folder / "advice.jsonl")

    def advice(self) -> Iterator[Advice]:
        """Each frame's advice, up to the last whole line."""
        lines = self.lines()
        for _, line in lines.new():
            try:
                yield Advice.from_json(line)
            except (ValueError, TypeError, AttributeError) as error:
                raise lines.damaged(lines.count, error) from None

    def summary(self) -> dict[str, Any] | None:
        """None for a run that was killed before it could write one."""
        path = self.folder / "summary.json"
        return read_json(path) if path.exists() else None

    def _join(self) -> None:
        """Takes the newest segments that share one camera and vessel, since a run has only one of each."""
        found: list[tuple[Path, int, dict[str, Any]]] = []
        for folder in reversed(segment_folders(self.folder)):
            # A kill or a power cut leaves these files uneven, or a segment half begun or half deleted.
            frames = min(count_lines(folder / "advice.jsonl"), count_lines(folder / "telemetry.csv") - 1)
            if frames < 1:
                continue
            info = read_json(folder / "run.json")
            if not isinstance(info.get("start_s"), float | int):
                raise InputError(f"{folder / 'run.json'}: damaged (it has no start_s)")
            if found and any(info.get(key) != found[-1][2].get(key) for key in ("camera", "vessel")):
                self.notes.append(f"Segments up to {folder} have another camera or vessel. Open each by its own path.")
                break
            found.append((folder, frames, info))
        if not found:
            raise InputError(f"{self.folder}: nothing has been recorded in it")
        self.info, first = found[-1][2], 0
        for folder, frames, info in reversed(found):
            self.segments.append(Segment(folder, first, frames, info["start_s"] - self.info["start_s"]))
            first += frames


def frame_path(folder: Path, index: int) -> Path:
    """The frame's JPEG where there is one, and otherwise its PNG."""
    jpeg = folder / "frames" / f"{index:06d}.jpg"
    return jpeg if jpeg.exists() else jpeg.with_suffix(".png")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: damaged ({error})") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: damaged (expected a JSON object)")
    return content
