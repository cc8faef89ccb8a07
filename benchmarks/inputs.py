"""Times the readers on usual inputs, and on ones ten times the size.

    navassist demo --out demo-run --no-view
    python benchmarks/inputs.py demo-run scratch [logs] [frames] [bags] [hour]

The files are made in the scratch folder, from the demo's pictures. Each job runs in a process of its own.
"""

import math
import os
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import reduce
from itertools import count, cycle, islice
from operator import xor
from pathlib import Path

import av
import cv2
import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from navassist.common.pictures import list_pictures, read_picture

START_S = 1_715_947_200
CAMERA = ("--hfov", 72, "--camera-height", 1, "--camera-pitch", 9, "--vessel", "otter")


def nmea() -> Iterator[bytes]:
    """Each second a fix, a fast compass, and as many sentences again that are of no use."""
    for second in count():
        time = datetime.fromtimestamp(START_S + second, UTC)
        bodies = [f"GPRMC,{time:%H%M%S},A,5230.0,N,00415.0,E,3.0,0.0,{time:%d%m%y},2.0,E"]
        for body in bodies + ["HCHDG,358.0,,,,", "WIMWV,313.0,T,08.16,N,A"] * 10:
            yield f"${body}*{reduce(xor, body.encode()):02X}\r\n".encode()


def gpx() -> Iterator[bytes]:
    yield b'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>'
    for second in count():
        time = datetime.fromtimestamp(START_S + second, UTC).isoformat()
        yield f'<trkpt lat="{50 + second / 1e6:.7f}" lon="4.1234567"><ele>1</ele><time>{time}</time></trkpt>\n'.encode()


def csv() -> Iterator[bytes]:
    yield b"t_s,latitude_deg,longitude_deg,heading_deg,yaw_rate_dps,pitch_deg,roll_deg,speed_mps,course_deg\n"
    for tick in count():
        yield f"{tick / 10},{50 + tick * 1.35e-6:.7f},4.123456,0.25,{math.sin(tick):.3f},0.52,-1.25,1.5,0.0\n".encode()


def tlog() -> Iterator[bytes]:
    """One packet in five is of use, as in a ground station's log."""
    link = mavlink.MAVLink(None, 1, 1)
    wanted = mavlink.MAVLink_attitude_message(0, 0.1, 0.1, 1, 0.1, 0.1, 0.1).pack(link)
    other = mavlink.MAVLink_raw_imu_message(*[1] * 10).pack(link)
    for tick, packet in enumerate(cycle([wanted, *[other] * 4])):
        yield struct.pack(">Q", START_S * 10**6 + 20_000 * tick) + packet


def dataflash() -> Iterator[bytes]:
    for kind, name in enumerate([b"ATT", b"XKF1", b"RCOU", b"VIBE", b"BARO"]):
        yield struct.pack("<5B4s16s64s", 0xA3, 0x95, 0x80, kind, 35, name, b"Qffffff", b"TimeUS,Roll,Pitch,Yaw,A,B,C")
    for tick in count():
        yield struct.pack("<3BQ6f", 0xA3, 0x95, tick % 5, 20_000 * tick, 1, 2, 3, 4, 5, 6)


def write_log(path: Path, records: Iterator[bytes], size: float) -> Path:
    with path.open("wb") as file:
        while file.tell() < size:
            file.writelines(islice(records, 1000))
    return path


def write_video(path: Path, pictures: list[np.ndarray], size_px: tuple[int, int], fps: int, frames: int) -> Path:
    """The pictures are encoded once, and then repeated."""
    with av.open(str(path), "w") as video:
        stream = video.add_stream("libx264", fps, options={"preset": "superfast", "crf": "26"})
        stream.width, stream.height = size_px
        given = (av.VideoFrame.from_ndarray(cv2.resize(each, size_px), "bgr24") for each in pictures)
        packets = [packet for frame in given for packet in stream.encode(frame)] + stream.encode()
        for start in range(0, frames, len(pictures)):
            for packet in packets:
                again = av.Packet(bytes(packet))
                again.pts, again.dts, again.time_base = packet.pts + start, packet.dts + start, packet.time_base
                again.is_keyframe, again.stream = packet.is_keyframe, stream
                video.mux(again)
    return path


