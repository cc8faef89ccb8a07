import base64
import csv
import json
import shlex
from html.parser import HTMLParser

import cv2
import numpy as np
import pyproj
import pytest
import shapely

from navassist import Advice
from navassist.report.run_page import MOST_THUMBNAILS
from navassist.voyages.run_folder import RunWriter

HOSTILE = '=1+1</title><script src="//example.org/x.js">alert("運河")</script>'


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed((folder / "report.html").read_text(encoding="utf-8"))
        self.text = "\n".join(text for _, text in self.texts)
        self.links = [value for _, each in self.elements for key, value in each.items() if key in ("src", "href")]

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append((self.lasttag, text))


def test_a_run_s_report_stands_alone_and_has_its_figures(run, cli):
    assert cli("report", run).returncode == 0
    page, errors = Page(run), json.loads((run / "summary.json").read_text())["errors"]
    assert all(link.startswith("data:") for link in page.links)
    for words in (f"{errors['cross_track_m']['rms']:.2f} m", f"{errors['least_clearance_m']:.2f} m", "is black"):
        assert words in page.text
    labels = {each.get("aria-label") for _, each in page.elements}
    assert labels >= {"The track", "Clearance", "Off the lane", "Bearing error"}
    jpegs = [base64.b64decode(link.partition(",")[2]) for link in page.links if "jpeg" in link]
    brightness = [cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).mean() for jpeg in jpegs]
    assert brightness[0] < 20 < 60 < brightness[-1]


def test_names_and_texts_stay_text(run, cli, edit_advice):
    edit_advice(run, lambda row: {"alerts": [{"id": f"@{row['frame']}", "priority": "warning", "text": HOSTILE}]})
    run = run.rename(run.with_name("<img src=x> & co"))
    assert [cli(command, run).returncode for command in ("report", "export")] == [0, 0]
    page = Page(run)
    assert {HOSTILE, run.name} <= {text for _, text in page.texts}
    assert "script" not in dict(page.elements)
    assert all(link.startswith("data:") for link in page.links)
    assert MOST_THUMBNAILS < len(page.links) < 60
    with (run / "advice.csv").open(encoding="utf-8", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["alerts"], row["alert_text"]) == ("'@0", f"'{HOSTILE}")


def test_a_run_that_was_killed_or_lost_its_video_still_has_a_report(filmed, cli):
    run, video = filmed()
    video.unlink()
    (run / "summary.json").unlink()
    assert cli("report", run).returncode == 0
    assert all(words in Page(run).text for words in ("cut short", "has moved", "no positions"))
    assert "No GeoJSON" in cli("export", run).stdout
    assert not (run / "track.geojson").exists()


def test_exports_hold_the_advice_the_track_and_the_banks(simulated, cli, tmp_path):
    assert cli("export", simulated, "--out", tmp_path).returncode == 0
    advice = [json.loads(line) for line in (simulated / "advice.jsonl").read_text().splitlines()]
    with (tmp_path / "advice.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["steer_deg"]) if row["steer_deg"] else None for row in rows] == [a["steer_deg"] for a in advice]
    assert float(rows[9]["vanishing_point_y_px"]) == advice[9]["vanishing_point_px"][1]

    features = json.loads((tmp_path / "track.geojson").read_text())["features"]
    points = {
        each["properties"]["kind"]: shapely.get_coordinates(shapely.geometry.shape(each["geometry"]))
        for each in features
    }
    np.testing.assert_allclose(
        points["track"], [(a["longitude_deg"], a["latitude_deg"]) for a in advice], atol=2e-8, rtol=0
    )
    longitude_deg, latitude_deg = json.loads((simulated / "run.json").read_text())["origin_lonlat"]
    _, north_m = pyproj.Proj(proj="aeqd", lon_0=longitude_deg, lat_0=latitude_deg)(*points["shoreline"].T)
    assert np.median(np.abs(np.abs(north_m) - 6)) < 0.3
    assert cli("export", simulated, "--out", tmp_path).returncode == 2


def test_a_track_is_broken_where_positions_are_lost_and_at_the_date_line(run, cli, edit_advice):
    def moved(row):
        longitude_deg = (row["frame"] - 40.5) * 1e-5 % 360 - 180
        return {"longitude_deg": None if 10 <= row["frame"] < 20 else longitude_deg}

    edit_advice(run, moved)
    cli("export", run)
    track = json.loads((run / "track.geojson").read_text())["features"][0]["geometry"]
    assert [len(line) for line in track["coordinates"]] == [10, 21, 19]


def test_an_evaluation_writes_a_report_whose_commands_repeat_its_runs(canal, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = tmp_path / "it's <b>.yaml"
    scenario.write_text(canal.read_text())
    changes = ("duration_s=1.5", "current_mps=[0, 0.2]", "steer_gain=0.5,1", "limits.cross_track_rms_m=0.1")
    options = [word for change in changes for word in ("--set", change)]
    done = cli("evaluate", scenario, "--out", "all", "--seeds", 2, "--workers", 1, "--models", "exact", *options)
    assert done.returncode == 1
    page = Page(tmp_path / "all")
    assert all(words in page.text for words in ("limits not met", "it's <b>", "sunny", "cloudy", "steer_gain=0.5"))

    runs = [json.loads(line) for line in (tmp_path / "all" / "runs.jsonl").read_text().splitlines()]
    worst = shlex.split(next(text for tag, text in page.texts if tag == "code"))
    assert cli(*worst[1:]).returncode == 0
    repeated = json.loads((tmp_path / worst[-1] / "summary.json").read_text())["errors"]
    assert repeated["cross_track_m"]["rms"] == max(run["cross_track_m"]["rms"] for run in runs)

    written = (tmp_path / "all" / "report.html").read_bytes()
    assert cli("report", "all").returncode == 0
    assert (tmp_path / "all" / "report.html").read_bytes() == written


@pytest.mark.parametrize("command", ["view", "report", "export"])
def test_a_folder_that_is_no_run_is_named(cli, tmp_path, command):
    done = cli(command, tmp_path)
    assert (done.returncode, f"{tmp_path}: not a run folder" in done.stderr) == (2, True)


def test_one_wrong_frame_is_not_the_least_clearance(cli, tmp_path):
    with RunWriter(tmp_path / "run", source="voyage.mp4", settings={}, models={}) as writer:
        for index in range(30):
            writer.write(
                Advice(index / 10, index, "ok", clearance_m=0.11 if index == 9 else 4.25 if index > 20 else 6.0)
            )
    assert cli("report", tmp_path / "run").returncode == 0
    assert "4.25 m" in Page(tmp_path / "run").text and "0.11 m" not in Page(tmp_path / "run").text
