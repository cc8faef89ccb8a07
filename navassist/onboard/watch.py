"""The step, on a thread of its own: with each new frame, and without one while the camera is lost."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from navassist.advice import Advice, Alert
from navassist.assistant import Assistant
from navassist.chart import ChartFrame, ChartMemory, chart_frame, chart_memory
from navassist.common.errors import InputError
from navassist.frame import Frame, Telemetry
from navassist.mapping.surroundings import Surroundings
from navassist.onboard.feeds import Feed, Picture, Shot
from navassist.onboard.sensors import Sensors
from navassist.safety.alerts import covered_by

FIRST_FRAME_S = 3.0
"""How long a camera may take to open before it counts as lost."""
_BLIND_STEP_S = 0.05


@dataclass(frozen=True, slots=True)
class Report:
    """What one step gave. Nothing in it is touched again, so any thread may read it."""

    advice: Advice
    t_s: float
    """The frame's time on the monotonic clock."""
    latency_s: float = 0.0
    """From the frame's arrival until the advice was ready."""
    telemetry: Telemetry | None = None
    surroundings: Surroundings | None = None
    picture: Picture | None = None
    jpeg: bytes | None = None
    chart: ChartFrame | None = None
    memory: ChartMemory | None = None
    """The latest snapshot, which is the same object until the next is taken."""


class Watch:
    """The camera is lost once its last frame is `lost_s` old. `surveys` and `charts` add those to each report."""

    def __init__(
        self,
        assistant: Assistant,
        feed: Feed,
        sensors: Sensors,
        lost_s: float,
        *,
        surveys: bool = False,
        charts: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.orders: deque[Callable[[Assistant], object]] = deque(maxlen=16)
        """What other threads want done to the assistant, before its next step."""
        self.problem: str | None = None
        """Why the pictures that come cannot be used."""
        self._assistant, self._feed, self._sensors, self._lost_s = assistant, feed, sensors, lost_s
        self._surveys, self._charts, self._clock = surveys, charts, clock
        self._due_s = clock() + FIRST_FRAME_S
        self._t_s = self._memory_s = -math.inf
        self._memory: ChartMemory | None = None
        self._alerts: tuple[Alert, ...] = ()
        self._suited = False

    def acknowledge(self, seen: Iterable[Alert]) -> None:
        """From any thread. The step that is under way may yet raise an alarm, which nobody has seen."""

        def order(assistant: Assistant) -> None:
            for name in covered_by(seen, self._alerts):
                assistant.acknowledge(name)

        self.orders.append(order)

    def run(self, deliver: Callable[[Report], None]) -> None:
        """Until the feed ends."""
        while (shot := self._feed.newest(self._due_s - self._clock())) or not self._feed.ended:
            if report := self.turn(shot):
                deliver(report)

    def turn(self, shot: Shot | None) -> Report | None:
        """Steps with a fresh frame; or with none if one is overdue, so that the remembered shore keeps moving."""
        now_s = self._clock()
        if shot and now_s - shot.t_s < self._lost_s and (picture := shot.develop()) is not None:
            self._due_s = shot.t_s + self._lost_s
            return self._step(shot, picture)
        if now_s < self._due_s:
            return None
        self._due_s = now_s + _BLIND_STEP_S
        return self._step(Shot(now_s, now_s, lambda: None), None)

    def _step(self, shot: Shot, picture: Picture | None) -> Report:
        assistant = self._assistant
        while self.orders:
            self.orders.popleft()(assistant)
        self._t_s = t_s = max(shot.t_s, self._t_s + 1e-4)
        telemetry = self._sensors.at(t_s)
        if telemetry == Telemetry():
            telemetry = shot.telemetry or telemetry
        try:
            advice = assistant.step(Frame(picture, t_s), telemetry)
        except InputError as error:
            if picture is None or not self._suited:
                raise InputError(f"--camera does not suit {self._feed.name}: {error}") from None
            # The options were right, and the camera may change its picture back. Until then it is lost.
            self.problem = f"it no longer suits --camera: {error}"
            return self._step(replace(shot, jpeg=None), None)
        if picture is not None:
            self._suited, self.problem = True, None
        self._alerts = advice.alerts
        surroundings = assistant.surroundings() if self._surveys else None
        chart = chart_frame(assistant) if self._charts else None
        if chart and t_s - self._memory_s >= chart.memory_lasts_s:
            self._memory, self._memory_s = chart_memory(assistant), t_s
        latency_s = self._clock() - shot.received_s
        return Report(advice, t_s, latency_s, telemetry, surroundings, picture, shot.jpeg, chart, self._memory)
