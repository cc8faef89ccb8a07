import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHONS = [each.rpartition(" ")[2] for each in PROJECT["classifiers"] if " Python :: 3." in each]
LOCK = (ROOT / "deploy/requirements.txt").read_text()
ENTRIES = {Requirement(found[1]): found[2] for found in re.finditer(r"^([^\s#].*?)(?: \\)?\n((?: .*\n)*)", LOCK, re.M)}


def test_the_oldest_python_that_is_tested_is_the_oldest_allowed():
    assert PROJECT["requires-python"] == f">={PYTHONS[0]}"


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
@pytest.mark.parametrize("python", PYTHONS)
def test_the_lock_file_pins_just_what_the_project_asks_for(python, machine):
    board = {"python_version": python, "python_full_version": f"{python}.0", "platform_machine": machine}
    board |= {"sys_platform": "linux", "platform_system": "Linux"}
    direct = [pin for pin, lines in ENTRIES.items() if "navassist (pyproject.toml)" in lines]
    pins = [pin for pin in direct if not pin.marker or pin.marker.evaluate(board)]
    wanted = {each.name: each.specifier for each in map(Requirement, PROJECT["dependencies"])}
    assert sorted(pin.name for pin in pins) == sorted(wanted)
    for pin in pins:
        [exactly] = pin.specifier
        assert exactly.operator == "==" and exactly.version in wanted[pin.name], pin


def test_every_pin_has_hashes_and_none_names_a_place():
    assert all("--hash=sha256:" in lines and not pin.url for pin, lines in ENTRIES.items())
    assert not re.search(r"://|^-| /", LOCK, re.M)
