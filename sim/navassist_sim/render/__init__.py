"""The simulator's camera: pictures of a world with exact labels, in NumPy and OpenCV."""

from navassist_sim.render.panorama import Pose
from navassist_sim.render.renderer import Renderer, View

__all__ = ["Pose", "Renderer", "View"]
