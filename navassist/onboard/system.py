"""What the process needs of the operating system, and how that can end it."""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from navassist.common.errors import InputError

# All that end a process by default, but for those that come of a fault in it, from which a handler cannot return.
_ENDING = ("HUP", "QUIT", "ABRT", "USR1", "USR2", "ALRM", "VTALRM", "PROF", "XCPU", "IO", "PWR", "STKFLT")
_SUSPENDING = ("TSTP", "TTIN", "TTOU")
_LEAVE_TAKING_S = 2.0


def require_linux(what: str) -> None:
    if sys.platform != "linux":
        system = {"win32": "Windows", "darwin": "macOS"}.get(sys.platform, sys.platform)
        raise InputError(
            f"{what} needs 64-bit Linux, and this is {system}. Run it on the boat's computer, or in a Linux virtual "
            "machine (on Windows, WSL 2). `navassist replay` and `navassist simulate` need no Linux"
        )


@contextmanager
def ending_signals() -> Iterator[list[int]]:
    """Collects the signals that would end the process, so that it can first stop the boat. Ctrl-Z is passed over.

    They often come in twos, as from a dropped SSH session, so only a late second Ctrl-C cuts that short. One that
    already has a handler, or is ignored as nohup has SIGHUP, is left so.
    """
    received: list[int] = []
    first_s = 0.0

    def note(number: int, _: object) -> None:
        nonlocal first_s
        if not received:
            first_s = time.monotonic()
        elif number == signal.SIGINT and time.monotonic() - first_s > _LEAVE_TAKING_S:
            raise KeyboardInterrupt
        received.append(number)

    handlers: dict[int, Any] = dict.fromkeys([*_named(_ENDING), *range(signal.SIGRTMIN, signal.SIGRTMAX + 1)], note)
    # A suspended process would leave its last figures standing, and nobody to ask for HOLD.
    handlers |= dict.fromkeys(_named(_SUSPENDING), signal.SIG_IGN)
    handlers = {number: each for number, each in handlers.items() if signal.getsignal(number) == signal.SIG_DFL}
    handlers |= {signal.SIGINT: note, signal.SIGTERM: note}
    previous = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def when_display_is_lost(last_act: Callable[[], None]) -> Iterator[None]:
    """Xlib ends the process on the spot when its server goes, as under `ssh -X`. This acts first, and exits 1."""

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
    def lost(_: object) -> int:
        try:
            last_act()
        finally:
            os._exit(1)

    try:
        set_handler = ctypes.CDLL("libX11.so.6").XSetIOErrorHandler
    except OSError:
        yield
        return
    set_handler(lost)
    try:
        yield
    finally:
        set_handler(None)


def _named(names: tuple[str, ...]) -> list[int]:
    return [getattr(signal, f"SIG{name}") for name in names if hasattr(signal, f"SIG{name}")]
