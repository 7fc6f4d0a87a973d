"""The choices that a caller can make about an analysis."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from gaitviewer.errors import GaitviewerError

Preset = Literal["default", "paper"]


class MaskSourceEntry(NamedTuple):
    label: str  # as users read it
    class_path: str  # of a `MaskSource`, which is imported on first use


# By the name that `--silhouettes` takes and `Walk.source` holds. A new source of masks is a row here.
MASK_SOURCES = {
    "background": MaskSourceEntry("background model", "gaitviewer.silhouette.sources.background_masks:BackgroundMasks"),
    "network": MaskSourceEntry("person network", "gaitviewer.silhouette.sources.network_masks:NetworkMasks"),
    "given": MaskSourceEntry("ready-made silhouettes", "gaitviewer.silhouette.sources.given_masks:GivenMasks"),
}
if TYPE_CHECKING:
    SilhouetteChoice = str
else:  # ready-made silhouettes are recognised, not chosen
    SilhouetteChoice = Literal["auto", *(name for name in MASK_SOURCES if name != "given")]

HEIGHTS_M = (0.4, 2.8)
FRAME_RATES = (1, 2000)


def label_source(name: str) -> str:
    """Return what users call a source of masks. A gallery may name one that this version lacks."""
    return MASK_SOURCES[name].label if name in MASK_SOURCES else name


@dataclass(frozen=True)
class Settings:
    """The choices for an analysis. `fps`, `height_m` and `empty_scene` override what a clip's corrections say.

    Args:
        preset: "paper" follows the papers' methods in place of the default ones.
        silhouettes: What finds the person's outline; "auto" chooses for each clip.
        fps: The frames a second at which slow motion or a folder was really filmed.
        height_m: The person's height in metres, which gives lengths in metres.
        empty_scene: A picture of the scene with nobody in it, for the background model.
        use_cache: False computes everything anew, and keeps nothing.
    """

    preset: Preset = "default"
    silhouettes: SilhouetteChoice = "auto"
    fps: float | None = None
    height_m: float | None = None
    empty_scene: Path | None = None
    use_cache: bool = True

    def __post_init__(self) -> None:
        for name, kind in (("preset", Preset), ("silhouettes", SilhouetteChoice)):
            if getattr(self, name) not in get_args(kind):
                raise GaitviewerError(f"{name} is one of {', '.join(get_args(kind))}, not {getattr(self, name)!r}.")
        for name, value, (least, most) in (
            ("A height in metres", self.height_m, HEIGHTS_M),
            ("A frame rate", self.fps, FRAME_RATES),
        ):
            if value is not None and not least <= value <= most:
                raise GaitviewerError(f"{name} lies between {least} and {most}, and {value:g} does not.")


DEFAULTS = Settings()
