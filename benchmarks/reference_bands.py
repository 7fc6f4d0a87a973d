"""Fits the reference bands, and prints how closely they follow their source: python -m benchmarks.reference_bands CSV

The CSV holds Bovi et al.'s curves, with a row for each group, pace and point of the cycle. Its columns are `group`
(adult or young), `pace`, `speed_heights_per_s`, `stance_pct`, `cycle_pct`, and `CURVE_mean_deg` and `CURVE_sd_deg`
for the thigh, knee, ankle and foot.
"""

import json
import sys

import numpy as np
import pandas as pd

from gaitviewer.common.harmonics import build_basis
from gaitviewer.gait.normative import CITATION, CURVES, SERIES_FILE

_HARMONICS = {"mean": 9, "sd": 4}
_AGE_GROUPS = {"adult": "adult", "young": "child"}


def main(source: str) -> None:
    entries, misfits = [], {figure: [] for figure in _HARMONICS}
    for (group, pace), rows in pd.read_csv(source).groupby(["group", "pace"]):
        entry = {"age_group": _AGE_GROUPS[group], "pace": pace}
        entry |= {name: rows[name].iloc[0] for name in ("speed_heights_per_s", "stance_pct")}
        for figure, harmonics in _HARMONICS.items():
            basis = build_basis(rows["cycle_pct"].to_numpy() / 100, harmonics)
            values = rows[[f"{curve}_{figure}_deg" for curve in CURVES]].to_numpy()
            terms = np.linalg.lstsq(basis, values)[0].round(2)
            entry[figure] = dict(zip(CURVES, terms.T.tolist(), strict=True))
            misfits[figure].append(basis @ terms - values)
        entries.append(json.dumps(entry, separators=(",", ":")))
    credit = json.dumps(f"Fourier series in degrees, fitted to the curves of {CITATION}")
    SERIES_FILE.write_text(f'{{"credit":{credit},"series":[\n' + ",\n".join(entries) + "\n]}\n", encoding="utf-8")
    for figure, misfit in misfits.items():
        print(f"{figure}: {np.sqrt(np.mean(np.square(misfit))):.2f}° RMS, {np.abs(misfit).max():.1f}° at most")


if __name__ == "__main__":
    main(*sys.argv[1:])
