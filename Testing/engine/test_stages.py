"""The stages that stand in for scikit-learn's predictions agree with them, and the others with their formulas."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVC

from lesion_self_train.baselines.classifiers.bayes import bayes
from lesion_self_train.baselines.classifiers.budget import fitted_within_budget
from lesion_self_train.baselines.classifiers.exemplars import nearest_neighbours, support_vector_machine
from lesion_self_train.baselines.classifiers.forest import forest_of
from lesion_self_train.baselines.classifiers.fuzzy import connectedness, fuzzy_centres, memberships
from lesion_self_train.baselines.classifiers.perceptron import NetworkClassifier, NetworkRegression
from lesion_self_train.baselines.classifiers.selection import by_correlation, by_tree
from lesion_self_train.baselines.gabor import gabor_energies
from lesion_self_train.crop.samples import Samples


@pytest.fixture(scope="module")
def samples():
    """Columns 0 and 1 decide the label, 2 nearly repeats 0, 3 is noise and 4 is flat."""
    rows = np.random.default_rng(0).standard_normal((300, 5), np.float32)
    rows[:, 2] = rows[:, 0] + 0.3 * rows[:, 2]
    rows[:, 4] = 7
    return Samples(rows, ((rows[:, 0] > -0.4) & (rows[:, 1] > -0.4)).astype(int))


def test_the_stored_forest_votes_as_scikit_learn_does(samples):
    trained = RandomForestClassifier(20, max_depth=8, random_state=0).fit(samples.rows, samples.labels)
    rows = samples.rows[::-1] + np.float32(0.1)
    assert forest_of(trained)(rows) == pytest.approx(trained.predict_proba(rows)[:, 1], abs=1e-6)


def test_the_stored_networks_answer_as_scikit_learn_does(samples):
    options = {"hidden_layer_sizes": (4,), "activation": "tanh", "solver": "lbfgs", "max_iter": 20, "random_state": 0}
    rows = samples.rows
    classifier, regression = (
        fitted_within_budget(kind(**options), rows, samples.labels) for kind in (MLPClassifier, MLPRegressor)
    )
    assert NetworkClassifier.of(classifier)(rows) == pytest.approx(classifier.predict_proba(rows)[:, 1], abs=1e-4)
    assert NetworkRegression.of(regression)(rows) == pytest.approx(regression.predict(rows).clip(0, 1), abs=1e-4)


def test_the_quick_svm_follows_the_decision_function(samples):
    classifier = support_vector_machine(samples)
    rows = classifier.scaling(samples.rows)
    decision = SVC(gamma=0.2, class_weight="balanced").fit(rows, samples.labels).decision_function(rows)
    assert logit(classifier(samples.rows)) == pytest.approx(3 * decision, abs=1e-2)


def test_ten_neighbours_vote():
    line = np.arange(40, dtype=np.float32)[:, None]
    assert nearest_neighbours(Samples.of_classes(line[:20], line[20:]))(np.float32([[17.4]])) == [0.7]


def test_bayes_weighs_two_gaussians_by_their_priors():
    lesion, background = (np.float32([[mean - 1], [mean + 1]] * count) for mean, count in ((2, 30), (0, 10)))
    assert bayes(Samples.of_classes(lesion, background))(np.float32([[1]])) == pytest.approx([0.75], abs=1e-4)


def test_selection_keeps_what_tells_and_drops_copies_and_noise(samples):
    assert np.flatnonzero(by_correlation(samples).weight).tolist() == [0, 1]
    assert {0, 1} <= set(np.flatnonzero(by_tree(samples).weight)) <= {0, 1, 2}


def test_fuzzy_centres_move_to_the_clusters():
    rows = np.float32([[0], [0.2], [10], [10.2]])
    assert fuzzy_centres(rows, np.float32([[4], [5]])).ravel() == pytest.approx([0.1, 10.1], abs=0.01)
    assert memberships(np.float32([[1]]), np.float32([[0], [3]])).ravel() == pytest.approx([0.8, 0.2])


def test_a_path_is_as_strong_as_its_weakest_voxel():
    affinity = np.float32([[[0.1, 0.9, 0.4, 0.8, 0.2, 1.0]]])
    seeds = np.arange(6).reshape(1, 1, 6) == 0
    assert connectedness(affinity, seeds).ravel() == pytest.approx([1, 0.9, 0.4, 0.4, 0.2, 0.2])


@pytest.mark.parametrize(("band", "frequency"), [(0, 0.1), (1, 0.2), (2, 0.4)])
def test_each_gabor_band_answers_to_its_own_stripes(band, frequency):
    stripes = np.broadcast_to(np.sin(2 * np.pi * frequency * np.arange(60, dtype=np.float32)), (1, 60, 60))
    assert gabor_energies(stripes)[:, 0, 30, 30].argmax() == band
