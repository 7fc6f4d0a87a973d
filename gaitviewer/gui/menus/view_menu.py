"""Moving through a clip, and choosing what is shown of it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gaitviewer.gui import theme
from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.clip_list import ClipList
from gaitviewer.gui.document import Document
from gaitviewer.gui.menus.numbers import ask_number
from gaitviewer.gui.picture.canvas import ANNOTATIONS, MODEL
from gaitviewer.gui.picture.layers import LAYERS
from gaitviewer.gui.picture.view import PictureView
from gaitviewer.gui.playback import Player
from gaitviewer.gui.timeline.bar import Timeline

_ZOOM_STEP = 1.4
_LONG_STEP = 10  # frames


def declare_go_actions(document: Document, player: Player, clips: ClipList, window: QWidget) -> list[ActionSpec]:
    def ask_frame() -> None:
        last = document.frame_count - 1
        frame = ask_number(window, "Go to a frame", f"Frame, from 0 to {last}:", "Go", document.frame, (0, last))
        if frame is not None:
            player.go_to(round(frame))

    frames = partial(ActionSpec, enabled=lambda: document.frame_count > 0)
    walks = partial(ActionSpec, enabled=lambda: document.walk is not None)
    several = partial(ActionSpec, enabled=lambda: len(document.clips) > 1)
    return [
        frames("go.play", "Play or pause", player.toggle, "Space", "play-pause"),
        frames(
            "go.repeat",
            "Repeat this walk",
            lambda: player.set_repeating(not player.repeats),
            "L",
            checked=lambda: player.repeats,
        ),
        frames("go.slower", "Slower", partial(player.change_speed, -1), "-"),
        frames("go.faster", "Faster", partial(player.change_speed, 1), "+; ="),
        frames("go.next_frame", "Next frame", partial(player.step, 1), "Right"),
        frames("go.previous_frame", "Previous frame", partial(player.step, -1), "Left"),
        frames("go.skip_on", "Ten frames on", partial(player.step, _LONG_STEP), "Shift+Right"),
        frames("go.skip_back", "Ten frames back", partial(player.step, -_LONG_STEP), "Shift+Left"),
        frames("go.first_frame", "First frame", partial(player.go_to, 0), "Home"),
        frames("go.last_frame", "Last frame", lambda: player.go_to(document.frame_count), "End"),
        frames("go.frame", "Go to a frame…", ask_frame, "Ctrl+J"),
        walks("go.next_doubt", "Next doubtful frame", partial(player.next_doubt, 1), "N", "alert-rhombus-outline"),
        walks("go.previous_doubt", "Previous doubtful frame", partial(player.next_doubt, -1), "Shift+N"),
        walks("go.next_pin", "Next pin", partial(player.next_pin, 1), "Ctrl+Right"),
        walks("go.previous_pin", "Previous pin", partial(player.next_pin, -1), "Ctrl+Left"),
        walks("go.next_walk", "Next walk", partial(player.next_walk, 1), "PgDown"),
        walks("go.previous_walk", "Previous walk", partial(player.next_walk, -1), "PgUp"),
        several("go.next_clip", "Next clip", partial(clips.step, 1), "Ctrl+PgDown"),
        several("go.previous_clip", "Previous clip", partial(clips.step, -1), "Ctrl+PgUp"),
    ]


def declare_view_actions(document: Document, view: PictureView, timeline: Timeline) -> list[ActionSpec]:
    pictures = partial(ActionSpec, enabled=lambda: document.frame_count > 0)
    icons = {MODEL: "walk", **{title: layer.icon for title, layer in LAYERS.items()}, ANNOTATIONS: "draw"}
    themes: dict[theme.Mode, str] = {"system": "As the system", "light": "Light", "dark": "Dark"}
    return [
        *(
            pictures(
                f"view.layer_{key}",
                layer,
                partial(view.toggle_layer, layer),
                str(key),
                icon,
                checked=partial(view.layers.__contains__, layer),
            )
            for key, (layer, icon) in enumerate(icons.items(), 1)
        ),
        pictures(
            "view.hide_overlay",
            "Hide the overlay",
            view.toggle_overlay,
            "H",
            "eye-off-outline",
            checked=lambda: view.overlay_hidden,
        ),
        pictures("view.zoom_in", "Zoom in", partial(view.zoom_by, _ZOOM_STEP), "Ctrl++; Ctrl+="),
        pictures("view.zoom_out", "Zoom out", partial(view.zoom_by, 1 / _ZOOM_STEP), "Ctrl+-"),
        pictures("view.whole", "Whole picture", view.fit, "Ctrl+0", "fit-to-screen-outline"),
        pictures(
            "view.follow",
            "Follow the walker",
            lambda: view.fit() if view.viewport.follows else view.close_in(),
            "Z",
            "image-filter-center-focus",
            enabled=lambda: document.walk is not None,
            checked=lambda: view.viewport.follows,
        ),
        pictures("view.stretch_timeline", "Stretch the timeline", partial(timeline.zoom_by, 2), "]"),
        pictures("view.shrink_timeline", "Shrink the timeline", partial(timeline.zoom_by, 0.5), "["),
        *(
            ActionSpec(f"view.theme.{mode}", title, partial(theme.choose, mode), checked=partial(_is_theme, mode))
            for mode, title in themes.items()
        ),
    ]


def _is_theme(mode: theme.Mode) -> bool:
    return theme.mode() == mode
