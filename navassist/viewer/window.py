"""The display in a pygame window, worked by keys and mouse."""

import os
from collections.abc import Callable
from typing import Self

from navassist.common.errors import InputError
from navassist.presentation.pictures import Pictures
from navassist.viewer.display import require_display
from navassist.viewer.screen import LEAST_SIZE_PX, Screen
from navassist.viewer.timeline import BUTTONS

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
# SDL would otherwise turn SIGTERM into a click on the close button, and the exit code would not show it.
os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
import pygame

FRAME_RATE = 60
_ZOOM_STEP, _LEAP_S = 1.25, 10.0
# Letters go by what they type, so that they work on any keyboard's layout.
_TYPED = {
    **{" ": "play", "n": "next_alert", "p": "previous_alert", "+": "zoom_in", "=": "zoom_in", "-": "zoom_out"},
    **{"c": "follow", "u": "orient", "v": "swap", "?": "help", "q": "quit"},
}
_KEYS = {
    **{pygame.K_RIGHT: "step", pygame.K_LEFT: "step_back", pygame.K_UP: "faster", pygame.K_DOWN: "slower"},
    **{pygame.K_HOME: "first", pygame.K_END: "last", pygame.K_F1: "help", pygame.K_ESCAPE: "escape"},
}
_SHIFTED = {pygame.K_RIGHT: "leap", pygame.K_LEFT: "leap_back"}
_REPEATING = {"step", "step_back", "leap", "leap_back", "zoom_in", "zoom_out"}


class Window:
    """Close it, or use it in a `with` block. `letters` has further keys, such as those of a helm.

    With a `quit_question`, it stays open until that has been answered with Y.
    """

    def __init__(self, screen: Screen, pictures: Pictures) -> None:
        require_display()
        self.screen, self.pictures = screen, pictures
        self.letters: dict[str, Callable[[], None]] = {}
        self.is_open, self.live = True, False
        self.quit_question = ""
        self._dragging: str | None = None
        self._held: set[int] = set()
        try:
            pygame.display.init()
            # Without a display to draw on, SDL falls back on one that nobody can see or close.
            if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
                raise pygame.error("no display answers")
            if pygame.display.get_driver() == "x11":
                # SDL would pass the picture through OpenGL, which without a GPU takes as long as drawing it.
                os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
            title = f"navassist: {screen.log.name.encode(errors='replace').decode()}"
            size_px = tuple(map(min, screen.canvas.pixels.shape[1::-1], pygame.display.get_desktop_sizes()[0]))
            self._window = pygame.Window(title, size_px, resizable=True)
        except pygame.error as error:
            pygame.display.quit()
            raise InputError(f"cannot open a window ({error}); `view --screenshot` and `--video` need none") from None
        self._window.minimum_size = LEAST_SIZE_PX
        pygame.key.set_repeat(300, 40)
        self._clock = pygame.Clock()

    def tick(self, frame_rate: int = FRAME_RATE) -> None:
        """Waits for the next frame's turn, takes the input, plays on and draws."""
        player = self.screen.player
        elapsed_s = min(self._clock.tick(frame_rate) / 1000, 0.25)
        for event in pygame.event.get():
            self._take(event)
        if self._dragging != "timeline":
            player.advance(elapsed_s)
            player.playing &= self.live or not player.at_end
        surface = self._window.get_surface()
        if tuple(map(max, surface.size, LEAST_SIZE_PX)) != self.screen.canvas.pixels.shape[1::-1]:
            self.screen.resize(surface.size)
        try:
            self.screen.draw(self.pictures.nearest(player.index))
        finally:
            # What was drawn before a run's file failed is still shown.
            picture = self.screen.canvas.pixels
            surface.blit(pygame.image.frombuffer(picture.data, picture.shape[1::-1], "BGR"))
            self._window.flip()

    def close(self) -> None:
        self._window.destroy()
        pygame.display.quit()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _take(self, event: pygame.Event) -> None:
        match event.type:
            case pygame.QUIT | pygame.WINDOWCLOSE:
                self._do("quit")
            case pygame.KEYDOWN:
                self._press(event)
            case pygame.KEYUP:
                self._held.discard(event.key)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                self._click(self._units(event.pos))
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                self._dragging = None
            case pygame.MOUSEMOTION:
                self._move(self._units(event.pos), self._units(event.rel))
            case pygame.MOUSEWHEEL:
                about = self._units(pygame.mouse.get_pos()) - self.screen.chart_box.corner
                self.screen.chart.viewport.zoom(_ZOOM_STEP**event.y, about)

    def _press(self, event: pygame.Event) -> None:
        letter, shifted = event.unicode.lower(), _SHIFTED if event.mod & pygame.KMOD_SHIFT else {}
        action = shifted.get(event.key) or _KEYS.get(event.key) or _TYPED.get(letter)
        if self.screen.question and event.key not in self._held and (letter or action):
            self.screen.question, action = "", None
            self.is_open = letter != "y"
        if letter in self.letters:
            self.letters[letter]()
        elif action and (action in _REPEATING or event.key not in self._held):
            self._do(action)
        self._held.add(event.key)

    def _click(self, at: complex) -> None:
        screen = self.screen
        on_timeline = at - screen.timeline_box.corner
        if screen.helping or screen.question:
            screen.helping, screen.question = False, ""
        elif action := self._button(at):
            self._do(action)
        elif at in screen.timeline_box and on_timeline.real > screen.timeline.axis.x - 10:
            self._dragging = "timeline"
            self._move(at, 0j)
        elif at in screen.inset_box:
            self._do("swap")
        elif at in screen.chart_box:
            self._dragging = "chart"

    def _move(self, at: complex, shift: complex) -> None:
        screen = self.screen
        screen.hovered = self._button(at)
        if self._dragging == "timeline":
            screen.player.seek(screen.timeline.time_at(at.real))
        elif self._dragging == "chart" and shift:
            screen.chart.viewport.pan(shift)

    def _button(self, at: complex) -> str | None:
        return next((action for action, box in BUTTONS.items() if at - self.screen.timeline_box.corner in box), None)

    def _units(self, pixels: tuple[int, int]) -> complex:
        return complex(*pixels) / self.screen.canvas.scale

    def _do(self, action: str) -> None:
        screen, player, view = self.screen, self.screen.player, self.screen.chart.viewport
        match action:
            case "play":
                if player.at_end and not (player.playing or self.live):
                    player.go_to(0)
                player.playing = not player.playing
            case "step" | "step_back":
                player.step(1 if action == "step" else -1)
            case "leap" | "leap_back":
                player.seek(player.t_s + (_LEAP_S if action == "leap" else -_LEAP_S))
            case "first" | "last":
                player.go_to(0 if action == "first" else len(screen.log))
            case "faster" | "slower":
                player.change_speed(1 if action == "faster" else -1)
            case "next_alert" | "previous_alert":
                player.to_alert(1 if action == "next_alert" else -1)
            case "zoom_in" | "zoom_out":
                view.zoom(_ZOOM_STEP if action == "zoom_in" else 1 / _ZOOM_STEP)
            case "follow":
                view.reset()
            case "orient":
                view.north_up = not view.north_up
            case "swap":
                screen.camera_large = not screen.camera_large
            case "help":
                screen.helping = not screen.helping
            case "escape" if screen.helping:
                screen.helping = False
            case "quit" | "escape":
                screen.question, screen.helping = self.quit_question, False
                self.is_open = bool(self.quit_question)
