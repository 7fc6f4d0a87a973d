"""What the measures rest on: events, the scale, the frame rate and the empty scene."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.dialogs import ask_files
from gaitviewer.gui.document import Document
from gaitviewer.gui.menus.numbers import ask_number
from gaitviewer.gui.picture.scale_tool import ScaleTool
from gaitviewer.gui.picture.view import PictureView
from gaitviewer.gui.timeline.bar import EVENT_NAMES, describe_event, move_event
from gaitviewer.settings import FRAME_RATES, HEIGHTS_M

if TYPE_CHECKING:
    from gaitviewer.common.arrays import Floats
    from gaitviewer.corrections.entries import EventKind
    from gaitviewer.gait.events import Event
    from gaitviewer.skeleton import Side

_SIDES: tuple[Side, Side] = ("left", "right")
_EVENT_REACH = 1.0  # frames from the cursor
_EVENT_NUDGE = 0.5  # frames
_LINE_LENGTHS_M = (0.01, 1000)


class MeasurementMenu:
    def __init__(self, document: Document, view: PictureView, window: QWidget) -> None:
        self._document, self._view, self._window = document, view, window

    def action_specs(self) -> list[ActionSpec]:
        document = self._document

        def declare_unset(action_id: str, title: str, **unset: object) -> ActionSpec:
            def is_set() -> bool:
                return any(getattr(document.corrections, name, None) for name in unset)

            return ActionSpec(action_id, title, partial(document.edit_clip, title, **unset), enabled=is_set)

        here = partial(ActionSpec, enabled=lambda: document.walk_here is not None)
        event = partial(ActionSpec, enabled=lambda: self._event_here() is not None)
        clip = partial(ActionSpec, enabled=lambda: document.corrections is not None)
        return [
            here("walk.events.next", "Go to the next event", partial(self.next_event, 1), "E"),
            here("walk.events.previous", "Go to the previous event", partial(self.next_event, -1), "Shift+E"),
            *(
                here(
                    f"walk.events.add_{side}_{kind}", f"Add a {side} {words} here", partial(self.add_event, side, kind)
                )
                for side in _SIDES
                for kind, words in EVENT_NAMES.items()
            ),
            event("walk.events.earlier", "Move this event earlier", partial(self.nudge_event, -1), "Alt+Left"),
            event("walk.events.later", "Move this event later", partial(self.nudge_event, 1), "Alt+Right"),
            event("walk.events.delete", "Delete this event", self.delete_event, "Shift+Del"),
            clip("clip.height", "Set the person's height…", self.ask_height, icon="human-male-height"),
            clip(
                "clip.scale_line",
                "Draw a known length",
                self.draw_scale,
                icon="ruler",
                tip="It gives speed and lengths in metres",
            ),
            declare_unset("clip.unset_scale", "Remove the scale", height_m=None, scale_line=None),
            clip("clip.fps", "Set the true frame rate…", self.ask_frame_rate, icon="speedometer"),
            ActionSpec(
                "clip.fps_range",
                "Set the frame rate of the selected frames…",
                self.ask_range_rate,
                tip="For a clip that is slow motion only in a part. Select that part on the timeline first",
                enabled=lambda: document.corrections is not None and document.span is not None,
            ),
            ActionSpec(
                "clip.confirm_fps",
                "Confirm this walk's frame rate",
                self.confirm_frame_rate,
                tip="The person really moved at this pace, so its times and speeds are given",
                enabled=lambda: document.corrections is not None and document.walk is not None,
            ),
            declare_unset("clip.unset_fps", "Use the file's frame rate", fps=None, fps_ranges=()),
            clip(
                "clip.mirrored",
                "This clip is mirrored",
                self.toggle_mirrored,
                tip="A selfie camera exchanges left and right",
                checked=lambda: bool(document.corrections and document.corrections.mirrored),
            ),
            clip("clip.empty_scene", "Use a picture of the empty scene…", self.ask_empty_scene, icon="image-outline"),
            declare_unset("clip.unset_empty_scene", "Do without the empty scene", empty_scene=None),
        ]

    def next_event(self, step: int) -> None:
        assert self._document.walk
        frames = [round(event.moment) for event in self._document.walk.measures.events][::step]
        self._document.seek(next((f for f in frames if step * (f - self._document.frame) > 0), self._document.frame))
        if event := self._event_here():
            self._document.said.emit(f"{describe_event(event).capitalize()} at {event.time_s:.3f} s")

    def add_event(self, side: Side, kind: EventKind) -> None:
        from gaitviewer import editing

        self._document.edit_walk(
            f"Add a {side} {EVENT_NAMES[kind]}", editing.add_event, side, kind, self._document.frame
        )

    def nudge_event(self, step: int) -> None:
        event, walk = self._event_here(), self._document.walk
        assert event and walk
        to = min(max(event.moment + step * _EVENT_NUDGE, walk.first_frame), walk.last_frame)
        self._document.seek(round(to))
        move_event(self._document, event, to)

    def delete_event(self) -> None:
        from gaitviewer import editing

        event = self._event_here()
        assert event
        name = f"Delete the {describe_event(event)}"
        self._document.edit_walk(name, editing.remove_event, event.side, event.event, event.moment)
        self._document.said.emit(f"The {describe_event(event)} is deleted.")

    def ask_height(self) -> None:
        assert self._document.corrections
        question, now = "How tall is the person, in metres?", self._document.corrections.height_m
        if height_m := ask_number(self._window, "Height", question, "Set", now, HEIGHTS_M):
            self._document.labeller.set_height(height_m)

    def draw_scale(self) -> None:
        question = "How long is that line, in metres?"
        ask = partial(ask_number, self._window, "Scale", question, "Set", None, _LINE_LENGTHS_M)
        self._view.use(ScaleTool(self._document, ask))

    def ask_frame_rate(self) -> None:
        clip = self._document.clip
        assert clip and clip.info
        if fps := self._ask_rate("were really filmed", clip.info.times_s):
            self._document.edit_clip("Set the frame rate", fps=fps, fps_ranges=())

    def ask_range_rate(self) -> None:
        clip, span = self._document.clip, self._document.span
        assert clip and clip.info and clip.corrections and span
        times_s = clip.info.times_s[max(span[0] - 1, 0) : span[1] + 2]
        if fps := self._ask_rate(f"were really filmed from frame {span[0]} to {span[1]}", times_s):
            self._document.edit_clip("Set the frame rate", fps_ranges=(*clip.corrections.fps_ranges, (*span, fps)))

    def confirm_frame_rate(self) -> None:
        walk, corrections = self._document.walk, self._document.corrections
        assert walk and corrections
        confirmed = (walk.first_frame, walk.last_frame, None)
        self._document.edit_clip("Confirm the frame rate", fps_ranges=(*corrections.fps_ranges, confirmed))

    def toggle_mirrored(self) -> None:
        corrections = self._document.corrections
        assert corrections
        self._document.edit("Mirror the clip", corrections.with_mirrored(not corrections.mirrored))

    def _ask_rate(self, when: str, times_s: Floats) -> float | None:
        now = round(float((len(times_s) - 1) / (times_s[-1] - times_s[0])), 2)
        question = f"How many frames a second {when}? Slow motion is often 120 or 240."
        return ask_number(self._window, "Frame rate", question, "Set", now, FRAME_RATES)

    def ask_empty_scene(self) -> None:
        clip = self._document.clip
        assert clip
        kinds = "Pictures (*.png *.jpg *.jpeg *.bmp *.tif *.tiff *.webp)"
        for picture in ask_files(self._window, "Choose a picture of the scene with nobody in it", kinds):
            stored = os.path.relpath(picture, clip.path.parent) if picture.drive == clip.path.drive else str(picture)
            self._document.edit_clip("Use the empty scene", empty_scene=stored.replace(os.sep, "/"))

    def _event_here(self) -> Event | None:
        clip, walk, frame = self._document.clip, self._document.walk_here, self._document.frame
        events = walk.measures.events if walk and clip and clip.is_up_to_date else ()
        near = [event for event in events if abs(event.moment - frame) <= _EVENT_REACH]
        # One that was just moved here stays the one meant, even beside another.
        moved_here = [event for event in near if event.by_hand and round(event.moment) == frame]
        return min(moved_here or near, key=lambda event: abs(event.moment - frame), default=None)
