import json
from dataclasses import replace

import numpy as np
import pytest

from gaitviewer import Gallery, HeldBackError
from gaitviewer.cli import main
from gaitviewer.recognition.records import build_records, choose_thumbnail_frame
from gaitviewer.video.pictures import Pictures
from tests.analyses import with_walk


@pytest.fixture
def unlike(gallery, clip):
    """Figures B to F. A is left out, since the others are variations on it."""
    gallery.remove("A")
    for take in (0, 1):
        gallery.enroll("F", clip("F", take))
    return gallery


def in_turn(clip, walks):
    """A clip in which these walks come one after another."""
    later = [replace(w.walk, first_frame=100 * n, times_s=w.times_s + 4 * n) for n, w in enumerate(walks)]
    return replace(clip, walks=(), unfitted=tuple(later))


def dress(walk, level):
    return with_walk(walk, pictures=Pictures.of(np.full((len(walk.walk), 120, 112, 3), level, np.uint8)))


def test_someone_who_crosses_after_the_volunteer_is_held_back_until_forced(clip, tmp_path):
    gallery = Gallery(tmp_path / "new.gallery", create=True)
    both = in_turn(clip("B", 0), [clip(*take).walks[0] for take in (("B", 0), ("B", 1), ("D", 0))])
    with pytest.raises(HeldBackError, match=r"frames 200-.*unlike the clip's other walks"):
        gallery.enroll("Ben", both)
    assert [walk.location.first_frame for walk in gallery.walks()] == [0, 100]
    assert [is_new for _, is_new in gallery.enroll("Ben", both, force=True)] == [False, False, True]


def test_other_clothes_give_away_a_lookalike_even_if_first(clip):
    walks = [dress(clip("A", take).walks[0], level) for take, level in enumerate((160, 60, 66))]
    assert [record.is_odd for record in build_records(in_turn(clip("A", 0), walks))] == [True, False, False]


def test_a_members_walk_is_not_enrolled_as_someone_else(gallery, clip):
    with pytest.raises(HeldBackError, match="It looks like D"):
        gallery.enroll("Dora", clip("D", 2))
    assert len(gallery.walks()) == 10
    assert gallery.enroll("D", clip("D", 2))[0].is_new and gallery.enroll("F", clip("F", 0))[0].is_new


def test_a_duplicate_spoils_nobody_else_and_is_found_and_merged(unlike, clip):
    gallery = unlike
    assert gallery.check() == []
    gallery.enroll("Dora", clip("D", 2), force=True)
    assert [gallery.identify(clip(figure, 2)).match for figure in "BCEF"] == list("BCEF")
    assert list(map(str, gallery.check())) == ["D and Dora seem to be one person."]
    gallery.merge("dora", "D")
    assert ([person.walks for person in gallery.people()], gallery.check()) == ([2, 2, 3, 2, 2], [])


def test_a_misfiled_walk_is_found_and_moved_from_the_command_line(unlike, clip, capsys):
    gallery = unlike

    def run(command, *words):
        with pytest.raises(SystemExit) as ended:
            main(["gallery", command, str(gallery.path), *map(str, words)])
        return ended.value.code, capsys.readouterr().out

    ((walk, _),) = gallery.enroll("B", clip("D", 2), force=True)
    assert run("check") == (1, f"Walk {walk.id} of B (D2, frames {walk.location.span}) looks like D.\n")
    assert [run("merge", owner, "D", "--walk", walk.id)[0] for owner in "CB"] == [1, 0]
    assert [run(*words)[0] for words in (["check"], ["rename", "F", "Ada"], ["remove", "C"], ["remove", "C"])] == [
        0,
        0,
        0,
        1,
    ]
    assert [row["person"] for row in json.loads(run("list", "--json")[1])] == ["Ada", "Ada", *"BBDDDEE"]


def test_the_thumbnail_is_no_broken_frame(clip):
    walk = clip("A", 0).walks[0].walk
    best, masks = choose_thumbnail_frame(walk), walk.masks.copy()
    masks[best, :40] = 0
    assert choose_thumbnail_frame(replace(walk, masks=masks)) != best
