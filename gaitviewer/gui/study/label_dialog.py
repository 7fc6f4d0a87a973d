"""Asks for the labels of one clip or many, and shows what each would get."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from gaitviewer.errors import GaitviewerError
from gaitviewer.gui.dialogs import build_dialog
from gaitviewer.gui.open_clip import OpenClip, name_clips
from gaitviewer.gui.plots.table import Column, Table
from gaitviewer.gui.widgets import label
from gaitviewer.study.label_text import KEYS
from gaitviewer.study.labelling import plan_changes

_FIELDS = {"person": "Person", "date": "Date", "condition": "Condition", "examiner": "Examiner", "height_m": "Height"}
_HINTS = {"date": "2025-03-14", "height_m": "1.75 m, once for each person", "notes": "Comments for the report"}
_AGE_GROUPS = {"": "By height; adult if unknown", "adult": "Adult", "child": "Child (6 to 17)"}
_PATTERNS = (
    "",
    "{person}/*",
    "{person}/{condition}/*",
    "{person}/{date}/*",
    "{person}/{date}/{condition}",
    "{person}_{condition}",
    "{person}_*_{condition}_*",
)
_VARIOUS = "Various; kept as they are"
_NOTES_PX, _PREVIEW_PX = 54, (560, 170)


class LabelDialog:
    """A field that is left alone changes no clip."""

    def __init__(self, parent: QWidget, clips: Sequence[OpenClip]) -> None:
        self._clips, self._names = clips, name_clips(clips)
        self._shown = {key: self._find_common(key) for key in (*_FIELDS, "age_group", "notes")}
        self.fields = {key: QLineEdit(self._shown[key] or "") for key in _FIELDS}
        self.notes, self.age_group = QPlainTextEdit(self._shown["notes"] or ""), QComboBox()
        self.pattern, self.preview, self.problem = (
            QComboBox(editable=True),
            Table("Labels"),
            label(role="bad", wrap=True),
        )
        self.pattern.addItems(_PATTERNS)
        self.pattern.setCompleter(None)  # type: ignore[arg-type]
        self.pattern.setToolTip("How each path ends. {person}, {date} and {condition} are read, and * is anything.")
        if self._shown["age_group"] is None:
            self.age_group.addItem(_VARIOUS, None)
        for key, text in _AGE_GROUPS.items():
            self.age_group.addItem(text, key)
        self.age_group.setCurrentIndex(max(self.age_group.findData(self._shown["age_group"]), 0))
        self.notes.setFixedHeight(_NOTES_PX)
        self.notes.setTabChangesFocus(True)
        self.preview.setMinimumSize(*_PREVIEW_PX)
        form = QWidget()
        rows = QFormLayout(form)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.addRow("From folder and file names", self.pattern)
        for key, title in _FIELDS.items():
            rows.addRow(title, self.fields[key])
        rows.addRow("Age group", self.age_group)
        rows.addRow("Notes", self.notes)
        title = "Label this clip" if len(clips) == 1 else f"Label {len(clips)} clips"
        parts = [label(title, "title"), form, self.preview, self.problem]
        self.dialog, self.accept = build_dialog(parent, "Labels", parts, "Label")
        for key, field in (self.fields | {"notes": self.notes}).items():
            field.setPlaceholderText(_VARIOUS if self._shown[key] is None else _HINTS.get(key, ""))
            field.textChanged.connect(self._check)
        self.pattern.currentTextChanged.connect(self._check)
        (self.fields["person"] if len(clips) == 1 else self.pattern).setFocus()
        self._check()

    @property
    def typed(self) -> dict[str, str]:
        texts = {key: field.text() for key, field in self.fields.items()}
        texts |= {"notes": self.notes.toPlainText()}
        changed = {key: text for key, text in texts.items() if text != (self._shown[key] or "")}
        age_group = self.age_group.currentData()
        return changed if age_group == self._shown["age_group"] else changed | {"age_group": age_group}

    @property
    def path_pattern(self) -> str | None:
        return self.pattern.currentText().strip() or None

    def _find_common(self, key: str) -> str | None:
        """Return the text that all the clips have, or None if they differ."""
        if key == "height_m":
            heights = {clip.corrections and clip.corrections.height_m for clip in self._clips}
            texts = {f"{height_m:g} m" if height_m else "" for height_m in heights}
        else:
            texts = {clip.get_label(key) for clip in self._clips}
        return texts.pop() if len(texts) == 1 else None

    def _check(self) -> None:
        try:
            changes, problem = plan_changes([clip.path for clip in self._clips], self.path_pattern, self.typed), ""
        except GaitviewerError as error:
            changes, problem = {}, str(error)
        self.problem.setText(problem)
        self.accept.setEnabled(not problem)
        rows = [
            [name, *(str(changes.get(clip.path, {}).get(key, clip.get_label(key)) or "") for key in KEYS)]
            for clip, name in self._names.items()
        ]
        self.preview.set_rows([Column(title.capitalize(), numeric=False) for title in ("clip", *KEYS)], rows)
