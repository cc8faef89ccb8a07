"""A simulated boat whose helmsman follows nothing but what comes in over its links."""

from collections.abc import Callable

from navassist.onboard.links import Reader
from navassist.onboard.nmea_lines import line_reader
from navassist_sim.boat.helmsman import Command
from navassist_sim.serving.instruments import HeadingPilot, sentences
from navassist_sim.serving.rover import HOLD, Rover
from navassist_sim.simulation import Simulation

Writer = Callable[[bytes], None]


class LinkedBoat:
    """It has no sockets and keeps no pace: `mavlink` and `nmea` send, and `clock` is its autopilot's."""

    def __init__(self, simulation: Simulation, mavlink: Writer, nmea: Writer, clock: Callable[[], float]) -> None:
        self.seen = simulation.reset()
        self._simulation, self._nmea = simulation, nmea
        self._rover, self._pilot = Rover(mavlink, clock), HeadingPilot()

    @property
    def state(self) -> str:
        brake = "brakes for obstacles" if self._rover.has_obstacles else "has no obstacle data, so no brake"
        steering = "holds its first heading" if self._pilot.heading_deg is None else "steers as told"
        return "The autopilot is in HOLD" if self._rover.mode == HOLD else f"The autopilot {steering}, and {brake}"

    def mavlink_reader(self) -> Reader:
        return self._rover.new_reader()

    def nmea_reader(self) -> Reader:
        return line_reader(self._pilot.hear)

    def report(self, t_s: float) -> None:
        """Sends the telemetry of the frame in `seen`, as of that time."""
        self._rover.report(t_s, self.seen.telemetry)
        self._nmea(sentences(t_s, self.seen.telemetry))

    def step(self) -> None:
        speed_mps = self._rover.speed_mps(self._simulation.scenario.speed_mps)
        self.seen = self._simulation.step(Command(self._pilot.steer_deg(self.seen.telemetry), speed_mps))
