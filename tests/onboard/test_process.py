"""The real process, against ffmpeg and pymavlink. The expiry is long, since a busy machine must not look stalled."""

import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from navassist import open_voyage
from navassist.voyages.run_folder import Run
from onboard.bridge import PATIENCE_S, Running, free_port, until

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


@contextmanager
def streaming(voyage, *output):
    frames = ["-re", "-stream_loop", "-1", "-framerate", "10", "-i", voyage / "frames" / "%06d.jpg"]
    with subprocess.Popen(["ffmpeg", "-v", "quiet", "-nostdin", *frames, *output]) as ffmpeg:
        try:
            yield
        finally:
            ffmpeg.kill()


@contextmanager
def autopilot(port):
    """pymavlink's own connection, as an armed Rover in AUTO that obeys a change of mode. Gives what it hears."""
    from pymavlink import mavutil
    from pymavlink.dialects.v20 import ardupilotmega as mav

    peer, heard, ending = mavutil.mavlink_connection(f"udpin:127.0.0.1:{port}"), [], threading.Event()
    peer.mav, peer.first_byte = mav.MAVLink(peer, 3, 1), False

    def work():
        mode = 10
        while not ending.wait(0.05):
            peer.mav.heartbeat_send(mav.MAV_TYPE_SURFACE_BOAT, mav.MAV_AUTOPILOT_ARDUPILOTMEGA, 129, mode, 4)
            peer.mav.attitude_send(round(1e3 * time.monotonic()) % 2**32, 0, 0, 1.0, 0, 0, 0)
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
            with autopilot(link) as (_, heard):
                onboard.advises(lambda advice: advice["heading_deg"] is not None)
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
    heavy = "{'torch', 'pygame'} & {*sys.modules}"
    before = f"import atexit, sys; atexit.register(lambda: print('Loaded:', *{heavy}, file=sys.stderr))"
    with Running("onboard", "--source", voyage, "--device", "cpu", *PATIENT, before=before) as onboard:
        onboard.until(lambda: onboard.out)
        opened = {
            os.path.realpath(path).rpartition("[")[2] for path in Path(f"/proc/{onboard.process.pid}/fd").iterdir()
        }
        tables = (Path("/proc/net", name) for name in ("tcp", "udp", "tcp6", "udp6"))
        ports = {line.split()[9] + "]" for table in tables if table.exists() for line in table.read_text().splitlines()}
        assert onboard.finish() == 0 and not opened & ports
    lines = list(map(json.loads, onboard.out))
    assert onboard.err[-1] == "Loaded:\n"
    assert lines[-1]["t_s"] > 1.5 and lines[-1]["starboard_m"] == pytest.approx(4, abs=0.6)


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
            os.write(far, b"2")
            until(lambda: b"monitor mode" in shown or onboard.poll() is not None)
            os.write(far, b"q")
            assert onboard.wait(PATIENCE_S) == 0, shown.decode()[-2000:]
        finally:
            onboard.kill()
    os.close(near)
    assert b"No such file" in shown and [*Run(tmp_path).advice()][-1].mode == "monitor"


def test_check_says_what_is_wrong_and_moves_nothing(cli, voyage, monkeypatch):
    monkeypatch.setattr("navassist.onboard.check._WITH_LINKS_S", 2.5)
    link = free_port(socket.SOCK_DGRAM)
    words = ["--source", voyage, "--mavlink", f"udpout:127.0.0.1:{link}", "--send-obstacles", "--record", voyage]
    with autopilot(link) as (_, heard):
        result = cli("onboard", "--check", *words, "--nmea", "/dev/ttyNONE", *PATIENT)
    assert result.returncode == 2 and not heard("OBSTACLE_DISTANCE") and heard("PARAM_REQUEST_READ")
    for expected in ("ok    Camera", "ok    Calibration", "Only --on-blind hold really stops the boat"):
        assert expected in result.stdout
    assert "NMEA /dev/ttyNONE,4800: No such file" in result.stderr and "never overwritten" in result.stderr


def test_check_names_a_calibration_of_another_shape(cli, voyage, tmp_path):
    (tmp_path / "camera.yaml").write_text("{width: 640, height: 480, hfov_deg: 70}")
    result = cli("onboard", "--check", "--source", voyage, "--camera", tmp_path / "camera.yaml", *PATIENT)
    assert result.returncode == 2 and "640x480" in result.stderr and "640x320" in result.stderr
