"""Rank-1 of every method on every protocol, with the papers' own settings beside them.

usage: python -m benchmarks.identification FOLDER

FOLDER holds manifests, named as in BARS; any other is reported without a bar. It exits with 1 if a bar is missed.
Settings were chosen on the probes of every second person, in order of names. The last column is the others'.
"""

import sys
from dataclasses import replace
from pathlib import Path

from gaitviewer.cli.terminal import print_message, print_table, show_progress
from gaitviewer.recognition.evaluation.experiment import evaluate
from gaitviewer.recognition.evaluation.manifest import read_manifest
from gaitviewer.recognition.methods import METHODS
from gaitviewer.settings import Settings
from gaitviewer.silhouette.model_file import network_installed

PAPERS = ("sopf", "hmm")
BACKGROUND = ", background model"  # after a protocol's name: the same, without the person network
MOST_STRANGERS_NAMED, LEAST_MEMBERS_NAMED = 5, 90

# The least rank-1, in %.
BARS = {
    ("kth_opposite", "opposite"): {"combined": 96, "sopf": 85},
    ("kth_opposite" + BACKGROUND, "opposite"): {"combined": 90},
    ("kth_changes", "indoor"): {"combined": 80},
    ("kth_changes", "clothes"): {"combined": 66},
    ("kth_running", "opposite"): {"combined": 75},
    ("casia_a_opposite", "opposite"): {"combined": 100},
    ("casia_a_oblique", "opposite"): {"combined": 95},
    ("casia_a_cross_view", "oblique"): {"combined": 65},
    ("casia_c", "normal"): {"combined": 100, "sopf": 85, "hmm": 85},
    ("casia_c", "slow"): {"combined": 97, "sopf": 85},
    ("casia_c", "fast"): {"combined": 98, "sopf": 85},
    ("casia_c", "bag"): {"combined": 98, "sopf": 85},
}


def runs(folder):
    for manifest in sorted(folder.glob("*.csv")):
        yield manifest.stem, manifest, Settings()
        if any(name == manifest.stem + BACKGROUND for name, _ in BARS):
            yield manifest.stem + BACKGROUND, manifest, Settings(silhouettes="background")


def results_of(manifest, settings, methods):
    with show_progress() as progress:
        evaluation = evaluate(manifest, methods, settings, progress=progress)
    for error in evaluation.errors:
        print_message(f"{manifest.name}: {error}")
    return evaluation.methods


def held_out(result, people):
    return replace(result, probes=tuple(probe for probe in result.probes if probe.row.person in people))


def figure(fraction, least=0, most=100):
    return f"{100 * fraction:.1f}" + ("" if least <= round(100 * fraction, 6) <= most else " MISSED")


def rank1_rows(name, results, published, others):
    for condition, metrics in results["combined"].conditions.items():
        bars, unseen = BARS.get((name, condition), {}), others.conditions.get(condition)
        yield (
            name,
            condition,
            str(metrics.probes),
            *(figure(results[m].conditions[condition].rank1, bars.get(m, 0)) for m in METHODS),
            *(figure(published[m].conditions[condition].rank1) for m in PAPERS),
            figure(metrics.matched_rightly),
            f"{figure(unseen.rank1)} of {unseen.probes}" if unseen else "",
        )


def stranger_rows(name, results, others):
    for method, result in (*results.items(), ("combined, held out", others)):
        least, most = (LEAST_MEMBERS_NAMED, MOST_STRANGERS_NAMED) if method == "combined" else (0, 100)
        rates = result.overall
        yield name, method, figure(rates.matched_rightly, least), figure(rates.strangers_accepted, most=most)


def main(folder):
    if not network_installed():
        print_message("The bars assume the person network, which is not installed.")
    # The halves are those of a whole data set, whichever of its people a protocol takes.
    data_sets = {}
    for manifest in folder.glob("*.csv"):
        data_sets.setdefault(data_set(manifest), set()).update(row.person for row in read_manifest(manifest))
    if not data_sets:
        sys.exit(f"{folder} holds no manifests.")
    closed, opened = [], []
    for name, manifest, settings in runs(folder):
        results = results_of(manifest, settings, list(METHODS))
        others = held_out(results["combined"], sorted(data_sets[data_set(manifest)])[1::2])
        if results["combined"].overall.strangers:
            opened += stranger_rows(name, results, others)
        else:
            closed += rank1_rows(name, results, results_of(manifest, replace(settings, preset="paper"), PAPERS), others)
    papers = (f"{method}, paper" for method in PAPERS)
    print_table(("Rank-1 %", "Condition", "Probes", *METHODS, *papers, "Named rightly", "Held out"), closed, names=2)
    print_table(("Strangers", "Method", "Members named rightly %", "Strangers named %"), opened, names=2)
    return any("MISSED" in cell for row in closed + opened for cell in row)


def data_set(manifest):
    """The folder, beside the manifests', that its first row lies in."""
    return Path(read_manifest(manifest)[0].written_path).parts[:2]


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
