"""The self-training estimator."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from lesion_self_train import ImpstClassifier

TRUTH = np.repeat([0, 1], 300)
SAMPLES = np.random.default_rng(0).normal(4.0 * TRUTH)[:, np.newaxis]


@pytest.fixture
def labels():
    """Labels from far out in one class and near the border in the other, which misplace the border."""
    order = SAMPLES[:, 0].argsort()
    labels = np.full(len(TRUTH), -1)
    labels[order[:10]], labels[order[305:330]] = 0, 1
    return labels


def test_self_training_mends_a_lopsided_start(labels):
    alone, trained = (
        ImpstClassifier(LinearDiscriminantAnalysis(), max_rounds=rounds).fit(SAMPLES, labels, TRUTH)
        for rounds in (0, 400)
    )
    assert alone.score(SAMPLES, TRUTH) < 0.8
    assert trained.score(SAMPLES, TRUTH) > 0.96
    assert trained.rounds_[-1].disagreement < trained.rounds_[0].disagreement


def test_nothing_joins_against_the_second_opinion_or_without_one(labels):
    opinion = np.where(np.arange(len(TRUTH)) % 2, TRUTH, -1)
    fitted = ImpstClassifier().fit(SAMPLES, labels, opinion)
    joined = (labels == -1) & (fitted.transduction_ != -1)
    assert joined.sum() > 200
    np.testing.assert_array_equal(fitted.transduction_[joined], opinion[joined])


def test_nothing_joins_below_the_confidence(labels):
    fitted = ImpstClassifier(LinearDiscriminantAnalysis(), confidence=0.999, max_rounds=1).fit(SAMPLES, labels)
    certain = fitted.rounds_[0].classifier.predict_proba(SAMPLES).max(axis=1) >= 0.999
    assert not certain.all()
    np.testing.assert_array_equal(fitted.transduction_ != -1, certain | (labels != -1))


def test_rounds_are_recorded_and_limited(labels):
    fitted = clone(ImpstClassifier(max_rounds=3, per_round=5)).fit(SAMPLES, labels, TRUTH)
    assert [(step.added, step.training_size) for step in fitted.rounds_] == [(0, 35), (10, 45), (10, 55), (10, 65)]


@pytest.mark.parametrize(("reconsider", "remain"), [(False, True), (True, False)])
def test_samples_leave_again_only_when_reconsidered(labels, reconsider, remain):
    even = np.arange(len(TRUTH)) % 2 == 0
    opinions = iter([np.where(even, TRUTH, -1), *[np.where(even, -1, TRUTH)] * 2])
    fitted = ImpstClassifier(max_rounds=2, reconsider=reconsider).fit(SAMPLES, labels, lambda _: next(opinions))
    assert (fitted.transduction_[even & (labels == -1)] != -1).any() == remain
