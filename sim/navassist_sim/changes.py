"""The command line's changes to a scenario, as dotted keys and their values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from navassist.common.errors import InputError
from navassist.common.yaml_files import parse_yaml, read_mapping
from navassist.settings import Settings, load_settings
from navassist.vessel import BUILT_IN

Changes = Mapping[str, Any]

_PATH_KEYS = ("vessel", "banks.photos", "waterway.land", "waterway.water")


def option_changes(settings: Path | None, vessel: str | None, mode: str | None, lane: str | None) -> dict[str, Any]:
    """What `--settings`, `--vessel`, `--mode` and `--lane` change."""
    # Checked here first, so that a mistake is laid to the option and not to the scenario.
    load_settings(settings, mode=mode, lane=lane)
    given = read_mapping(settings) if settings else {}
    given |= {key: value for key, value in (("mode", mode), ("lane", lane)) if value is not None}
    changes = {f"settings.{key}": value for key, value in given.items()}
    return changes if vessel is None else changes | {"vessel": _from_here("vessel", vessel)}


def parse_sweep(assignment: str) -> tuple[str, list[Any]]:
    """`key=a,b,c` as a scenario's key and its values. The key is a setting, or any key of a scenario."""
    key, equals, text = (part.strip() for part in assignment.partition("="))
    try:
        values = parse_yaml(f"[{text}]".encode(errors="replace"), "--set")
    except InputError:
        values = None
    if not (key and equals and values and isinstance(values, list)):
        raise InputError(f"--set {assignment}: expected key=value, or key=a,b,c for a sweep")
    if any(values.count(value) > 1 for value in values):
        raise InputError(f"--set {assignment}: a value is given twice")
    return f"settings.{key}" if key in Settings.model_fields else key, [_from_here(key, value) for value in values]


def _from_here(key: str, value: Any) -> Any:
    """A path in a scenario starts at its file, but one on the command line starts at the working folder."""
    is_path = key in _PATH_KEYS and isinstance(value, str) and not (key == "vessel" and value in BUILT_IN)
    return str(Path(value).expanduser().absolute()) if is_path else value
