import math
from contextlib import closing

import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from navassist import InputError, open_voyage
from navassist.voyages.bag import BagPictures
from navassist.voyages.bag_images import picture_of

NOON_S = 1715947200
COLOUR = (40, 120, 200)
MATRIX = [50.0, 0, 15.5, 0, 51, 7.5, 0, 0, 1]


class Recording:
    """Messages for a bag of ROS 1 (`.bag`) or ROS 2."""

    def __init__(self, path):
        self.path, self.is_old, self.messages = path, path.suffix == ".bag", []
        self.store = get_typestore(Stores.ROS1_NOETIC if self.is_old else Stores.ROS2_HUMBLE)

    def make(self, kind, *values):
        return self.store.types[kind.replace("/", "/msg/")](*values)

    def add(self, topic, kind, t_s, *values, epoch_s=NOON_S):
        stamp = self.make("builtin_interfaces/Time", *divmod(round(1000 * (epoch_s + t_s)) * 10**6, 10**9))
        header = self.make("std_msgs/Header", *[0] * self.is_old, stamp, "")
        self.messages.append(
            (NOON_S * 10**9 + round(1e9 * t_s) + 10**7, topic, self.make(f"sensor_msgs/{kind}", header, *values))
        )

    def images(self, topic="/cam/image_raw", times_s=(1, 1.1, 1.35), **clock):
        for index, t_s in enumerate(times_s):
            picture = np.full((16, 32, 3), (index, 120, 200), np.uint8)
            if topic.endswith("compressed"):
                self.add(topic, "CompressedImage", t_s, "png", cv2.imencode(".png", picture)[1].ravel(), **clock)
            else:
                self.add(topic, "Image", t_s, 16, 32, "rgb8", 0, 96, picture[..., ::-1].ravel(), **clock)
        return self

    def lens(self, topic="/cam/camera_info", matrix=MATRIX):
        whole = self.make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        rectified = np.array([44.0, 0, 16, 0, 0, 44, 8, 0, 0, 0, 1, 0])
        terms = np.array([-0.1, 0, 0, 0, 0])
        self.add(
            topic,
            "CameraInfo",
            0,
            16,
            32,
            "plumb_bob",
            terms,
            np.array(matrix, float),
            np.zeros(9),
            rectified,
            0,
            0,
            whole,
        )
        return self

    def sensors(self, yaw_deg=60, up=(0, 0, 9.8), **clock):
        """Bow up 3 degrees, starboard down 2, making for 030 at 2 m/s, and turning to starboard at 5 a second."""
        turned, unknown = Rotation.from_euler("ZYX", [yaw_deg, -3, 2], degrees=True), np.zeros(9)
        turn = self.make("geometry_msgs/Vector3", *(math.radians(-5) / 9.8 * np.array(up)))
        orientation, force = (
            self.make("geometry_msgs/Quaternion", *turned.as_quat()),
            self.make("geometry_msgs/Vector3", *up),
        )
        for t_s in np.arange(0, 4, 0.25):
            self.add("/imu", "Imu", t_s, orientation, unknown, turn, unknown, force, unknown, **clock)
            status = self.make("sensor_msgs/NavSatStatus", -1 if t_s == 1 else 0, 1)
            place = (9, 9) if t_s == 1 else (60 + math.sqrt(3) * t_s / 111_195, 2 * t_s / 111_195)
            self.add("/fix", "NavSatFix", t_s, status, *place, 0, unknown, 0, **clock)
        return self

    def write(self):
        plugin = rosbag2.StoragePlugin.SQLITE3 if self.path.name == "sqlite" else rosbag2.StoragePlugin.MCAP
        writer = (
            rosbag1.Writer(self.path) if self.is_old else rosbag2.Writer(self.path, version=9, storage_plugin=plugin)
        )
        pack, topics = self.store.serialize_ros1 if self.is_old else self.store.serialize_cdr, {}
        with writer:
            for received_ns, topic, message in sorted(self.messages, key=lambda entry: entry[0]):
                if topic not in topics:
                    topics[topic] = writer.add_connection(topic, message.__msgtype__, typestore=self.store)
                writer.write(topics[topic], received_ns, pack(message, message.__msgtype__))
        return self.path


@pytest.fixture
def bag(tmp_path):
    return Recording(tmp_path / "a.bag")


def first(path, **options):
    return next(iter(open_voyage(path, **options))).telemetry


@pytest.mark.parametrize(
    ("name", "source", "topic"),
    [
        ("a.bag", "a.bag", "/cam/image_raw"),
        ("mcap", "mcap", "/cam/image_raw/compressed"),
        ("mcap", "mcap/mcap.mcap", "/cam/image_raw"),
        ("sqlite", "sqlite", "/cam/image_raw"),
    ],
)
def test_a_bag_brings_its_frames_lens_and_telemetry(tmp_path, name, source, topic):
    Recording(tmp_path / name).images(topic).lens().sensors().write()
    voyage = open_voyage(tmp_path / source)
    moments = list(voyage)
    assert [moment.frame.t_s for moment in moments] == pytest.approx([0, 0.1, 0.35])
    assert moments[2].frame.image[0, 0].tolist() == [2, 120, 200]
    assert (voyage.camera.fy, voyage.camera.distortion[0], voyage.start_utc_s) == (51, -0.1, NOON_S + 1)
    now = moments[0].telemetry
    assert (now.heading_deg, now.pitch_deg, now.roll_deg, now.yaw_rate_dps) == pytest.approx((30, 3, 2, 5), abs=0.01)
    assert now.longitude_deg == pytest.approx(2 / 111_195)


