import cv2
import numpy as np
import pytest

from gaitviewer.detection.refusals import Refusal
from gaitviewer.synthetic.motion import Walker

DARK = (50, 36, 36)


def draw_dog(phase):
    """Strokes in metres, as ends and a thickness."""
    yield (-0.4, 0.75), (0.4, 0.75), 0.36
    yield (0.55, 0.95), (0.65, 0.95), 0.3
    for x, lag in ((-0.4, 0), (-0.4, np.pi), (0.4, 1), (0.4, 1 + np.pi)):
        yield (x, 0.7), (x + 0.25 * np.sin(phase + lag), 0), 0.1


def draw_cyclist(phase):
    seat, neck = (-0.2, 0.95), (0.05, 1.45)
    yield from ((seat, neck, 0.26), ((0.1, 1.62), (0.1, 1.64), 0.22), (neck, (0.45, 1.1), 0.08))
    for turn in (phase, phase + np.pi):
        knee, pedal = (0.15, 0.75 + 0.13 * np.cos(turn)), (0.17 * np.sin(turn), 0.3 + 0.17 * np.cos(turn))
        yield from ((seat, knee, 0.15), (knee, pedal, 0.1))


@pytest.mark.parametrize(("draw", "cause"), [(draw_dog, Refusal.NOT_UPRIGHT), (draw_cyclist, Refusal.RIDING)])
def test_what_is_not_a_person_on_foot_is_refused_as_such(studio, draw, cause):
    pictures = [studio.footage.empty_scene().copy() for _ in range(60)]
    for frame, picture in enumerate(pictures):
        for *ends, thickness in draw(0.35 * frame):
            start, end = ((round(50 + 3.6 * frame + 60 * x), round(150 - 60 * y)) for x, y in ends)
            cv2.line(picture, start, end, DARK, round(60 * thickness))
    clip = studio.analyze(pictures)
    assert (clip.walks, clip.notes[0]) == ((), cause.value)


def test_a_moving_camera_is_blamed_and_not_the_view(studio):
    pictures = studio.shoot(Walker(treadmill=True), shake_deg=1.5, seconds=2)[1]
    clip = studio.analyze(pictures)
    assert (clip.walks, clip.notes[0]) == ((), Refusal.CAMERA_MOVES.value)


def test_a_pass_that_is_skipped_is_reported(studio):
    room = studio.footage.empty_scene()
    gliding = [
        cv2.rectangle(room.copy(), (x, studio.row(1)), (x + 16, studio.row(0)), DARK, -1) for x in range(40, 280, 6)
    ]
    clip = studio.analyze([*studio.pictures, *[room] * 25, *gliding])
    assert len(clip.walks) == 1
    assert any("unmeasured in frames 8" in note for note in clip.notes)
