"""Links on real sockets and a pseudo-terminal."""

import asyncio
import json
import math
import os
import socket
from contextlib import asynccontextmanager

import pytest
from websockets.asyncio.server import serve

from navassist.advice import Alert
from navassist.onboard.addresses import Address
from navassist.onboard.links import MAX_PEERS, Link
from navassist.onboard.signalk import SignalKOutput
from navassist.safety.alerts import COLLISION, COLLISION_NOW
from onboard.bridge import PATIENCE_S, bulletin, free_port

HOST = "127.0.0.1"


async def soon(condition, meanwhile=lambda: None):
    async with asyncio.timeout(PATIENCE_S):
        while not condition():
            meanwhile()
            await asyncio.sleep(0.005)


@asynccontextmanager
async def running(link):
    task = asyncio.create_task(link.run())
    yield link
    assert not task.done()
    task.cancel()


def in_loop(test):
    return lambda: asyncio.run(test())


@in_loop
async def test_tcp_comes_back_after_its_peer_is_killed():
    heard, port = [], free_port()

    async def greet(_, writer):
        writer.write(b"hello")
        await writer.drain()
        writer.close()

    async with running(Link(Address("tcp", HOST, port), lambda: heard.append)) as link:
        for count in (1, 2):
            await soon(lambda: link.problem == "Connection refused", lambda: link.send(b"lost"))
            async with await asyncio.start_server(greet, HOST, port):
                await soon(lambda count=count: len(heard) >= count)
    assert heard[:2] == [b"hello"] * 2


@in_loop
async def test_a_reader_that_takes_nothing_is_dropped_and_the_others_are_served():
    async with running(Link(Address("tcpin", HOST, 0), lambda: lambda _: None)) as link:
        await soon(lambda: link.port)
        with socket.create_connection((HOST, link.port)) as stuck:
            await soon(lambda: link._peers)
            await soon(lambda: not link._peers, lambda: link.send(bytes(60_000)))
            reader, writer = await asyncio.open_connection(HOST, link.port)
            await soon(lambda: link._peers)
            link.send(b"news\n")
            assert await reader.readline() == b"news\n" and stuck.fileno()
            writer.close()


@in_loop
async def test_a_listening_udp_port_answers_a_bounded_number_of_callers():
    heard = []
    async with running(Link(Address("udpin", HOST, 0), lambda: heard.append)) as link:
        await soon(lambda: link.port)
        callers = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(MAX_PEERS + 3)]
        for caller in callers:
            caller.sendto(b"hello", (HOST, link.port))
        await soon(lambda: len(heard) == len(callers))
        link.send(b"news")
        assert callers[-1].recv(100) == b"news" and len(link._peers) == MAX_PEERS
        for caller in callers:
            caller.close()


@in_loop
async def test_serial_goes_both_ways_never_waits_and_notices_unplugging():
    heard, (far, near) = [], os.openpty()
    async with running(Link(Address("serial", os.ttyname(near), 4800), lambda: heard.append)) as link:
        await soon(lambda: link.problem is None)
        os.write(far, b"in\r\n")
        await soon(lambda: b"".join(heard) == b"in\r\n")
        link.send(b"out\r\n")
        assert os.read(far, 100) == b"out\r\n"
        for _ in range(200):
            link.send(bytes(1000))
        os.close(far)
        await soon(lambda: link.problem)
    os.close(near)


@in_loop
async def test_signal_k_gets_values_in_its_units_and_notifications_that_clear():
    model, headers = {}, []

    async def server(client):
        headers.append((client.request.path, client.request.headers["Authorization"]))
        left_over = {"path": "notifications.navassist.collision", "value": {"state": "alarm"}}
        for text in ("no JSON", '{"updates": [{"values": [7]}]}', json.dumps({"updates": [{"values": [left_over]}]})):
            await client.send(text)
        async for text in client:
            for update in json.loads(text).get("updates", ()):
                model.update({each["path"]: each["value"] for each in update.get("values", ())})

    async def publish(path, **fields):
        model.clear()
        await soon(lambda: path in model, lambda: output.publish(bulletin(5.0, **fields)))
        return model[path]

    async with serve(server, HOST, 0) as listening:
        output = SignalKOutput(f"http://{HOST}:{listening.sockets[0].getsockname()[1]}", "XYZ")
        async with running(output):
            assert (await publish("notifications.navassist.collision"))["state"] == "normal"
            near = {"port_m": 4.0, "steer_deg": -90.0, "alerts": (Alert("shore_near", "warning", "Close"),)}
            warning = {"state": "warn", "method": ["visual", "sound"], "message": "Close"}
            assert await publish("notifications.navassist.shore_near", **near) == warning
            assert model["sensors.navassist.distancePort"] == 4.0
            assert model["sensors.navassist.advisedTurn"] == pytest.approx(-math.pi / 2, abs=1e-3)
            assert (await publish("notifications.navassist.shore_near", status="blind"))["state"] == "normal"
            assert (model["sensors.navassist.distancePort"], model["sensors.navassist.status"]) == (None, "blind")
    assert headers[0] == ("/signalk/v1/stream?subscribe=none", "Bearer XYZ")


@in_loop
async def test_a_refused_token_is_named_but_never_shown():
    async with serve(None, HOST, 0, process_request=lambda client, _: client.respond(401, "no")) as listening:
        output = SignalKOutput(f"ws://{HOST}:{listening.sockets[0].getsockname()[1]}/?token=XYZ", None)
        async with running(output):
            await soon(lambda: output.problem == "the server refuses the token")
    assert "XYZ" not in output.name


def test_an_alert_that_must_sound_again_is_first_normal_and_leaves_a_source_that_was_silenced():
    output, sent = SignalKOutput(f"ws://{HOST}:1", None), []
    output.link.send = sent.append

    def told(alert):
        output.publish(bulletin(5.0, alerts=(alert,)))
        updates = [(each["$source"], each["values"][0]) for each in json.loads(sent[-1])["updates"] if "values" in each]
        return [(source, each["value"]["state"]) for source, each in updates if each["path"].endswith("collision")]

    assert told(COLLISION)[-1] == ("navassist", "warn") and told(COLLISION) == []
    assert told(COLLISION_NOW) == [("navassist", "normal"), ("navassist", "alarm")]
    assert told(COLLISION) == [("navassist", "warn")]
    silenced = {"state": "warn", "status": {"acknowledged": True}}
    output.link._hear("notifications.navassist.collision", silenced, "navassist")
    cleared, (source, state) = told(COLLISION_NOW)
    assert (cleared, state) == (("navassist", "normal"), "alarm") and source.startswith("navassist.")
    assert told(COLLISION) == [(source, "warn")]
    output.link._hear("notifications.navassist.collision", {"state": "alarm"}, "navassist.killed")
    assert told(COLLISION) == [("navassist.killed", "normal"), (source, "warn")]
