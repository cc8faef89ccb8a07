"""How the process ends, or does not begin, and what systemd is to make of that."""

import configparser
import errno
import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from navassist.onboard import check
from navassist.onboard.system import ending_signals
from navassist.onboard.systemd import STATE_DIRECTORY
from onboard.bridge import PATIENCE_S, Running, autopilot, free_port, held, until

# With no camera it would soon be blind, and ask for HOLD for that reason.
STILL_OPENING = """
from navassist.onboard import bulletin, watch
bulletin.FIRST_FRAME_S = watch.FIRST_FRAME_S = 1e4
"""
NO_CAMERA = ("onboard", "--source", "/dev/video99", "--device", "cpu")


@pytest.fixture(scope="module")
def unit():
    parser = configparser.ConfigParser()
    parser.read(Path(__file__).parents[2] / "deploy" / "navassist.service")
    return parser["Service"]


def restarts(unit, result):
    return unit["Restart"] == "always" and str(result.returncode) not in unit["RestartPreventExitStatus"].split()


def test_a_terminal_that_goes_away_stops_the_boat():
    (far, near), link = os.openpty(), free_port(socket.SOCK_DGRAM)
    code = f"{STILL_OPENING}import os, signal; os.login_tty(0); signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
    code += "from navassist.cli.main import main; main()"
    words = [sys.executable, "-c", code, *NO_CAMERA, "--mavlink", f"udpout:127.0.0.1:{link}", "--on-blind", "hold"]
    with autopilot(link) as (_, heard), subprocess.Popen(words, stdin=near) as onboard:
        try:
            until(lambda: heard("COMMAND_LONG"))
            assert not held(heard)
            os.close(far)
            until(lambda: heard("STATUSTEXT") or onboard.poll() is not None)
            assert onboard.wait(PATIENCE_S) == 0
        finally:
            onboard.kill()
            os.close(near)
        until(lambda: held(heard))
    assert heard("STATUSTEXT")[-1].text == "The assistant has stopped"
    assert [each.value for each in heard("NAMED_VALUE_FLOAT") if each.name == "STATUS"][-1] == 2


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="Xvfb is not installed")
def test_so_does_a_display_that_goes_away(voyage):
    shown = "from navassist.viewer.window import Window; tick = Window.tick; import os\n"
    shown += "Window.tick = lambda *given: (tick(*given), os.write(2, b'drawn\\n'))"
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            env = {"DISPLAY": f":{xvfb.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}
            with Running(*NO_CAMERA, "--camera", voyage / "camera.yaml", "--view", env=env, before=shown) as onboard:
                onboard.until(lambda: "drawn\n" in onboard.err)
                xvfb.terminate()
                assert onboard.finish() == 1
        finally:
            xvfb.terminate()
    assert [alert["id"] for alert in json.loads(onboard.out[-1])["alerts"]] == ["stopped"]


def test_under_nohup_it_carries_on_and_its_last_line_says_that_it_has_stopped():
    with Running(*NO_CAMERA, before="import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)") as onboard:
        onboard.advises(bool)
        onboard.process.send_signal(signal.SIGHUP)
        count = len(onboard.out)
        onboard.until(lambda: len(onboard.out) > count + 5)
        assert onboard.finish(signal.SIGTERM) == 0
    assert [alert["id"] for alert in json.loads(onboard.out[-1])["alerts"]] == ["stopped"]


@pytest.mark.parametrize("name", ["HUP", "INT", "QUIT", "TERM", "USR1", "ALRM", "XCPU", "PWR", "RTMIN"])
def test_any_ending_signal_is_collected_and_more_do_not_cut_the_leave_taking_short(name, monkeypatch):
    monkeypatch.setattr("navassist.onboard.system._LEAVE_TAKING_S", PATIENCE_S)
    numbers = [getattr(signal, f"SIG{name}")] * 2 + [signal.SIGTERM, signal.SIGINT]
    before = signal.signal(numbers[0], signal.SIG_DFL)
    try:
        with ending_signals() as received:
            assert callable(signal.getsignal(numbers[0])) and signal.getsignal(signal.SIGTSTP) == signal.SIG_IGN
            for number in numbers:
                signal.raise_signal(number)
    finally:
        signal.signal(numbers[0], before)
    assert received == numbers


@pytest.mark.parametrize(
    ("platform", "words"),
    [("win32", NO_CAMERA), ("darwin", (*NO_CAMERA, "--check")), ("darwin", ("serve", "straight", "--out", "boat"))],
)
def test_another_system_is_told_what_it_needs(cli, monkeypatch, tmp_path, platform, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("navassist.onboard.system.sys", type("sys", (), {"platform": platform}))
    result = cli(*words)
    assert result.returncode == 2 and "needs 64-bit Linux" in result.stderr and not [*tmp_path.iterdir()]


def test_that_is_said_before_anything_is_loaded_that_windows_lacks():
    lacking = "import navassist.cli.main, navassist_sim.serving.server, sys; sys.platform = 'win32'"
    with Running(*NO_CAMERA, before=f"import sys; sys.modules.update(fcntl=None, termios=None); {lacking}") as onboard:
        assert onboard.finish() == 2 and len(onboard.err) == 1 and "this is Windows" in onboard.err[0]


def test_the_unit_gives_up_on_bad_options_but_not_on_a_passing_fault(cli, unit, tmp_path, monkeypatch):
    assert not restarts(unit, cli("onboard", "--config", tmp_path / "none.yaml"))
    assert not restarts(unit, cli(*NO_CAMERA, "--camera", tmp_path / "none.yaml"))
    fcntl.flock(handle := os.open(tmp_path, os.O_RDONLY), fcntl.LOCK_EX)
    busy = cli(*NO_CAMERA, "--record", tmp_path)
    os.close(handle)
    assert restarts(unit, busy) and "another process" in busy.stderr

    def refuse(_):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    monkeypatch.setattr("navassist.onboard.process.assemble", refuse)
    assert restarts(unit, short := cli(*NO_CAMERA)) and short.stderr == "navassist: Cannot allocate memory\n"


def test_the_check_knows_that_systemd_will_make_the_services_folder(unit, tmp_path, monkeypatch):
    assert Path("/var/lib", unit["StateDirectory"]) == STATE_DIRECTORY
    monkeypatch.setattr(check, "STATE_DIRECTORY", state := tmp_path / "navassist")
    monkeypatch.setattr(os, "access", lambda *_: False)
    verdicts = [check._disk(folder / "recording", 1)[0].verdict for folder in (state, tmp_path / "other")]
    state.mkdir()
    assert [*verdicts, check._disk(state / "recording", 1)[0].verdict] == ["ok", "wrong", "wrong"]
