"""Where a command may write. What it did not make is replaced only with --force, and its own input never."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from navassist.common.errors import InputError

_OPENING_BYTES = 8192


def require_unused(folder: Path, but: Sequence[str] = ()) -> None:
    """Refuses a place that holds anything, `but` for names like those patterns, which a command that resumes has made.

    Call it before slow work, so that the user hears at once.
    """
    if os.path.lexists(folder) and not (
        folder.is_dir() and all(any(map(path.match, but)) for path in folder.iterdir())
    ):
        raise InputError(f"{folder}: already exists, and is never overwritten; choose another --out")


@dataclass(frozen=True, slots=True)
class Output:
    """A file that may be written. Making one refuses any other, so make it before slow work."""

    path: Path
    force: bool | None = None
    """None in a command that has no --force."""
    inputs: Sequence[Path] = ()
    """The files and folders that the command reads."""
    is_own: Callable[[bytes], bool] = lambda opening: False
    """For a name that the command chooses: whether a file that opens with these bytes is one that it made."""
    remedy: str = "choose another --out"

    def __post_init__(self) -> None:
        self._check()

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """As `whole_file`. A file that has appeared there in the meantime is refused too."""
        with whole_file(self.path) as draft:
            yield draft
            self._check()

    def _check(self) -> None:
        path = self.path
        if not os.path.lexists(path):
            return
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: already exists, and is not a file; choose another place")
        read = chain(self.inputs, *(folder.rglob("*") for folder in self.inputs if folder.is_dir()))
        if path.exists() and any(each.exists() and path.samefile(each) for each in read):
            raise InputError(f"{path}: this command reads it, so it is never overwritten; choose another place")
        if not self.force and (path.is_symlink() or not self.is_own(_opening(path))):
            remedy = self.remedy if self.force is None else "move it, or give --force to replace it"
            raise InputError(f"{path}: already exists; {remedy}")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Gives a new hidden file with the same suffix to write, which takes the place of `path` if the block ends well.

    Until then any old file is untouched. A link is itself replaced, and never written through.
    """
    draft = path.with_name(f".navassist-{secrets.token_hex(8)}{path.suffix}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_OPENING_BYTES)
