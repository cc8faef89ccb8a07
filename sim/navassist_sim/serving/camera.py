"""The simulated camera as an MJPEG stream over HTTP, which is what many network cameras give."""

import asyncio
from contextlib import closing, suppress

_ANSWER = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
_PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"


class CameraServer:
    """Give `watch` to `asyncio.start_server`."""

    def __init__(self) -> None:
        self.watched = asyncio.Event()
        self._viewers: set[asyncio.StreamWriter] = set()

    def show(self, jpeg: bytes) -> None:
        """A viewer that has not taken the last picture misses this one."""
        for viewer in self._viewers:
            if not viewer.is_closing() and not viewer.transport.get_write_buffer_size():
                viewer.write(_PART % (len(jpeg), jpeg))

    async def watch(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(_ANSWER)
            self._viewers.add(writer)
            self.watched.set()
            await reader.read(1)
        self._viewers.discard(writer)
