import os
from dataclasses import replace
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from gaitviewer import export_results
from gaitviewer.charts.palette import LIGHT
from gaitviewer.charts.sketch import INK
from gaitviewer.corrections.entries import Annotation
from gaitviewer.errors import GaitviewerError
from gaitviewer.export import colours
from gaitviewer.video.writer import write_video


def decoded(path):
    with av.open(str(path)) as video:
        stream = video.streams.video[0]
        assert (stream.codec_context.name, stream.format.name) == ("h264", "yuv420p")
        frames = list(video.decode(stream))
    return [frame.time for frame in frames], lambda n: frames[n].to_ndarray(format="rgb24").astype(int)


def places_of(colour, picture):
    return np.argwhere(np.abs(picture - list(bytes.fromhex(colour[1:]))).max(axis=2) < 30)[:, ::-1]


def test_the_overlay_keeps_the_clips_timing_and_draws_each_leg_where_it_is(analysed, out):
    analysis = analysed()
    analysis.walks[0].fit.excluded[40:43] = True
    times_s, picture = decoded(*export_results(analysis, ["video"], out))
    assert times_s == pytest.approx(analysis.times_s, abs=0.001)
    # Each encoding darkens a little, and the codec leaves a faint trace of the next frame's body.
    before, first = (np.abs(picture(frame) - (40, 160, 40)) for frame in (9, 10))
    assert (np.median(before) <= 5, before.max() < 20, first.max() > 150) == (True, True, True)
    assert np.abs(picture(51) - (40, 160, 40)).max() < 40
    figure = analysis.walks[0].fit.figure(16)
    for colour, side in ((colours.LEFT, "left"), (colours.RIGHT, "right")):
        places = places_of(colour, picture(16)) / 2
        feet = places[places[:, 1] > figure.point(f"{side}_ankle")[1]]
        assert feet[:, 0].mean() == pytest.approx(figure.point(f"{side}_ankle")[0], abs=12)


def test_the_anonymous_video_holds_nothing_of_the_footage(analysed, out):
    analysis = analysed()
    analysis.path.unlink()
    _, picture = decoded(*export_results(analysis, ["anonymous"], out))
    assert picture(0).max() < 5
    rows = np.flatnonzero(picture(30).min(axis=2).max(axis=1) > 150) / 2
    assert (rows.min(), rows.max()) == pytest.approx((54, 254), abs=3)


def test_footage_that_was_replaced_is_not_drawn_on(analysed, out):
    analysis = analysed()
    write_video(analysis.path, [np.zeros((32, 32, 3), np.uint8)] * 3, [0, 0.1, 0.2])
    with pytest.raises(GaitviewerError, match="has changed"):
        export_results(analysis, ["video"], out)
    assert not list(out.iterdir())


def test_silhouettes_are_laid_out_as_opengait_reads_them(analysed, out):
    analysis = analysed()
    export_results(analysis, ["silhouettes"], out, "ada")
    analysis.walks[0].fit.excluded[0] = True
    export_results(analysis, ["silhouettes"], out, "ada")
    files = sorted(out.rglob("*.png"))
    assert (len(files), files[0].relative_to(out).as_posix()) == (78, "silhouettes/ada/walk-01/090/000011.png")
    mask = cv2.imread(str(files[0]), cv2.IMREAD_UNCHANGED)
    assert (set(mask.flat), np.count_nonzero(mask)) == ({0, 255}, 96 * 22)
    assert mask[60, ::-1].argmax() == 48  # mirrored, to face left


def test_plots(analysed, out):
    png, svg = export_results(analysed(), ["png", "svg"], out)
    with Image.open(png) as picture:
        assert len(places_of(LIGHT.left, np.array(picture.convert("RGB").reduce(2), int))) > 500
    texts = set(ElementTree.parse(svg).getroot().itertext())
    assert {"Knee flexion", "Flexion (°)", "Adults ± 1 SD", "Shanks", "Ankle elevation", "Trace"} <= texts


@pytest.mark.filterwarnings("error")
def test_the_report_is_one_page_and_keeps_a_name_as_it_is(analysed, out):
    name = "=1+1 $a$ $^{.mp4" if os.name == "nt" else "=1+1 <b>x $a$ $^{.mp4"
    (page,) = PdfReader(*export_results(analysed("\U0001f6b6" + name), ["pdf"], out)).pages
    text = " ".join(page.extract_text().split())
    assert len(page.images) == 6
    for expected in (
        "\\U0001f6b6" + name,
        "106",
        "Corrections by hand: 0",
        "Bovi",
        "Knee flexion",
        "not a medical device",
    ):
        assert expected in text


def annotated(analysis):
    arrow = Annotation(kind="arrow", first_frame=2, last_frame=4, points=[(600, 30), (700, 30)])
    note = Annotation(kind="note", first_frame=30, last_frame=30, points=[(600, 200)], text="Zoë $limps$ <b>")
    return replace(analysis, corrections=analysis.corrections.changed(annotations=[arrow, note]))


def test_annotations_are_in_their_frames_of_the_overlay_and_notes_stay_out_of_the_anonymous_one(analysed, out):
    analysis = annotated(analysed())
    overlay, anonymous = (decoded(*export_results(analysis, [kind], out))[1] for kind in ("video", "anonymous"))
    assert [len(places_of(INK, overlay(frame))) > 50 for frame in (1, 2, 4, 5, 30)] == [False, True, True, False, True]
    assert np.median(places_of(INK, overlay(3)), axis=0) / 2 == pytest.approx((655, 30), abs=15)
    assert [len(places_of(INK, anonymous(frame))) > 50 for frame in (3, 30)] == [True, False]


def test_the_report_shows_each_annotated_frame_and_gives_a_note_as_text(analysed, out):
    pages = PdfReader(*export_results(annotated(analysed()), ["pdf"], out)).pages
    text = "".join(page.extract_text() for page in pages)
    assert "Frames 2 to 4, arrow" in text
    assert "Frame 30, note: Zoë $limps$ <b>" in text
    pictures = [np.asarray(each.image.convert("RGB"), int) for each in pages[-1].images]
    assert [len(places_of(INK, picture)) > 50 for picture in pictures if picture.shape[1] == 960] == [True, True]
