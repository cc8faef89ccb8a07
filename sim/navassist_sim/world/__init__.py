"""The waterway as it truly is. Positions are metres east and north; directions are clockwise from north."""

from navassist_sim.world.centreline import Centreline, Location
from navassist_sim.world.specs import Banks, Obstacle, Obstacles, Waterway, Weather
from navassist_sim.world.world import World

__all__ = ["Banks", "Centreline", "Location", "Obstacle", "Obstacles", "Waterway", "Weather", "World"]
