import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_curve

from gaitviewer.recognition.evaluation.anova import compute_anova
from gaitviewer.recognition.evaluation.metrics import STRANGER, compute_eer, compute_error_rates, compute_metrics


def test_rates_on_a_case_worked_by_hand():
    # The first person's probe is right, the second's is second, the third's failed, and a stranger is named.
    scores = np.array([[9, 1, 2], [6, 5, 0], [np.nan] * 3, [7, 3, 4]])
    truth, accepted = np.array([0, 1, 2, STRANGER]), np.array([0, STRANGER, STRANGER, 0])
    metrics = compute_metrics(scores, truth, np.array([1, 2, np.inf, np.inf]), accepted)
    assert metrics.cmc == pytest.approx([1 / 3, 2 / 3, 2 / 3])
    assert (metrics.probes, metrics.strangers, metrics.strangers_accepted) == (4, 1, 1)
    assert metrics.matched_rightly == pytest.approx(1 / 3)
    assert metrics.eer == pytest.approx((2 / 7 + 1 / 3) / 2)
    assert metrics.rank1_interval == pytest.approx(stats.binomtest(1, 3).proportion_ci(method="wilson"))


def test_strangers_alone_have_no_rank_1():
    metrics = compute_metrics(np.ones((1, 2)), np.array([STRANGER]), np.array([np.inf]), np.array([STRANGER]))
    assert (metrics.rank1, metrics.rank1_interval, metrics.eer, metrics.strangers_accepted) == (None, None, None, 0)


def test_the_roc_is_scikit_learns():
    genuine, impostor = np.random.default_rng(0).normal([[1], [0]], 1, (2, 60)).round(1)
    false_accept, true_accept, _ = roc_curve(np.repeat([1, 0], 60), [*genuine, *impostor], drop_intermediate=False)
    ours = compute_error_rates(genuine, impostor)
    assert ours[0][::-1] == pytest.approx(false_accept)
    assert 1 - ours[1][::-1] == pytest.approx(true_accept)


def test_the_eer_of_two_normal_distributions():
    impostor = stats.norm.ppf(np.linspace(0, 1, 2001)[1:-1])
    assert compute_eer(*compute_error_rates(impostor + 2, impostor)) == pytest.approx(stats.norm.cdf(-1), abs=0.001)


def test_rates_that_meet_exactly_are_the_eer():
    assert compute_eer(*compute_error_rates(np.array([2.0, 5, 6]), np.array([0.0, 1, 3]))) == pytest.approx(1 / 3)


def test_anova_of_one_factor_is_scipys():
    differs = np.arange(40) < 15
    values = np.random.default_rng(0).normal(size=40) + differs
    person, error = compute_anova(values, {"person": differs, "gait": np.zeros(40, bool)})
    assert person[3:] == pytest.approx(tuple(stats.f_oneway(values[differs], values[~differs])))
    assert error[:2] == ("error", 38)


def test_anova_gives_one_row_to_factors_that_always_change_together():
    differs = np.arange(40) < 15
    rows = compute_anova(np.arange(40.0), {"person": differs, "shoes": differs, "direction": np.arange(40) % 2 == 0})
    assert [row[0] for row in rows] == ["person = shoes", "direction", "error"] and rows[0][3] > 50
