"""Whether a window can be opened, found out without loading pygame."""

import os
import sys

from navassist.common.errors import InputError


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))


def require_display() -> None:
    if not has_display():
        raise InputError("there is no display to open a window on; `view --screenshot` and `--video` need none")
