"""`navassist onboard`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from navassist.cli.network_options import Device, Models
from navassist.cli.step_options import Assignments, Lane, Mode, SettingsFile, VesselName
from navassist.cli.voyage_options import (
    CameraHeight,
    CameraIndex,
    CameraName,
    CameraPitch,
    CameraRoll,
    CameraYaw,
    Hfov,
    Variation,
)


def _link(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Links")


def _moving(help: str, metavar: str | None = None) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="What can move the boat")


def onboard(
    context: typer.Context,
    source: Annotated[
        str | None,
        typer.Option(metavar="DEVICE_URL_OR_FILE", help="A USB camera, an RTSP, HTTP or UDP stream, or a file."),
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="A YAML file of any of these options.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Try the camera and links, and say what is wrong.")] = False,
    view: Annotated[bool, typer.Option(help="Show the viewer, live.")] = False,
    record: Annotated[Path | None, typer.Option(metavar="RUN", help="Record there, or carry a recording on.")] = None,
    record_cap_mb: Annotated[float, typer.Option(metavar="MB", help="Past this, its oldest minutes go.")] = 4000.0,
    save_camera: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep what is learnt of the camera there, for --camera.")
    ] = None,
    expiry_s: Annotated[float, typer.Option(metavar="S", help="Older advice is withdrawn.")] = 0.4,
    camera: CameraName = None,
    camera_index: CameraIndex = None,
    hfov: Hfov = None,
    camera_height: CameraHeight = None,
    camera_pitch: CameraPitch = None,
    camera_roll: CameraRoll = None,
    camera_yaw: CameraYaw = None,
    mavlink: Annotated[str | None, _link("URL", "Such as udpin:0.0.0.0:14550 or /dev/ttyAMA0,921600.")] = None,
    mavlink_system: Annotated[int | None, _link("ID", "Our autopilot's, if the link carries several.")] = None,
    nmea: Annotated[
        list[str] | None, _link("URL", "Such as tcp://HOST:20220 or /dev/ttyUSB0. May be repeated.")
    ] = None,
    signalk: Annotated[str | None, _link("URL", "Such as ws://HOST:3000. Token: NAVASSIST_SIGNALK_TOKEN.")] = None,
    rc_mode_channel: Annotated[int | None, _link("N", "An RC switch: channel, monitor, berth.")] = None,
    rc_ack_channel: Annotated[int | None, _link("N", "An RC switch that acknowledges alerts.")] = None,
    variation: Variation = None,
    send_obstacles: Annotated[bool, _moving("Send OBSTACLE_DISTANCE, on which Rover brakes.")] = False,
    send_steering: Annotated[bool, _moving("Send HSC and APB, on which an autopilot steers.")] = False,
    on_blind: Annotated[str | None, _moving("Put Rover in HOLD when the assistant cannot see.", "hold|none")] = None,
    max_turn_deg: Annotated[float, _moving("How far the heading to steer may lead the bow.", "DEG")] = 30.0,
    max_turn_dps: Annotated[float, _moving("How fast it may change.", "DEG/S")] = 15.0,
    models: Models = "fast",
    device: Device = "auto",
    vessel: VesselName = None,
    mode: Mode = None,
    lane: Lane = None,
    settings: SettingsFile = None,
    assignments: Assignments = None,
) -> None:
    """Advise from a live camera, to a terminal, an autopilot or a plotter."""
    from navassist.common.errors import InputError
    from navassist.onboard.system import ending_signals, require_linux
    from navassist.onboard.systemd import TRY_AGAIN, PassingFault

    require_linux("onboard")
    with ending_signals() as interrupts:
        from navassist.onboard.options import load_options

        # An option that was left out must not override the file with its default.
        sources = {key: context.get_parameter_source(key) for key in context.params}
        given = {key: context.params[key] for key, source in sources.items() if source and source.name != "DEFAULT"}
        given = {key: value for key, value in given.items() if key not in ("config", "check")}
        options = load_options(config, given)
        if not check:
            from navassist.onboard.process import run

            try:
                return run(options, lambda: bool(interrupts))
            except PassingFault as fault:
                typer.echo(f"navassist: {fault}", err=True)
                raise typer.Exit(TRY_AGAIN) from None
        from navassist.onboard import check as checking

        findings = checking.check(options, lambda: bool(interrupts))
    typer.echo(
        "\n".join(
            f"{each.verdict.upper() if each.verdict == 'wrong' else each.verdict:6}{each.text}" for each in findings
        )
    )
    if wrong := [each.text for each in findings if each.verdict == "wrong"]:
        raise InputError(f"the check failed: {'; '.join(wrong)}")
