"""Asks whose the last passes are."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from gaitviewer.gui.dialogs import ask_name
from gaitviewer.gui.live.recent_passes import RecentPass, RecentPasses
from gaitviewer.gui.live.strip import THUMBNAIL, make_thumbnail
from gaitviewer.gui.widgets import label

_MOST_OFFERED = 6


def ask_enrolment(parent: QWidget, recent: RecentPasses, known: Sequence[str]) -> tuple[str, list[RecentPass]]:
    """Return a name and the passes to enrol under it, which are none if the user cancels."""
    suggested, boxes = recent.suggest_for_enrolment(), {}
    for each in [each for each in reversed(recent.passes) if each.may_be_enrolled][:_MOST_OFFERED]:
        boxes[each] = box = QCheckBox(f"{each.filmed.name}: {each.describe()[0]}".replace("&", "&&"))
        box.setIcon(make_thumbnail(each))
        box.setIconSize(THUMBNAIL)
        box.setChecked(each in suggested)
    below = [*boxes.values(), label("Their video is saved beside the gallery.", "muted")]
    person = ask_name(parent, "Enrol", "Who walks in the passes that are ticked?", "Enrol", "", known, below)
    return person or "", [each for each, box in reversed(boxes.items()) if person and box.isChecked()]
