import json

import shapely

from navassist.presentation.logbook import Logbook
from navassist.presentation.placing import as_pairs, best_track, true_world


def test_the_demo_passes_under_a_bridge_and_berths_by_the_real_networks(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("navassist.viewer.display.has_display", lambda: False)
    (tmp_path / "demo-run").mkdir()
    done, run = cli("demo"), tmp_path / "demo-run-2"
    errors = json.loads((run / "summary.json").read_text())["errors"]
    assert (done.returncode, errors["contact"], errors["safety"]["berth"]["berthed"]) == (0, False, True)
    assert errors["cross_track_m"]["rms"] < 0.5
    assert f"{errors['cross_track_m']['rms']:.2f}" in done.stdout
    assert "berthed" in (run / "report.html").read_text(encoding="utf-8")
    with Logbook(run) as log:
        assert log.run.info["models"]
        assert shapely.LineString(as_pairs(best_track(log).places_m)).crosses(dict(true_world(log))["deck"])