def write_bag(path: Path, pictures: list[np.ndarray], frames: int) -> Path:
    """Raw images at 10 Hz, and an IMU at 200."""
    store = get_typestore(Stores.ROS2_HUMBLE)

    def make(kind: str, *values: object) -> object:
        return store.types[kind.replace("/", "/msg/")](*values)

    level, up = make("geometry_msgs/Quaternion", 0, 0, 0.6, 0.8), make("geometry_msgs/Vector3", 0, 0, 9.8)
    still, unknown = make("geometry_msgs/Vector3", 0, 0, 0.001), np.zeros(9)
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as bag:
        topics = {
            kind: bag.add_connection(f"/{kind}", f"sensor_msgs/msg/{kind}", typestore=store)
            for kind in ("Image", "Imu")
        }
        for tick in range(20 * frames):
            time_ns = START_S * 10**9 + 5 * 10**6 * tick
            header = make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(time_ns, 10**9)), "")
            messages = {"Imu": (level, unknown, still, unknown, up, unknown)}
            if tick % 20 == 0:
                picture = pictures[tick // 20 % len(pictures)]
                messages["Image"] = *picture.shape[:2], "bgr8", 0, picture.strides[0], picture.ravel()
            for kind, values in messages.items():
                message = make(f"sensor_msgs/{kind}", header, *values)
                bag.write(topics[kind], time_ns, store.serialize_cdr(message, topics[kind].msgtype))
    return path


def timed(label: str, *words: object) -> None:
    """Python's CPU time and peak memory, start-up included. Linux only."""
    peak = "import atexit; atexit.register(lambda: print(*(x for x in open('/proc/self/status') if 'VmHWM' in x)))\n"
    before = os.times()
    done = subprocess.run([sys.executable, "-c", peak + str(words[0]), *map(str, words[1:])], capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode())
    cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{label:40}{cpu_s:8.2f} s CPU{int(done.stdout.split()[-2]) / 1000:7.0f} MB", flush=True)


def replay(label: str, source: Path, *options: object) -> None:
    run = source.with_name("run")
    timed(label, "from navassist.cli.main import main; main()", "replay", source, "--out", run, *CAMERA, *options)
    shutil.rmtree(run)


def main(demo: Path, scratch: Path, parts: list[str]) -> None:
    scratch.mkdir(exist_ok=True)
    pictures = [read_picture(path) for path in list_pictures(demo / "frames")[:50]]
    for kind in (nmea, gpx, csv, tlog, dataflash) if "logs" in parts else ():
        for size_mb in (10, 100):
            read = "import sys; from navassist.telemetry.files import read_log; read_log(sys.argv[1])"
            timed(f"{kind.__name__}, {size_mb} MB", read, write_log(scratch / "log", kind(), size_mb * 1e6))
    for size_px in ((640, 360), (1920, 1080), (3840, 2160)) if "frames" in parts else ():
        replay(f"300 frames of {size_px}", write_video(scratch / "a.mp4", pictures, size_px, 30, 300))
    for frames in (200, 2000) if "bags" in parts else ():
        bag = write_bag(scratch / "bag", pictures, frames)
        label = f"a bag of {sum(path.stat().st_size for path in bag.iterdir()) / 1e6:.0f} MB, {frames} frames"
        timed(f"open {label}", "import sys, navassist; navassist.open_voyage(sys.argv[1])", bag)
        replay(f"replay {label}", bag)
        shutil.rmtree(bag)
    for minutes in (6, 60) if "hour" in parts else ():
        video = write_video(scratch / "a.mp4", pictures, (640, 320), 5, 300 * minutes)
        log = write_log(scratch / "log", csv(), 45_000 * minutes)
        replay(f"{minutes} minutes at 5 Hz, with a log", video, "--telemetry", log, "--telemetry-offset", 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or ["logs", "frames", "bags", "hour"])
