import datetime
import shutil
from pathlib import Path

import numpy as np
import pytest

from gaitviewer import Corrections, GaitviewerError, Labels, forget_clip, label_clips, list_clips, save_study
from gaitviewer.study.label_text import parse_date, read_path_labels
from gaitviewer.study.labelling import StoredClip, apply_labels
from gaitviewer.video.writer import write_video

DAY = datetime.date(2025, 3, 14)


@pytest.fixture
def clips(tmp_path):
    paths = [tmp_path / "study" / name for name in ("Ada/after.mp4", "Ada/before.mp4", "Bo/before.mp4")]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_video(path, [np.full((32, 32, 3), 60 * number, np.uint8)] * 3, [0, 0.1, 0.2])
    return paths


@pytest.mark.parametrize("text", ["2025-03-14", " 20250314", "2025_3_14", "14.3.2025", "3/14/2025", "14 March 2025"])
def test_a_date_is_read_as_people_write_it(text):
    assert parse_date(text) == DAY


@pytest.mark.parametrize("text", ["01/02/2025", "14/3/25", "2025-02-30", "soon", "2025"])
def test_a_date_is_never_guessed(text):
    with pytest.raises(GaitviewerError, match=text):
        parse_date(text)


@pytest.mark.parametrize(
    ("path", "pattern", "found"),
    [
        ("x/p01_walking_d3_uncomp.avi", "{person}_*_{condition}_*", {"person": "p01", "condition": "d3"}),
        ("x/A (1)/2025-03-14/a.mp4", "{Person}\\{date}\\*", {"person": "A (1)", "date": "2025-03-14"}),
        ("2025_03_14_no_aid.mp4", "{date}_{condition}.MP4", {"date": "2025_03_14", "condition": "no_aid"}),
    ],
)
def test_labels_come_from_the_end_of_a_path(path, pattern, found):
    assert read_path_labels(Path(path), pattern) == found


def test_labels_are_stored_all_or_not_at_all_and_go_when_the_clip_is_forgotten(clips, tmp_path):
    with pytest.raises(GaitviewerError, match="does not end like"):
        label_clips(clips, "Ada/{condition}")
    assert StoredClip.read(clips[0]).corrections == Corrections()
    label_clips(clips[:1], height_m="170 cm")
    label_clips([tmp_path / "study"], "{person}/{condition}", date="14 March 2025")
    stored = [StoredClip.read(clip).corrections for clip in clips]
    assert stored[2].labels == Labels(person="Bo", condition="before", date=DAY)
    assert [each.height_m for each in stored] == [1.7, 1.7, None]
    forget_clip(clips[2])
    assert StoredClip.read(clips[2]).corrections == Corrections()


def test_a_height_is_its_persons_and_another_days_stays():
    def said(person, height_m, date=None):
        return Corrections(labels=Labels(person=person, date=date), height_m=height_m)

    clips = {"a": said("Ada", 1.2), "b": said("ada", 1.2), "later": said("Ada", 1.3, DAY), "c": said("Bo", 1.8)}
    assert {k: v.height_m for k, v in apply_labels(clips, {"a": {"height_m": 1.25}}).items()} == {"a": 1.25, "b": 1.25}
    assert apply_labels(clips, {"a": {"person": "Bo"}})["a"].height_m == 1.8
    with pytest.raises(GaitviewerError, match="several people"):
        apply_labels(clips, {"a": {"height_m": 1.5}, "c": {"height_m": 1.5}})


def test_a_study_moves_with_its_footage(clips, tmp_path):
    save_study(clips[::-1], tmp_path / "study/s.gaitstudy")
    moved = shutil.move(tmp_path / "study", tmp_path / "moved")
    assert list_clips([moved / "s.gaitstudy", moved]) == [moved / c.parent.name / c.name for c in clips[::-1]]


@pytest.mark.parametrize("content", ["", "[]", '{"format": "gaitviewer-study", "clips": [1]}'])
def test_what_is_no_study_is_named(content, tmp_path):
    (tmp_path / "s.gaitstudy").write_text(content)
    with pytest.raises(GaitviewerError, match=r"s\.gaitstudy"):
        list_clips([tmp_path / "s.gaitstudy"])
