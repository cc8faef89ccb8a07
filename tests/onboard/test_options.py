from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from navassist import InputError
from navassist.onboard.addresses import Address, parse_address, shown
from navassist.onboard.options import Options, load_options


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("udpin:0.0.0.0:14550", ("udpin", "0.0.0.0", 14550)),
        ("udp:127.0.0.1:14550", ("udpin", "127.0.0.1", 14550)),
        ("127.0.0.1:14550", ("udpin", "127.0.0.1", 14550)),
        ("udpout:boat.local:14550", ("udpout", "boat.local", 14550)),
        ("udp://127.0.0.1:10110", ("udpout", "127.0.0.1", 10110)),
        ("udp://:10110", ("udpin", "0.0.0.0", 10110)),
        ("tcp:[::1]:5760", ("tcp", "::1", 5760)),
        ("tcp://127.0.0.1:20220", ("tcp", "127.0.0.1", 20220)),
        ("/dev/ttyAMA0,921600", ("serial", "/dev/ttyAMA0", 921600)),
        ("serial:///dev/ttyUSB0?baud=38400", ("serial", "/dev/ttyUSB0", 38400)),
        ("/dev/serial/by-path/usb-0:1.2:1.0", ("serial", "/dev/serial/by-path/usb-0:1.2:1.0", 115200)),
    ],
)
def test_addresses_mean_what_they_do_to_pymavlink_or_as_urls(text, expected):
    assert parse_address(text, "--mavlink") == Address(*expected)


@pytest.mark.parametrize("text", ["tcp:5760", "udpin:14550", "tcp:host", "tcp:host:99999", "mcast:14550", "COM3", ""])
def test_a_bad_address_names_the_option(text):
    with pytest.raises(InputError, match=r"--mavlink.*expected udpin"):
        parse_address(text, "--mavlink")


@given(st.text("@/:?#&=%; [a1", max_size=4), st.text("@/:?#&=%; [a1", max_size=4))
def test_no_password_is_shown_whatever_it_holds(before, after):
    secret = f"XYZ{before}XYZ{after}XYZ"
    for url in ("rtsp://admin:{}@camera:554/live", "http://camera/video?pwd={}", "rtsp://camera/{}", "admin:{}@camera"):
        assert "XYZ" not in shown(url.format(secret))


def test_the_host_is_still_shown():
    assert shown("rtsp://admin:p@ss@192.168.2.10:554/live") == "rtsp://192.168.2.10:554/..."
    assert shown("/dev/video0") == "/dev/video0"


def test_the_command_line_wins_over_the_file_and_paths_count_from_its_folder(tmp_path):
    file = tmp_path / "boat.yaml"
    file.write_text(
        "source: 0\ncamera: lens.yaml\nvessel: otter\nmavlink: tcp:localhost:1\nsend-obstacles: yes\non_blind: hold\n"
        "nmea: /dev/ttyUSB0\nset: {mode: berth, lookahead_s: 4, steer_gain: 2}\n"
    )
    options = load_options(file, {"on_blind": "none", "mode": "monitor", "assignments": ["steer_gain=3"]})
    assert (options.source, options.camera, options.vessel) == ("0", str(tmp_path / "lens.yaml"), "otter")
    assert (options.send_obstacles, options.on_blind, options.nmea) == (True, None, ["/dev/ttyUSB0"])
    assert options.assignments == ("lookahead_s=4", "steer_gain=2", "steer_gain=3")


def test_every_option_has_its_key_and_the_same_default():
    from inspect import signature

    from navassist.cli.commands.onboard import onboard

    defaults = {name: each.default for name, each in signature(onboard).parameters.items()}
    assert defaults.keys() - Options.model_fields.keys() == {"context", "config", "check"}
    for name in defaults.keys() & Options.model_fields.keys() - {"source", "nmea", "assignments"}:
        assert defaults[name] == Options.model_fields[name].default, name


def test_the_shipped_example_loads_and_moves_nothing():
    options = load_options(Path(__file__).parents[2] / "deploy" / "onboard.yaml", {})
    assert not (options.send_obstacles or options.send_steering or options.on_blind)


@pytest.mark.parametrize(
    "text",
    [
        "source: 0\nsignalk_token: *XYZ",
        "source: 0\nsignalk_token: !XYZ a",
        "source: 0\nsignalk_token: XYZ XYZ",
        "{source: 0, signalk_token:XYZ}",
        "source: 0\nexpiry_s: XYZ",
        "source: 0\nrtsp://admin:XYZ@camera/live: 1",
        "source: [rtsp://admin:XYZ@camera/live]",
        "source: ftp://admin:XYZ@camera/live",
        "source: admin:XYZ@camera/live",
        "source: 0\nsignalk: ws://admin:XYZ@127.0.0.1:port/?token=XYZ",
        "source: 0\nnmea: tcp://admin:XYZ@127.0.0.1:1",
    ],
)
def test_a_slip_in_the_file_is_refused_without_quoting_a_secret(cli, tmp_path, text):
    (tmp_path / "boat.yaml").write_text(text)
    result = cli("onboard", "--config", tmp_path / "boat.yaml")
    assert result.returncode == 2
    assert result.stderr.startswith("navassist: ") and "XYZ" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--send-obstacles"], "--send-obstacles needs --mavlink"),
        (["--on-blind", "hold"], "--on-blind needs --mavlink"),
        (["--send-steering"], "--send-steering needs --nmea"),
        (["--send-obstacles", "--mavlink", "tcp:127.0.0.1:1", "--hfov", "70"], "--camera-height"),
    ],
)
def test_an_option_that_could_not_work_is_refused(cli, words, cause):
    result = cli("onboard", "--source", "/dev/video99", *words)
    assert result.returncode == 2 and cause in result.stderr
