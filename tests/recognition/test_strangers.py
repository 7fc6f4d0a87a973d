import numpy as np
import pytest

from gaitviewer.recognition.identification import Identifier
from gaitviewer.recognition.matcher import Matcher
from gaitviewer.recognition.methods import METHODS
from gaitviewer.recognition.strangers import Impostors, describe_chance


class Nearest(Matcher):
    """A method as the docs show one, on a scale of its own."""

    signature = None

    def score(self, probe):
        return self.nearest(-1000 * np.linalg.norm(np.array(self.signatures)[:, 0] - probe[0], axis=1))


@pytest.fixture(autouse=True)
def _nearest(monkeypatch):
    monkeypatch.setitem(METHODS, "nearest", Nearest)


def film(random, look):
    return look + 0.25 * random.standard_normal(look.shape)


def enrol(random, looks, views_deg=None):
    walks = [film(random, look) for look in looks for _ in range(2)]
    return Identifier("nearest", walks, [str(n // 2) for n in range(len(walks))], "default", None, views_deg)


@pytest.mark.parametrize("twice", [False, True], ids=["sound", "one person under two names"])
def test_members_are_named_and_strangers_seldom_are(twice):
    random, members, strangers = np.random.default_rng(0), [], []
    for trial in range(40):
        looks = random.standard_normal((4 + trial % 7, 1, 40))
        identifier = enrol(random, [*looks, *looks[:twice]])
        members += [identifier.identify([film(random, looks[n])]).match == str(n) for n in range(1, len(looks))]
        strangers += [identifier.identify([film(random, x)]).match for x in random.standard_normal((20, 1, 40))]
    assert np.mean(members) > 0.9 and np.mean([match is not None for match in strangers]) < 0.02


def test_the_threshold_is_where_a_strangers_chance_is_one_in_a_hundred():
    impostors = Impostors(5, 2, 12)
    assert impostors.compute_threshold(1) == pytest.approx(5 + 2 * 2.681, abs=0.01)  # Student's table, 12 degrees
    assert impostors.compute_chance(5, 3) == pytest.approx(7 / 8)
    assert list(map(describe_chance, (0.9, 0.0123, 1e-6))) == ["over 1 in 2", "about 1 in 81", "under 1 in 10,000"]


def test_a_probe_that_is_faintly_like_everyone_needs_less():
    impostors = Impostors(0, 1, 12)
    assert impostors.adapt(np.zeros(60)).compute_threshold(61) == pytest.approx(impostors.compute_threshold(61) / 2)


@pytest.mark.parametrize(("turned", "words"), [(0, "nobody was"), (1, "only one person was")])
def test_nobody_is_named_from_a_view_that_hardly_anyone_was_enrolled_from(turned, words):
    random = np.random.default_rng(0)
    looks = random.standard_normal((6, 1, 40))
    identifier = enrol(random, looks, [45] * 2 * turned + [0] * 2 * (6 - turned))
    answer = identifier.identify([looks[0]], [47])
    assert (answer.ranking[0].person, answer.match, answer.is_new_view) == ("0", None, True)
    assert f"about 45° from the side, and {words}" in answer.reason
    assert identifier.identify([looks[3]], [5]).match == "3"


def test_a_probe_is_compared_with_the_walks_nearest_its_own_view():
    one, other = np.eye(2)[:, None]
    identifier = Identifier("nearest", [one, other, other, one], [*"AABB"], "default", None, [0, 90, 0, 90])
    assert [identifier.identify([one], [view_deg]).ranking[0][::2] for view_deg in (10, 80)] == [("A", 0), ("B", 3)]
