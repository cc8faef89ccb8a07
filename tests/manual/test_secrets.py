import pickle
from pathlib import Path, PureWindowsPath

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st

from navassist import InputError, open_voyage
from navassist.cli.main import app

URL = "rtsp://admin:XYZ@127.0.0.1:1/XYZ?token=XYZ"
COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_no_argument_or_option_echoes_a_url_or_makes_a_folder_of_it(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = [word for each in COMMANDS[name].params for word in each.opts if word.startswith("--")]
    opened = {"--source", "--mavlink", "--nmea", "--signalk"} if name == "onboard" else {"--scheduler"}
    tries = [[URL], [Path(URL)], ["x", "x", URL], [f"--misspelt={URL}"]]
    tries += [words for option in {*options} - opened for words in ([option, URL], [f"{option}={URL}"])]
    for words in tries:
        done = cli(name, *words, *(["--out", "out"] if "--out" in options else []))
        assert done.returncode == 2 and "XYZ" not in done.stdout + done.stderr, words
        assert "rtsp://127.0.0.1:1/...: a URL cannot be used here" in done.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("key", ["camera", "vessel", "settings", "models"])
def test_a_url_in_a_file_is_not_echoed(key, cli, tmp_path):
    (tmp_path / "onboard.yaml").write_text(f"source: /dev/video99\n{key}: {URL}\n")
    done = cli("onboard", "--config", tmp_path / "onboard.yaml")
    assert done.returncode == 2 and "rtsp://127.0.0.1:1/..." in done.stderr and "XYZ" not in done.stderr


def test_the_library_does_not_echo_one_either():
    with pytest.raises(InputError) as raised:
        open_voyage(URL)
    assert str(raised.value) == "rtsp://127.0.0.1:1/...: no such file or folder"
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@given(st.text("@/:?#&=%;,)' [a1", max_size=4), st.text("@/:?#&=%;,)' [a1", max_size=4))
def test_an_error_holds_no_secret_however_the_url_was_mangled(before, after):
    secret = f"XYZ{before}XYZ{after}XYZ"
    token = secret.replace(" ", "")
    for url in (f"rtsp://admin:{secret}@camera/live", f"http://camera/video?pwd={token}", f"https://{token}@camera"):
        for form in (url, repr(url), Path(url), Path("/home/me", url), PureWindowsPath(url)):
            message = str(InputError(f"--camera {form}: no such file"))
            assert "XYZ" not in message and message.endswith(": no such file")
    assert "XYZ" not in str(InputError(f"admin:{token}@camera/live: no such file"))


@pytest.mark.parametrize(
    "message",
    [
        "expected ws://HOST:3000, udp://HOST:PORT or tcp://HOST:PORT",
        "--source rtsp://camera:554/...: refused",
        "--source rtsp://...: refused",
        r"C:\trips\me@dock.mp4: the file is empty",
        "/trips/12:30@dock/take:/a?.mp4: the file is empty",
    ],
)
def test_what_is_no_secret_is_left_alone(message):
    assert str(InputError(message)) == message
