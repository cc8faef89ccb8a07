"""A recorded voyage through the step, into a run folder."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from navassist.advice import Advice
from navassist.assistant import Assistant
from navassist.common.errors import InputError
from navassist.common.outputs import require_unused
from navassist.estimation.ego import EgoState
from navassist.frame import Telemetry
from navassist.geometry.camera import Camera
from navassist.perception.masks import MaskedWater, MaskFolder
from navassist.perception.networks import load_networks
from navassist.settings import Settings
from navassist.vessel import Vessel
from navassist.voyages.camera_choice import USVINLAND
from navassist.voyages.learnt_camera import NAME, learnt_file, save_learnt
from navassist.voyages.read_ahead import read_ahead
from navassist.voyages.run_folder import RunWriter
from navassist.voyages.survey import survey
from navassist.voyages.voyage import Moments, Voyage

_LISTED_PROBLEMS = 20

Step = tuple[Advice, Telemetry | None, str | None]


def replay(
    voyage: Voyage,
    out: Path,
    camera: Camera,
    settings: Settings,
    *,
    source: Path,
    vessel: Vessel | None = None,
    camera_name: str | None = None,
    masks: Path | None = None,
    models: str = "fast",
    device: str = "auto",
    keep_going: Callable[[Advice], bool] = lambda _: True,
) -> dict[str, Any]:
    """Writes the run and returns its summary. No folder is made until one frame has been through the step.

    `keep_going` sees each advice once it is written, and may end the run there.
    """
    require_unused(out)
    mask_folder = masks and MaskFolder(masks, voyage.names)
    networks = load_networks(models, device)
    perception = MaskedWater(mask_folder, networks) if mask_folder else networks
    surveyed = camera
    # A recorded run is to give its own advice again, and a roll that the user has stated is to be checked.
    if camera.pitch_deg is None and camera.has_field_of_view and not camera.roll_deg % 90 and voyage.models is None:
        with closing(read_ahead(iter(voyage))) as moments:
            surveyed = survey(moments, voyage.duration_s, camera, perception)
    assistant = Assistant(surveyed, vessel, perception=perception, settings=settings)
    notes = voyage.notes + _camera_notes(camera, built_in=voyage.camera is USVINLAND and not camera_name)
    if vessel is None and camera.height_m is not None:
        notes.append("No vessel, so no hull clearance, stopping speed, or advised speed but a stop. Set --vessel.")
    if voyage.models not in (None, networks.hashes):
        notes.append("This run was recorded with another perception, so the advice will differ. See --models.")

    with closing(read_ahead(iter(voyage))) as moments:
        steps = _steps(assistant, moments, f"{camera_name or source}")
        opening = _up_to_first_readable(steps, source)
        with RunWriter(
            out,
            source=str(source.absolute()),
            settings=settings.model_dump(),
            models=networks.hashes,
            device=networks.device,
            camera=camera,
            vessel=vessel,
            masks=masks and str(masks.absolute()),
            topic=voyage.topic,
            alignment=voyage.alignment and asdict(voyage.alignment),
            notes=notes,
        ) as run:
            run.results |= {"unreadable_frames": 0, "problems": [], "notes": notes}
            try:
                for advice, telemetry, problem in chain(opening, steps):
                    # The assistant has moved on from the unreadable frames that may open a voyage.
                    run.write(advice, telemetry, assistant if advice.frame >= len(opening) - 1 else None)
                    if problem:
                        run.results["unreadable_frames"] += 1
                        run.results["problems"] = [*run.results["problems"], problem][:_LISTED_PROBLEMS]
                    if not keep_going(advice):
                        run.results["complete"] = False
                        break
            except InputError as error:
                run.results["problems"].append(str(error))
                raise InputError(f"{error}. The first {run.summary.frames} frames are in {out}") from None
            assert assistant.snapshot
            learnt = assistant.learnt_camera()
            notes += _closing_notes(camera, learnt, assistant.snapshot.ego)
            if save_learnt(learnt_file(out / NAME), camera, learnt):
                notes.append(f"What was learnt of the camera is in {NAME}, for --camera.")
    return run.totals


def _steps(assistant: Assistant, moments: Moments, camera_name: str) -> Iterator[Step]:
    size: tuple[int, ...] = ()
    for moment in moments:
        frame, perception = moment.frame, assistant.perception
        # The step would refuse this too, but cannot name the files.
        if frame.image is not None and size != (size := frame.image.shape[1::-1]):
            try:
                assistant.camera.for_frame(*size)
            except InputError as error:
                raise InputError(f"{camera_name}: at frame {frame.name}: {error}") from None
        advice = assistant.step(frame, moment.telemetry)
        mask_problem = perception.problem if isinstance(perception, MaskedWater) else None
        yield advice, moment.telemetry, moment.problem or mask_problem


def _up_to_first_readable(steps: Iterator[Step], source: Path) -> list[Step]:
    opening = []
    for step in steps:
        opening.append(step)
        if step[2] is None:
            return opening
    raise InputError(f"{source}: no frame could be read" + (f" ({opening[0][2]})" if opening else ""))


def _camera_notes(camera: Camera, *, built_in: bool) -> list[str]:
    notes = ["Using the built-in USVInland camera."] if built_in else []
    if not camera.has_field_of_view:
        notes.append("No field of view, so no degrees, steering or metres. Set --hfov or --camera.")
    if camera.height_m is None:
        notes.append("No camera height, so no metres. Set --camera-height, or height_m in --camera.")
    return notes


def _closing_notes(camera: Camera, learnt: Camera, ego: EgoState) -> list[str]:
    notes = [f"Check the camera: {slip}." for slip in ego.slips]
    if learnt.bends and not camera.bends:
        notes.append("The lens bows the horizon, so it was taken for a wide one. `calibrate --boards` measures it.")
    if camera.height_m is None and learnt.height_m:
        notes.append(f"The speed over the ground shows a height of about {learnt.height_m:.1f} m.")
    if camera.height_m is None or not camera.has_field_of_view:
        return notes
    if learnt.pitch_deg is None:
        return ["No horizon was found and no straight banks met, so no pitch and no metres. Set --camera-pitch."]
    if camera.pitch_deg is None:
        notes.append(f"The pitch was estimated from the pictures as {learnt.pitch_deg:.1f} degrees.")
    if not ego.motion.reckoned:
        notes.append(
            "No speed and heading, so the shore is not remembered, and what is abeam or astern is unknown. "
            "Set --telemetry, with --set stated_speed_mps=V if it has only a heading or yaw rate."
        )
    return notes
