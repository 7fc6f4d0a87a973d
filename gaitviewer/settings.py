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


class RateRange(NamedTuple):
    """The rate at which a part of a clip was really filmed. Frames count from 0, and the last is included."""

    first_frame: int
    last_frame: int
    fps: float | None  # None confirms the times that they have

    def check(self) -> "RateRange":
        """Return the range, or raise ValueError if it can be none."""
        if not 0 <= self.first_frame <= self.last_frame:
            raise ValueError(f"Frames {self.first_frame} to {self.last_frame} are no range")
        if self.fps is not None and not FRAME_RATES[0] <= self.fps <= FRAME_RATES[1]:
            raise ValueError(f"A frame rate lies between {FRAME_RATES[0]} and {FRAME_RATES[1]}, not at {self.fps:g}")
        return self


def label_source(name: str) -> str:
    """Return what users call a source of masks. A gallery may name one that this version lacks."""
    return MASK_SOURCES[name].label if name in MASK_SOURCES else name


@dataclass(frozen=True)
class Settings:
    """The choices for an analysis. Rates, the height and the empty scene override what a clip's corrections say.

    Args:
        preset: "paper" follows the papers' methods in place of the default ones.
        silhouettes: What finds the person's outline; "auto" chooses for each clip.
        fps: The frames a second at which slow motion or a folder was really filmed.
        height_m: The person's height in metres, which gives lengths in metres.
        empty_scene: A picture of the scene with nobody in it, for the background model.
        use_cache: False computes everything anew, and keeps nothing.
        fps_ranges: The first frame, last frame and true rate of each part that was filmed at another rate.
        mirrored: Left and right are exchanged in the picture, as a selfie camera does.
    """

    preset: Preset = "default"
    silhouettes: SilhouetteChoice = "auto"
    fps: float | None = None
    height_m: float | None = None
    empty_scene: Path | None = None
    use_cache: bool = True
    fps_ranges: tuple[RateRange, ...] = ()
    mirrored: bool = False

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
        try:
            object.__setattr__(self, "fps_ranges", tuple(RateRange(*part).check() for part in self.fps_ranges))
        except ValueError as error:
            raise GaitviewerError(f"{error}.") from error


DEFAULTS = Settings()
