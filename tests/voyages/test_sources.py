from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from navassist import InputError, open_voyage
from navassist.common.pictures import write_picture
from navassist.voyages.camera_choice import USVINLAND


def shade(value):
    return np.full((32, 64, 3), value, np.uint8)


def write_frames(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for index, name in enumerate(names):
        write_picture(folder / name, shade(10 * index))
    return folder


def write_video(path, times_ms, codec="mpeg4", pixels="yuv420p", rotation=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=100, width=64, height=32, pix_fmt=pixels)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, time_ms in enumerate(times_ms):
            picture = shade(5 * index)
            picture[:8, :8] = 255
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def times(voyage):
    return [moment.frame.t_s for moment in voyage]


@pytest.mark.parametrize(("name", "codec", "pixels"), [("a:b.mkv", "libx264", "yuv420p"), ("a.gif", "gif", "rgb8")])
def test_a_video_is_timed_by_its_frames_not_its_header(tmp_path, name, codec, pixels):
    voyage = open_voyage(write_video(tmp_path / name, [0, 100, 350, 400], codec, pixels), fps=7)
    assert times(voyage) == pytest.approx([0, 0.1, 0.35, 0.4])
    assert "--fps was not used" in voyage.notes[0]


def test_a_bare_stream_takes_its_rate_from_fps(tmp_path):
    assert times(open_voyage(write_video(tmp_path / "a.h264", [0, 10, 20], "libx264"), fps=2)) == [0, 0.5, 1]


def test_a_phone_video_is_turned_upright(tmp_path):
    image = next(iter(open_voyage(write_video(tmp_path / "a.mp4", [0, 100], rotation=-90)))).frame.image
    assert image.shape == (64, 32, 3)
    assert image[2, -3, 0] > 200


def test_one_damaged_frame_of_a_video_keeps_its_place(tmp_path):
    path = write_video(tmp_path / "a.mov", range(0, 500, 100), "mjpeg", "yuvj420p")
    with av.open(str(path)) as container:
        packet = list(container.demux())[2]
    with path.open("r+b") as file:
        file.seek(packet.pos)
        file.write(bytes(packet.size))
    voyage = open_voyage(path)
    assert [moment.frame.image is None for moment in voyage] == [False, False, True, False, False]
    assert times(voyage) == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


def test_a_video_cut_short_says_so(tmp_path):
    path = write_video(tmp_path / "a.mkv", range(0, 20000, 500), "mjpeg", "yuvj420p")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"a\.mkv: cut short"):
        times(open_voyage(path))


def test_a_gif_cut_short_says_so_after_its_whole_frames(tmp_path):
    path = write_video(tmp_path / "a.gif", range(0, 500, 100), "gif", "rgb8")
    path.write_bytes(path.read_bytes()[:-9])
    moments = iter(open_voyage(path))
    assert [next(moments).frame.t_s for _ in range(4)] == pytest.approx([0, 0.1, 0.2, 0.3])
    with pytest.raises(InputError, match=r"a\.gif: cut short"):
        next(moments)


