"""Where in a run the viewer is, and how it moves on."""

from navassist.presentation.logbook import Logbook

SPEEDS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)
_LONGEST_HOLD_S = 3.0
# The boat glides between frames that are this close, and jumps between others.
_GLIDE_S = 0.6


class Player:
    def __init__(self, log: Logbook) -> None:
        self.log = log
        self.playing, self.speed = False, 1.0
        self.index, self.t_s = 0, log.t_s(0)

    @property
    def at_end(self) -> bool:
        return self.index == len(self.log) - 1

    @property
    def share(self) -> float:
        """How far the boat is drawn from this frame toward the next."""
        step_s = 0.0 if self.at_end else self.log.t_s(self.index + 1) - self.log.t_s(self.index)
        return max(self.t_s - self.log.t_s(self.index), 0.0) / step_s if 0 < step_s <= _GLIDE_S else 0.0

    def advance(self, elapsed_s: float) -> None:
        """Plays on for so much real time, without sitting through long gaps between frames."""
        if self.playing:
            self.seek(self.t_s + elapsed_s * self.speed)
            if self.t_s - self.log.t_s(self.index) > _LONGEST_HOLD_S:
                self.go_to(self.index + 1)

    def seek(self, t_s: float) -> None:
        self.t_s = min(max(t_s, self.log.t_s(0)), self.log.end_s)
        self.index = self.log.index_at(self.t_s)

    def go_to(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.log) - 1)
        self.t_s = self.log.t_s(self.index)

    def step(self, frames: int) -> None:
        self.playing = False
        self.go_to(self.index + frames)

    def change_speed(self, notches: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]

    def to_alert(self, direction: int) -> None:
        """Pauses where the next alert begins, or with -1 the one before."""
        starts = [episode.first for episode in self.log.episodes][::direction]
        if (start := next((each for each in starts if (each - self.index) * direction > 0), None)) is not None:
            self.step(start - self.index)
