"""From the options to a service with its links. Whatever is wrong with them is found here, before anything opens."""

from typing import Any

from navassist.assistant import Assistant
from navassist.common.cores import usable_cores
from navassist.common.errors import InputError
from navassist.onboard.feeds import FileFeed, open_feed
from navassist.onboard.options import Options
from navassist.onboard.service import LOST_SHARE, Service
from navassist.perception.networks import Networks, load_networks
from navassist.settings import load_settings
from navassist.vessel import Vessel
from navassist.voyages.camera_choice import choose_camera
from navassist_models.runtime import default_threads


def assemble(options: Options, *, harmless: bool = False) -> Service:
    """A `harmless` one sends nothing that can move the boat. Only the libraries of the links asked for are loaded."""
    changes: dict[str, Any] = {
        "index": options.camera_index,
        "hfov_deg": options.hfov,
        "height_m": options.camera_height,
    }
    changes |= {"pitch_deg": options.camera_pitch, "roll_deg": options.camera_roll, "yaw_deg": options.camera_yaw}
    camera = choose_camera(None, options.camera, **changes)
    feed = open_feed(options.source, camera, LOST_SHARE * options.expiry_s)
    vessel = Vessel.load(options.vessel) if options.vessel else None
    if isinstance(feed, FileFeed):
        camera, vessel = choose_camera(feed.voyage.camera, options.camera, **changes), vessel or feed.voyage.vessel
    if (options.send_obstacles or options.send_steering) and not camera.has_field_of_view:
        raise InputError("--send-obstacles and --send-steering need the field of view: set --camera or --hfov")
    if options.send_obstacles and camera.height_m is None:
        raise InputError("--send-obstacles needs metres: set --camera-height, or height_m in --camera")
    settings = load_settings(options.settings, options.assignments, mode=options.mode, lane=options.lane)
    # One core is left to the decoder and the links. A network whose threads wait for a core is slow by fits.
    networks = load_networks(options.models, options.device, max(min(usable_cores() - 1, default_threads()), 1))
    service = Service(Assistant(camera, vessel, perception=networks, settings=settings), feed, options.expiry_s)

    if harmless:
        options = options.model_copy(update={"send_obstacles": False, "send_steering": False, "on_blind": None})
    if options.mavlink:
        from navassist.onboard.mavlink import MavlinkOutput

        service.outputs.append(MavlinkOutput(options, vessel, service.sensors, service))
    if options.nmea:
        from navassist.onboard.nmea import NmeaOutput

        service.outputs += [NmeaOutput(address, options, service.sensors) for address in options.nmea]
    if options.signalk:
        from navassist.onboard.signalk import SignalKOutput

        service.outputs.append(SignalKOutput(options.signalk, options.signalk_token))
    return service


def describe_run(service: Service) -> dict[str, Any]:
    """What a recording's run.json says. Its source is the feed's name, which holds no password."""
    assistant, networks = service.assistant, service.assistant.perception
    assert isinstance(networks, Networks)
    about = {"source": service.feed.name, "settings": assistant.settings.model_dump(), "models": networks.hashes}
    return about | {"device": networks.device, "camera": assistant.camera, "vessel": assistant.vessel}


def cautions(options: Options, service: Service) -> list[str]:
    """What works as it was asked for, but may not do what the user hopes."""
    camera, said = service.assistant.camera, []
    if options.send_obstacles and not options.on_blind:
        said.append(
            "When blind, obstacles are sent only while the shore is remembered. After that the autopilot's brake is "
            "released. Only --on-blind hold really stops the boat."
        )
    if options.send_steering and not options.on_blind:
        said.append("When steering stops, an autopilot keeps its last heading and speed. Someone must be ready.")
    if not camera.has_field_of_view:
        said.append("No field of view, so no degrees, steering or metres. Set --camera or --hfov.")
    elif camera.pitch_deg is None:
        said.append("No pitch, so it is learnt from the pictures. --save-camera keeps it for the next start.")
    if camera.height_m is None:
        said.append("No camera height, so no metres. Set --camera-height, or height_m in --camera.")
    elif service.assistant.vessel is None:
        said.append("No vessel, so no hull clearance or stopping speed, and ranges are from the camera. Set --vessel.")
    return said
