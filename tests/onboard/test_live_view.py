"""`--view`, on a display that nobody sees."""

import errno
import math
from types import SimpleNamespace

import pytest

from navassist.onboard.live_view import LiveView
from navassist.presentation import theme
from navassist.presentation.canvas import Canvas, bgr
from navassist.safety.alerts import COLLISION_NOW
from navassist.viewer.window import pygame
from navassist_sim import Scenario, Simulation
from navassist_sim.closed_loop import record
from onboard.bridge import bulletin


@pytest.fixture(scope="module")
def segment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live") / "run"
    record(Simulation(Scenario.load("straight", {"duration_s": 1})), folder, "exact")
    return folder


@pytest.fixture
def helm(segment, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    helm = SimpleNamespace(now=bulletin(math.inf))
    with LiveView(SimpleNamespace(newest=segment), lambda: helm.now, {}) as helm.view:
        helm.view.tick()
        helm.screen = helm.view._window.screen
        yield helm


def press(helm, *keys):
    for key in keys:
        code, letter = (ord(key), key) if isinstance(key, str) else (key, "")
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=code, unicode=letter, mod=0))
        pygame.event.post(pygame.Event(pygame.KEYUP, key=code))
    return helm.view.tick()


def shown(helm):
    """Whether the window itself has "SIGHT OK", and an alarm at the head of its list."""
    pixels = pygame.surfarray.array3d(helm.view._window._window.get_surface()).transpose(1, 0, 2)[..., ::-1]
    alerts = Canvas(pixels, helm.screen.canvas.scale).part(helm.screen._alerts_box).pixels
    return tuple(pixels[20, 11]) == bgr(theme.STATUS["ok"]), tuple(alerts[3, 3]) == bgr(theme.PRIORITY["alarm"])


def test_an_alarm_ends_a_pause_and_neither_the_past_nor_the_help_can_hide_it(helm):
    press(helm, " ", pygame.K_HOME, "?")
    assert not helm.screen.player.playing and not shown(helm)[1]
    helm.now = bulletin(math.inf, alerts=(COLLISION_NOW,))
    helm.view.tick()
    assert helm.screen.player.at_end and not helm.screen.helping and shown(helm)[1]
    for keys in ([" "], [pygame.K_HOME], ["?"], ["q"]):
        press(helm, *keys)
        assert not helm.screen.player.playing and shown(helm)[1]


def test_no_stale_ok_outlasts_a_failed_disk_or_a_process_that_says_nothing_more(helm, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    assert shown(helm) == (True, False)
    monkeypatch.setattr(helm.screen, "refresh", fail)
    monkeypatch.setattr(helm.screen, "_geometry", fail)
    helm.now = bulletin(-math.inf)
    assert helm.view.tick() and shown(helm) == (False, True)


@pytest.mark.parametrize("keys", [["q"], [pygame.K_ESCAPE], []])
def test_only_y_after_the_question_ends_the_assistant(helm, keys):
    def leave():
        for kind in () if keys else (pygame.WINDOWCLOSE, pygame.QUIT):
            pygame.event.post(pygame.Event(kind))
        return press(helm, *keys)

    assert leave() and helm.screen.question
    assert press(helm, pygame.K_ESCAPE, "y") and not helm.screen.question
    assert leave() and not press(helm, "y")
