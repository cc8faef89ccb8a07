"""A simulation shown in the viewer as it runs, with a helm on the keyboard."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from navassist.advice import Advice
from navassist.viewer import showing
from navassist.viewer.display import require_display
from navassist_sim.boat.dynamics import Actuators
from navassist_sim.boat.helmsman import Command
from navassist_sim.closed_loop import record
from navassist_sim.scenario import Scenario
from navassist_sim.simulation import Observation, Simulation
from navassist_sim.summaries import amend_summary

if TYPE_CHECKING:
    from navassist.viewer.window import Window

TURN_STEP_DEG, SPEED_STEP_MPS = 5.0, 0.1
# The ordered heading never gets further than this from the bow, so the boat stops turning soon after a key is let go.
_MOST_LEAD_DEG = 30.0
_HELP = {"A, D": "Take the helm, and turn", "W, S, X": "Faster, slower, stop", "H": "Hand the helm back, or take it"}


class HelmedSimulation(Simulation):
    """Follows the advice until a person takes the helm. The assistant goes on advising either way."""

    def __init__(self, scenario: Scenario | str | Path, seed: int = 0) -> None:
        super().__init__(scenario, seed)
        self.by_hand = False
        self.heading_deg = self.speed_mps = self.hand_steered_s = 0.0

    @property
    def banner(self) -> str:
        if not self.by_hand:
            return "The assistant steers. A, D, W or S takes the helm"
        ordered = f"{round(self.heading_deg) % 360:03d}° at {self.speed_mps + 0.0:.1f} m/s"
        return f"YOU HAVE THE HELM: {ordered}. H hands it back"

    def swap_helm(self) -> None:
        self.by_hand = not self.by_hand
        self.heading_deg, self.speed_mps = self.truth.heading_deg, round(self._hull.u, 1)

    def order(self, turn_deg: float = 0.0, faster_mps: float = 0.0, stop: bool = False) -> None:
        if not self.by_hand:
            self.swap_helm()
        lead_deg = min(max(self._lead_deg + turn_deg, -_MOST_LEAD_DEG), _MOST_LEAD_DEG)
        self.heading_deg, most_mps = (self.truth.heading_deg + lead_deg) % 360, 2 * self.vessel.cruise_speed_mps
        self.speed_mps = 0.0 if stop else round(min(max(self.speed_mps + faster_mps, -most_mps / 2), most_mps), 1)

    def step(self, command: Command | Advice | Actuators | None = None) -> Observation:
        if self.by_hand:
            command = Command(self._lead_deg, self.speed_mps)
            self.hand_steered_s += 1 / self.scenario.keys.rig.fps
        return super().step(command)

    @property
    def _lead_deg(self) -> float:
        return (self.heading_deg - self.truth.heading_deg + 180) % 360 - 180


def record_live(
    simulation: Simulation, out: Path, models: str, device: str, keep_going: Callable[[Advice], bool]
) -> dict[str, Any]:
    """Like `record`, in a window. Closing it ends the run, and a run that ends stays on screen until it is closed.

    The simulation takes a step whenever the player reaches its last frame. So pausing, stepping and the speed keys
    work on the simulation itself, and the past can be looked at again.
    """
    require_display()
    helmed = HelmedSimulation(simulation.scenario, simulation.seed)
    window: Window | None = None
    last: Advice | None = None

    def paced(advice: Advice) -> bool:
        nonlocal window, last
        window, last = window or _open_window(held, helmed, out), advice
        window.screen.refresh()
        while window.is_open and keep_going(advice):
            window.screen.banner = helmed.banner
            window.tick()
            if window.screen.player.at_end:
                return window.is_open
        return False

    with ExitStack() as held:
        errors = record(helmed, out, models, device, paced)
        if helmed.hand_steered_s:
            amend_summary(out, hand_steered_s=round(helmed.hand_steered_s, 3))
        assert window and last
        window.live, window.letters = False, {}
        window.screen.banner = f"{'CONTACT. ' * errors['contact']}The run has ended. Q quits"
        while window.is_open and keep_going(last):
            window.tick()
    return errors


def _open_window(held: ExitStack, helmed: HelmedSimulation, out: Path) -> "Window":
    from navassist.viewer.window import Window

    screen, pictures = held.enter_context(showing.opened(out, planned_s=helmed.scenario.keys.duration_s))
    screen.help |= _HELP
    screen.player.playing = True
    window = held.enter_context(Window(screen, pictures))
    window.live = True
    window.letters = {
        "a": partial(helmed.order, turn_deg=-TURN_STEP_DEG),
        "d": partial(helmed.order, turn_deg=TURN_STEP_DEG),
        "w": partial(helmed.order, faster_mps=SPEED_STEP_MPS),
        "s": partial(helmed.order, faster_mps=-SPEED_STEP_MPS),
        "x": partial(helmed.order, stop=True),
        "h": helmed.swap_helm,
    }
    return window
