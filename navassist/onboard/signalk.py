"""Signal K deltas and notifications, over a server's WebSocket, or as lines over TCP or UDP."""

import asyncio
import json
import math
import secrets
import time
from collections import deque
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.uri import parse_uri

from navassist.advice import Alert
from navassist.common.errors import InputError
from navassist.common.urls import shown
from navassist.onboard.addresses import parse_address
from navassist.onboard.bulletin import STOPPED, Bulletin, Output
from navassist.onboard.links import Link, cause_of, drop_when_stale
from navassist.onboard.timing import Backoff
from navassist.safety.alerts import is_pressing, sounds_anew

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

_SOURCE = "navassist"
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
        self._notified: dict[str, tuple[Alert | None, float]] = {}
        self._sources: dict[str, str] = {}
        self._was_down = True
        self._meta_s = -math.inf

    @property
    def problem(self) -> str | None:
        return self.link.problem

    async def run(self) -> None:
        await self.link.run()

    def publish(self, bulletin: Bulletin) -> None:
        values = [{"path": VALUES + path, "value": _value(bulletin, *kind)} for path, kind in PATHS.items()]
        missed = self.link.has_missed if isinstance(self.link, _Stream) else self._was_down
        self._was_down = self.link.problem is not None
        updates = [{"$source": _SOURCE, "values": values}, *self._notifications(bulletin, missed)]
        if bulletin.now_s - self._meta_s > 6 * _REPEAT_S or missed:
            self._meta_s = bulletin.now_s
            meta = [
                {"path": VALUES + path, "value": {"timeout": _TIMEOUT_S} | ({"units": unit} if unit else {})}
                for path, (_, unit) in PATHS.items()
            ]
            updates.append({"$source": _SOURCE, "meta": meta})
        self.link.send(json.dumps({"context": "vessels.self", "updates": updates}).encode() + b"\r\n")

    async def close(self, farewell: Bulletin, *, unexpected: bool) -> None:
        self.publish(farewell)
        await asyncio.sleep(0.05)

    def _notifications(self, bulletin: Bulletin, missed: bool) -> list[dict[str, Any]]:
        """Each when it changes, and again now and then, in case the server has restarted or missed it.

        A server keeps a notification silent once someone has acknowledged it there, however grave it grows. Newer
        servers forget that when it has been normal, and older ones only if it comes from another source.
        """
        standing, silenced = self.link.take_stock() if isinstance(self.link, _Stream) else ((), ())
        strays = {(name, source) for name, source in standing if source != self._sources.get(name, _SOURCE)}
        wanted: dict[str, Alert | None] = dict.fromkeys([STOPPED.id, *self._notified, *dict(standing)])
        wanted |= {alert.id: alert for alert in bulletin.advice.alerts}
        updates = [_notification(name, None, source) for name, source in strays]
        for name, alert in wanted.items():
            sent, sent_s = self._notified.get(name, (None, -math.inf))
            source = self._sources.get(name, _SOURCE)
            if alert and sounds_anew(alert, None if missed else sent):
                updates.append(_notification(name, None, source))
                if (name, source) in silenced:
                    source = self._sources[name] = f"{_SOURCE}.{secrets.token_hex(3)}"
            if alert != sent or missed or name in dict(strays) or bulletin.now_s - sent_s > _REPEAT_S:
                self._notified[name] = alert, bulletin.now_s
                updates.append(_notification(name, alert, source))
        return updates


class _Stream:
    """A WebSocket with the methods of a `Link`. It reads our own paths back, as a server that wants a token takes the
    connection and drops the deltas without a word.
    """

    def __init__(self, url: str, token: str | None) -> None:
        self.problem: str | None = "not connected yet"
        self.has_missed = False
        """Whether it has just connected, or could not take what was last sent."""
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
        self._standing: deque[tuple[str, str]] = deque(maxlen=_MOST_NOTIFICATIONS)
        self._silenced: deque[tuple[str, str]] = deque(maxlen=_MOST_NOTIFICATIONS)

    def take_stock(self) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
        """The alerts that the server has shown since this was last asked, which may be those of a process that was
        killed; and those that someone has ever acknowledged or silenced there. Each is an id and a source.
        """
        standing = set(self._standing)
        self._standing.clear()
        return standing, set(self._silenced)

    def send(self, data: bytes) -> None:
        if self._outbox is not None:
            self.has_missed = self._outbox.full()
            if not self.has_missed:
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
        self.problem, self.has_missed, self._echo_s = None, True, math.inf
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
                            self._hear(each["path"], each["value"], str(update.get("$source", _SOURCE)))
                await asyncio.sleep(0)

    def _hear(self, path: str, value: Any, source: str) -> None:
        if path == VALUES + "age":
            self._echo_s = time.monotonic()
        elif path.startswith(NOTIFICATIONS):
            name, status = path.removeprefix(NOTIFICATIONS), value.get("status", {})
            which = name, source if source.startswith(_SOURCE) else _SOURCE
            if value["state"] != "normal":
                self._standing.append(which)
            if (status.get("acknowledged") or status.get("silenced")) and (name, source) not in self._silenced:
                self._silenced.append((name, source))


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


def _notification(name: str, alert: Alert | None, source: str) -> dict[str, Any]:
    """An update. With no alert, it says that all is normal."""
    value: dict[str, Any] = {"state": "normal", "method": [], "message": ""}
    if alert:
        method = ["visual"] + ["sound"] * is_pressing(alert)
        value = {"state": _STATES[alert.priority], "method": method, "message": alert.text}
    return {"$source": source, "values": [{"path": NOTIFICATIONS + name, "value": value}]}
