import csv
import json
import os
from dataclasses import replace

import numpy as np
import pytest

from gaitviewer import __version__, export_results, write_summary
from gaitviewer.corrections.entries import Corrections, EventEdit, Exclusion
from gaitviewer.errors import GaitviewerError
from gaitviewer.export.files import format_cell
from tests.gait.walker import CYCLE_S, HIP_HEIGHT, LANDING, LEAN_DEG, STRIDE, time_at


def test_frames_have_the_promised_columns(analysed, out, table):
    rows = table(*export_results(analysed(second_from=90), ["csv"], out))
    legs = "knee_x knee_y ankle_x ankle_y thigh_deg shank_deg hip_deg knee_deg".split()  # noqa: SIM905
    promised = {"walk", "frame", "time_s", "hip_x", "hip_y", "neck_x", "neck_y", "trunk_deg", "confidence"}
    assert promised | {f"{side}_{column}" for side in ("left", "right") for column in legs} <= set(rows[0])
    assert [(int(row["walk"]), int(row["frame"])) for row in rows] == [
        (int(n >= 90), n) for n in range(10, 100) if n != 89
    ]
    row = {key: float(value) for key, value in rows[20].items()}
    assert (row["time_s"], row["hip_y"], row["neck_y"], row["trunk_deg"]) == (1, 150, 90, LEAN_DEG)
    assert row["right_hip_deg"] == pytest.approx(row["right_thigh_deg"] + LEAN_DEG)
    assert row["left_knee_deg"] == pytest.approx(row["left_thigh_deg"] - row["left_shank_deg"], abs=0.001)


@pytest.mark.parametrize(("key", "column"), [("csv", "hip_x"), ("signals", "ankle_elevation"), ("sopf", "sopf_1")])
def test_an_excluded_frame_is_empty_and_not_zero(analysed, out, table, key, column):
    analysis = analysed()
    analysis.walks[0].fit.excluded[5] = True
    rows = table(*export_results(analysis, [key], out))
    assert [row["frame"] for row in rows if row[column] == ""] == ["15"]
    assert [row["frame"] for row in rows if row["excluded"] == "1"] == ["15"]


def test_other_programs_get_no_pose_for_an_excluded_frame(analysed, out):
    analysis = analysed()
    analysis.walks[0].fit.excluded[5] = True
    dlc, trc, mot = (path.read_text().splitlines() for path in export_results(analysis, ["dlc", "trc", "mot"], out))
    assert dlc[3 + 15].rstrip(",") == "15"
    assert trc[6 + 5].split() == ["16", "0.5"]
    assert [line.split()[0] for line in mot[7 + 4 : 7 + 6]] == ["0.4667", "0.5333"]


def test_an_event_added_by_hand_is_marked(analysed, out, table):
    analysis, edit = analysed(), EventEdit(frame=40, at=(0, 0), action="add", side="left", event="toe_off", moment=40.5)
    walk = replace(analysis.walks[0], corrections=Corrections(events=[edit]))
    rows = table(*export_results(replace(analysis, walks=(walk,)), ["events"], out))
    assert [row["frame"] for row in rows if row["by_hand"] == "1"] == ["40.5"]


def test_events_in_excluded_frames_are_not_exported(analysed, out, table):
    whole, analysis = analysed(), analysed()
    analysis.walks[0].fit.excluded[:40] = True
    later_s = [event.time_s for event in whole.walks[0].measures.events if event.moment > 49.5]
    assert 0 < len(later_s) < len(whole.walks[0].measures.events)
    record, events = export_results(analysis, ["json", "events"], out)
    for exported in (json.loads(record.read_text())["walks"][0]["events"], table(events)):
        assert [float(event["time_s"]) for event in exported] == pytest.approx(later_s, abs=1e-4)


def test_strides_events_and_cycles(analysed, out, table):
    strides, events, cycles = map(table, export_results(analysed(height_m=None), ["strides", "events", "cycles"], out))
    assert [row["side"] for row in strides] == ["left", "right", "left"]
    assert float(strides[0]["stride_length_heights"]) == pytest.approx(STRIDE, abs=0.005)
    assert strides[0]["stride_length_m"] == strides[0]["flight_time_s"] == ""
    strike = next(row for row in events if (row["side"], row["event"]) == ("left", "heel_strike"))
    assert float(strike["time_s"]) == pytest.approx(time_at(1 - LANDING), abs=0.007)
    assert float(strike["frame"]) == pytest.approx(30 * float(strike["time_s"]), abs=0.01)
    assert float(strides[0]["end_s"]) - float(strides[0]["start_s"]) == pytest.approx(CYCLE_S, abs=0.01)
    assert len(cycles) == 3 * 101
    assert max(float(row["knee_deg"]) for row in cycles) == pytest.approx(65, abs=0.2)
    assert float(cycles[0]["hip_deg"]) == pytest.approx(25 + LEAN_DEG, abs=0.2)


