"""Bytes over serial, TCP or UDP, on an event loop. A link reconnects for ever, and sending never waits."""

import asyncio
import errno
import math
import os
import socket
import time
from collections.abc import Callable, Hashable
from contextlib import closing, suppress
from dataclasses import dataclass

from navassist.onboard.addresses import Address
from navassist.onboard.timing import Backoff

Reader = Callable[[bytes], None]

MAX_PEERS = 8
_CHUNK_BYTES = 4096
_CONNECT_S = 2.0
# What a TCP peer has not taken by then is stale. The kernel ends the connection, and never delivers it.
_UNDELIVERED_MS = 2000
_UDP_SILENCE_S = 10.0
_SERIAL_BACKLOG_S, _BITS_A_BYTE = 0.15, 10


@dataclass(slots=True)
class _Peer:
    read: Reader
    write: Callable[[bytes], object]
    heard_s: float = 0.0


class Link:
    """`new_reader` is called for each peer, since each has its own half-read message."""

    def __init__(self, address: Address, new_reader: Callable[[], Reader]) -> None:
        self.address = address
        self.problem: str | None = "not connected yet"
        self.port: int | None = None
        """The one that it listens on, once it does."""
        self._new_reader = new_reader
        self._peers: dict[Hashable, _Peer] = {}

    @property
    def bytes_per_s(self) -> float:
        return self.address.number / _BITS_A_BYTE if self.address.kind == "serial" else math.inf

    def send(self, data: bytes) -> None:
        """To every peer that can take it at once. For the others it is lost, because newer news will follow."""
        for peer in list(self._peers.values()):
            with suppress(OSError):
                peer.write(data)

    async def run(self) -> None:
        ways = {"tcp": self._tcp, "tcpin": self._tcp_server, "serial": self._serial}
        backoff = Backoff()
        while True:
            try:
                await ways.get(self.address.kind, self._udp)()
            except (OSError, UnicodeError) as error:
                self.problem = cause_of(error)
            self._peers.clear()
            await asyncio.sleep(backoff.wait_s(time.monotonic()))

    async def _tcp(self) -> None:
        async with asyncio.timeout(_CONNECT_S):
            streams = await asyncio.open_connection(self.address.place, self.address.number)
        self.problem = None
        await self._converse(*streams)
        self.problem = "the other end closed the connection"

    async def _tcp_server(self) -> None:
        async def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            with suppress(OSError, asyncio.CancelledError), closing(writer):
                if len(self._peers) < MAX_PEERS:
                    await self._converse(reader, writer)

        with closing(await asyncio.start_server(accept, self.address.place, self.address.number)) as server:
            self.problem, self.port = None, server.sockets[0].getsockname()[1]
            await asyncio.Future()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def write(data: bytes) -> None:
            if writer.transport.get_write_buffer_size():
                writer.transport.abort()
            elif not writer.is_closing():
                writer.write(data)

        self._peers[writer] = peer = _Peer(self._new_reader(), write)
        try:
            drop_when_stale(writer.get_extra_info("socket"))
            while data := await reader.read(_CHUNK_BYTES):
                peer.read(data)
                await asyncio.sleep(0)  # A flood must leave the timers their turn.
        finally:
            self._peers.pop(writer, None)
            writer.transport.abort()

    async def _udp(self) -> None:
        loop, kind, host = asyncio.get_running_loop(), self.address.kind, self.address.place
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        where = (await loop.getaddrinfo(host, self.address.number, family=family, type=socket.SOCK_DGRAM))[0][4]
        with socket.socket(family, socket.SOCK_DGRAM) as port:
            port.setblocking(False)
            port.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            if kind == "udpin":
                port.bind(where)
                self.port = port.getsockname()[1]
            else:
                # Connected, it hears nobody but the one that it talks to.
                if kind == "udpout":
                    port.connect(where)
                self._peers[None] = _Peer(self._new_reader(), lambda data: port.sendto(data, where))
            self.problem = None
            while True:
                # A refusal means that nobody listens yet, which for a datagram is no reason to stop sending.
                with suppress(ConnectionRefusedError):
                    data, sender = await loop.sock_recvfrom(port, 2**16)
                    (self._peers.get(None) or self._caller(port, sender)).read(data)
                await asyncio.sleep(0)

    def _caller(self, port: socket.socket, sender: tuple) -> _Peer:
        """Whoever sends to a listening port is answered, until they fall silent while another speaks."""
        peer = self._peers.pop(sender, None) or _Peer(self._new_reader(), lambda data: port.sendto(data, sender))
        peer.heard_s = time.monotonic()
        others = [each for each in self._peers.items() if peer.heard_s - each[1].heard_s < _UDP_SILENCE_S]
        self._peers = dict([*others, (sender, peer)][-MAX_PEERS:])
        return peer

    async def _serial(self) -> None:
        import serial

        def write(data: bytes) -> None:
            if port.out_waiting <= _SERIAL_BACKLOG_S * self.bytes_per_s:
                os.write(port.fileno(), data)

        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        try:
            port = serial.Serial(self.address.place, self.address.number, timeout=0, exclusive=True)
        except ValueError:
            raise OSError(None, "the device does not take that baud rate") from None
        with port:
            self._peers[None] = peer = _Peer(self._new_reader(), write)
            self.problem = None
            loop.add_reader(port.fileno(), readable.set)
            try:
                while await readable.wait():
                    readable.clear()
                    peer.read(port.read(_CHUNK_BYTES))
            finally:
                loop.remove_reader(port.fileno())


def drop_when_stale(connection: socket.socket) -> None:
    """Keeps a TCP connection from storing up old news for a peer that is slow or gone."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * _CHUNK_BYTES)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNDELIVERED_MS)


def cause_of(error: Exception) -> str:
    """Why a connection failed, in words that never hold its address: a library's own message may, password and all."""
    number = getattr(error, "errno", None)
    if isinstance(error, TimeoutError):
        return "no answer in time"
    if number == errno.EWOULDBLOCK:
        return "in use by another program"
    if isinstance(error, socket.gaierror | UnicodeError):
        return "no such host"
    if number and number in errno.errorcode and type(error).__module__ != "ssl":
        return os.strerror(number)
    return getattr(error, "strerror", None) or f"the connection failed ({type(error).__name__})"
