"""One restrained palette in light and dark. The legs' orange and blue stay apart for colour-blind eyes."""

from dataclasses import dataclass

Colour = str | int  # a field of `Palette`, or a place in its `series`


@dataclass(frozen=True)
class Palette:
    window: str  # behind the panels
    panel: str  # also the ground of plots
    raised: str  # buttons, fields, tracks
    hover: str
    line: str  # borders and grids
    text: str
    muted: str  # captions and axes
    faint: str  # what is switched off
    accent: str  # selection, the cursor, the main button
    on_accent: str
    selected: str  # the ground of a selected row
    left: str
    right: str
    trunk: str
    doubt: str
    good: str
    bad: str
    stage: str  # round the video
    series: tuple[str, ...]  # for curves that belong to no leg

    def of_side(self, side: str | None) -> str:
        return {"left": self.left, "right": self.right}.get(side or "", self.trunk)

    def resolve(self, colour: Colour) -> str:
        return self.series[colour % len(self.series)] if isinstance(colour, int) else getattr(self, colour)

    def list_gradient(self, signed: bool) -> tuple[str, ...]:
        """Return a heatmap's colours from its lowest value to its highest."""
        return (self.series[1], self.raised, self.accent) if signed else (self.raised, self.accent, self.text)


DARK = Palette(
    window="#121418", panel="#1b1e24", raised="#272b33", hover="#323741", line="#30353e",
    text="#e6e8ec", muted="#9aa2b0", faint="#5f6672",
    accent="#3cc4ad", on_accent="#06231e", selected="#21403f",
    left="#ffa43b", right="#54b2ff", trunk="#c9ced8", doubt="#f2689f", good="#3cc4ad", bad="#ff7a70", stage="#0b0c0f",
    series=("#3cc4ad", "#b49bff", "#e3d360", "#f2689f", "#a7b0bf", "#8ed06c"),
)  # fmt: skip
LIGHT = Palette(
    window="#eceef2", panel="#ffffff", raised="#f1f3f6", hover="#e0e4ea", line="#d8dce3",
    text="#1c2129", muted="#5b6472", faint="#a3aab5",
    accent="#0b7d6d", on_accent="#ffffff", selected="#d8efea",
    left="#d96c00", right="#1473cc", trunk="#545c6a", doubt="#cc2f74", good="#0b7d6d", bad="#c4362b", stage="#16181d",
    series=("#0b8f7c", "#7454d6", "#9c8500", "#cc2f74", "#6b7483", "#4b9426"),
)  # fmt: skip
