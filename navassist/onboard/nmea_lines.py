"""NMEA 0183 sentences as bytes on a link."""

from collections.abc import Callable
from functools import reduce
from operator import xor

from navassist.onboard.links import Reader

_LONGEST_LINE = 1024


def sentence(body: str) -> bytes:
    """With its `$`, checksum and line end."""
    return f"${body}*{reduce(xor, body.encode()):02X}\r\n".encode()


def line_reader(take: Callable[[bytes], None]) -> Reader:
    """Puts a peer's bytes together into lines."""
    rest = b""

    def read(data: bytes) -> None:
        nonlocal rest
        *lines, rest = (rest + data).replace(b"\r", b"\n").split(b"\n")
        # Some senders end a datagram at the checksum.
        if rest[-3:-2] == b"*":
            lines, rest = [*lines, rest], b""
        rest = rest[-_LONGEST_LINE:]
        for line in filter(None, lines):
            take(line)

    return read