def test_an_avi_whose_frames_are_stored_out_of_order_runs_at_its_own_rate(tmp_path):
    path = write_video(tmp_path / "a.avi", range(0, 100, 10), "libx264")
    assert times(open_voyage(path)) == pytest.approx(np.arange(10) / 100)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("grey.PNG", lambda grey: grey),
        ("12 bits.png", lambda grey: grey * np.uint16(16)),
        ("16 bits.TIF", lambda grey: np.dstack([grey * np.uint16(257)] * 3)),
        ("float.tiff", lambda grey: grey / np.float32(255)),
        ("båt 船.png", lambda grey: np.dstack([grey, grey, grey, grey // 2])),
    ],
)
def test_grey_deep_and_rgba_frames_are_the_same_picture(tmp_path, name, stored):
    grey = np.arange(256, dtype=np.uint8).reshape(16, 16)
    write_picture(tmp_path / name, stored(grey))
    (tmp_path / "Thumbs.db").write_bytes(b"\xd0\xcf")
    [moment] = open_voyage(tmp_path)
    assert cv2.absdiff(moment.frame.image, np.dstack([grey] * 3)).max() <= 1


def test_a_picture_past_the_limit_is_refused_by_its_header(tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5 9000 8000 255 ")
    assert "9000x8000 is over the limit" in next(iter(open_voyage(tmp_path))).problem


def test_a_folder_is_in_natural_order_at_a_stated_rate(tmp_path):
    write_frames(tmp_path, ["f1.png", "f2.JPG", "f10.png"])
    (tmp_path / "._f1.png").write_text("x")
    voyage = open_voyage(tmp_path)
    assert [(moment.frame.name, moment.frame.t_s) for moment in voyage] == [("f1", 0), ("f2", 0.1), ("f10", 0.2)]
    assert "10 a second assumed" in voyage.notes[0]
    assert times(open_voyage(tmp_path, fps=4)) == [0, 0.25, 0.5]


def test_usvinland_stills_are_timed_by_their_numbers_with_recordings_kept_apart(tmp_path):
    voyage = open_voyage(
        write_frames(tmp_path, ["H05_1_0000000550.jpg", "H05_1_0000000600.jpg", "N02_4_0000000001.jpg"])
    )
    assert times(voyage) == [0, 2.5, 122.5]
    assert voyage.camera == USVINLAND
    assert open_voyage(write_frames(tmp_path, ["X31_1_0000000001.jpg"])).camera is None


def test_the_offset_counts_from_the_start_of_the_log(tmp_path):
    frames, log = write_frames(tmp_path / "frames", ["0.png", "1.png"]), tmp_path / "log.csv"
    log.write_text("t_s,heading_deg\n1700000000,0\n1700000004,40\n")
    voyage = open_voyage(frames, fps=1, telemetry=log, telemetry_offset_s=2)
    assert [moment.telemetry.heading_deg for moment in voyage] == [20, 30]
    with pytest.raises(InputError, match=r"log\.csv.*--telemetry-offset"):
        open_voyage(frames, telemetry=log)


SEQUENCE = "N02_4_Sequence_155_370"


def write_sequence(image, ins, frames="PIC_Left_Rectified", column=9, turn_deg=90):
    """A boat that turns to starboard at 6 degrees a second from north, at 1.5 m/s."""
    write_frames(image / frames, [f"{index:010d}.jpg" for index in range(4)])
    np.savetxt(image / "Stereo_Timestamp.txt", [5, 5.05, 5.11, 5.15])
    ins.mkdir(exist_ok=True)
    gps, imu, radius_m = np.zeros((100, 11)), np.zeros((1000, 11)), 1.5 / np.radians(6)
    gps[:, 0], imu[:, 0], imu[:, 6] = np.arange(100) / 5, np.arange(1000) / 50, -6
    angle = np.radians(6 * gps[:, 0])
    gps[:, 1], gps[:, 2] = radius_m * (1 - np.cos(angle)), radius_m * np.sin(angle)
    gps[:, column] = (6 * gps[:, 0] + 4 + turn_deg) % 360
    np.savetxt(ins / "GPSBase.csv", gps, delimiter=",")
    np.savetxt(ins / "IMU.csv", imu, delimiter=",")


@pytest.mark.parametrize(
    ("image", "ins", "source"),
    [
        ("{}/Image", "{}/INS", "{}"),
        ("{}/Image", "{}/INS", "{}/Image/PIC_Left_Rectified"),
        ("{}-Image", "{}-INS", "{}-Image"),
        ("{}-Image", "{}-INS", "."),
        ("{}-Image/Image", "{}-INS", "{}-Image"),
        ("{}", "{}", "{}"),
    ],
)
def test_a_usvinland_sequence_in_each_layout(tmp_path, image, ins, source):
    image, ins, source = (tmp_path / name.format(SEQUENCE) for name in (image, ins, source))
    write_sequence(image, ins)
    voyage = open_voyage(source)
    first = next(iter(voyage)).telemetry
    assert times(voyage) == pytest.approx([0, 0.05, 0.11, 0.15])
    assert (first.heading_deg, first.course_deg, first.yaw_rate_dps, first.speed_mps) == pytest.approx(
        (34, 30, 6, 1.5), abs=0.01
    )
    assert voyage.camera == USVINLAND


@pytest.mark.parametrize(("column", "turn_deg", "heading_deg"), [(10, 0, 34), (10, -90, 34), (9, 40, 30)])
def test_a_heading_is_used_only_where_it_agrees_with_the_course(tmp_path, column, turn_deg, heading_deg):
    write_sequence(tmp_path, tmp_path, column=column, turn_deg=turn_deg)
    voyage = open_voyage(tmp_path)
    assert next(iter(voyage)).telemetry.heading_deg == pytest.approx(heading_deg, abs=0.01)
    assert any("course stands in" in note for note in voyage.notes) == (heading_deg == 30)


@pytest.mark.parametrize(("name", "frames"), [("X31_1_Sequence_0_9", "PIC_Left_Rectified"), (SEQUENCE, "PIC_Left")])
def test_the_built_in_camera_is_not_assumed_for_other_frames(tmp_path, name, frames):
    write_sequence(tmp_path / name, tmp_path / name, frames)
    assert open_voyage(tmp_path / name).camera is None


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("Stereo_Timestamp.txt", "0\n1\n", "2 times for the 4 pictures"),
        ("Stereo_Timestamp.txt", "0\n2\n1\n3\n", "row 3"),
        ("IMU.csv", "0,1,x\n", "damaged"),
        ("GPSBase.csv", "", "empty"),
    ],
)
def test_a_damaged_sequence_names_the_file(tmp_path, name, text, cause):
    write_sequence(tmp_path, tmp_path)
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        open_voyage(tmp_path)


def test_a_deleted_frame_does_not_shift_the_times(tmp_path):
    write_sequence(tmp_path, tmp_path)
    (tmp_path / "PIC_Left_Rectified/0000000001.jpg").unlink()
    assert times(open_voyage(tmp_path)) == pytest.approx([0, 0.11, 0.15])


def test_two_sequences_are_not_mixed(tmp_path):
    for name in "ab":
        write_sequence(tmp_path / name, tmp_path / name)
    with pytest.raises(InputError, match="more than one sequence"):
        open_voyage(tmp_path)


def test_the_real_video_whose_header_claims_1000_frames_a_second(real_data):
    times_s = times(open_voyage(real_data / "voyages/wooded-shore.mp4"))
    assert (len(times_s), times_s[-1]) == pytest.approx((363, 60.333))
