"""Rank-1 and acceptance of every method on every protocol, for the people on whom no setting was tuned.

usage: python -m benchmarks.identification FOLDER

FOLDER holds manifests. In the data sets of TUNED_ON, settings were chosen on the probes of every second person, in
order of names, and the figures are the others'. It exits with 1 if a rate over all probes is worse than its limit.
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from gaitviewer.cli.terminal import print_message, print_table, show_progress
from gaitviewer.recognition.evaluation.manifest import read_manifest
from gaitviewer.recognition.evaluation.samples import analyze_rows
from gaitviewer.recognition.evaluation.trials import run_trial
from gaitviewer.recognition.methods import METHODS, compute_signature, get_extractors
from gaitviewer.settings import Settings
from gaitviewer.silhouette.model_file import network_installed

TUNED_ON = ("kth", "casia_a", "casia_c")  # how their manifests' names begin
PAPERS = {"sopf, paper": "sopf", "hmm, paper": "hmm"}
BACKGROUND = ", background model"  # after a protocol's name: the same, without the person network
MOST_STRANGERS_ACCEPTED, LEAST_MEMBERS_ACCEPTED = 5, 90  # in %, by `combined`

LEAST_RANK1 = {  # in %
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


def list_runs(folder):
    for manifest in sorted(folder.glob("*.csv")):
        yield manifest.stem, manifest, Settings()
        if any(name == manifest.stem + BACKGROUND for name, _ in LEAST_RANK1):
            yield manifest.stem + BACKGROUND, manifest, Settings(silhouettes="background")


def find_tuning_people(folder, name):
    """The halves are those of a whole data set, whichever of its people a protocol takes."""
    manifests = [path for start in TUNED_ON if name.startswith(start) for path in folder.glob(f"{start}*.csv")]
    return sorted({row.person for manifest in manifests for row in read_manifest(manifest)})[::2]


def compute_paper_signature(walk, method):
    """The paper's features of the default fit, so that its column compares methods and not trackers."""
    return compute_signature(replace(walk, settings=replace(walk.settings, preset="paper")), method)


def run_methods(manifest, settings):
    published = {column: partial(compute_paper_signature, method=method) for column, method in PAPERS.items()}
    with show_progress() as progress:
        samples = analyze_rows(read_manifest(manifest), get_extractors(METHODS) | published, settings, progress)
    for sample in samples:
        if sample.error:
            print_message(f"{manifest.name}, row {sample.row.number}: {sample.error}")
    results = {method: run_trial(samples, method, "default") for method in METHODS}
    return results | {column: run_trial(samples, method, "paper", column) for column, method in PAPERS.items()}


def select_probes(result, people, inside):
    return replace(result, probes=tuple(probe for probe in result.probes if (probe.row.person in people) == inside))


def format_rate(metrics, rate):
    return "" if metrics is None else f"{100 * getattr(metrics, rate):.1f}"


def list_rank1_rows(name, results, tuning):
    for condition in results["combined"].conditions:
        held_out = [select_probes(result, tuning, False).conditions.get(condition) for result in results.values()]
        tuned = select_probes(results["combined"], tuning, True).conditions.get(condition)
        first, *others = (format_rate(metrics, "rank1") for metrics in held_out)
        probes, accepted = str(held_out[0].probes if held_out[0] else 0), format_rate(held_out[0], "matched_rightly")
        yield name, condition, probes, first, accepted, *others, format_rate(tuned, "rank1")


def list_stranger_rows(name, results, tuning):
    for method in METHODS:
        rates = select_probes(results[method], tuning, False).overall
        members, strangers = (format_rate(rates, rate) for rate in ("matched_rightly", "strangers_accepted"))
        yield name, method, str(rates.probes - rates.strangers), members, str(rates.strangers), strangers


def list_shortfalls(name, results):
    def percent(fraction):
        return round(100 * fraction, 6)

    for condition in results["combined"].conditions:
        for method, least in LEAST_RANK1.get((name, condition), {}).items():
            if (rank1 := percent(results[method].conditions[condition].rank1)) < least:
                yield f"{name}, {condition}: {method} ranks {rank1:.1f}% first, under {least}%."
    if (rates := results["combined"].overall).strangers:
        members, strangers = percent(rates.matched_rightly), percent(rates.strangers_accepted)
        if members < LEAST_MEMBERS_ACCEPTED or strangers > MOST_STRANGERS_ACCEPTED:
            yield f"{name}: combined accepts {members:.1f}% of members and {strangers:.1f}% of strangers."


def main(folder):
    if not any(folder.glob("*.csv")):
        sys.exit(f"{folder} holds no manifests.")
    if not network_installed():
        print_message("The limits assume the person network, which is not installed.")
    closed, opened, shortfalls = [], [], []
    for name, manifest, settings in list_runs(folder):
        results, tuning = run_methods(manifest, settings), find_tuning_people(folder, name)
        if results["combined"].overall.strangers:
            opened += list_stranger_rows(name, results, tuning)
        else:
            closed += list_rank1_rows(name, results, tuning)
        shortfalls += list_shortfalls(name, results)
    first, *others = *METHODS, *PAPERS
    print_table(("Rank-1 %", "Condition", "Probes", first, "Accepted", *others, "Tuning half"), closed, names=2)
    print_table(("Open set", "Method", "Members", "Accepted %", "Strangers", "Accepted %"), opened, names=2)
    for shortfall in shortfalls:
        print_message(shortfall)
    return bool(shortfalls)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
