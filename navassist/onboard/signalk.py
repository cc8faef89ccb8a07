"""Signal K deltas and notifications, over a server's WebSocket, or as lines over TCP or UDP."""

import asyncio
import json
import math
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.uri import parse_uri

from navassist.advice import Alert
from navassist.onboard.addresses import parse_address, shown
from navassist.onboard.bulletin import STOPPED, Bulletin, Output
from navassist.onboard.links import Link, cause_of, drop_when_stale
from navassist.onboard.timing import Backoff
from navassist_models.errors import InputError

VALUES, NOTIFICATIONS = "sensors.navassist.", "notifications.navassist."
PATHS = {
    "status": ("status", None),
    "mode": ("mode", None),
    "guidance": ("guidance", None),
    "age": ("age_s", "s"),
    "channelBearing": ("channel_bearing_deg", "rad"),
    "advisedTurn": ("steer_deg", "rad"),
    "advisedSpeed": ("advised_speed_mps", "m/s"),
    "maximumSpeed": ("max_speed_mps", "m/s"),
    "distancePort": ("port_m", "m"),
    "distanceStarboard": ("starboard_m", "m"),
    "distanceAhead": ("ahead_m", "m"),
    "clearance": ("clearance_m", "m"),
    "clearanceMinimum": ("clearance_min_m", "m"),
    "unseen": ("unseen", None),
    "closingSpeed": ("closing_speed_mps", "m/s"),
    "timeToContact": ("time_to_contact_s", "s"),
}
"""Each path's field and unit."""

_STATES = {"caution": "alert", "warning": "warn", "alarm": "alarm"}
_SCHEMES = {"ws": "ws", "wss": "wss", "http": "ws", "https": "wss"}
_TIMEOUT_S, _ECHO_S, _REPEAT_S = 2.0, 3.0, 5.0
_MOST_NOTIFICATIONS = 100


class SignalKOutput(Output):
    """Deltas carry no timestamp, so the server gives them its own: a small board's wall clock is often wrong."""

    period_s = 0.5

    def __init__(self, address: str, token: str | None) -> None:
        self.name = f"Signal K {shown(address)}"
        over_websocket = address.partition("://")[0].lower() in _SCHEMES
        self.link = _Stream(address, token) if over_websocket else _line_link(address)
        self._notified: dict[str, tuple[dict[str, Any], float]] = {}
        self._meta_s = -math.inf

    @property
    def problem(self) -> str | None:
        return self.link.problem

    async def run(self) -> None:
        await self.link.run()

    def publish(self, bulletin: Bulletin) -> None:
        values = [{"path": VALUES + path, "value": _value(bulletin, *kind)} for path, kind in PATHS.items()]
        updates = [{"$source": "navassist", "values": values + self._notifications(bulletin)}]
        if bulletin.now_s - self._meta_s > 6 * _REPEAT_S or (isinstance(self.link, _Stream) and self.link.is_new):
            self._meta_s = bulletin.now_s
            meta = [
                {"path": VALUES + path, "value": {"timeout": _TIMEOUT_S} | ({"units": unit} if unit else {})}
                for path, (_, unit) in PATHS.items()
            ]
            updates.append({"$source": "navassist", "meta": meta})
        self.link.send(json.dumps({"context": "vessels.self", "updates": updates}).encode() + b"\r\n")

    async def close(self, farewell: Bulletin, *, unexpected: bool) -> None:
        self.publish(farewell)
        await asyncio.sleep(0.05)

    def _notifications(self, bulletin: Bulletin) -> list[dict[str, Any]]:
        """Each when it changes, and again now and then, in case the server has restarted or missed it."""
        names = {STOPPED.id, *self._notified, *(self.link.standing if isinstance(self.link, _Stream) else ())}
        wanted: dict[str, dict[str, Any]] = {name: {"state": "normal", "method": [], "message": ""} for name in names}
        wanted |= {alert.id: _notification(alert) for alert in bulletin.advice.alerts}
        due = []
        for name, value in wanted.items():
            sent, sent_s = self._notified.get(name, (None, -math.inf))
            missed = isinstance(self.link, _Stream) and self.link.is_new
            if value != sent or missed or bulletin.now_s - sent_s > _REPEAT_S:
                self._notified[name] = value, bulletin.now_s
                due.append({"path": NOTIFICATIONS + name, "value": value})
        return due


