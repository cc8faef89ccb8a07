"""Telling systemd that the process is ready, and that it still works."""

import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    """Does nothing outside a unit of `Type=notify`."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.setblocking(False)
        manager.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
