"""The real process, against ffmpeg and pymavlink. The expiry is long, since a busy machine must not look stalled."""

import fcntl
import json
import math
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from navassist import open_voyage
from navassist.onboard import check as checking
from navassist.voyages.run_folder import Run
from onboard.bridge import PATIENCE_S, Clock, Running, autopilot, free_port, held, until

PATIENT = ("--expiry-s", 2)
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it looks into /proc and resizes a pipe")

# The wall clock jumps an hour, one way or the other, each time that it is read. SIGUSR1 stalls the network or frees it.
MISCHIEF = """
import itertools, signal, threading, time
from navassist.perception.networks import Networks
jumps, wall = itertools.cycle((3600, -3600)), time.time
time.time = lambda: wall() + next(jumps)
free, perceive = threading.Event(), Networks.__call__
free.set()
signal.signal(signal.SIGUSR1, lambda *_: free.clear() if free.is_set() else free.set())
Networks.__call__ = lambda self, frame: free.wait() and perceive(self, frame)
"""


# However busy the machine, a file's every frame waits for the step. The ports that are open are listed at the end.
UNHURRIED = """
import os, sys, time
from pathlib import Path
from navassist.onboard.feeds import FileFeed
from navassist.onboard.service import Service
offer, stop = FileFeed._offer, Service.stop
def offering(self, shot):
    offer(self, shot)
    while self._shot and not self.ended:
        time.sleep(0.005)
def stopping(self):
    opened = {os.path.realpath(path).rpartition("[")[2] for path in Path("/proc/self/fd").iterdir()}
    tables = (Path("/proc/net", name) for name in ("tcp", "udp", "tcp6", "udp6"))
    ports = {line.split()[9] + "]" for table in tables if table.exists() for line in table.read_text().splitlines()}
    stop(self)
    print("Ports:", *opened & ports, "Loaded:", *{"torch", "pygame"} & {*sys.modules}, file=sys.stderr)
FileFeed._offer, Service.stop = offering, stopping
"""


@contextmanager
def streaming(voyage, *output):
    frames = ["-re", "-stream_loop", "-1", "-framerate", "10", "-i", voyage / "frames" / "%06d.jpg"]
    with subprocess.Popen(["ffmpeg", "-v", "quiet", "-nostdin", *frames, *output]) as ffmpeg:
        try:
            yield
        finally:
            ffmpeg.kill()


def seeing(advice):
    return advice["steer_deg"] is not None


def alerted(name):
    return lambda advice: name in [alert["id"] for alert in advice["alerts"]]


@needs_ffmpeg
def test_it_outlives_a_killed_stream_a_killed_peer_a_stall_and_a_jumping_clock(voyage):
    video, link = (free_port(socket.SOCK_DGRAM) for _ in range(2))
    h264 = ["-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-g", "10", "-f", "mpegts"]
    url = f"udp://127.0.0.1:{video}"
    words = ["--source", url, "--camera", voyage / "camera.yaml", "--vessel", "otter", "--send-obstacles", *PATIENT]
    words += ["--mavlink", f"udpout:127.0.0.1:{link}", "--on-blind", "hold"]
    with Running("onboard", *words, before=MISCHIEF) as onboard:
        with autopilot(link) as (peer, heard):
            with streaming(voyage, *h264, url):
                advice = onboard.advises(lambda advice: seeing(advice) and advice["heading_deg"] is not None)
                assert advice["heading_deg"] == pytest.approx(57.3, abs=0.1) and 0 <= advice["age_s"] <= 2
                onboard.until(lambda: any(min(each.distances) < 2000 for each in heard("OBSTACLE_DISTANCE")))
                onboard.until(lambda: any(each.name == "STBD_M" for each in heard("NAMED_VALUE_FLOAT")))
            assert not seeing(onboard.advises(alerted("no_picture")))
            onboard.until(lambda: held(heard) and any("no picture" in each.text for each in heard("STATUSTEXT")))
            peer.mav.command_long_send(3, 191, 31010, 0, 0, 0, 0, 0, 0, 0, 0)
            onboard.advises(lambda advice: any(alert.get("acknowledged") for alert in advice["alerts"]))
            assert all(min(each.distances) < 65535 for each in heard("OBSTACLE_DISTANCE"))
        with streaming(voyage, *h264, url):
            onboard.advises(seeing)
            onboard.process.send_signal(signal.SIGUSR1)
            assert not seeing(onboard.advises(lambda advice: alerted("stalled")(advice) and advice["age_s"] > 2))
            onboard.process.send_signal(signal.SIGUSR1)
            onboard.advises(seeing)
            # The frame that was stalled may still come out, with the first autopilot's heading.
            with autopilot(link, heading_rad=2.0) as (_, heard):
                onboard.advises(lambda advice: (advice["heading_deg"] or 0) > 100)
                assert onboard.finish(signal.SIGTERM) == 0
                until(lambda: held(heard) and any("has stopped" in each.text for each in heard("STATUSTEXT")))


