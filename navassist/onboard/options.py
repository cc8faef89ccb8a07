"""The options of `navassist onboard`, from a YAML file and the command line."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from navassist.common.errors import InputError
from navassist.common.yaml_files import Strict, read_mapping, validate
from navassist.vessel import BUILT_IN

TOKEN_VARIABLE = "NAVASSIST_SIGNALK_TOKEN"

_NOT_FILES = {"camera": ("usvinland",), "vessel": tuple(BUILT_IN), "models": ("fast", "paper")}
_FILES = ("source", "record", "save_camera", "settings", *_NOT_FILES)
_NEEDS = {
    "send_obstacles": "mavlink",
    "on_blind": "mavlink",
    "rc_mode_channel": "mavlink",
    "rc_ack_channel": "mavlink",
    "send_steering": "nmea",
}

RcChannel = Annotated[int, Field(ge=1, le=18)]


class Options(Strict):
    """Each key is an option's name, with underscores."""

    source: Annotated[str, BeforeValidator(lambda given: str(given) if type(given) is int else given)] = Field(
        min_length=1, repr=False
    )
    camera: str | None = None
    camera_index: int | None = None
    hfov: float | None = None
    camera_height: float | None = None
    camera_pitch: float | None = None
    camera_roll: float | None = None
    camera_yaw: float | None = None

    vessel: str | None = None
    models: str = "fast"
    device: str = "auto"
    mode: str | None = None
    lane: str | None = None
    settings: Path | None = None
    set: dict[str, Any] = Field(default={})
    assignments: tuple[str, ...] = ()
    """Of `--set`. `load_options` puts those of `set` before them."""

    mavlink: str | None = Field(default=None, repr=False)
    mavlink_system: int | None = Field(default=None, ge=1, le=255)
    nmea: Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = Field(
        default=[], repr=False
    )
    variation: float | None = Field(default=None, ge=-180, le=180)
    signalk: str | None = Field(default=None, repr=False)
    signalk_token: str | None = Field(default=None, repr=False, pattern=r"^[!-~]+$")

    send_obstacles: bool = False
    send_steering: bool = False
    on_blind: Annotated[Literal["hold"] | None, BeforeValidator(lambda given: None if given == "none" else given)] = (
        None
    )
    max_turn_deg: float = Field(default=30.0, gt=0, le=90)
    """How far from the present heading the heading to steer may be."""
    max_turn_dps: float = Field(default=15.0, gt=0, le=90)
    """How fast it may change."""
    expiry_s: float = Field(default=0.4, ge=0.1, le=5)
    """Advice that is older than this is withdrawn."""
    rc_mode_channel: RcChannel | None = None
    rc_ack_channel: RcChannel | None = None

    record: Path | None = None
    record_cap_mb: float = Field(default=4000.0, ge=1)
    save_camera: Path | None = None
    view: bool = False

    @model_validator(mode="after")
    def _has_its_link(self) -> Self:
        for key, link in _NEEDS.items():
            if getattr(self, key) and not getattr(self, link):
                raise ValueError(f"--{key.replace('_', '-')} needs --{link}")
        return self


def load_options(file: Path | None, given: Mapping[str, Any]) -> Options:
    """The file's keys, and over them those options that were given. A path in the file counts from its folder."""
    given = dict(given)
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        given["signalk_token"] = token
    try:
        keys = _read(file) if file else {}
        if "source" not in keys | given:
            raise InputError("--source: needed, on the command line or in a --config file")
        options = validate(Options, keys | given, file or "onboard")
    except InputError as error:
        # A slip can put a password where a key, an alias or a number should be, and those are quoted back.
        message = re.sub(r"""(?<=, not )[^;]*|(?<=alias )\S+|(?<=tag )\S+|\S*://\S*""", "...", str(error))
        raise InputError(re.sub(r"(?<=token)[:=]\S+", "...", message)) from None
    # What the command line says of a setting wins over the file, whichever way either says it.
    in_file = [f"{key}={value}" for key, value in options.set.items() if key not in given and value is not None]
    return options.model_copy(update={"assignments": (*in_file, *options.assignments)})


def _read(file: Path) -> dict[str, Any]:
    keys = {str(key).replace("-", "_"): value for key, value in read_mapping(file).items()}
    for key in _FILES:
        value = keys.get(key)
        if isinstance(value, str) and value and "://" not in value and value not in _NOT_FILES.get(key, ()):
            keys[key] = value if value.isdigit() else str(file.parent / os.path.expanduser(value))  # noqa: PTH111
    return keys
