"""Measures `navassist onboard` from outside, with ffmpeg as its camera and all its links and its recorder on.

    python benchmarks/onboard.py times     three minutes: latency, ages, rates, announcements and recovery
    python benchmarks/onboard.py memory    a quarter of an hour: 100,000 frames, as fast as they are taken

With `--network-every 10`, nine frames in ten reuse the last network output, and `memory` takes a third of the time.
It needs Linux, and talks only to itself, on loopback.
"""

import argparse
import json
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mav
from pynmeagps import NMEAReader
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from navassist_sim.scenario import Scenario
from navassist_sim.serving.rover import Rover
from navassist_sim.simulation import Observation, Simulation

HOST, FPS = "127.0.0.1", 20
# Run before the command: SIGUSR1 stalls the network or frees it, and each step's times may go to stderr.
HOOKS = """
import itertools, os, signal, threading, time
from navassist.cli.main import main
from navassist.onboard.watch import Watch
from navassist.perception.networks import Networks
free, perceive, turn, count, last = threading.Event(), Networks.__call__, Watch.turn, itertools.count(), None
free.set()
signal.signal(signal.SIGUSR1, lambda *_: free.clear() if free.is_set() else free.set())
def perceiving(self, frame):
    global last
    free.wait()
    last = last if next(count) % {network_every} else perceive(self, frame)
    return last
def turning(self, shot):
    before_s, report = time.thread_time(), turn(self, shot)
    if report and {latencies}:
        times_s = report.latency_s, time.thread_time() - before_s, time.monotonic()
        os.write(2, b"step %f %f %f %d\\n" % (*times_s, report.picture is None))
    return report
Networks.__call__, Watch.turn = perceiving, turning
main()
"""


def background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def bound(kind: int = socket.SOCK_DGRAM) -> tuple[socket.socket, int]:
    port = socket.socket(type=kind)
    port.bind((HOST, 0))
    return port, port.getsockname()[1]


def free_port(kind: int) -> int:
    port, number = bound(kind)
    port.close()
    return number


class Bench:
    """The process, and its peers. `heard[kind]` has the time and the value of each thing that reached one of them."""

    def __init__(self, folder: Path, source: str, seen: list[Observation], hooks: str, *options: str) -> None:
        self.heard: dict[str, list[tuple[float, object]]] = defaultdict(list)
        self._state = replace(seen[0].telemetry, pitch_deg=0.0, roll_deg=0.0, yaw_rate_dps=0.0)
        (self._mavlink, mavlink), (self._nmea, nmea) = bound(), bound()
        signalk = serve(self._signalk, HOST, 0)
        words = ["--source", source, "--camera", folder / "camera.yaml", "--vessel", "otter", "--device", "cpu"]
        words += ["--mavlink", f"udpout:{HOST}:{mavlink}", "--nmea", f"udp://{HOST}:{nmea}"]
        words += ["--signalk", f"ws://{HOST}:{signalk.socket.getsockname()[1]}", "--send-obstacles", "--send-steering"]
        words += ["--record", tempfile.mkdtemp(dir=folder), "--record-cap-mb", "100", *options]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen([sys.executable, "-c", hooks, "onboard", *map(str, words)], **pipes)
        for work in (signalk.serve_forever, self._autopilot, self._plotter, self._stdout, self._stderr):
            background(work)

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def since(self, kind: str, start_s: float) -> list[tuple[float, object]]:
        return [each for each in self.heard[kind] if each[0] >= start_s]

    def wait_s(self, kind: str, start_s: float, wanted: Callable[[object], bool] = bool) -> float:
        """How long after `start_s` such a thing first came."""
        while not (times_s := [t_s for t_s, value in self.since(kind, start_s) if wanted(value)]):
            if self.process.poll() is not None or time.monotonic() > start_s + 60:
                raise SystemExit(f"no {kind} came\n" + "".join(str(line) for _, line in self.heard["log"]))
            time.sleep(0.05)
        return times_s[0] - start_s

    def _note(self, kind: str, value: object = True) -> None:
        self.heard[kind].append((time.monotonic(), value))

    def _autopilot(self) -> None:
        address, parser, start_s = self._mavlink.recvfrom(300)[1], mav.MAVLink(None), time.monotonic()
        rover = Rover(lambda packet: self._mavlink.sendto(packet, address), time.monotonic)

        def report() -> None:
            while True:
                t_s = time.monotonic() - start_s
                latitude_deg = self._state.latitude_deg + self._state.speed_mps * t_s / 111_132
                rover.report(t_s, replace(self._state, latitude_deg=latitude_deg, heading_deg=0.0, course_deg=0.0))
                time.sleep(0.02)

        background(report)
        obey = rover.new_reader()
        while packet := self._mavlink.recv(300):
            for message in parser.parse_buffer(packet) or ():
                self._note(message.get_type(), getattr(message, "text", True))
                if message.get_type() == "NAMED_VALUE_FLOAT" and message.name == "AGE_S":
                    self._note("age on MAVLink", message.value)
            obey(packet)

    def _plotter(self) -> None:
        while data := self._nmea.recv(1000):
            for message in map(NMEAReader.parse, data.splitlines(keepends=True)):
                if message.msgID != "XDR":
                    self._note(message.msgID)
                elif "AGE" in message.payload:
                    self._note("age on NMEA", float(message.payload[message.payload.index("AGE") - 2]))
                else:
                    self._note("XDR blind", message.payload[-3] == "2")

    def _signalk(self, client: Iterator[str]) -> None:
        with suppress(ConnectionClosed):
            for text in client:
                updates = json.loads(text).get("updates", ())
                for each in (value for update in updates for value in update.get("values", ())):
                    if each["path"].endswith(".age"):
                        self._note("age on Signal K", each["value"])
                    elif each["path"].startswith("notifications.") and each["value"]["state"] != "normal":
                        self._note("notification", each["value"]["message"])

    def _stdout(self) -> None:
        for advice in map(json.loads, self.process.stdout):
            self._note("age in JSON lines", advice["age_s"])
            self._note("steering", advice["steer_deg"] is not None)
            self.frames = advice["frame"]

    def _stderr(self) -> None:
        for line in self.process.stderr:
            if not line.startswith(b"step "):
                self._note("log", line.decode())
                continue
            latency_s, cpu_s, ready_s, blind = map(float, line.split()[1:])
            self._note("latency", latency_s)
            self._note("cpu", cpu_s)
            self._note("blind step", ready_s * blind)


