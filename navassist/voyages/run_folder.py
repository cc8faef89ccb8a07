"""The run folder: run.json, advice.jsonl and summary.json."""

import json
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from navassist.advice import Advice
from navassist.frame import Telemetry
from navassist.voyages.summary import Summary
from navassist_models.errors import InputError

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
        self, folder: Path, *, source: str, settings: Mapping[str, Any], models: Mapping[str, str], **more: Any
    ) -> None:
        header = {"format_version": FORMAT_VERSION, "navassist": version("navassist"), "source": source}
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

    def write(self, advice: Advice, telemetry: Telemetry | None = None) -> None:
        """Adds one frame's advice. The telemetry's yaw rate lets the summary check the bearing."""
        self._advice.write(advice.to_json() + "\n")
        self.summary.add(advice, telemetry)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self._advice.close()
        self.totals = {"complete": kind is None} | self.summary.to_dict() | self.results
        (self.folder / "summary.json").write_text(json.dumps(self.totals, indent=2) + "\n", encoding="utf-8")


class Run:
    """A run folder, opened for reading."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.info = _read_json(self.folder / "run.json")
        if (found := self.info.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{self.folder / 'run.json'}: format version {found}; this program reads {FORMAT_VERSION}")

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
