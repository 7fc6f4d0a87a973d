"""How many members and strangers are named in small random galleries, by every method.

usage: python -m benchmarks.strangers MANIFEST...

Each manifest needs four walks or more of each of five people or more, filmed alike; its roles are ignored. A gallery
has 4 to 10 people with two walks each, and every other walk is a probe. It exits with 1 if a rate is past its limit.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from gaitviewer.cli.terminal import print_table, show_progress
from gaitviewer.recognition.evaluation.manifest import read_manifest
from gaitviewer.recognition.evaluation.samples import analyze_rows
from gaitviewer.recognition.identification import Identifier
from gaitviewer.recognition.methods import METHODS, get_extractors
from gaitviewer.settings import Settings

GALLERIES, SIZES = 21, range(4, 11)
MOST_STRANGERS = 2  # in %, by any method
LEAST_MEMBERS = {"sound": 85, "two names": 80, "misfiled": 80}  # in %, by `combined`, for each fault of the gallery


def draw_gallery(walks, size, fault, random):
    """Return enrolled walks with their names, and probes with theirs or None. A fault's own people are no probes."""
    people = random.permutation(sorted(walks)).tolist()
    own = {person: [walks[person][n] for n in random.permutation(len(walks[person]))] for person in people}
    enrolled = [(walk, person) for person in people[:size] for walk in own[person][:2]]
    extra = {"sound": [], "two names": own[people[0]][2:4], "misfiled": own[people[0]][2:3]}[fault]
    enrolled += [(walk, people[1] if fault == "misfiled" else "again") for walk in extra]
    members = people[list(LEAST_MEMBERS).index(fault) : size]
    probes = [(walk, person) for person in members for walk in own[person][2:]]
    return enrolled, probes + [(walk, None) for person in people[size:] for walk in own[person]]


def measure(samples, method, fault, galleries=GALLERIES):
    """Return the % of members named rightly, and of strangers named."""
    walks, random, members, strangers = defaultdict(list), np.random.default_rng(1), [], []
    for sample in samples:
        walks[sample.row.person] += zip(sample.signatures.get(method, ()), sample.views_deg, strict=True)
    for number in range(galleries):
        enrolled, probes = draw_gallery(walks, min(SIZES[number % len(SIZES)], len(walks) - 1), fault, random)
        (signatures, views_deg), names = zip(*(walk for walk, _ in enrolled), strict=True), [n for _, n in enrolled]
        identifier = Identifier(method, signatures, names, "default", None, views_deg)
        for (signature, view_deg), person in probes:
            match = identifier.identify([signature], [view_deg]).match if len(signature) else None
            (members if person else strangers).append(match == person if person else match is not None)
    return 100 * np.mean(members), 100 * np.mean(strangers)


def main(manifests):
    rows, failed = [], False
    for manifest in manifests:
        with show_progress() as progress:
            samples = analyze_rows(read_manifest(manifest), get_extractors(METHODS), Settings(), progress)
        for method in METHODS:
            for fault, least in LEAST_MEMBERS.items():
                members, strangers = measure(samples, method, fault)
                rows.append((manifest.stem, method, fault, f"{members:.1f}", f"{strangers:.1f}"))
                failed |= strangers > MOST_STRANGERS or (method == "combined" and members < least)
    print_table(("Data", "Method", "Gallery", "Members named %", "Strangers named %"), rows, names=3)
    return failed


if __name__ == "__main__":
    sys.exit(int(main(list(map(Path, sys.argv[1:])))) if sys.argv[1:] else __doc__)
