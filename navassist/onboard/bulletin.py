"""What may be said at this moment: the last advice if it is fresh, and otherwise that there is none."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from navassist.advice import Advice, Alert, Mode
from navassist.onboard.watch import FIRST_FRAME_S, Report
from navassist.safety.alerts import RANK, AlertBoard, covered_by

STALLED = Alert("stalled", "alarm", "Blind: the assistant has stalled")
STOPPED = Alert("stopped", "warning", "The assistant has stopped")

_OVERDUE_S = 1.0
_STATUS_CODES = {"ok": 0, "degraded": 1, "blind": 2}
_SIDE_BITS = {"port": 1, "starboard": 2, "astern": 4, "ahead": 8}


@dataclass(frozen=True, slots=True)
class Bulletin:
    """Times are on the monotonic clock."""

    now_s: float
    advice: Advice
    """With the process's own alerts among the assistant's. Once expired, it is blind and holds no measurement."""
    report: Report
    """The last step's, however old."""
    expired: bool = False

    @property
    def age_s(self) -> float:
        """Since the frame that the last step went by."""
        return self.now_s - self.report.t_s

    @property
    def blind(self) -> bool:
        return self.advice.status == "blind"

    def advice_at(self, now_s: float) -> Advice:
        """For a display on another thread, which must not go on showing this if no more bulletins come."""
        overdue = now_s - self.now_s > _OVERDUE_S
        return replace(_withdrawn(self.advice), alerts=(STALLED,)) if overdue else self.advice

    @property
    def gist(self) -> tuple:
        """When this changes, it is announced at once."""
        advice = self.advice
        return self.blind, advice.mode, [(each.id, each.priority, each.acknowledged) for each in advice.alerts]

    def number(self, name: str) -> float | None:
        """A field of the advice, `age_s` or the gravest `priority`, for links that carry only numbers."""
        if name == "priority":
            return max((RANK[alert.priority] for alert in self.advice.alerts), default=0)
        if name == "status":
            # To a listener that reads nothing else, 0 is "all is well".
            return max(_STATUS_CODES[self.advice.status], int(self.number("priority") == RANK["alarm"]))
        if name == "unseen":
            return None if self.advice.unseen is None else sum(_SIDE_BITS[side] for side in self.advice.unseen)
        return self.age_s if name == "age_s" else getattr(self.advice, name)


class Watchdog:
    """Holds the last report, and makes bulletins of it."""

    def __init__(self, start_s: float, expiry_s: float, mode: Mode) -> None:
        self.report: Report | None = None
        self._board = AlertBoard()
        self._own: tuple[Alert, ...] = ()
        self._expiry_s = expiry_s
        self._nothing = Report(Advice(0.0, 0, "blind", mode), start_s)

    def bulletin(self, now_s: float, troubles: Iterable[Alert] = ()) -> Bulletin | None:
        """`troubles` are those of the links and the recorder. None while the camera is still being opened."""
        report = self.report or self._nothing
        expired = now_s - report.t_s > self._expiry_s + (0 if self.report else FIRST_FRAME_S)
        if self.report is None and not expired:
            return None
        own = self._own = self._board.update(now_s, [*[STALLED] * expired, *troubles])
        advice = _withdrawn(report.advice) if expired else report.advice
        alerts = sorted([*advice.alerts, *own], key=lambda alert: -RANK[alert.priority])
        return Bulletin(now_s, replace(advice, alerts=tuple(alerts)) if own else advice, report, expired)

    def acknowledge(self, seen: Iterable[Alert]) -> None:
        for name in covered_by(seen, self._own):
            self._board.acknowledge(name)

    def farewell(self, now_s: float) -> Bulletin:
        """The last bulletin of all, which leaves no figure standing on anyone's screen."""
        report = self.report or self._nothing
        return Bulletin(now_s, replace(_withdrawn(report.advice), alerts=(STOPPED,)), report, expired=True)


class Output:
    """Something that bulletins go to. Its methods are called on the event loop, and never wait."""

    name = ""
    """Of a link or the recorder, whose state is shown and logged."""
    period_s: float | None = None

    @property
    def problem(self) -> str | None:
        """What is wrong with it, for the log and `--check`."""
        return None

    @property
    def troubles(self) -> list[Alert]:
        """What is wrong with it that the skipper must know."""
        return []

    async def run(self) -> None:
        """Keeps its connection."""

    def publish(self, bulletin: Bulletin) -> None:
        """On its timer."""

    def announce(self, bulletin: Bulletin) -> None:
        """At once, when an alert, the mode or the sight has changed."""
        self.publish(bulletin)

    def take(self, bulletin: Bulletin) -> None:
        """After each step."""

    async def close(self, farewell: Bulletin, *, unexpected: bool) -> None:
        """Takes its leave, within a second or two. Only the end of a file is expected."""
        self.announce(farewell)


def _withdrawn(advice: Advice) -> Advice:
    speed_mps = None if advice.mode == "monitor" else 0.0
    return Advice(advice.t_s, advice.frame, "blind", advice.mode, advised_speed_mps=speed_mps)
