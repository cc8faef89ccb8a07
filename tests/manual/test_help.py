import subprocess
import sys
from importlib.metadata import version

SCRIPT = """
import sys
from navassist.cli.main import app
for words in [[], *([each.callback.__name__] for each in app.registered_commands)]:
    app([*words, "--help"], standalone_mode=False)
print(sorted({"numpy", "cv2", "yaml", "torch", "onnxruntime", "pymavlink"} & set(sys.modules)))
"""


def test_help_loads_none_of_the_slow_libraries():
    printed = subprocess.run([sys.executable, "-c", SCRIPT], check=True, capture_output=True, text=True).stdout
    assert printed.count("Usage:") > 10
    assert printed.splitlines()[-1] == "[]"


def test_a_missing_argument_is_a_usage_error(cli):
    done = cli("replay")
    assert done.returncode == 2 and "Missing argument" in done.stderr


def test_the_version_is_the_installed_one(cli):
    assert cli("--version").stdout == f"navassist {version('navassist')}\n"
