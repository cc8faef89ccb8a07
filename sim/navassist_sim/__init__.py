"""A simulated waterway, boat and camera, for measuring a controller before it steers a real one."""

from navassist_sim.boat.dynamics import Actuators
from navassist_sim.boat.helmsman import Command
from navassist_sim.metrics import Scorecard
from navassist_sim.scenario import Scenario
from navassist_sim.simulation import Observation, Simulation
from navassist_sim.truth import Truth

__all__ = ["Actuators", "Command", "Observation", "Scenario", "Scorecard", "Simulation", "Truth"]
