"""A linked boat in real time, with its camera and links on loopback."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import yaml

from navassist.common.errors import InputError
from navassist.common.outputs import require_unused
from navassist.onboard.addresses import Address
from navassist.onboard.links import Link
from navassist.onboard.system import require_linux
from navassist_sim.closed_loop import truth_file
from navassist_sim.serving.boat import LinkedBoat
from navassist_sim.serving.camera import CameraServer
from navassist_sim.simulation import Simulation

HOST = "127.0.0.1"


class Server:
    """The camera is on `port`, with MAVLink and NMEA on the next two; or all are on free ones, if it is 0."""

    def __init__(self, simulation: Simulation, port: int, say: Callable[[str], None]) -> None:
        require_linux("serve is for onboard, which")
        self._simulation, self._port, self._say = simulation, port, say
        self._camera = CameraServer()
        self._mavlink: Link = Link(Address("tcpin", HOST, port and port + 1), lambda: self._boat.mavlink_reader())
        self._nmea: Link = Link(Address("tcpin", HOST, port and port + 2), lambda: self._boat.nmea_reader())
        self._boat: LinkedBoat = LinkedBoat(simulation, self._mavlink.send, self._nmea.send, time.monotonic)

    async def run(self, out: Path, keep_going: Callable[[], bool]) -> None:
        """The run begins when someone watches the camera. `out` gets the options to do that with, and truth.csv."""
        require_unused(out)
        boat, links = self._boat, (self._mavlink, self._nmea)
        tasks = [asyncio.create_task(link.run()) for link in links]
        with closing(await asyncio.start_server(self._camera.watch, HOST, self._port)) as camera:
            await asyncio.sleep(0.05)
            if closed := [link for link in links if link.problem]:
                raise InputError(f"--port: {closed[0].address}: {closed[0].problem}")
            self._say(
                f"Waiting for: navassist onboard --config {self._describe(out, camera.sockets[0].getsockname()[1])}"
            )
            while keep_going() and not self._camera.watched.is_set():
                await asyncio.sleep(0.02)
            with truth_file(out) as write_truth:
                start_s, state = time.monotonic(), ""
                while keep_going():
                    # By the real clock, so that telemetry and picture still agree when a busy machine makes them late.
                    boat.report(time.monotonic() - start_s)
                    if boat.seen.jpeg:
                        self._camera.show(boat.seen.jpeg)
                    write_truth(self._simulation.truth)
                    if state != (state := boat.state):
                        self._say(f"{boat.seen.frame.t_s:6.1f} s  {state}")
                    if self._simulation.done:
                        break
                    boat.step()
                    await asyncio.sleep(max(start_s + boat.seen.frame.t_s - time.monotonic(), 1e-3))
        for task in tasks:
            task.cancel()

    def _describe(self, out: Path, camera_port: int) -> Path:
        out.mkdir(parents=True, exist_ok=True)
        self._simulation.camera.save(out / "camera.yaml")
        self._simulation.vessel.save(out / "vessel.yaml")
        options = {
            "source": f"http://{HOST}:{camera_port}/",
            "camera": "camera.yaml",
            "vessel": "vessel.yaml",
            "mavlink": f"tcp:{HOST}:{self._mavlink.port}",
            "nmea": f"tcp:{HOST}:{self._nmea.port}",
            "set": self._simulation.scenario.settings.model_dump(exclude_defaults=True),
        }
        (out / "onboard.yaml").write_text(yaml.safe_dump(options, sort_keys=False))
        return out / "onboard.yaml"
