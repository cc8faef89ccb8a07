"""`navassist onboard`, from start to exit. The main thread only minds the keyboard, the window and the signals."""

import gc
import logging
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from navassist.assistant import Assistant
from navassist.common.errors import InputError
from navassist.onboard.assembly import assemble, cautions, describe_run
from navassist.onboard.console import JsonLines, LogLines, Outlet
from navassist.onboard.options import Options
from navassist.onboard.orders import MODES
from navassist.onboard.recorder import RecorderOutput, Recording
from navassist.onboard.service import Service
from navassist.onboard.system import when_display_is_lost
from navassist.onboard.systemd import passing_faults
from navassist.onboard.terminal import Keys, TerminalPanel, keyboard
from navassist.viewer.display import require_display
from navassist.voyages.learnt_camera import NAME, learnt_file, save_learnt

log = logging.getLogger("navassist.onboard")

_POLL_S, _SAVE_CAMERA_S = 0.05, 60.0
_VIEW_CAP_BYTES = 400e6
# Python's own 5 ms would be added to a timer's delay, or the step's, each time that another thread is busy.
_THREAD_SWITCH_S = 0.001


@passing_faults()
def run(options: Options, interrupted: Callable[[], bool]) -> None:
    """Until it is interrupted, the operator quits, or a file that is the source ends."""
    if options.view:
        require_display()
    service = assemble(options)
    with ExitStack() as held:
        stdout = _open_console(service, options, held)
        for caution in cautions(options, service):
            log.info("%s", caution)
        recorder = _open_recorder(service, options, held)
        keeper = _CameraKeeper(service.assistant, options)
        held.callback(keeper.save)
        orders = {"a": service.acknowledge}
        orders |= {str(number): partial(service.set_mode, mode) for number, mode in enumerate(MODES, 1)}
        view = None
        if options.view and recorder:
            from navassist.onboard.live_view import LiveView

            view = held.enter_context(LiveView(recorder.recording, lambda: service.bulletin, orders))
            held.enter_context(when_display_is_lost(partial(_leave_without_display, view.abandon, held)))
        typed, keys = held.enter_context(keyboard()), Keys(orders)

        sys.setswitchinterval(_THREAD_SWITCH_S)
        # A full collection would otherwise go through every loaded module, which takes longer than a frame.
        gc.freeze()
        service.start(surveys=options.send_obstacles, charts=recorder is not None)
        held.callback(service.stop)
        if recorder:
            service.spawn("recorder", recorder.run_writer)
        only_piped = len(service.outputs) == 1
        while service.running and not interrupted() and not (only_piped and stdout.broken):
            keeper.tend()
            if keys.quit(typed(0.0 if view else _POLL_S)) or (view and not view.tick()):
                break


class _CameraKeeper:
    """Saves what is learnt of the camera now and then, since boats are switched off at the battery."""

    def __init__(self, assistant: Assistant, options: Options) -> None:
        self._path = options.save_camera or (options.record and options.record / NAME)
        self._assistant, self._saved_s = assistant, time.monotonic()
        if options.save_camera:
            learnt_file(options.save_camera)

    def tend(self) -> None:
        if time.monotonic() - self._saved_s > _SAVE_CAMERA_S:
            self.save()

    def save(self) -> None:
        self._saved_s, snapshot = time.monotonic(), self._assistant.snapshot
        mounting = snapshot and snapshot.ego.mounting
        if self._path and snapshot and mounting:
            try:
                save_learnt(learnt_file(self._path), self._assistant.camera, snapshot.learnt_camera())
            except (OSError, InputError) as error:
                log.info("The learnt camera was not saved: %s", error)


def _leave_without_display(abandon_window: Callable[[], None], held: ExitStack) -> None:
    log.info("The display has gone")
    abandon_window()
    held.close()


def _open_console(service: Service, options: Options, held: ExitStack) -> Outlet:
    stdout, stderr = Outlet(1, keep=1), Outlet(2, keep=200)
    lines = LogLines(None if os.isatty(1) and os.isatty(2) else stderr)
    log.addHandler(lines)
    log.setLevel(logging.INFO)
    held.callback(log.removeHandler, lines)
    held.callback(stderr.drain)
    held.callback(stdout.drain)
    on_terminal = os.isatty(1)
    service.outputs.append(
        TerminalPanel(stdout, lines, service.states) if on_terminal else JsonLines(stdout, options.expiry_s)
    )
    return stdout


def _open_recorder(service: Service, options: Options, held: ExitStack) -> RecorderOutput | None:
    """The viewer shows a run folder, so with `--view` there is always one."""
    if options.record:
        recording = Recording(options.record, 1e6 * options.record_cap_mb, describe_run(service))
    elif options.view:
        scratch = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="navassist-view-")))
        recording = Recording(scratch, _VIEW_CAP_BYTES, describe_run(service), quiet=True)
    else:
        return None
    service.outputs.append(recorder := RecorderOutput(recording))
    return recorder
