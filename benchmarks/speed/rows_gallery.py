"""A gallery of 10,000 walks.

Analysing so many would take an hour, so the signatures are random blends of six real ones, with noise. Each row holds
the silhouettes of one step rather than a whole walk's pictures, which are not read by anything timed here.
"""

from dataclasses import replace

import numpy as np

from benchmarks.speed.bench import Figure, time_call
from benchmarks.speed.rows_analysis import measure_peak_memory_mb
from gaitviewer.pipeline.stages import analyze
from gaitviewer.recognition.gallery import Gallery
from gaitviewer.recognition.methods import DEFAULT_METHOD, VIEW, compute_signature, get_signature_key
from gaitviewer.recognition.records import build_record
from gaitviewer.settings import DEFAULTS
from gaitviewer.storage.gallery_database import transaction
from gaitviewer.storage.gallery_file import insert_walk
from gaitviewer.storage.stored_walk import encode_walk

WALKS, WALKS_EACH = 10_000, 2


def crowd(path, clips, count):
    random, walk = np.random.default_rng(0), clips[0].walks[0]
    real = np.array([compute_signature(clip.walks[0], DEFAULT_METHOD) for clip in clips])
    one_step = replace(walk.walk.section(0, walk.walk.first_frame + 15), pictures=None)
    record = replace(build_record(clips[0], walk), crops=encode_walk(one_step))
    view = get_signature_key(VIEW, DEFAULTS.preset)
    Gallery(path, create=True)
    with transaction(path, write=True) as database:
        for number in range(count):
            if number % WALKS_EACH == 0:
                person = np.tensordot(random.dirichlet(np.ones(len(real))), real, 1)
            signature = person + real.std(axis=0) * random.standard_normal(person.shape, np.float32)
            signatures = {get_signature_key(DEFAULT_METHOD, DEFAULTS.preset): signature, view: record.signatures[view]}
            location = record.location._replace(fingerprint=str(number))
            insert_walk(
                database, f"No. {number // WALKS_EACH}", replace(record, location=location, signatures=signatures)
            )


def row_gallery(bench):
    clips = [analyze(bench.copy_clip(f"walk_{figure}")) for figure in "ABCDEF"]
    path, count = bench.folder / "large.gallery", WALKS // 10 if bench.quick else WALKS
    crowd(path, clips, count)
    gallery, probe = Gallery(path), analyze(bench.copy_clip("720p"))
    what = f"a gallery of {count:,} walks"
    yield Figure(f"Learn {what}, once after each change", time_call(Gallery(path).prepare), "s")
    opening = time_call(lambda: (Gallery(path).people(), gallery.prepare()))
    yield Figure(f"Open {what}, ready to identify", opening, "s", at_most=0.5)
    yield Figure(f"Identify one walk in {what}", time_call(lambda: gallery.identify(probe)), "s", at_most=0.3)
    yield Figure(f"Enrol one more in {what}", time_call(lambda: gallery.enroll("Ada", clips[1])), "s", at_most=1)
    yield Figure("Learn it again afterwards, in the background", time_call(gallery.prepare), "s")
    yield Figure("Peak memory for all that", measure_peak_memory_mb(), "MB", at_most=1000)
