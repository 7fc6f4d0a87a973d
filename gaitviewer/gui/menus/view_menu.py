"""Moving through a clip, and choosing what is shown of it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gaitviewer.gui import theme
from gaitviewer.gui.actions import ActionSpec
from gaitviewer.gui.clip_list import ClipList
from gaitviewer.gui.document import Document
from gaitviewer.gui.menus.numbers import ask_number
from gaitviewer.gui.picture.canvas import MODEL
from gaitviewer.gui.picture.layers import LAYERS
from gaitviewer.gui.picture.view import PictureView
from gaitviewer.gui.playback import Player
from gaitviewer.gui.timeline.bar import Timeline

_ZOOM_STEP = 1.4
_LONG_STEP = 10  # frames


def going(document: Document, player: Player, clips: ClipList, window: QWidget) -> list[ActionSpec]:
    def ask_frame() -> None:
        last = document.frame_count - 1
        frame = ask_number(window, "Go to a frame", f"Frame, from 0 to {last}:", "Go", document.frame, (0, last))
        if frame is not None:
            player.go_to(round(frame))

    frames = partial(ActionSpec, "Go", enabled=lambda: document.frame_count > 0)
    walks = partial(ActionSpec, "Go", enabled=lambda: document.walk is not None)
    several = partial(ActionSpec, "Go", enabled=lambda: len(document.clips) > 1)
    return [
        frames("Play or pause", player.toggle, "Space", "play-pause"),
        frames(
            "Repeat this walk", lambda: player.set_repeating(not player.repeats), "L", checked=lambda: player.repeats
        ),
        frames("Slower", partial(player.change_speed, -1), "-"),
        frames("Faster", partial(player.change_speed, 1), "+; ="),
        frames("Next frame", partial(player.step, 1), "Right", starts_group=True),
        frames("Previous frame", partial(player.step, -1), "Left"),
        frames("Ten frames on", partial(player.step, _LONG_STEP), "Shift+Right"),
        frames("Ten frames back", partial(player.step, -_LONG_STEP), "Shift+Left"),
        frames("First frame", partial(player.go_to, 0), "Home"),
        frames("Last frame", lambda: player.go_to(document.frame_count), "End"),
        frames("Go to a frame…", ask_frame, "Ctrl+J"),
        walks("Next doubtful frame", partial(player.next_doubt, 1), "N", "alert-rhombus-outline", starts_group=True),
        walks("Previous doubtful frame", partial(player.next_doubt, -1), "Shift+N"),
        walks("Next pin", partial(player.next_pin, 1), "Ctrl+Right"),
        walks("Previous pin", partial(player.next_pin, -1), "Ctrl+Left"),
        walks("Next walk", partial(player.next_walk, 1), "PgDown", starts_group=True),
        walks("Previous walk", partial(player.next_walk, -1), "PgUp"),
        several("Next clip", partial(clips.step, 1), "Ctrl+PgDown"),
        several("Previous clip", partial(clips.step, -1), "Ctrl+PgUp"),
    ]


def viewing(document: Document, view: PictureView, timeline: Timeline) -> list[ActionSpec]:
    pictures = partial(ActionSpec, "View", enabled=lambda: document.frame_count > 0)
    icons = {MODEL: "walk", **{layer: icon for layer, (icon, _) in LAYERS.items()}}
    themes: dict[theme.Mode, str] = {"system": "As the system", "light": "Light", "dark": "Dark"}
    return [
        *(
            pictures(
                layer,
                partial(view.toggle_layer, layer),
                str(key),
                icon,
                checked=partial(view.layers.__contains__, layer),
            )
            for key, (layer, icon) in enumerate(icons.items(), 1)
        ),
        pictures("Hide the overlay", view.toggle_overlay, "H", "eye-off-outline", checked=lambda: view.overlay_hidden),
        pictures("Zoom in", partial(view.zoom_by, _ZOOM_STEP), "Ctrl++; Ctrl+=", starts_group=True),
        pictures("Zoom out", partial(view.zoom_by, 1 / _ZOOM_STEP), "Ctrl+-"),
        pictures("Whole picture", view.fit, "Ctrl+0", "fit-to-screen-outline"),
        pictures(
            "Follow the walker",
            lambda: view.fit() if view.viewport.follows else view.close_in(),
            "Z",
            "image-filter-center-focus",
            enabled=lambda: document.walk is not None,
            checked=lambda: view.viewport.follows,
        ),
        pictures("Stretch the timeline", partial(timeline.zoom_by, 2), "]"),
        pictures("Shrink the timeline", partial(timeline.zoom_by, 0.5), "["),
        *(
            ActionSpec(
                "View/Theme",
                title,
                partial(theme.choose, mode),
                checked=partial(_is_theme, mode),
                starts_group=mode == "system",
            )
            for mode, title in themes.items()
        ),
    ]


def _is_theme(mode: theme.Mode) -> bool:
    return theme.mode() == mode