def test_a_yaw_that_the_track_does_not_bear_out_needs_the_variation(bag):
    path = bag.images().sensors(yaw_deg=70).write()
    assert (first(path).heading_deg, first(path, variation_deg=10).heading_deg) == (None, pytest.approx(30))
    assert "--variation" in open_voyage(path).notes[-1]


def test_an_imu_on_its_side_gives_only_the_yaw_rate(bag):
    now = first(bag.images().sensors(up=(0, -9.8, 0)).write())
    assert (now.yaw_rate_dps, now.roll_deg, now.heading_deg) == (pytest.approx(5), None, None)


@pytest.mark.parametrize(("camera_s", "sensors_s"), [(360, NOON_S), (NOON_S, 77)])
def test_sensors_on_another_clock_are_placed_by_when_they_were_received(bag, camera_s, sensors_s):
    path = bag.images(epoch_s=camera_s).sensors(epoch_s=sensors_s).write()
    assert first(path).longitude_deg == pytest.approx(2 / 111_195)


def test_one_of_several_cameras_must_be_chosen_and_takes_its_own_lens(bag):
    bag.images("/left/image_rect").images("/right/image_raw").images("/right/image_raw/compressed").images(
        "/depth/image"
    )
    path = bag.lens("/left/camera_info").lens("/right/camera_info", np.zeros(9)).write()
    with pytest.raises(InputError, match=r"a\.bag: choose.*--topic.*/left/image_rect \(3 frames\), /right/image_raw"):
        open_voyage(path)
    left, right = open_voyage(path, topic="left/image_rect"), open_voyage(path, topic="/right/image_raw")
    assert (left.camera.fx, left.camera.distortion, right.camera) == (44, (), None)
    assert "never calibrated" in right.notes[-1]


def test_any_frame_is_found_by_its_index(bag):
    path = bag.images(times_s=[1, 2, 2, 2, 3, 4]).write()
    with closing(BagPictures(path, [path], None)) as pictures:
        assert [pictures.picture(index)[0, 0, 0] for index in (3, 2, 5, 0, 4, 4)] == [3, 2, 5, 0, 4, 4]
        assert pictures.picture(6) is None


def test_a_damaged_frame_keeps_its_place_and_a_cut_bag_names_the_repair(bag):
    bag.images().add("/cam/image_raw", "Image", 1.2, 16, 32, "rgb8", 0, 96, np.zeros(9, np.uint8))
    path = bag.write()
    assert [moment.problem is None for moment in open_voyage(path)] == [True, True, False, True]
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(InputError, match=r"a\.bag: cannot be read.*rosbag reindex"):
        open_voyage(path)


@pytest.mark.parametrize(
    ("encoding", "cell", "kind", "expected"),
    [
        ("bgra8", [[[*COLOUR, 0]]], "u1", COLOUR),
        ("8UC3", [[COLOUR]], "u1", COLOUR),
        ("rgb16", [[[257 * value for value in COLOUR[::-1]]]], ">u2", COLOUR),
        ("mono16", [[[3212]]], "<u2", (200,) * 3),
        ("bayer_rggb8", [[[200], [120]], [[120], [40]]], "u1", COLOUR),
        ("bayer_gbrg8", [[[120], [40]], [[200], [120]]], "u1", COLOUR),
        ("yuv422", [[[128, 235]]], "u1", (255,) * 3),
        ("yuv422_yuy2", [[[16, 128]]], "u1", (0,) * 3),
    ],
)
def test_each_encoding_with_padded_rows_becomes_bgr(bag, encoding, cell, kind, expected):
    rows = np.tile(np.array(cell), (8, 8, 1))[:8, :8].astype(kind).reshape(8, -1).view(np.uint8)
    padded = np.pad(rows, ((0, 0), (0, 3)))
    message = bag.make("sensor_msgs/Image", None, 8, 8, encoding, kind[0] == ">", padded.shape[1], padded.ravel())
    assert picture_of(message, "frame")[4, 4] == pytest.approx(expected, abs=1)


def test_the_real_bag_gives_its_colour_camera_and_not_the_depth_map(real_data):
    voyage = open_voyage(real_data / "voyages/indoor-one-frame.bag")
    assert [moment.frame.image[0, 0].tolist() for moment in voyage] == [[115, 150, 172]]
    assert (voyage.camera.fx, voyage.camera.cy) == pytest.approx((613.2037, 239.183))
