import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real photos and voyages, which is not part of the project."""
    folder = os.environ.get("NAVASSIST_DATA")
    if not folder:
        pytest.skip("set NAVASSIST_DATA to a folder of real data")
    return Path(folder).resolve()


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process, and gives its exit code and output."""
    from navassist.cli.main import main

    def run(*arguments):
        words = ["navassist", *map(str, arguments)]
        monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(words, stop.value.code or 0, *capsys.readouterr())

    return run
