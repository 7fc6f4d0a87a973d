"""What a laboratory files: C3D, the pooled report and the labelled summary."""

from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

from gaitviewer import Corrections, Labels, export_results, write_summary
from tests.gait.walker import CYCLE_S, STRIDE


def test_c3d_is_read_back_with_its_gaps_angles_and_events(analysed, out):
    ezc3d = pytest.importorskip("ezc3d")
    analysis = analysed("Zoë.mp4")
    walk = analysis.walks[0]
    walk.fit.excluded[2] = True
    (path,) = export_results(analysis, ["c3d"], out)
    file = ezc3d.c3d(str(path.rename(out / "walk.c3d")))
    point, event = file["parameters"]["POINT"], file["parameters"]["EVENT"]
    points = dict(zip(point["LABELS"]["value"], file["data"]["points"][:3].transpose(1, 0, 2), strict=True))
    assert (point["RATE"]["value"][0], point["UNITS"]["value"]) == (pytest.approx(30), ["mm"])
    assert np.flatnonzero(np.isnan(points["hip"][0])).tolist() == [2]
    assert points["hip"][0, 60] - points["hip"][0, 30] == pytest.approx(1800 * STRIDE / CYCLE_S, rel=0.01)
    assert points["left_knee"][1, 0] > 0 and points["neck"][2, 0] - points["hip"][2, 0] == pytest.approx(540)
    assert np.nanmax(points["LKneeAngles"][0]) == pytest.approx(65, abs=0.2)
    strikes = [
        e.time_s - walk.times_s[0]
        for e in walk.measures.included_events
        if e.side == "left" and e.event == "heel_strike"
    ]
    read = zip(event["CONTEXTS"]["value"], event["LABELS"]["value"], event["TIMES"]["value"][1], strict=True)
    assert [s for *kind, s in read if kind == ["Left", "Foot Strike"]] == pytest.approx(strikes, abs=1e-4) != []


def test_the_pooled_report_and_the_summary_carry_the_labels(analysed, out, table):
    labels = Labels(person="=Ada", date="2025-03-14", condition="cane", examiner="Bo", notes="Tired today.")
    analysis = replace(analysed(second_from=89), corrections=Corrections(labels=labels))
    (page,) = PdfReader(*export_results(analysis, ["report"], out)).pages
    text = " ".join(page.extract_text().split())
    for expected in ("Person: =Ada Date: 2025-03-14 Condition: cane Examiner: Bo", "Tired today.", "2 passes"):
        assert expected in text
    assert "Ankle dorsiflexion" in text and "within error" in text and "Adults at 0.71 heights/s" in text
    write_summary([analysis], out / "summary.csv")
    assert [table(out / "summary.csv")[1][key] for key in ("person", "date")] == ["'=Ada", "2025-03-14"]
