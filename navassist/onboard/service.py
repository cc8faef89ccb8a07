"""The running process: a thread for the camera, one for the step, and an event loop for every link and timer."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from navassist.advice import Mode
from navassist.assistant import Assistant
from navassist.onboard import systemd
from navassist.onboard.bulletin import Bulletin, Output, Watchdog
from navassist.onboard.feeds import Feed, FileFeed
from navassist.onboard.sensors import Sensors
from navassist.onboard.timing import every
from navassist.onboard.watch import Report, Watch

log = logging.getLogger(__name__)

LOST_SHARE = 0.75
"""The camera is given up after this share of the expiry, so that the step says so before its advice expires."""
_LOOK_S, _TEND_S = 0.025, 0.5
_HUNG_CAMERA_S = 30.0
_LOG_AFTER_S, _LOG_AGAIN_S = 2.0, 60.0
_JOIN_S = 1.0


class Service:
    """Add to `outputs`, and then `start` it. If any of its threads fails, it all ends and `stop` raises that error."""

    def __init__(self, assistant: Assistant, feed: Feed, expiry_s: float) -> None:
        self.assistant, self.feed, self.sensors = assistant, feed, Sensors()
        self.outputs: list[Output] = []
        self.bulletin: Bulletin | None = None
        """The latest."""
        self._expiry_s = expiry_s
        self._loop = asyncio.new_event_loop()
        self._ending = asyncio.Event()
        self._file_ended = False
        self._failure: BaseException | None = None
        self._threads: dict[str, threading.Thread] = {}
        self._logged: dict[str, tuple[str | None, float]] = {}

    @property
    def running(self) -> bool:
        return not self._ending.is_set()

    def states(self) -> dict[str, str | None]:
        """The camera and each link, with its problem."""
        links = {output.name: output.problem for output in self.outputs if output.name}
        return {f"Camera {self.feed.name}": self.feed.problem or self._watch.problem} | links

    def start(self, *, surveys: bool = False, charts: bool = False) -> None:
        """`surveys` and `charts` are for the `Watch`."""
        self._start_s = time.monotonic()
        self._watchdog = Watchdog(self._start_s, self._expiry_s, self.assistant.settings.mode)
        lost_s = LOST_SHARE * self._expiry_s
        self._watch = Watch(self.assistant, self.feed, self.sensors, lost_s, surveys=surveys, charts=charts)
        self.spawn("links", self._run_loop)
        self.spawn("camera", self.feed.run)
        self.spawn("step", self._keep_watch)

    def spawn(self, name: str, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self._failure = self._failure or error
                self._soon(self._ending.set)

        self._threads[name] = threading.Thread(target=guarded, name=name, daemon=True)
        self._threads[name].start()

    def stop(self, patience_s: float = 60.0) -> None:
        """The links take their leave, and the recorder finishes. A camera or step that hangs is left behind."""
        systemd.notify("STOPPING=1")
        self._soon(self._ending.set)
        self._threads["links"].join(patience_s)
        self.feed.stop()
        for name, thread in self._threads.items():
            thread.join({"camera": _JOIN_S / 4, "step": _JOIN_S}.get(name, patience_s))
        if self._failure:
            raise self._failure

    def acknowledge(self) -> None:
        """Those that have been announced."""
        log.info("Alerts acknowledged")
        seen = self.bulletin.advice.alerts if self.bulletin else ()
        self._watch.acknowledge(seen)
        self._soon(self._watchdog.acknowledge, seen)

    def set_mode(self, mode: Mode, berth: str | None = None) -> None:
        log.info("Mode: %s", mode)
        self._watch.orders.append(partial(Assistant.set_mode, mode=mode, berth=berth))

    def _soon(self, act: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(act, *arguments)

    def _keep_watch(self) -> None:
        self._watch.run(partial(self._soon, self._take))
        self._file_ended = self.running
        self._soon(self._ending.set)

    def _run_loop(self) -> None:
        self._loop.set_exception_handler(self._fail)
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve())
        finally:
            self._ending.set()

    def _fail(self, _: object, context: dict) -> None:
        # A peer that goes away leaves these behind, and its link has already dealt with that.
        if not isinstance(error := context.get("exception"), OSError | None):
            self._failure = self._failure or error
            self._ending.set()

    async def _serve(self) -> None:
        links = [asyncio.create_task(output.run()) for output in self.outputs]
        timed = [every(output.period_s, partial(self._publish, output)) for output in self.outputs if output.period_s]
        timers = list(map(asyncio.create_task, [*timed, every(_LOOK_S, self._look), every(_TEND_S, self._tend)]))
        for task in links + timers:
            task.add_done_callback(lambda task: task.cancelled() or task.result())
        systemd.notify("READY=1")
        await self._ending.wait()
        for task in timers:
            task.cancel()
        farewell = self._watchdog.farewell(time.monotonic())
        await asyncio.gather(*(output.close(farewell, unexpected=not self._file_ended) for output in self.outputs))

    def _take(self, report: Report) -> None:
        if self.running:
            self._watchdog.report = report
            if (bulletin := self._look()) and not bulletin.expired:
                for output in self.outputs:
                    output.take(bulletin)

    def _look(self) -> Bulletin | None:
        """The bulletin of this moment. What is new in it is announced."""
        before, troubles = self.bulletin, [alert for output in self.outputs for alert in output.troubles]
        self.bulletin = bulletin = self._watchdog.bulletin(time.monotonic(), troubles)
        if bulletin and (before is None or before.gist != bulletin.gist):
            for output in self.outputs:
                output.announce(bulletin)
            known = {(alert.id, alert.priority) for alert in before.advice.alerts} if before else set()
            for alert in bulletin.advice.alerts:
                if alert.priority != "caution" and (alert.id, alert.priority) not in known:
                    log.info("%s: %s", alert.priority.capitalize(), alert.text)
        return bulletin

    def _publish(self, output: Output) -> None:
        if bulletin := self._look():
            output.publish(bulletin)

    def _tend(self) -> None:
        """Feeds the watchdog while the camera's thread and the step both come round, and logs what has changed."""
        now_s = time.monotonic()
        camera_hangs = now_s - self.feed.stirred_s > _HUNG_CAMERA_S and not isinstance(self.feed, FileFeed)
        if not camera_hangs and not (self.bulletin and self.bulletin.expired):
            systemd.notify("WATCHDOG=1")
        for name, problem in self.states().items():
            logged, logged_s = self._logged.get(name, ("", -_LOG_AGAIN_S))
            starting = problem and now_s - self._start_s < _LOG_AFTER_S
            # A link that fails now one way and now another would fill the journal.
            if problem != logged and not starting and not (problem and logged and now_s - logged_s < _LOG_AGAIN_S):
                self._logged[name] = problem, now_s
                log.info("%s: %s", name, problem or "ok")
