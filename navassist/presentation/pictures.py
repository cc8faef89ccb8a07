"""Any frame's picture, from the run's own frames or from its source."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from navassist.common.errors import InputError
from navassist.common.pictures import SUFFIXES, read_picture
from navassist.presentation.canvas import Picture
from navassist.presentation.logbook import Logbook
from navassist.voyages.run_folder import Run
from navassist.voyages.run_lines import SEGMENTS
from navassist.voyages.sources import bag_files, open_voyage

Reader = Callable[[int], Picture | None]


@dataclass(frozen=True, slots=True)
class Shot:
    """One frame's picture, or why there is none."""

    index: int
    picture: Picture | None
    problem: str = ""


class Pictures:
    """`source` is where the run's source is now, if it has moved. Only one thread ever touches the source."""

    def __init__(self, log: Logbook, source: Path | None = None) -> None:
        if source is not None and not source.exists():
            raise InputError(f"{source}: no such file or folder")
        own = log.run.folder if log.simulated or log.run.has_frames else None
        self.source = source or own or Path(str(log.run.info.get("source")))
        self._log, self._held = log, ExitStack()
        self._worker = ThreadPoolExecutor(1)
        self._loading: Future[Shot] | None = None
        self._latest: Shot | None = None

    def at(self, index: int) -> Shot:
        if self._latest is None or self._latest.index != index:
            self._latest = self._worker.submit(self._load, index).result()
        return self._latest

    def nearest(self, index: int) -> Shot | None:
        """The last picture that has arrived, without waiting: a video can take a second to seek, and a chart not."""
        if self._loading and self._loading.done():
            self._latest, self._loading = self._loading.result(), None
        if not self._loading and (self._latest is None or self._latest.index != index):
            self._loading = self._worker.submit(self._load, index)
        return self._latest

    @property
    def places(self) -> list[Path]:
        """The files and folders that the pictures are read from."""
        is_run = (self.source / "run.json").exists()
        return [self.source / "frames", self.source / SEGMENTS] if is_run else [self.source]

    def close(self) -> None:
        self._worker.submit(self._held.close)
        self._worker.shutdown()

    def _load(self, index: int) -> Shot:
        if not self.source.exists():
            return Shot(index, None, f"{self.source.name} has moved. Give its place with --source.")
        try:
            picture = self._reader(index)
        except (InputError, OSError) as error:
            return Shot(index, None, str(error))
        return Shot(index, picture, "This frame has no picture." if picture is None else "")

    @cached_property
    def _reader(self) -> Reader:
        source, log = self.source, self._log
        if (source / "run.json").exists():
            run = log.run if source == log.run.folder else Run(source)
            return lambda index: read_picture(path) if (path := run.frame_path(index)).exists() else None
        # rosbags and FFmpeg are slow to load, and stills need neither.
        if files := bag_files(source):
            from navassist.voyages.bag import BagPictures

            return self._held.enter_context(closing(BagPictures(source, files, log.run.info.get("topic")))).picture
        if source.is_dir() or source.suffix.lower() in SUFFIXES:
            return self._stills(open_voyage(source).paths or [])
        from navassist.presentation.video_seeker import VideoSeeker

        video = self._held.enter_context(closing(VideoSeeker(source)))
        return lambda index: video.picture(index, log.t_s(index))

    def _stills(self, paths: list[Path]) -> Reader:
        """Refuses them if their number has changed, since the run's marks would then be drawn on other frames."""
        complete = (self._log.run.summary() or {}).get("complete")
        unchanged = len(paths) == len(self._log) or (len(paths) > len(self._log) and not complete)

        def read(index: int) -> Picture:
            if not unchanged:
                raise InputError(f"{self.source.name} no longer holds the frames that were replayed.")
            return read_picture(paths[index])

        return read
