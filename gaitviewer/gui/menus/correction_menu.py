"""Corrections to the current walk's fit and extent."""

from functools import partial
from typing import TYPE_CHECKING

from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.document import Document
from gaitviewer.gui.picture.mark_tool import MarkTool
from gaitviewer.gui.picture.stance_tool import StanceTool
from gaitviewer.gui.picture.tools import reset_walk
from gaitviewer.gui.picture.view import PictureView
from gaitviewer.gui.playback import Player

if TYPE_CHECKING:
    from gaitviewer.corrections.entries import Gait, PlacedCorrection


class CorrectionMenu:
    def __init__(self, document: Document, view: PictureView, player: Player) -> None:
        self._document, self._view, self._player = document, view, player

    def action_specs(self) -> list[ActionSpec]:
        document, history = self._document, self._document.history

        def fitted_here() -> bool:  # a swap reads the fit, which must therefore show the last one
            return bool(document.clip and document.clip.is_up_to_date and document.walk_here)

        def inside() -> bool:
            walk = document.walk_here
            return walk is not None and walk.first_frame < document.frame < walk.last_frame

        footage = partial(ActionSpec, enabled=lambda: document.corrections is not None)
        searched = partial(ActionSpec, enabled=lambda: bool(document.walk or document.analysis))
        walk = partial(ActionSpec, enabled=lambda: document.walk is not None)
        here = partial(ActionSpec, enabled=lambda: document.walk_here is not None)
        swap, cut = partial(ActionSpec, enabled=fitted_here), partial(ActionSpec, enabled=inside)
        shaping = "See and adjust the body in the double stance; the whole walk is tracked again from it"
        return [
            ActionSpec("edit.undo", "Undo", self.undo, "Ctrl+Z", "undo", enabled=history.canUndo),
            ActionSpec("edit.redo", "Redo", self.redo, "Ctrl+Shift+Z; Ctrl+Y", "redo", enabled=history.canRedo),
            searched("edit.correct_fit", "Correct the fit", self.correct_fit, "C", "human-edit", shaping),
            ActionSpec("edit.snap", "Snap", self.snap, "S", enabled=lambda: isinstance(self._view.tool, StanceTool)),
            here(
                "edit.pin", "Pin this pose", self.pin, "K", "pin-outline", "Hold every joint where it is in this frame"
            ),
            here(
                "edit.unpin",
                "Remove the pin here",
                self.unpin,
                "Del; Backspace",
                enabled=lambda: bool(self._pins_here()),
            ),
            footage("edit.next_joint", "Select the next joint", partial(self._view.select_next_handle, 1), "J"),
            footage(
                "edit.previous_joint",
                "Select the previous joint",
                partial(self._view.select_next_handle, -1),
                "Shift+J",
            ),
            swap("edit.swap", "Swap the legs", self.swap, "Ctrl+T", "swap-horizontal", "In the whole walk"),
            swap("edit.swap_onwards", "Swap the legs from here on", partial(self.swap, onwards=True), "Ctrl+Shift+T"),
            footage("edit.start_range", "Start a range here", partial(self.bound_span, 0), "I"),
            footage("edit.end_range", "End the range here", partial(self.bound_span, 1), "O"),
            walk(
                "edit.exclude",
                "Exclude or include",
                self.exclude,
                "X",
                "selection-off",
                "The selected range, or this frame",
            ),
            walk("edit.reset_walk", "Reset this walk's fit", partial(reset_walk, document), icon="restore"),
            footage("edit.reset_clip", "Reset the whole clip", self.reset_clip),
            cut(
                "walk.trim_start", "Start the walk here", partial(self._cut, "Trim the start", "trim_start"), "Shift+I"
            ),
            cut("walk.trim_end", "End the walk here", partial(self._cut, "Trim the end", "trim_end"), "Shift+O"),
            cut(
                "walk.split",
                "Split the walk here",
                partial(self._cut, "Split the walk", "split"),
                "Ctrl+K",
                "content-cut",
            ),
            swap("walk.turn_round", "Turn the walker round", self.turn_round, tip="If the body faces the wrong way"),
            swap("walk.is_walk", "This is walking", partial(self.set_gait, "walk"), tip="If it was taken for a run"),
            swap("walk.is_run", "This is running", partial(self.set_gait, "run"), tip="If it was taken for a walk"),
            walk("walk.delete", "Delete the walk", self.delete_walk, "Ctrl+Del", "trash-can-outline"),
            footage("walk.mark", "Mark a missed walk", self.mark_walk, "M", "account-plus-outline"),
        ]

    def undo(self) -> None:
        self._document.said.emit(f"Undone: {self._document.history.undoText()}")
        self._document.history.undo()

    def redo(self) -> None:
        self._document.said.emit(f"Redone: {self._document.history.redoText()}")
        self._document.history.redo()

    def correct_fit(self) -> None:
        walk = self._document.walk
        if isinstance(self._view.tool, StanceTool):
            self._view.put_tool_away()
        elif walk is None:
            self.mark_walk()
        else:
            self._player.pause()
            self._document.select_walk(walk, walk.fit.stance_frame)
            self._view.use(StanceTool(self._document))
            self._view.close_in()

    def snap(self) -> None:
        assert isinstance(self._view.tool, StanceTool)
        self._view.tool.snap()

    def mark_walk(self) -> None:
        self._player.pause()
        self._view.fit()
        self._view.use(MarkTool(self._document))

    def pin(self) -> None:
        from gaitviewer import editing

        self._document.edit_walk("Pin the pose", editing.pin, self._document.frame, self._view.pinning.figure())

    def unpin(self) -> None:
        """Remove this frame's pin, or only the selected joint's if one is selected."""
        from gaitviewer import editing

        document, joint, placed = self._document, self._view.selected, self._pins_here()
        assert document.corrections
        rest, name = editing.remove(document.corrections, *placed), "Remove the pin"
        for pin in document.own_corrections.pins:
            if pin in placed and joint in pin.joints and len(pin.joints) > 1:
                others = pin.changed(joints={handle: at for handle, at in pin.joints.items() if handle != joint})
                rest, name = rest.changed(pins=(*rest.pins, others)), f"Unpin the {joint}".replace("_", " ")
        document.edit(name, rest)

    def swap(self, onwards: bool = False) -> None:
        from gaitviewer import editing

        name, frame = ("Swap the legs from here on", self._document.frame) if onwards else ("Swap the legs", None)
        self._document.edit_walk(name, editing.swap_legs, frame)

    def turn_round(self) -> None:
        from gaitviewer import editing

        self._document.edit_walk("Turn the walker round", editing.turn_round)

    def set_gait(self, gait: "Gait") -> None:
        from gaitviewer import editing

        self._document.edit_walk(f"Call it a {gait}", editing.set_gait, gait)

    def bound_span(self, end: int) -> None:
        document = self._document
        walk = document.walk_here
        whole = (walk.first_frame, walk.last_frame) if walk else (0, document.frame_count - 1)
        first, last = document.span or whole
        document.select_span((first, document.frame) if end else (document.frame, last))

    def exclude(self) -> None:
        """Exclude the selected range or this frame, or include it again if it is excluded."""
        from gaitviewer import editing

        document = self._document
        assert document.corrections and document.walk
        first, last = document.span or (document.frame, document.frame)
        around = [old for old in document.own_corrections.exclusions if old.frame <= first and last <= old.last_frame]
        touched = [w for w in document.walks if w.first_frame <= last and first <= w.last_frame]
        if around:
            document.edit("Include the frames again", editing.remove(document.corrections, *around))
        elif touched:
            corrections = document.corrections
            for walk in document.walks_beside_current():
                if walk in touched:
                    corrections = editing.exclude(corrections, walk, first, min(last, walk.last_frame))
            document.edit(
                f"Exclude frames {first} to {last}" if last > first else f"Exclude frame {first}", corrections
            )
        else:
            document.said.emit("Select frames of a walk first: Shift-drag on the timeline, or press I and O.")
        document.select_span(None)

    def reset_clip(self) -> None:
        from gaitviewer.corrections.entries import NO_CORRECTIONS

        assert self._document.corrections
        own = self._document.corrections
        kept = NO_CORRECTIONS.changed(annotations=own.annotations, labels=own.labels)
        self._document.edit("Reset the whole clip", kept)

    def delete_walk(self) -> None:
        from gaitviewer import editing

        self._document.edit_walk("Delete the walk", editing.delete_walk)

    def _cut(self, name: str, function: str) -> None:
        from gaitviewer import editing

        self._document.edit_walk(name, getattr(editing, function), self._document.frame)

    def _pins_here(self) -> list["PlacedCorrection"]:
        """Return the pins of this frame, or else the body that was shaped in it."""
        document, corrections = self._document, self._document.corrections
        if not (document.walk_here and corrections):
            return []
        if not any(placed.frame == document.frame for placed in (*corrections.pins, *corrections.stances)):
            return []
        own = document.own_corrections
        pins, stances = (
            [placed for placed in kind if placed.frame == document.frame] for kind in (own.pins, own.stances)
        )
        return [*(pins or stances)]
