import os
import signal

import av
import pytest

from navassist.common.errors import InputError
from navassist.common.outputs import Output
from navassist.common.pictures import read_picture
from navassist.viewer.screen import Screen
from photos import write_photos

MINE = b"the user's own"
SHORT = ("--at", 5.7, "--size", "640x360")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mine(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(MINE)
    return path


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a.mp4", ["view", "run", *SHORT, "--screenshot", "new.png", "--video", "a.mp4"]),
        ("a.png", ["view", "run", *SHORT, "--screenshot", "a.png"]),
        ("run/report.html", ["report", "run"]),
        ("run/advice.csv", ["export", "run"]),
        ("run/track.geojson", ["export", "run"]),
        ("there/track.geojson", ["export", "run", "--out", "there"]),
        ("a.jpg", ["score", "photos", "--device", "cpu", "--sheet", "a.jpg"]),
    ],
)
def test_a_users_file_is_replaced_only_by_force(run, cli, tmp_path, monkeypatch, name, words, linked):
    monkeypatch.chdir(tmp_path)
    write_photos(tmp_path / "photos", count=1)
    path, elsewhere = mine(tmp_path / name), mine(tmp_path / "elsewhere")
    if linked:
        path.unlink()
        path.symlink_to(elsewhere)
    before = files(tmp_path)
    refused = cli(*words)
    assert refused.returncode == 2 and name in refused.stderr and "--force" in refused.stderr
    assert files(tmp_path) == before
    assert cli(*words, "--force").returncode == 0
    assert path.read_bytes() != MINE == elsewhere.read_bytes()
    assert not list(tmp_path.rglob(".*"))


def test_a_report_and_an_export_replace_their_own_unless_a_column_was_added(run, cli):
    assert [cli(name, run).returncode for name in ("report", "export") * 2] == [0] * 4
    edited = (run / "advice.csv").read_bytes().replace(b"\r\n", b",notes\r\n")
    (run / "advice.csv").write_bytes(edited)
    assert (cli("export", run).returncode, (run / "advice.csv").read_bytes()) == (2, edited)


def test_force_never_replaces_an_input(run, cli, tmp_path):
    frame, photos = next(run.glob("frames/*")), write_photos(tmp_path / "photos", count=1)
    (tmp_path / "alias").symlink_to(frame.parent)
    # The run reads this picture through a link.
    linked = run / "frames" / f"000003{frame.suffix}"
    linked.symlink_to(outside := linked.rename(tmp_path / f"outside{frame.suffix}"))
    before = files(tmp_path)
    tries = [("view", run, "--screenshot", path) for path in (frame, tmp_path / "alias" / frame.name, outside)]
    tries += [("score", photos, "--sheet", next(photos.glob(f"{part}/*"))) for part in ("images", "masks")]
    for words in tries:
        refused = cli(*words, "--force")
        assert refused.returncode == 2 and "this command reads it" in refused.stderr
    assert files(tmp_path) == before


@pytest.mark.parametrize("mishap", ["full disk", "interrupt"])
def test_a_video_that_is_not_finished_leaves_the_old_file(run, cli, tmp_path, monkeypatch, mishap):
    def draw(*arguments):
        if mishap == "full disk":
            raise OSError(28, os.strerror(28))
        signal.raise_signal(signal.SIGINT)
        return really_draw(*arguments)

    really_draw, path = Screen.draw, mine(tmp_path / "videos/a.mp4")
    monkeypatch.setattr(Screen, "draw", draw)
    assert cli("view", run, *SHORT, "--video", path, "--force").returncode == (2 if mishap == "full disk" else 130)
    assert files(path.parent) == {path: MINE}
    if mishap == "interrupt":
        assert cli("view", run, *SHORT, "--video", tmp_path / "new.mp4").returncode == 130
        with av.open(str(tmp_path / "new.mp4")) as video:
            assert len(list(video.decode(video=0))) == 1


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    with pytest.raises(InputError, match="already exists"), Output(tmp_path / "a.txt").writing() as draft:
        draft.write_text("ours")
        mine(tmp_path / "a.txt")
    assert files(tmp_path) == {tmp_path / "a.txt": MINE}


def test_a_link_to_nothing_and_a_folder_are_in_the_way(run, cli, tmp_path):
    (tmp_path / "a.png").symlink_to(tmp_path / "absent.png")
    (tmp_path / "folder.png").mkdir()
    assert "already exists" in cli("view", run, "--screenshot", tmp_path / "a.png").stderr
    assert "already exists" in cli("replay", run, "--out", tmp_path / "a.png").stderr
    assert "not a file" in cli("view", run, "--screenshot", tmp_path / "folder.png", "--force").stderr
    assert not (tmp_path / "absent.png").exists()


def test_the_cached_sheet_is_replaced_but_never_written_through(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "navassist").mkdir()
    (sheet := tmp_path / "navassist/worst.jpg").symlink_to(kept := mine(tmp_path / "kept.jpg"))
    assert cli("score", write_photos(tmp_path / "photos", count=1), "--device", "cpu").returncode == 0
    assert read_picture(sheet).size and kept.read_bytes() == MINE


@pytest.mark.parametrize(
    ("words", "held"),
    [
        (["replay", "run"], ["run.json"]),
        (["calibrate", "run"], ["check.png"]),
        (["detect", "photos/images"], ["detections.jsonl"]),
        (["similar", "photos", "photos"], ["notes.txt"]),
        (["demo", "--no-view"], ["report.html"]),
        (["simulate", "straight"], ["truth.csv"]),
        (["serve", "straight"], ["onboard.yaml"]),
        (["render"], ["vanishing_points.csv"]),
        (["evaluate", "straight"], ["results.json"]),
        (["evaluate", "straight"], ["runs.jsonl"]),
        (["finetune", "photos"], ["unfinished/novel.txt"]),
        (["finetune", "photos"], ["unfinished/rehearsal/a", "report.json"]),
        (["finetune", "photos"], ["unfinished/rehearsal/a", "fast.onnx"]),
    ],
)
def test_a_folder_of_the_users_is_left_as_it_was(run, cli, tmp_path, monkeypatch, words, held):
    monkeypatch.chdir(tmp_path)
    write_photos(tmp_path / "photos", count=2)
    before = {mine(tmp_path / "out" / name): MINE for name in held}
    refused = cli(*words, "--out", "out")
    assert refused.returncode == 2 and "already exists" in refused.stderr
    assert files(tmp_path / "out") == before


@pytest.mark.parametrize("name", ["results.json", "report.html"])
def test_an_evaluation_does_not_resume_over_a_users_file(cli, tmp_path, name):
    (tmp_path / "runs.jsonl").touch()
    path = mine(tmp_path / name)
    refused = cli("evaluate", "straight", "--seeds", 1, "--out", tmp_path)
    assert (refused.returncode, name in refused.stderr, path.read_bytes()) == (2, True, MINE)
