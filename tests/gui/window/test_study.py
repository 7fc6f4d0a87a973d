import shutil

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from gaitviewer.study.labelling import StoredClip

LEFT = Qt.MouseButton.LeftButton


def test_clips_are_pooled_labelled_compared_and_opened_again_as_a_study(user, video, tmp_path):
    (tmp_path / "Ada").mkdir()
    clips = [shutil.copy(video, tmp_path / "Ada" / f"{name}.mp4") for name in ("after", "before")]
    window, tree = user.open(tmp_path / "Ada").window, user.window.clip_list.tree
    strides = len(user.document.walk.measures.counted())
    (other,) = (row for row in map(tree.topLevelItem, range(2)) if not row.childCount())
    QTest.mouseClick(tree.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, tree.visualItemRect(other).center())
    user.settle()
    assert window.measures.scope.currentText() == "Selected clips"
    assert f"Strides counted: {2 * strides} of" in window.measures.notes.text()

    def type_pattern(dialog):
        field = next(box for box in dialog.findChildren(QComboBox) if box.isEditable()).lineEdit()
        QTest.keyClicks(field, "{person}/{condition}")
        QTest.keyClick(field, Qt.Key.Key_Return)

    user.will(type_pattern)
    user.press("Ctrl+Shift+L")
    assert [StoredClip.read(clip).corrections.labels.condition for clip in clips] == ["after", "before"]
    assert tree.topLevelItem(0).text(0) == "Ada"

    QTest.keyClicks(window.measures.height_m, "180")
    QTest.keyClick(window.measures.height_m, Qt.Key.Key_Return)
    user.settle()
    assert [clip.corrections.height_m for clip in user.document.clips] == [1.8, 1.8]

    user.choose("Compare sets of clips…")
    study = window.study.comparison
    assert study.heading.text().startswith("before against after")
    assert [row.change.value for row in study.result.differences] == pytest.approx([0] * len(study.table.rows))
    user.will_type(tmp_path / "report.pdf")
    user.click("Save the report…", study)
    assert "Speed (m/s)" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()

    user.choose("Undo: Set the height")
    assert [StoredClip.read(clip).corrections.height_m for clip in clips] == [None, None]
    user.will_type(tmp_path / "ada.gaitstudy")
    user.choose("Save the open clips as a study…")
    user.choose("Close all clips")
    user.open(tmp_path / "ada.gaitstudy")
    assert [clip.get_label("condition") for clip in user.document.clips] == ["after", "before"]
    assert user.document.clips[1].early_labels.person == "Ada"  # known before its analysis
