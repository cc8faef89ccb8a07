"""The run folder: run.json, advice.jsonl, chart.bin and summary.json."""

import json
import math
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from navassist.advice import Advice
from navassist.chart import chart_frame, chart_memory
from navassist.frame import Telemetry
from navassist.geometry.camera import Camera
from navassist.vessel import Vessel
from navassist.voyages.chart_file import MEMORY_EVERY_S, Chart, ChartWriter
from navassist.voyages.summary import Summary
from navassist_models.errors import InputError
from navassist_models.yaml_files import validate

if TYPE_CHECKING:
    # Reading a run does not need the step, which is slow to import.
    from navassist.assistant import Assistant

FORMAT_VERSION = 1


def require_unused(folder: Path) -> None:
    """Refuses a place that holds anything. Call it before slow work, so that the user hears at once."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists, and is never overwritten; choose another --out")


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
            self._chart.add_frame(advice.frame, chart_frame(assistant))
            if advice.t_s - self._memory_s > MEMORY_EVERY_S - 1e-3:
                self._chart.add_memory(advice.frame, chart_memory(assistant))
                self._memory_s = advice.t_s
        self._advice.write(advice.to_json() + "\n")
        self.summary.add(advice, telemetry)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self._advice.close()
        self._chart.close()
        self.totals = {"complete": kind is None} | self.summary.to_dict() | self.results
        (self.folder / "summary.json").write_text(json.dumps(self.totals, indent=2) + "\n", encoding="utf-8")


class Run:
    """A run folder, opened for reading."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.info = _read_json(self.folder / "run.json")
        if (found := self.info.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{self.folder / 'run.json'}: format version {found}; this program reads {FORMAT_VERSION}")

    @property
    def camera(self) -> Camera:
        """What was known of the camera. `for_frame` brings it to a `ChartFrame`'s size."""
        return validate(Camera, self.info.get("camera") or {}, self.folder / "run.json")

    @property
    def vessel(self) -> Vessel | None:
        keys = self.info.get("vessel")
        return validate(Vessel, keys, self.folder / "run.json") if keys else None

    def chart(self) -> Chart:
        """The geometry of each frame."""
        return Chart(self.folder / "chart.bin")

    def advice(self) -> Iterator[Advice]:
        """Each frame's advice, up to the last whole line."""
        path = self.folder / "advice.jsonl"
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    return
                try:
                    yield Advice.from_json(line)
                except (ValueError, TypeError, AttributeError) as error:
                    raise InputError(f"{path}: line {number} is damaged ({error})") from None

    def summary(self) -> dict[str, Any] | None:
        """None for a run that was killed before it could write one."""
        path = self.folder / "summary.json"
        return _read_json(path) if path.exists() else None


def _read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: damaged ({error})") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: damaged (expected a JSON object)")
    return content
