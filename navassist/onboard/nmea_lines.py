"""NMEA 0183 sentences as bytes on a link."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import xor

from navassist.onboard.links import Reader

_TALKER = "II"
_LONGEST_LINE, _LONGEST_SENTENCE = 1024, 82
_RESERVED = b"$*,!\\^~"


def sentence(body: str) -> bytes:
    """With its `$`, checksum and line end."""
    return f"${body}*{reduce(xor, body.encode()):02X}\r\n".encode()


def ours(bodies: Iterable[str]) -> bytes:
    """Sentences under our talker's name."""
    return b"".join(sentence(_TALKER + body) for body in bodies)


def with_text(body: str, text: str) -> str:
    """One of our bodies with a last field of text: escaped as the standard says, and cut to fit its 82 characters."""
    body += ","
    room = _LONGEST_SENTENCE - len(ours([body]))
    for code in text.encode("latin-1", "replace"):
        piece = chr(code) if 32 <= code < 127 and code not in _RESERVED else f"^{code:02X}"
        if (room := room - len(piece)) < 0:
            break
        body += piece
    return body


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
