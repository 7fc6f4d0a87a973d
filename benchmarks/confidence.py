"""Fits the weights of the confidence's signs: python -m benchmarks.confidence FOLDER...

Each folder holds clips with NAME.truth.csv. The weights are those of a logistic regression for a badly wrong frame,
none negative, scaled so that the risk is 1 where the chance of that is DOUBTFUL_CHANCE.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

import gaitviewer
from benchmarks.real_people import compare_frames
from gaitviewer.biped.fitting.confidence import WEIGHTS

DOUBTFUL_CHANCE = 0.11


def collect(analysis):
    signs = [
        pd.DataFrame(walk.tracking.signs[:, : len(WEIGHTS)], walk.first_frame + np.arange(len(walk.fit)), list(WEIGHTS))
        for walk in analysis.walks
    ]
    return compare_frames(analysis)[["badness"]].join(pd.concat(signs)).dropna()


def fit(frames):
    signs, wrong = frames[list(WEIGHTS)].to_numpy(), (frames.badness > 1).to_numpy()
    scale = signs.std(axis=0)

    def loss(values):
        odds = signs / scale @ values[1:] + values[0]
        return np.mean(np.logaddexp(0, odds) - wrong * odds)

    values = minimize(loss, np.zeros(1 + len(WEIGHTS)), bounds=[(None, None)] + [(0, None)] * len(WEIGHTS)).x
    weights = values[1:] / scale / (logit(DOUBTFUL_CHANCE) - values[0])
    print({name: float(f"{weight:.2g}") for name, weight in zip(WEIGHTS, weights, strict=True)})
    chance = expit(signs / scale @ values[1:] + values[0])
    for name, chosen in (("Trusted", chance < DOUBTFUL_CHANCE), ("Doubtful", chance >= DOUBTFUL_CHANCE)):
        print(f"{name}: {chosen.mean():.1%} of the frames, of which {wrong[chosen].mean():.1%} are badly wrong.")


if __name__ == "__main__":
    clips = [clip for folder in sys.argv[1:] for clip in sorted(Path(folder).glob("*.mp4"))]
    fit(pd.concat([outcome.result for outcome in gaitviewer.analyze_many(clips, then=collect)]))
