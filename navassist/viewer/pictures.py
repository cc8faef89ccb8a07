"""Any frame's picture, from the run's own frames or from its source."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from navassist.viewer.canvas import Picture
from navassist.viewer.logbook import Logbook
from navassist.voyages.run_folder import SEGMENTS, Run
from navassist_models.errors import InputError
from navassist_models.pictures import SUFFIXES, list_pictures, read_picture

if TYPE_CHECKING:
    from navassist.viewer.video_seeker import VideoSeeker


@dataclass(frozen=True, slots=True)
class Shot:
    """One frame's picture, or why there is none."""

    index: int
    picture: Picture | None
    problem: str = ""


class Pictures:
    """`source` is where the run's source is now, if it has moved."""

    def __init__(self, log: Logbook, source: Path | None = None) -> None:
        if source is not None and not source.exists():
            raise InputError(f"{source}: no such file or folder")
        own = log.run.folder if log.simulated or log.run.has_frames else None
        self.source = source or own or Path(str(log.run.info.get("source")))
        self._log = log
        self._video: VideoSeeker | None = None
        self._worker = ThreadPoolExecutor(1)
        self._loading: Future[Shot] | None = None
        self._latest: Shot | None = None

    def at(self, index: int) -> Shot:
        if self._latest is None or self._latest.index != index:
            self._latest = self._load(index)
        return self._latest

    def nearest(self, index: int) -> Shot | None:
        """The last picture that has arrived, without waiting: a video can take a second to seek, and a chart not."""
        if self._loading and self._loading.done():
            self._latest, self._loading = self._loading.result(), None
        if not self._loading and (self._latest is None or self._latest.index != index):
            self._loading = self._worker.submit(self._load, index)
        return self._latest

    def holds(self, path: Path) -> bool:
        """Whether writing there would replace the source, or one of its frames."""
        places = [self.source / "frames", self.source / SEGMENTS] if self._recording else [self.source]
        return path.exists() and any(path.resolve().is_relative_to(place.resolve()) for place in places)

    def close(self) -> None:
        self._worker.shutdown()
        if self._video:
            self._video.close()

    def _load(self, index: int) -> Shot:
        if not self.source.exists():
            return Shot(index, None, f"{self.source.name} has moved. Give its place with --source.")
        try:
            picture = self._read(index)
        except (InputError, OSError) as error:
            return Shot(index, None, str(error))
        return Shot(index, picture, "This frame has no picture." if picture is None else "")

    def _read(self, index: int) -> Picture | None:
        if self._recording:
            path = self._recording.frame_path(index)
            return read_picture(path) if path.exists() else None
        if self.source.is_dir() or self.source.suffix.lower() in SUFFIXES:
            if index >= len(self._stills):
                raise InputError(f"{self.source.name} no longer holds the frames that were replayed.")
            return read_picture(self._stills[index])
        from navassist.viewer.video_seeker import VideoSeeker  # FFmpeg is slow to load, and stills do not need it.

        self._video = self._video or VideoSeeker(self.source)
        return self._video.picture(index, self._log.t_s(index))

    @cached_property
    def _recording(self) -> Run | None:
        """The source, if it is a run that holds its own frames."""
        if self.source == self._log.run.folder:
            return self._log.run
        return Run(self.source) if (self.source / "run.json").exists() else None

    @cached_property
    def _stills(self) -> list[Path]:
        """Empty if their number has changed, since the run's marks would then be drawn on other frames."""
        paths = [self.source] if self.source.is_file() else list_pictures(self.source)
        if not paths:
            # A USVInland sequence, whose rectified frames sort last and are the ones replayed.
            folders = sorted(self.source.rglob("[Pp][Ii][Cc]_[Ll][Ee][Ff][Tt]*/"), key=lambda folder: folder.name)
            paths = list_pictures(folders[-1]) if folders else []
        complete = (self._log.run.summary() or {}).get("complete")
        return paths if len(paths) == len(self._log) or (len(paths) > len(self._log) and not complete) else []