class _Stream:
    """A WebSocket with the methods of a `Link`. It reads our own paths back, as a server that wants a token takes the
    connection and drops the deltas without a word.
    """

    def __init__(self, url: str, token: str | None) -> None:
        self.problem: str | None = "not connected yet"
        self.standing: set[str] = set()
        """The alerts that the server holds, which may be those of a process that was killed."""
        self.is_new = False
        """Whether it has connected, and nothing has been sent since."""
        try:
            parts = urlsplit(url)
            path = "/signalk/v1/stream" if parts.path.rstrip("/") in ("", "/signalk", "/signalk/v1") else parts.path
            query = parts.query if "subscribe=" in parts.query else f"subscribe=none&{parts.query}".rstrip("&")
            self._url = parts._replace(scheme=_SCHEMES[parts.scheme], path=path, query=query, fragment="").geturl()
            parse_uri(self._url)
        except (ValueError, WebSocketException):
            raise InputError(f"--signalk {shown(url)}: not a URL such as ws://HOST:3000") from None
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._outbox: asyncio.Queue[bytes] | None = None
        self._echo_s = 0.0

    def send(self, data: bytes) -> None:
        if self._outbox is not None:
            self.is_new = False
            with suppress(asyncio.QueueFull):
                self._outbox.put_nowait(data)

    async def run(self) -> None:
        backoff = Backoff()
        while True:
            try:
                async with _Direct(
                    self._url,
                    additional_headers=self._headers,
                    proxy=None,
                    compression=None,
                    open_timeout=_TIMEOUT_S,
                    close_timeout=0.2,
                    write_limit=0,
                ) as server:
                    await self._converse(server)
            except InvalidStatus as error:
                status = error.response.status_code
                self.problem = "the server refuses the token" if status == 401 else f"the server answers HTTP {status}"
            except ConnectionClosed:
                self.problem = "the server closed the connection"
            except (OSError, ValueError, WebSocketException) as error:
                self.problem = cause_of(error)
            self._outbox = None
            await asyncio.sleep(backoff.wait_s(time.monotonic()))

    async def _converse(self, server: ClientConnection) -> None:
        drop_when_stale(server.transport.get_extra_info("socket"))
        paths = [{"path": path, "policy": "instant"} for path in (VALUES + "age", NOTIFICATIONS + "*")]
        await server.send(json.dumps({"context": "vessels.self", "subscribe": paths}))
        outbox = self._outbox = asyncio.Queue(4)
        self.problem, self.is_new, self._echo_s = None, True, math.inf
        listening = asyncio.create_task(self._listen(server))
        try:
            while True:
                data = await outbox.get()
                async with asyncio.timeout(_TIMEOUT_S):
                    await server.send(data.rstrip(), text=True)
                self._echo_s = min(self._echo_s, time.monotonic())
                dropped = time.monotonic() - self._echo_s > _ECHO_S
                self.problem = "the server does not take our values; it may want a token to write" if dropped else None
        finally:
            listening.cancel()

    async def _listen(self, server: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            async for text in server:
                with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    for update in json.loads(text)["updates"]:
                        for each in update.get("values", ()):
                            self._hear(each["path"], each["value"])
                await asyncio.sleep(0)

    def _hear(self, path: str, value: Any) -> None:
        if path == VALUES + "age":
            self._echo_s = time.monotonic()
        elif path.startswith(NOTIFICATIONS) and value["state"] != "normal" and len(self.standing) < _MOST_NOTIFICATIONS:
            self.standing.add(path.removeprefix(NOTIFICATIONS))


class _Direct(connect):
    """Follows no redirect, which would take the token to another host."""

    def process_redirect(self, exc: Exception) -> Exception | str:
        return exc


def _line_link(address: str) -> Link:
    if not address.lower().startswith(("tcp", "udp")):
        raise InputError(f"--signalk {shown(address)}: expected ws://HOST:3000, udp://HOST:PORT or tcp://HOST:PORT")
    return Link(parse_address(address, "--signalk"), lambda: lambda _: None)


def _value(bulletin: Bulletin, field: str, unit: str | None) -> Any:
    if unit is None:
        return getattr(bulletin.advice, field)
    value = bulletin.number(field)
    return None if value is None else round(math.radians(value) if unit == "rad" else value, 4)


def _notification(alert: Alert) -> dict[str, Any]:
    silent = alert.acknowledged or alert.priority == "caution"
    return {"state": _STATES[alert.priority], "method": ["visual"] + ["sound"] * (not silent), "message": alert.text}
