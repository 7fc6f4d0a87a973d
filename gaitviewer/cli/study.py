"""`gaitviewer label` and `gaitviewer compare`: studies."""

import math
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Option

from gaitviewer.cli.options import AsJson, Fps, NoCache, PresetName, Silhouettes, require_writable
from gaitviewer.cli.terminal import (
    check_usage,
    exit_on_failures,
    print_json,
    print_message,
    print_result,
    print_table,
    show_progress,
)
from gaitviewer.errors import GaitviewerError
from gaitviewer.settings import Settings
from gaitviewer.study.clip_sets import SUFFIX, list_clips, save_study
from gaitviewer.study.label_text import KEYS, fold, parse_date

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import ClipAnalysis
    from gaitviewer.study.measured_clip import MeasuredClip

_Clips = Annotated[list[str], Argument(metavar="INPUT", help=f"Clips, folders of clips, or {SUFFIX} files.")]
_Text = Annotated[str | None, Option(metavar="TEXT")]
_CHOICE = "LABEL=VALUE"


def label(
    inputs: _Clips,
    pattern: Annotated[
        str | None, Option("--from-path", metavar="PATTERN", help="Such as '{person}/{date}/{condition}'.")
    ] = None,
    person: _Text = None,
    date: Annotated[str | None, Option(metavar="YYYY-MM-DD")] = None,
    condition: _Text = None,
    examiner: _Text = None,
    notes: _Text = None,
    age_group: Annotated[str | None, Option(metavar="adult|child", help="For the reference bands.")] = None,
    height: Annotated[str | None, Option(metavar="METRES", help="The person's height.")] = None,
    save: Annotated[Path | None, Option(metavar=f"FILE{SUFFIX}", help="Also save this set of clips.")] = None,
) -> None:
    """Label clips for a study, and list their labels. An empty value removes one."""
    from gaitviewer.study.labelling import label_clips, plan_changes

    given = {"person": person, "date": date, "condition": condition, "examiner": examiner, "notes": notes}
    given |= {"age_group": age_group, "height_m": height}
    typed = {key: text for key, text in given.items() if text is not None}
    with check_usage():
        plan_changes([], None, typed)
    if save and save.suffix.lower() != SUFFIX:
        raise BadParameter(f"A study's file ends in {SUFFIX}.")
    labelled = label_clips(inputs, pattern, **typed)
    rows = [[str(path), *(str(getattr(labels, key) or "") for key in KEYS)] for path, labels in labelled.items()]
    print_table(["clip", *KEYS], rows, names=1 + len(KEYS))
    if save:
        save_study(labelled, save)


def compare(
    inputs: _Clips,
    first: Annotated[list[str] | None, Option(metavar=_CHOICE, help="The first set, such as condition=before.")] = None,
    second: Annotated[list[str] | None, Option(metavar=_CHOICE, help="The second set. Both may be repeated.")] = None,
    trend: Annotated[list[str] | None, Option(metavar=_CHOICE, help="Follow one person, such as person=P01.")] = None,
    legs: Annotated[Literal["both", "near", "left", "right"], Option(help="Whose strides count.")] = "both",
    movement: Annotated[
        Literal["walking", "running", "walking backwards"] | None, Option(help="By default walking, if there is any.")
    ] = None,
    out: Annotated[list[Path] | None, Option(metavar="FILE", help="A .pdf report or a .csv table.")] = None,
    as_json: AsJson = False,
    fps: Fps = None,
    silhouettes: Silhouettes = "auto",
    preset: PresetName = "default",
    no_cache: NoCache = False,
) -> None:
    """Compare two sets of labelled clips, or follow a person over their visits.

    Without --first, --second or --trend, give two inputs: they are the two sets.
    """
    if bool(first) != bool(second) or (first and trend) or not (first or trend or len(inputs) == 2):
        raise BadParameter("Give --first and --second, or --trend, or just two inputs.")
    if any(file.suffix.lower() not in (".pdf", ".csv") for file in out or ()):
        raise BadParameter("--out takes a .pdf or a .csv file.")
    with check_usage():
        settings = Settings(preset, silhouettes, fps, use_cache=not no_cache)
        choices = [_parse_choice(choice) for choice in (first, second, trend) if choice]
    from gaitviewer.pipeline.batch import analyze_many
    from gaitviewer.study import comparison
    from gaitviewer.study.trend import compute_trend

    for file in out or ():
        require_writable(file.parent)
    sets, failures = _choose_sets(list_clips(inputs), choices) if choices else ([list_clips([i]) for i in inputs], 0)
    measured: dict[Path, MeasuredClip] = {}
    with show_progress() as progress:
        for path, clip, error in analyze_many([p for paths in sets for p in paths], settings, progress, _measure):
            if clip:
                measured[path] = clip
            else:
                print_message(str(error))
                failures += 1
    clips = [[measured[path] for path in paths if path in measured] for paths in sets]
    result = (
        compute_trend(clips[0], legs, movement)
        if trend
        else comparison.compare(clips[0], clips[1], legs=legs, movement=movement)
    )
    if as_json:
        records = [{k: None if _is_nan(v) else v for k, v in record.items()} for record in result.list_records()]
        print_json({"title": result.title, "notes": result.notes, "rows": records})
    else:
        header, *rows = result.list_cells()
        print_result(f"{result.title} ({result.choice})")
        print_table(header, rows)
        sizes = [f"{g.name}: {g.size}." for g in result.groups] if isinstance(result, comparison.Comparison) else []
        print_result("\n".join([*sizes, *result.notes, comparison.VERDICTS]))
    for file in out or ():
        from gaitviewer.export.study_report import write_study

        write_study(result, file)
    exit_on_failures(failures, len(measured) + failures)


def _parse_choice(terms: list[str]) -> dict[str, set[str]]:
    """Return the values that each label may have."""
    choice = defaultdict(set)
    for term in terms:
        key, equals, value = term.partition("=")
        if not equals or fold(key) not in KEYS:
            raise GaitviewerError(f"“{term}” is not like condition=before. The labels are {', '.join(KEYS)}.")
        choice[fold(key)].add(fold(parse_date(value) if fold(key) == "date" else value))
    return choice


def _choose_sets(paths: list[Path], choices: list[dict[str, set[str]]]) -> tuple[list[list[Path]], int]:
    """Return each choice's clips and how many cannot be read. Labels are read first, so no other clip is analysed."""
    from gaitviewer.study.labelling import StoredClip
    from gaitviewer.study.measured_clip import MeasuredClip, select_clips

    labelled = []
    for path in paths:
        try:
            labelled.append(MeasuredClip(path, StoredClip.read(path).corrections.labels, ()))
        except GaitviewerError as error:
            print_message(str(error))
    sets = [[clip.path for clip in select_clips(labelled, **choice)] for choice in choices]
    for choice, chosen in zip(choices, sets, strict=True):
        if not chosen:
            wanted = " and ".join(f"the {key} {' or '.join(sorted(values))}" for key, values in choice.items())
            raise GaitviewerError(f"No clip has {wanted}. `gaitviewer label` lists and sets the labels.")
    return sets, len(paths) - len(labelled)


def _measure(analysis: "ClipAnalysis") -> "MeasuredClip":
    from gaitviewer.study.measured_clip import MeasuredClip

    return MeasuredClip.of(analysis.require_walks()).require_one_walker()


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)
