"""Kills a process at random moments while it edits, enrols or exports, and checks what it leaves behind.

    python -m benchmarks.robustness.kills [--count 102]

Each job is an endless series of steps, and the process confirms each step that it finishes. What is on disk must be
what the last confirmed step made, or the one after it. The next process carries on with the same files.
Needs Linux or macOS.
"""

import argparse
import os
import re
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random
from typing import Protocol

import cv2

from benchmarks.robustness.originals import footage
from gaitviewer.corrections.entries import Corrections, Pin
from gaitviewer.export.formats import export_results
from gaitviewer.pipeline.analysis import ClipAnalysis
from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.records import build_record
from gaitviewer.storage.corrections_file import load_corrections, save_corrections


class Job(Protocol):
    def take(self, step: int) -> None: ...

    def has_done(self, steps: int) -> bool:
        """Whether the files are as this many steps leave them."""


class Edits:
    """Each step pins a frame, and unpins the oldest of thirty."""

    def __init__(self, clip: ClipAnalysis) -> None:
        self._clip = clip.path, clip.fingerprint

    def take(self, step: int) -> None:
        save_corrections(*self._clip, self._after(step + 1), based_on=self._after(step))

    def has_done(self, steps: int) -> bool:
        return load_corrections(*self._clip) == self._after(steps)

    @staticmethod
    def _after(steps: int) -> Corrections:
        return Corrections(pins=tuple(Pin(frame=n, at=(1, 2), joints={"hip": (n % 99, 4)}) for n in range(steps)[-30:]))


class Enrolment:
    """Steps enrol a person with two walks and, once there are three people, remove the oldest, in turn."""

    def __init__(self, clip: ClipAnalysis) -> None:
        self._path = clip.path.with_name("lab.gallery")
        self._record = build_record(clip, clip.walks[0])

    def take(self, step: int) -> None:
        gallery, before, after = Gallery(self._path, create=True), self._after(step), self._after(step + 1)
        for person in after - before:
            locations = (self._record.location._replace(fingerprint=f"{person}_{walk}") for walk in (1, 2))
            gallery.add(person, [replace(self._record, location=each) for each in locations])
        for person in before - after:
            gallery.remove(person)

    def has_done(self, steps: int) -> bool:
        gallery = Gallery(self._path, create=not steps)
        with closing(sqlite3.connect(self._path)) as database:
            is_sound = database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            crops = {stored for (stored,) in database.execute("SELECT crops FROM contents")}
        people = {person.name: person.walks for person in gallery.people()}
        return is_sound and crops <= {self._record.crops} and people == dict.fromkeys(self._after(steps), 2)

    @staticmethod
    def _after(steps: int) -> set[str]:
        return {f"P{number}" for number in range(max(steps // 2 - 2, 0), (steps + 1) // 2)}


class Exports:
    """Each step writes the next format over its earlier copy, which has the same bytes."""

    _FORMATS = ("csv", "video", "json", "silhouettes", "trc", "strides", "mot", "dlc")

    def __init__(self, clip: ClipAnalysis) -> None:
        self._clip = analyze(clip.path, corrections=Corrections(height_m=1.75))
        self._folder = clip.path.with_name("results")
        self._whole = []
        for key in self._FORMATS:
            export_results(self._clip, [key], clip.path.with_name(key), "walk")
            self._whole.append(_visible_files(clip.path.with_name(key)))

    def take(self, step: int) -> None:
        export_results(self._clip, [self._FORMATS[step % len(self._FORMATS)]], self._folder, "walk")

    def has_done(self, steps: int) -> bool:
        return _visible_files(self._folder) == {
            name: data for part in self._whole[:steps] for name, data in part.items()
        }


def _visible_files(folder: Path) -> dict[Path, bytes]:
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {name: _read_results(folder / name) for name in names if not any(p.startswith(".") for p in name.parts)}


def _read_results(file: Path) -> bytes:
    """Return a file's bytes, but for a record's list of the formats beside it, which grows."""
    return re.sub(rb'"formats": \[[^]]*]', b"", file.read_bytes()) if file.suffix == ".json" else file.read_bytes()


def _work_until_killed(job: Job, first_step: int, random: Random) -> int:
    """How many steps were confirmed. The kill comes after a few of them, a random part of their time later."""
    reading, writing = os.pipe()
    started = time.monotonic()
    if not (child := os.fork()):
        try:
            for step in count(first_step):
                job.take(step)
                os.write(writing, b".")
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as confirmations:  # noqa: PTH123  a pipe has no path
        early = confirmations.read(random.randint(2, 4))
        time.sleep(random.uniform(0, time.monotonic() - started))
        os.kill(child, signal.SIGKILL)
        if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
            raise RuntimeError("The job could not carry on with what the last kill left.")
        return len(early + confirmations.read())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=102)
    kills, random, kinds = parser.parse_args().count, Random(0), (Edits, Enrolment, Exports)
    cv2.setNumThreads(0)  # its threads would not survive the fork
    print("| During | Kills | Steps confirmed | Losses |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GAITVIEWER_HOME"] = scratch
        clip = analyze(footage().write(Path(scratch, "walk.mp4")))
        for number, kind in enumerate(kinds):
            job, steps, share = kind(clip), 0, range(number, kills, len(kinds))
            for kill in share:
                steps += _work_until_killed(job, steps, random)
                if not job.has_done(steps):
                    steps += 1
                    if not job.has_done(steps):
                        sys.exit(f"{kind.__name__}: kill {kill} lost work or left half a file, at step {steps}.")
            print(f"| {kind.__name__.lower()} | {len(share)} | {steps} | 0 |", flush=True)


if __name__ == "__main__":
    main()