def render(folder: Path, seconds: float) -> list[Observation]:
    """A straight run in calm water, which can be looped."""
    changes = {"duration_s": seconds, "rig": {"fps": FPS}, "start": {}, "waves": {"roll_deg": 0, "pitch_deg": 0}}
    simulation = Simulation(Scenario.load("straight", changes))
    simulation.camera.save(folder / "camera.yaml")
    seen = [simulation.reset()]
    while not simulation.done:
        seen.append(simulation.step())
    return seen


@contextmanager
def streaming(clip: Path, url: str) -> Iterator[float]:
    """Gives the time at which ffmpeg was started. It is killed at the end."""
    output = ["-f", "mpegts", "-flush_packets", "1", *["-listen", "1"] * url.startswith("http"), url]
    start_s = time.monotonic()
    with subprocess.Popen(
        ["ffmpeg", "-v", "quiet", "-nostdin", "-re", "-stream_loop", "-1", "-i", clip, "-c", "copy", *output]
    ) as ffmpeg:
        try:
            yield start_s
        finally:
            ffmpeg.kill()


def show(label: str, values_s: list, target: str) -> None:
    median, p99, most = np.percentile(1e3 * np.array(values_s, float), (50, 99, 100))
    print(f"{label:46} median {median:6.1f}, p99 {p99:6.1f}, most {most:6.1f} ms of {len(values_s):4}   {target}")


def announcements(bench: Bench, start_s: float, words: str, results: dict[str, list[float]], cause: str) -> None:
    for kind in ("STATUSTEXT", "notification"):
        results[f"{cause}: {kind}"].append(bench.wait_s(kind, start_s, lambda text: words in str(text)))
    results[f"{cause}: XDR"].append(bench.wait_s("XDR blind", start_s))
    time.sleep(2)
    results[f"{cause}: last APB"].append(max([t_s - start_s for t_s, _ in bench.since("APB", start_s)], default=0))


