"""The strips above the video that say what has gone wrong, or what would help."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from gaitviewer.gui.dialogs import show_message
from gaitviewer.gui.document import Document
from gaitviewer.gui.jobs import get_relay
from gaitviewer.gui.network import NetworkInstaller
from gaitviewer.gui.open_clip import OpenClip
from gaitviewer.gui.widgets import JobBar, button, icon_button, label

_LONGEST, _LONGEST_IN_BOX = 320, 1280  # letters; the rest is behind "Details"
_OFFERED = "window/network_declined"

Choices = Mapping[str, Callable[[], object]]


class Notice(QFrame):
    def __init__(self, role: str, dismiss: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.text, self.buttons = "", list[QPushButton]()
        self._label = label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setMinimumWidth(120)
        self.setProperty("role", role)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(12, 4, 4, 4)
        self._row.setSpacing(2)
        self._row.addWidget(self._label, 1)
        if dismiss:
            self._row.addWidget(icon_button("close", "Dismiss", dismiss))
        self.hide()

    def say(self, text: str, choices: Choices | None = None) -> None:
        """Show this text with a link for each choice, or hide the strip if there is no text."""
        self.text, choices = text, dict(choices or {}) if text else {}
        shown = text.replace("\n", " ")
        if len(shown) > _LONGEST:
            shown, choices = shown[:_LONGEST] + "…", {"Details": self._show_all, **choices}
        self._label.setText(shown)
        for old in self.buttons:
            self._row.removeWidget(old)
            old.hide()
            old.deleteLater()
        self.buttons = [button(title, run, "link") for title, run in choices.items()]
        for place, new in enumerate(self.buttons):
            self._row.insertWidget(1 + place, new)
        self.setVisible(bool(text))

    def _show_all(self) -> None:
        show_message(
            self, "Details", self.text[:_LONGEST_IN_BOX], self.text if len(self.text) > _LONGEST_IN_BOX else ""
        )


class Notices(QWidget):
    def __init__(self, document: Document, network: NetworkInstaller, mark_walk: Callable[[], object]) -> None:
        super().__init__()
        self._document, self._network, self._mark_walk = document, network, mark_walk
        self._dismissed: set[tuple[OpenClip | None, str]] = set()
        self._shown: object = None
        self.problem: Notice = Notice("problem", lambda: self.problem.say(""))
        self.news: Notice = Notice("notice", lambda: self.news.say(""))
        self.trouble = Notice("problem")  # of the current clip, for as long as it lasts
        self.choice = Notice("notice", self._dismiss_choice)  # of other corrections than those that were loaded
        self.note = Notice("notice", self._dismiss_note)
        self.offer = Notice("notice", self._decline)
        download = JobBar(network.runner, "Getting the person network…")
        download.setContentsMargins(12, 4, 4, 4)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for strip in (self.problem, self.news, self.trouble, self.choice, self.note, self.offer, download):
            column.addWidget(strip)
        document.problem.connect(self.problem.say)
        get_relay().problem.connect(self.problem.say)
        document.clip_changed.connect(self._follow)
        network.runner.busy_changed.connect(self._follow)

    def _follow(self) -> None:
        clip = self._document.clip
        trouble, choices = self._describe_trouble(clip) if clip else ("", {})
        note = _compose_note(clip) if clip else ""
        note = "" if (clip, note) in self._dismissed else note
        # A clip with no walk is always offered the network; one that has walks only until the user declines.
        wanted = clip and clip.wants_network and not (clip.summaries and QSettings().value(_OFFERED, False, bool))
        offered = bool(wanted and not self._network.runner.busy and (clip, _OFFERED) not in self._dismissed)
        choice = clip.choice if clip else None
        if (shown := (clip, trouble, note, offered, choice)) != self._shown:
            self._shown = shown
            taking = {choice.action: partial(self._document.edit, choice.action, choice.corrections)} if choice else {}
            self.choice.say(choice.reason if choice else "", taking)
            self.trouble.say(trouble, choices)
            self.note.say("" if offered else note)
            getting = {"Download": self._network.download, "Choose the file…": self._network.choose_file}
            self.offer.say(f"{note} {self._network.offer()}".strip() if offered else "", getting)

    def _describe_trouble(self, clip: OpenClip) -> tuple[str, Choices]:
        if clip.save_problem:
            return f"Your latest corrections are not saved. {clip.save_problem}", clip.list_ways_to_save()
        if clip.state == "failed" and clip.info:
            return clip.problem, {"Try again": lambda: self._document.analyse_again(clip)}
        if clip.state == "stopped" and clip.info:
            return "The analysis was cancelled.", {"Analyse": clip.start}
        if clip.state == "ready" and clip.problem:
            return clip.problem, {"Mark a walk": self._mark_walk}
        return "", {}

    def _dismiss_choice(self) -> None:
        if clip := self._document.clip:
            clip.choice = None
        self._follow()

    def _dismiss_note(self) -> None:
        self._dismissed.add((self._document.clip, self.note.text))
        self._follow()

    def _decline(self) -> None:
        QSettings().setValue(_OFFERED, True)
        clip = self._document.clip
        self._dismissed |= {(clip, _OFFERED), (clip, _compose_note(clip) if clip else "")}
        self._follow()


def _compose_note(clip: OpenClip) -> str:
    notes = clip.notes if clip.walks else []
    if clip.saved_elsewhere:
        notes.append(f"The clip's folder cannot be written, so corrections are kept in {clip.saved_elsewhere.parent}.")
    return " ".join(notes)
