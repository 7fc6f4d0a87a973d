"""The synthetic clips that come with the app, by the part that each plays."""

from pathlib import Path

from gaitviewer.common.paths import bundled

FOLDER = bundled("sample_data")
MANIFEST = FOLDER / "manifest.csv"
PROBE, PROBE_PERSON = FOLDER / "probes" / "probe_1.mp4", "Figure A"
DAMAGED = FOLDER / "damaged.mp4"


def probe_clips() -> list[Path]:
    return sorted(PROBE.parent.glob("*.mp4"))


def gallery_clips() -> dict[str, list[Path]]:
    """Return each figure's name and its clips."""
    return {clip.parent.name: sorted(clip.parent.glob("*.mp4")) for clip in sorted(FOLDER.glob("gallery/*/*.mp4"))}