def times(folder: Path, seconds: float, rounds: int) -> None:
    seen, clip = render(folder, 10), folder / "clip.mp4"
    encoding = ["-c:v", "libx264", "-tune", "zerolatency", "-preset", "veryfast", "-g", str(FPS), "-pix_fmt", "yuv420p"]
    frames = b"".join(each.jpeg for each in seen)
    reading = ["ffmpeg", "-v", "error", "-f", "mjpeg", "-framerate", str(FPS), "-i", "-"]
    subprocess.run([*reading, *encoding, clip], input=frames, check=True)
    hooks, results = HOOKS.format(network_every=1, latencies=True), defaultdict(list)

    for scheme, kind in (("udp", socket.SOCK_DGRAM), ("http", socket.SOCK_STREAM)):
        url = f"{scheme}://{HOST}:{free_port(kind)}"
        with Bench(folder, url, seen, hooks) as bench:
            bench.wait_s("HEARTBEAT", time.monotonic())
            for number in range(rounds + 1):
                with streaming(clip, url) as start_s:
                    results[f"{scheme} camera back: steering"].append(bench.wait_s("steering", start_s))
                    time.sleep(1.5 + 0.11 * number)
                    if scheme == "udp" and not number:
                        steady(bench, seconds)
                    elif scheme == "udp":
                        bench.process.send_signal(signal.SIGUSR1)
                        announcements(bench, time.monotonic(), "stalled", results, "stall")
                        bench.process.send_signal(signal.SIGUSR1)
                        results["stall over: steering"].append(bench.wait_s("steering", time.monotonic()))
                        time.sleep(1.5)
                announcements(bench, lost_s := time.monotonic(), "no picture", results, "camera lost")
                raised_s = next(ready_s for _, ready_s in bench.since("blind step", lost_s) if ready_s)
                for link in ("STATUSTEXT", "notification"):
                    results[f"alert raised: {link}"].append(lost_s + results[f"camera lost: {link}"][-1] - raised_s)
    for label, values_s in sorted(results.items()):
        show(
            label,
            values_s,
            "target 2000" if label.endswith("steering") else "at once" if "raised" in label else "target 500",
        )


def steady(bench: Bench, seconds: float) -> None:
    start_s = time.monotonic()
    time.sleep(seconds)
    heard = {kind: bench.since(kind, start_s) for kind in list(bench.heard)}
    print(f"{len(heard['latency']) / seconds:.1f} of {FPS} frames a second were stepped")
    show("frame received to advice ready", [value for _, value in heard["latency"]], "target p99 30")
    show("  the step's CPU time, which load hardly moves", [value for _, value in heard["cpu"]], "")
    for kind in sorted(kind for kind in heard if kind.startswith("age")):
        show(kind, [value for _, value in heard[kind]], "target 120")
    for label, kind, period_ms in (("obstacles", "OBSTACLE_DISTANCE", 100), ("APB", "APB", 500)):
        show(f"between {label}", list(np.diff([t_s for t_s, _ in heard[kind]])), f"target {period_ms}")
    for label, kind in (("XDRs", "age on NMEA"), ("Signal K deltas", "age on Signal K")):
        show(f"between {label}", list(np.diff([t_s for t_s, _ in heard[kind]])), "target 500; alerts come between")


def memory(folder: Path, frames: int, network_every: int) -> None:
    seen, (listener, port) = render(folder, 5), bound(socket.SOCK_STREAM)
    listener.listen()

    def camera() -> None:
        while True:
            with listener.accept()[0] as viewer, suppress(OSError):
                for each in cycle(seen):
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(each.jpeg)
                    viewer.sendall(head + each.jpeg + b"\r\n")
                    time.sleep(0.003)

    background(camera)
    hooks = HOOKS.format(network_every=network_every, latencies=False)
    with Bench(folder, f"tcp://{HOST}:{port}", seen, hooks, "--expiry-s", "2") as bench:
        bench.wait_s("steering", time.monotonic())
        for count in [frames // 100, *range(frames // 10, frames + 1, frames // 10)]:
            while bench.frames < count and bench.process.poll() is None:
                time.sleep(0.5)
            proc = Path("/proc", str(bench.process.pid))
            status = dict(line.split(":", 1) for line in (proc / "status").read_text().splitlines())
            resident_mb, files = int(status["VmRSS"].split()[0]) / 1024, len(list((proc / "fd").iterdir()))
            print(f"{bench.frames:7} frames: {resident_mb:6.1f} MB, {files} open files", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("times", "memory"))
    parser.add_argument("--seconds", type=float, default=60, help="of steady running")
    parser.add_argument("--rounds", type=int, default=5, help="of stalls, and of lost cameras")
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--network-every", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.what == "times":
            times(Path(scratch), given.seconds, given.rounds)
        else:
            memory(Path(scratch), given.frames, given.network_every)
