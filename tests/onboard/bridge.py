"""What the tests of `onboard` share: a clock that they turn, made-up bulletins, and real processes."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np

from navassist import Advice
from navassist.mapping.surroundings import Surroundings
from navassist.onboard.bulletin import Bulletin
from navassist.onboard.watch import Report

PATIENCE_S = 90
"""Only a failing test waits this long."""


class Clock:
    def __init__(self):
        self.now_s = 1000.0

    def __call__(self):
        return self.now_s


def report(t_s, shore=None, seen_m=0.0, telemetry=None, **fields):
    """`shore` gives the range in some sectors."""
    shore_m = np.full(72, np.inf)
    for sector, range_m in (shore or {}).items():
        shore_m[sector] = range_m
    advice = Advice(**{"t_s": 0.0, "frame": 0, "status": "ok"} | fields)
    return Report(advice, t_s, 0.01, telemetry, Surroundings(shore_m, np.zeros(72) + seen_m))


def bulletin(now_s, **keywords):
    made = report(now_s - 0.05, **keywords)
    return Bulletin(now_s, made.advice, made)


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, what="the condition"):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline_s, f"waited in vain for {what}"
        time.sleep(0.02)
    return result


@contextmanager
def autopilot(port, heading_rad=1.0):
    """pymavlink's own connection, as an armed Rover in AUTO that obeys a change of mode. Gives what it hears."""
    from pymavlink import mavutil
    from pymavlink.dialects.v20 import ardupilotmega as mav

    peer, heard, ending = mavutil.mavlink_connection(f"udpin:127.0.0.1:{port}"), [], threading.Event()
    peer.mav, peer.first_byte = mav.MAVLink(peer, 3, 1), False

    def work():
        mode = 10
        while not ending.wait(0.05):
            peer.mav.heartbeat_send(mav.MAV_TYPE_SURFACE_BOAT, mav.MAV_AUTOPILOT_ARDUPILOTMEGA, 129, mode, 4)
            peer.mav.attitude_send(round(1e3 * time.monotonic()) % 2**32, 0, 0, heading_rad, 0, 0, 0)
            while message := peer.recv_msg():
                heard.append(message)
                if message.get_type() == "COMMAND_LONG" and message.command == mav.MAV_CMD_DO_SET_MODE:
                    mode = int(message.param2)

    (thread := threading.Thread(target=work)).start()
    try:
        yield peer, lambda kind: [message for message in heard if message.get_type() == kind]
    finally:
        ending.set()
        thread.join()
        peer.close()


def held(heard):
    return any((each.command, each.param2, each.target_system) == (176, 4, 3) for each in heard("COMMAND_LONG"))


class Running:
    """A navassist command in a process of its own, whose output is collected as it comes."""

    def __init__(self, *words, env=None, before="", reads=True):
        code = f"{before}\nfrom navassist.cli.main import main\nmain()"
        self.process = subprocess.Popen(
            [sys.executable, "-c", code, *map(str, words)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | (env or {}),
            text=True,
        )
        self.out, self.err = [], []
        pipes = [(self.err, self.process.stderr)] + [(self.out, self.process.stdout)] * reads
        self._readers = [threading.Thread(target=lines.extend, args=(pipe,), daemon=True) for lines, pipe in pipes]
        for reader in self._readers:
            reader.start()

    def until(self, condition, what="the condition"):
        def holds():
            ended = self.process.poll() is not None
            result = condition()
            assert result or not ended, "".join(self.err)
            return result

        return until(holds, what)

    def advises(self, condition):
        """Waits for a line from now on that meets the condition."""
        first = len(self.out)
        return self.until(lambda: next(filter(condition, map(json.loads, self.out[first:])), None), "that advice")

    def finish(self, signal=None):
        if signal:
            self.process.send_signal(signal)
        code = self.process.wait(PATIENCE_S)
        for reader in self._readers:
            reader.join()
        return code

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.finish()
        self.process.stdout.close()
        self.process.stderr.close()
