"""Telling systemd that the process is ready, and that it still works, and whether to start it again."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from navassist.common.errors import InputError

STATE_DIRECTORY = Path("/var/lib/navassist")
"""The unit has systemd make this for the service's user, at its first start."""
TRY_AGAIN = 75
"""The exit code for a passing fault, EX_TEMPFAIL. The unit does not restart after 2, which is for bad options."""


class PassingFault(InputError):
    """One that may be gone at the next start, with nothing changed in the options."""


@contextmanager
def passing_faults() -> Iterator[None]:
    """What the system refuses, such as memory or a file descriptor, is no fault of the options."""
    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise PassingFault(f"{where}{error.strerror or error}") from None


def notify(state: str) -> None:
    """Does nothing outside a unit of `Type=notify`."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.setblocking(False)
        manager.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