@needs_ffmpeg
@needs_linux
def test_a_recording_outlives_kill_9_and_a_stuck_reader_and_holds_no_password(cli, voyage, tmp_path):
    port, run = free_port(), tmp_path / "run"
    words = ["--source", f"http://admin:XYZ@127.0.0.1:{port}/video?token=XYZ", "--camera", voyage / "camera.yaml"]
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0navassist-test-{port}")
        systemd.settimeout(PATIENCE_S)
        env = {"NOTIFY_SOCKET": f"@navassist-test-{port}"}
        with Running("onboard", *words, "--record", run, *PATIENT, env=env, reads=False) as onboard:
            fcntl.fcntl(onboard.process.stdout, fcntl.F_SETPIPE_SZ, 4096)
            assert [systemd.recv(100) for _ in range(2)] == [b"READY=1", b"WATCHDOG=1"]
            onboard.until(lambda: "Connection refused" in "".join(onboard.err))
            with streaming(voyage, "-c", "copy", "-f", "mpjpeg", "-listen", "1", f"http://127.0.0.1:{port}/video"):
                onboard.until(lambda: len(list(run.rglob("*.jpg"))) > 20)
                onboard.finish(signal.SIGKILL)
            said = onboard.process.stdout.read() + "".join(onboard.err)
    assert sum(moment.frame.image is not None for moment in open_voyage(run)) >= 20
    assert cli("view", run, "--screenshot", tmp_path / "view.png").returncode == 0
    texts = [path.read_text() for path in run.rglob("*.*") if path.suffix not in (".jpg", ".bin")]
    assert "127.0.0.1" in said and not any("XYZ" in text for text in [said, *texts])


@needs_linux
def test_a_file_plays_to_its_end_with_no_port_and_without_torch_or_pygame(voyage):
    with Running("onboard", "--source", voyage, "--device", "cpu", "--expiry-s", 5, before=UNHURRIED) as onboard:
        assert onboard.finish() == 0 and "Ports: Loaded:\n" in onboard.err
    last = [*filter(seeing, map(json.loads, onboard.out))][-1]
    assert last["frame"] > 15 and last["starboard_m"] == pytest.approx(4, abs=0.6)


def test_a_terminal_gets_the_panel_and_the_keys_and_the_window_follows(voyage, tmp_path):
    far, near = os.openpty()
    words = ["onboard", "--source", "/dev/video99", "--camera", voyage / "camera.yaml", "--view", "--record", tmp_path]
    code = "import os; os.login_tty(0); from navassist.cli.main import main; main()"
    env = os.environ | {"SDL_VIDEODRIVER": "dummy", "COLUMNS": "100", "LINES": "30", "TERM": "xterm"}
    shown = bytearray()

    def watch():
        with suppress(OSError):
            while data := os.read(far, 2**16):
                shown.extend(data)

    threading.Thread(target=watch, daemon=True).start()
    with subprocess.Popen(
        [sys.executable, "-c", code, *map(str, words), "--expiry-s", "2"], stdin=near, env=env
    ) as onboard:
        try:
            until(lambda: b"no picture from the camera" in shown or onboard.poll() is not None)
            os.write(far, b"q2y")
            until(lambda: b"monitor mode" in shown or onboard.poll() is not None)
            os.write(far, b"qy")
            assert onboard.wait(PATIENCE_S) == 0, shown.decode()[-2000:]
        finally:
            onboard.kill()
    os.close(near)
    assert b"No such file" in shown and [*Run(tmp_path).advice()][-1].mode == "monitor"


def test_check_says_what_is_wrong_and_moves_nothing(cli, voyage, monkeypatch):
    link, witness = free_port(socket.SOCK_DGRAM), checking._Witness()
    monkeypatch.setattr(checking, "_Witness", lambda: witness)
    words = ["--source", voyage, "--mavlink", f"udpout:127.0.0.1:{link}", "--send-obstacles", "--record", voyage]
    with autopilot(link) as (_, heard):

        def waiting(_):
            """In place of the check's few seconds, which a busy machine could spend on something else."""
            until(lambda: len(witness.times_s) > 2 and heard("PARAM_REQUEST_READ"))
            clock.now_s = math.inf

        clock = Clock()
        clock.now_s = -math.inf
        monkeypatch.setattr(checking, "time", SimpleNamespace(monotonic=clock, sleep=waiting))
        result = cli("onboard", "--check", *words, "--nmea", "/dev/ttyNONE", "--expiry-s", 5)
    assert result.returncode == 2 and not heard("OBSTACLE_DISTANCE") and heard("PARAM_REQUEST_READ")
    for expected in ("ok    Camera", "ok    Calibration", "Only --on-blind hold really stops the boat"):
        assert expected in result.stdout
    assert "NMEA /dev/ttyNONE,4800: No such file" in result.stderr and "never overwritten" in result.stderr


def test_check_names_a_calibration_of_another_shape(cli, voyage, tmp_path):
    (tmp_path / "camera.yaml").write_text("{width: 640, height: 480, hfov_deg: 70}")
    result = cli("onboard", "--check", "--source", voyage, "--camera", tmp_path / "camera.yaml", *PATIENT)
    assert result.returncode == 2 and "640x480" in result.stderr and "640x320" in result.stderr
