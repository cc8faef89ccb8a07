import json

import numpy as np
import pytest

from navassist.presentation.logbook import Logbook
from navassist.viewer.showing import opened
from navassist.viewer.timeline import BUTTONS
from navassist.viewer.window import Window, pygame
from navassist_sim import Scenario, Simulation
from navassist_sim.live import record_live


@pytest.fixture(autouse=True)
def unseen_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.fixture
def window(simulated):
    with opened(simulated) as (screen, pictures), Window(screen, pictures) as window:
        window.tick(0)
        yield window


def press(*keys, mod=0):
    for key in keys:
        code, letter = (ord(key), key) if isinstance(key, str) else (key, "")
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=code, unicode=letter, mod=mod))
        pygame.event.post(pygame.Event(pygame.KEYUP, key=code))


def drag(window, start, end):
    start, end = (point * window.screen.canvas.scale for point in (start, end))
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(start.real, start.imag)))
    shift = end - start
    pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=(end.real, end.imag), rel=(shift.real, shift.imag)))
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONUP, button=1))
    window.tick(0)


def test_keys_step_leap_and_find_alerts(window):
    player = window.screen.player
    blind = next(each.first for each in window.screen.log.episodes if each.id == "black")
    for keys, mod, index in (
        ([pygame.K_RIGHT] * 3 + [pygame.K_LEFT], 0, 2),
        ("n", 0, blind),
        ([pygame.K_RIGHT], pygame.KMOD_SHIFT, 59),
        ([pygame.K_HOME], 0, 0),
    ):
        press(*keys, mod=mod)
        window.tick(0)
        assert (player.index, player.playing) == (index, False)
    press("?", pygame.K_ESCAPE, pygame.K_UP, " ")
    window.tick(0)
    player.seek(0)
    player.advance(0.525)
    assert (window.is_open, player.index, player.share) == (True, 10, pytest.approx(0.5))
    press("q")
    window.tick(0)
    assert not window.is_open


def test_the_mouse_seeks_pans_and_presses_buttons(window):
    screen, view = window.screen, window.screen.chart.viewport
    axis, corner = screen.timeline.axis, screen.timeline_box.corner
    drag(window, corner + axis.corner + 20j, corner + axis.middle)
    assert screen.player.t_s == pytest.approx(5.9 / 2)
    drag(window, *[corner + BUTTONS["step"].middle] * 2)
    assert screen.player.index == 30

    place_m = view.to_map(300 + 200j)
    drag(window, screen.chart_box.corner + 300 + 200j, screen.chart_box.corner + 350 + 120j)
    assert view.to_canvas(place_m) == pytest.approx(350 + 120j)
    press("c")
    window.tick(0)
    assert view.to_canvas(screen.chart.track.places_m[30]).real == pytest.approx(screen.chart_box.width / 2)


def test_the_keyboard_takes_the_helm_of_a_live_run(canal, tmp_path):
    unpressed = {1: [pygame.K_UP] * 6 + ["d"] * 6, 24: ["q"]}

    def keep_going(advice):
        press(*unpressed.pop(advice.frame, ()))
        return True

    record_live(Simulation(Scenario.load(canal, {"faults": []})), tmp_path / "run", "exact", "cpu", keep_going)
    with Logbook(tmp_path / "run") as log:
        assert len(log) == 25
        assert log["true_heading_deg"][-1] == pytest.approx(90 + 26, abs=6)
        assert np.all(log["steer_deg"][-5:] < -10)
    summary = json.loads((tmp_path / "run" / "summary.json").read_text())
    assert (summary["complete"], summary["hand_steered_s"]) == (False, 2.3)
