"""The live panel and the keyboard, for a person at a terminal."""

import io
import logging
import os
import select
import shutil
import termios
import tty
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from rich.console import Console, Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from navassist.onboard.bulletin import Bulletin, Output
from navassist.onboard.console import LogLines, Outlet

log = logging.getLogger(__name__)

KEYS = "A acknowledge   1 channel   2 monitor   3 berth   Q then Y quit"

_COLOURS = {"ok": "green", "degraded": "yellow", "blind": "red", "caution": "cyan", "warning": "yellow", "alarm": "red"}
_OWN_SCREEN, _USUAL_SCREEN = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_BELOW = "\x1b[H", "\x1b[J"


class TerminalPanel(Output):
    """`states` gives the camera and the links, each with its problem."""

    period_s = 0.25

    def __init__(self, outlet: Outlet, lines: LogLines, states: Callable[[], Mapping[str, str | None]]) -> None:
        self._outlet, self._lines, self._states = outlet, lines, states
        self._opening = _OWN_SCREEN

    async def run(self) -> None:
        self._outlet.put(lambda: "Opening the camera\n")

    def publish(self, bulletin: Bulletin) -> None:
        self._outlet.put(partial(self._screen, bulletin, self._states()))

    async def close(self, farewell: Bulletin, *, unexpected: bool) -> None:
        self._outlet.put(lambda: _USUAL_SCREEN + "".join(f"{line}\n" for line in self._lines.recent))

    def _screen(self, bulletin: Bulletin, states: Mapping[str, str | None]) -> str:
        columns, rows = shutil.get_terminal_size()
        console = Console(file=(text := io.StringIO()), force_terminal=True, width=min(columns, 100))
        console.print(draw_panel(bulletin, states, self._lines.recent))
        opening, self._opening = self._opening, ""
        return opening + _HOME + "\x1b[K\n".join(text.getvalue().splitlines()[:rows]) + _CLEAR_BELOW


def draw_panel(bulletin: Bulletin, states: Mapping[str, str | None], lines: Sequence[str]) -> Panel:
    advice = bulletin.advice
    clearance = _figure(advice.clearance_m, "m", 2)
    if advice.clearance_min_m is not None:
        clearance += f", at least {advice.clearance_min_m:.2f}"
    figures = Table.grid(padding=(0, 2))
    for style, width in (("dim", 9), ("bold", 24), ("dim", 9), ("bold", 24)):
        figures.add_column(style=style, width=width, no_wrap=True)
    figures.add_row("Steer", _turn(advice.steer_deg), "Port", _figure(advice.port_m, "m"))
    figures.add_row("Channel", _turn(advice.channel_bearing_deg), "Starboard", _figure(advice.starboard_m, "m"))
    figures.add_row("Speed", _figure(advice.advised_speed_mps, "m/s"), "Ahead", _figure(advice.ahead_m, "m"))
    figures.add_row("At most", _figure(advice.max_speed_mps, "m/s"), "Clearance", clearance)
    unseen = "-" if advice.unseen is None else " ".join(advice.unseen) or "none"
    figures.add_row("Heading", _figure(advice.heading_deg, "deg", 0), "Unseen", unseen)
    alerts = [
        Text(
            f"{each.priority.upper():8} {each.text}",
            f"{'dim' if each.acknowledged else 'bold'} {_COLOURS[each.priority]}",
        )
        for each in advice.alerts
    ]
    links = [Text(f"{name}: {problem or 'ok'}", "red" if problem else "") for name, problem in states.items()]
    title = Text.assemble(
        (f" {advice.status.upper()} ", f"bold reverse {_COLOURS[advice.status]}"),
        f"  {advice.mode} mode, guidance: {advice.guidance}, age {bulletin.age_s:.2f} s",
    )
    body = Group(figures, "", *(alerts or [Text("No alerts")]), "", *links, "", *(Text(line, "dim") for line in lines))
    return Panel(body, title=title, title_align="left", subtitle=KEYS, border_style=_COLOURS[advice.status])


class Keys:
    """Carries out the `orders` that are typed. Q lies beside A and 1, so it asks first."""

    def __init__(self, orders: Mapping[str, Callable[[], None]]) -> None:
        self._orders, self._asking = orders, False

    def quit(self, typed: str) -> bool:
        """Whether the operator has confirmed it."""
        for key in typed:
            asked, self._asking = self._asking, key == "q"
            if asked and key == "y":
                return True
            if asked != self._asking:
                log.info("Carrying on" if asked else "Stop the assistant? Y stops it, and any other key carries on")
            if key in self._orders:
                self._orders[key]()
        return False


@contextmanager
def keyboard() -> Iterator[Callable[[float], str]]:
    """Gives a function that waits so long for keys. A process with no terminal, or in the background, gets none."""

    def no_keys(timeout_s: float) -> str:
        select.select([], [], [], timeout_s)
        return ""

    def keys(timeout_s: float) -> str:
        with suppress(OSError):
            if not select.select([0], [], [], timeout_s)[0]:
                return ""
            # An arrow key comes as an escape and a letter, which must not acknowledge an alarm.
            if typed := os.read(0, 64):
                return "\x1b" if b"\x1b" in typed else typed.decode(errors="ignore").lower()
        return no_keys(timeout_s)

    before = None
    with suppress(OSError, termios.error):
        if os.tcgetpgrp(0) == os.getpgrp():
            before = termios.tcgetattr(0)
            tty.setcbreak(0, termios.TCSANOW)
    try:
        yield keys if before else no_keys
    finally:
        if before:
            with suppress(termios.error):
                termios.tcsetattr(0, termios.TCSANOW, before)


def _figure(value: float | None, unit: str, decimals: int = 1) -> str:
    return "-" if value is None else f"{value:.{decimals}f} {unit}"


def _turn(angle_deg: float | None) -> str:
    return "-" if angle_deg is None else f"{abs(angle_deg):.1f} deg to {'port' if angle_deg < 0 else 'starboard'}"
