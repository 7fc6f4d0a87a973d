"""`gaitviewer evaluate` and `gaitviewer train`: experiments and learning on a data set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from gaitviewer.cli.options import AsJson, Fps, NoCache, PresetName, Silhouettes, parse_names, require_writable
from gaitviewer.cli.recognition import METHOD_HELP
from gaitviewer.cli.terminal import (
    FAILED,
    check_usage,
    print_json,
    print_message,
    print_result,
    print_table,
    show_progress,
)
from gaitviewer.settings import Settings

if TYPE_CHECKING:
    from gaitviewer.recognition.evaluation.results import Evaluation

_STUDY_HELP = "The papers' own studies: anova, single-frame, gallery-size, resolution, cycle-split, or all."


def evaluate(
    manifest: Annotated[
        Path,
        Argument(
            metavar="MANIFEST",
            readable=False,
            help="A CSV of path, person and role; or a folder laid out as CASIA A, B or C, OpenGait or KTH.",
        ),
    ],
    method: Annotated[list[str] | None, Option(metavar="M", help=f"{METHOD_HELP}; several, or all.")] = None,
    as_json: AsJson = False,
    study: Annotated[list[str] | None, Option(metavar="NAME", help=_STUDY_HELP)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", file_okay=False, help="Save figures and scores here.")] = None,
    train: Annotated[
        int, Option(metavar="N", min=0, show_default=False, help="Train on the first N people, and test the rest.")
    ] = 0,
    fps: Fps = None,
    silhouettes: Silhouettes = "auto",
    preset: PresetName = "default",
    no_cache: NoCache = False,
) -> None:
    """Score identification on a data set."""
    from gaitviewer.recognition.evaluation import experiment
    from gaitviewer.recognition.evaluation.studies import STUDIES, get_study
    from gaitviewer.recognition.methods import DEFAULT_METHOD, METHODS, get_matcher

    methods, studies = parse_names(method, METHODS) or [DEFAULT_METHOD], parse_names(study, STUDIES)
    with check_usage():
        settings = Settings(preset, silhouettes, fps, use_cache=not no_cache)
        for name in methods:
            get_matcher(name)
        for name in studies:
            get_study(name)
    if out:
        require_writable(out)
    with show_progress() as progress:
        results = experiment.evaluate(manifest, methods, settings, studies, progress, train)
    for message in (*results.notes, *results.errors):
        print_message(message)
    if as_json:
        print_json(results.to_json())
    else:
        _show_rates(results)
        _show_cross_view(results)
        _show_studies(results)
    if out:
        from gaitviewer.export.experiment import save_experiment

        print_message(f"Saved {len(save_experiment(results, out))} files in {out}.")
    if results.errors:
        raise Exit(FAILED)


def train(
    source: Annotated[
        Path, Argument(metavar="MANIFEST", readable=False, help="A manifest or a data set's folder, as for evaluate.")
    ],
    out: Annotated[Path, Option(metavar="FILE", dir_okay=False, help="Where to save it, such as lab.training.")],
    people: Annotated[int, Option(metavar="N", min=0, show_default=False, help="Use only the first N people.")] = 0,
    fps: Fps = None,
    silhouettes: Silhouettes = "auto",
    no_cache: NoCache = False,
) -> None:
    """Learn what stays the same across views, bags and coats.

    It uses the train rows, or all rows if there are none. `gaitviewer gallery attach` gives the result to a gallery.
    """
    from gaitviewer.recognition.evaluation import experiment
    from gaitviewer.recognition.matchers.training import SUFFIX

    if out.exists() and out.suffix != SUFFIX:
        raise BadParameter(f"{out} exists and is no {SUFFIX} file, so it is not replaced.")
    with check_usage():
        settings = Settings(silhouettes=silhouettes, fps=fps, use_cache=not no_cache)
    require_writable(out.parent)
    with show_progress() as progress:
        training, errors = experiment.train(source, people, settings, progress)
    training.save(out)
    for error in errors:
        print_message(error)
    print_result(f"Trained on {training.people} people -> {out}")
    if errors:
        raise Exit(FAILED)


def _percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:.1f}"


def _show_rates(results: "Evaluation") -> None:
    rows = []
    for name, result in results.methods.items():
        overall = {"all": result.overall} if len(result.conditions) > 1 else {}
        for condition, metrics in (*result.conditions.items(), *overall.items()):
            interval = "-".join(map(_percent, metrics.rank1_interval or ()))
            rates = map(_percent, (metrics.eer, metrics.matched_rightly, metrics.strangers_accepted))
            rows.append((name, condition, str(metrics.probes), _percent(metrics.rank1), interval, *rates))
    columns = (
        "Method",
        "Condition",
        "Probes",
        "Rank-1 %",
        "95% interval",
        "EER %",
        "Named rightly %",
        "Strangers named %",
    )
    print_table(columns, rows, names=2)


def _show_cross_view(results: "Evaluation") -> None:
    if table := results.tabulate_cross_view():
        print_result(f"\n{table.title}, in %. {table.note}")
        rows = ([cell if isinstance(cell, str) else _percent(cell) for cell in row] for row in table.rows)
        print_table(table.columns, rows, names=2)


def _show_studies(results: "Evaluation") -> None:
    for study in results.studies.values():
        print_result(f"\n{study.title}. {study.note}")
        rows = (
            [f"{v:.3g}" if isinstance(v, float) else "" if v is None else str(v) for v in row] for row in study.rows
        )
        print_table(study.columns, rows)
