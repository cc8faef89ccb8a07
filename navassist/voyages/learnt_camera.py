"""The camera file that a replay, or a start on board, makes of what it has learnt."""

from pathlib import Path

from navassist.common.outputs import Output
from navassist.geometry.camera import Camera

NAME = "learnt-camera.yaml"
_OPENING = "# Learnt by navassist from the pictures, and replaced as it learns more. Remove this line to protect it.\n"


def learnt_file(path: Path) -> Output:
    """Refuses any file that was not written as one."""
    return Output(path, is_own=lambda opening: opening.startswith(_OPENING.encode()), remedy="choose another file")


def save_learnt(file: Output, given: Camera, learnt: Camera) -> bool:
    """Nothing is written unless something was learnt."""
    if not (learnt.width and learnt.height) or learnt == given.for_frame(learnt.width, learnt.height):
        return False
    with file.writing() as draft:
        learnt.save(draft)
        draft.write_text(_OPENING + draft.read_text())
    return True
