"""Standard output and the log. Each has a thread of its own, so a reader that is slow or gone harms nobody."""

import json
import logging
import os
import select
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from navassist.onboard.bulletin import Bulletin, Output


class Outlet:
    """A file descriptor, and the last `keep` texts that wait for it. A text is made when its turn comes."""

    def __init__(self, descriptor: int, keep: int) -> None:
        self.broken = False
        self._descriptor = descriptor
        self._waiting: deque[Callable[[], str]] = deque(maxlen=keep)
        self._changed = threading.Condition()
        self._busy = False
        threading.Thread(target=self._write, name=f"outlet {descriptor}", daemon=True).start()

    def put(self, make_text: Callable[[], str]) -> None:
        with self._changed:
            self._waiting.append(make_text)
            self._changed.notify_all()

    def drain(self, timeout_s: float = 0.5) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not (self._waiting or self._busy), timeout_s)

    def _write(self) -> None:
        while True:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting)
                make_text, self._busy = self._waiting.popleft(), True
            # Not through sys.stdout: a write that is stuck would hold its lock, and the exit would wait for that.
            data = make_text().encode(errors="backslashreplace")
            while data:
                try:
                    data = data[os.write(self._descriptor, data) :]
                except BlockingIOError:
                    select.select([], [self._descriptor], [])
                except OSError as error:
                    self.broken, data = isinstance(error, BrokenPipeError), b""


class LogLines(logging.Handler):
    """Keeps the last few lines for the panel, and passes them all to an outlet, if it has one."""

    def __init__(self, outlet: Outlet | None) -> None:
        super().__init__()
        self.recent: tuple[str, ...] = ()
        self._outlet = outlet

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage()
        self.recent = (*self.recent[-4:], line)
        if self._outlet:
            self._outlet.put(lambda: f"navassist: {line}\n")


class JsonLines(Output):
    """The lines of advice.jsonl, with their ages. A slow reader misses lines, and is never given a backlog."""

    period_s = 0.1

    def __init__(self, outlet: Outlet, expiry_s: float) -> None:
        self._outlet, self._expiry_s = outlet, expiry_s

    def publish(self, bulletin: Bulletin) -> None:
        self._outlet.put(partial(self._line, bulletin))

    async def close(self, farewell: Bulletin, *, unexpected: bool) -> None:
        """Whoever keeps the last line must not be left with a status of ok."""
        if unexpected:
            self.publish(farewell)

    def _line(self, bulletin: Bulletin) -> str:
        bulletin = replace(bulletin, now_s=time.monotonic())
        if bulletin.age_s > self._expiry_s and not bulletin.expired:
            return ""
        times_s = {"age_s": bulletin.age_s, "latency_s": bulletin.report.latency_s, "sent_s": bulletin.now_s}
        return json.dumps(bulletin.advice.to_dict() | {key: round(each, 4) for key, each in times_s.items()}) + "\n"