@pytest.mark.parametrize("height_m", [1.8, None])
def test_the_record(analysed, out, height_m):
    corrections = Corrections(fps=30, exclusions=[Exclusion(frame=0, at=(0, 0), last_frame=1)])
    (path,) = export_results(replace(analysed(height_m=height_m), corrections=corrections), ["json"], out)
    record = json.loads(path.read_text(encoding="utf-8"))
    assert (record["version"], record["frames"], record["corrections"]) == (__version__, 100, 1)
    assert (record["settings"]["height_m"], record["settings"]["fps"]) == (height_m, 30)
    (walk,) = record["walks"]
    assert [walk[key] for key in ("first_frame", "last_frame", "direction", "gait")] == [10, 88, "right", "walk"]
    assert walk["cadence_spm"] == pytest.approx(120 / CYCLE_S, rel=0.005)
    in_metres = pytest.approx([1.8 * STRIDE / CYCLE_S, 1.8 * STRIDE], rel=0.005) if height_m else [None, None]
    assert [walk["speed_mps"], walk["stride_length_m"]] == in_metres
    knee_deg = walk["measures"]["knee_max_deg"]
    assert (knee_deg["left"]["mean"], knee_deg["right"]["mean"]) == pytest.approx((65, 45), abs=0.2)
    assert set(walk["events"][0]) == {"time_s", "side", "event"}


def test_a_summary_has_a_row_for_each_walk_and_keeps_names_text(analysed, out, table):
    odd = "a,b" if os.name == "nt" else 'a,"b"'
    write_summary([analysed("=1+1.mp4", second_from=90), analysed(f"{odd}.mp4")], out / "all.csv")
    rows = table(out / "all.csv")
    assert [(row["name"], row["walk"]) for row in rows] == [("'=1+1", "0"), ("'=1+1", "1"), (odd, "0")]
    assert float(rows[0]["knee_max_deg_left"]) == pytest.approx(65, abs=0.2)
    assert float(rows[0]["knee_max_deg_sd"]) == pytest.approx(np.std([65, 45, 65], ddof=1), abs=0.2)
    assert rows[1]["cadence_spm"] == ""


def test_cells():
    values = [-1.5, np.float32(0.25), -1e-9, float("nan"), np.float32("nan"), None, "-1", "@x", "x=1"]
    assert [format_cell(value) for value in values] == ["-1.5", "0.25", "0", "", "", "", "'-1", "'@x", "x=1"]


@pytest.mark.parametrize(("second_from", "people"), [(90, 1), (50, 2)])
def test_deeplabcut_has_a_row_for_every_frame(analysed, out, second_from, people):
    (path,) = export_results(analysed(second_from=second_from), ["dlc"], out)
    assert path.read_bytes().startswith(b"scorer,")
    _, parts, coords, *rows = csv.reader(path.read_text().splitlines())
    assert (parts[:4], coords[:4]) == (["bodyparts", *["hip"] * 3], ["coords", "x", "y", "likelihood"])
    assert len(set(parts[1:])) == 13 * people
    assert [row[0] for row in rows] == list(map(str, range(100)))
    assert (set(rows[9][1:]), rows[10][2:4]) == ({""}, ["150", "0.9"])


def test_trc_is_in_metres_with_y_up_and_x_forwards(analysed, out):
    (path,) = export_results(analysed(), ["trc"], out)
    lines = [line.split("\t") for line in path.read_text().splitlines()]
    header, values = dict(zip(lines[1], lines[2], strict=True)), np.array([line[:-1] for line in lines[6:]], float)
    assert (header["Units"], header["DataRate"], header["NumFrames"]) == ("m", "30", "79")
    hip, ankle = (values[:, lines[3].index(marker) :][:, :3] for marker in ("hip", "right_ankle"))
    assert hip[-1] == pytest.approx([1.8 * STRIDE * 2.6 / CYCLE_S, 1.8 * HIP_HEIGHT, 0], abs=0.002)
    assert ankle[:, 2].min() > 0


@pytest.mark.parametrize("height_m", [1.8, None])
def test_mot_follows_the_models_signs(analysed, out, height_m):
    (path,) = export_results(analysed(height_m=height_m), ["mot"], out)
    header, body = path.read_text().split("endheader\n")
    values = np.genfromtxt(body.splitlines(), names=True)
    assert {"inDegrees=yes", "nRows=79", f"nColumns={len(values.dtype)}"} <= set(header.split())
    assert set(values["pelvis_tilt"]) == {-LEAN_DEG}
    assert (values["knee_angle_l"].min(), values["knee_angle_r"].min()) == pytest.approx((-65, -45), abs=0.2)
    assert values["hip_flexion_r"].max() == pytest.approx(25 + LEAN_DEG, abs=0.2)
    assert ("pelvis_tx" in values.dtype.names) == bool(height_m)


def test_trc_without_a_scale_is_refused_and_the_rest_is_written(analysed, out):
    with pytest.raises(GaitviewerError, match=r"green\.mp4.*height"):
        export_results(analysed(height_m=None), ["trc", "csv"], out)
    assert [path.name for path in out.iterdir()] == ["green.csv"]
