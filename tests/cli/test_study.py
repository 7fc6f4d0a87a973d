import json
import shutil

import pytest


def test_clips_are_labelled_and_compared(run, walk_video, tmp_path):
    (tmp_path / "Ada").mkdir()
    for day in ("2025-01-01", "2025-02-01"):
        shutil.copy(walk_video, tmp_path / "Ada" / f"{day}.mp4")
    assert run("label Ada --from-path {person}/{date} --height 1.5 --save a.gaitstudy").code == 0
    assert run("label Ada/2025-02-01.mp4 --height 1.8").code == 0
    ran = run("compare a.gaitstudy --first date=2025-01-01 --second date=20250201 --json --out a.csv")
    speed = next(row for row in json.loads(ran.out)["rows"] if row["measure"] == "speed_mps")
    assert speed["second_mean"] / speed["first_mean"] == pytest.approx(1.2) and (tmp_path / "a.csv").exists()
    assert "Ada, 2025-01-01 to 2025-02-01" in run("compare Ada --trend person=ada").out
    missing = run("compare Ada --first condition=cane --second person=Ada")
    assert missing.code == 1 and "No clip has the condition cane" in missing.err


@pytest.mark.parametrize(
    "line", ["compare a", "compare a --first x=1 --second x=2", "compare a b --out a.doc", "label a --date 1/2/2025"]
)
def test_a_wrong_call_is_refused_before_any_work(run, line):
    assert run(line).code == 2
