"""A simulation in real time, whose helmsman follows nothing but what comes in over its links."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import yaml

from navassist.onboard.addresses import Address
from navassist.onboard.links import Link
from navassist.onboard.nmea_lines import line_reader
from navassist.voyages.run_folder import require_unused
from navassist_models.errors import InputError
from navassist_sim.boat.helmsman import Command
from navassist_sim.closed_loop import truth_file
from navassist_sim.serving.camera import CameraServer
from navassist_sim.serving.instruments import HeadingPilot, sentences
from navassist_sim.serving.rover import HOLD, Rover
from navassist_sim.simulation import Observation, Simulation

HOST = "127.0.0.1"


class Server:
    """The camera is on `port`, with MAVLink and NMEA on the next two; or all are on free ones, if it is 0."""

    def __init__(self, simulation: Simulation, port: int, say: Callable[[str], None]) -> None:
        self._simulation, self._port, self._say = simulation, port, say
        self._camera, self._pilot = CameraServer(), HeadingPilot()
        self._rover = Rover(lambda packet: self._mavlink.send(packet), time.monotonic)
        self._mavlink: Link = Link(Address("tcpin", HOST, port and port + 1), self._rover.new_reader)
        self._nmea = Link(Address("tcpin", HOST, port and port + 2), lambda: line_reader(self._pilot.hear))

    async def run(self, out: Path, keep_going: Callable[[], bool]) -> None:
        """The run begins when someone watches the camera. `out` gets the options to do that with, and truth.csv."""
        require_unused(out)
        seen, links = self._simulation.reset(), (self._mavlink, self._nmea)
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
                    self._show(seen, time.monotonic() - start_s)
                    write_truth(self._simulation.truth)
                    if state != (state := self._state()):
                        self._say(f"{seen.frame.t_s:6.1f} s  {state}")
                    if self._simulation.done:
                        break
                    speed_mps = self._rover.speed_mps(self._simulation.scenario.speed_mps)
                    seen = self._simulation.step(Command(self._pilot.steer_deg(seen.telemetry), speed_mps))
                    await asyncio.sleep(max(start_s + seen.frame.t_s - time.monotonic(), 1e-3))
        for task in tasks:
            task.cancel()

    def _show(self, seen: Observation, t_s: float) -> None:
        """By the real clock, so that telemetry and picture still agree when a busy machine makes them late."""
        self._rover.report(t_s, seen.telemetry)
        self._nmea.send(sentences(t_s, seen.telemetry))
        if seen.jpeg:
            self._camera.show(seen.jpeg)

    def _state(self) -> str:
        brake = "brakes for obstacles" if self._rover.has_obstacles else "has no obstacle data, so no brake"
        steering = "holds its first heading" if self._pilot.heading_deg is None else "steers as told"
        return "The autopilot is in HOLD" if self._rover.mode == HOLD else f"The autopilot {steering}, and {brake}"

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
