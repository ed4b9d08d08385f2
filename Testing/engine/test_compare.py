"""Studies: who trains on what, and the statistics."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import wilcoxon

import lesion_self_train as lst
from lesion_self_train.evaluate import plans
from lesion_self_train.evaluate.records import Record, Study
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume


@pytest.fixture(scope="module")
def cases(make):
    return {f"case {seed}": make.case(seed, contrast=30 + 10 * seed) for seed in range(6)}


@pytest.fixture
def trainings(monkeypatch):
    """The labelled and the unlabelled cases of every training."""
    seen = []

    def watched(labelled, unlabelled, **settings):
        seen.append((list(labelled), list(unlabelled)))
        return lst.train(*seen[-1], **settings)

    monkeypatch.setattr(plans, "train", watched)
    return seen


def test_a_study_scores_what_segment_gives(cases):
    study = lst.compare(cases, ["impst-paper", "impst", "density"], traced=0)
    case = cases["case 1"]
    for method in study.methods:
        result = lst.segment(case.images, case.seeds, case.roi, method=method)
        expected = lst.score(result.mask, case.truth, probability=result.probability, roi=case.roi).as_dict()
        assert {name: study.values(method, name)["case 1"] for name in expected} == pytest.approx(expected)
        assert np.trapezoid(study.mean_roc(method), np.linspace(0, 1, 201) ** 2) == pytest.approx(
            study.mean_and_sd(method, "az")[0], abs=0.005
        )


def test_a_method_is_never_scored_on_a_case_that_it_trained_on(cases, trainings):
    study = lst.compare(cases, "otsu-network")
    assert sorted(record.case for record in study.records) == sorted(cases)
    splits = dict.fromkeys(record.split for record in study.records)
    for split, (labelled, _) in zip(splits, trainings, strict=True):
        tested = {record.case for record in study.records if record.split == split}
        assert {case.name for case in labelled} == cases.keys() - tested


def test_the_protocol_labels_120_pixels_pools_three_cases_and_tests_the_rest(cases, trainings):
    study = lst.compare(cases, "impst-paper", protocol=True, splits=3, traced=0)
    splits = dict.fromkeys(record.split for record in study.records)
    for split, ((labelled,), pool) in zip(splits, trainings, strict=True):
        truth = labels_on(labelled.seeds.grid, Volume.of(cases[labelled.name].truth))
        assert np.bincount(labelled.seeds.array[truth == 1])[1:].tolist() == [60]
        assert np.bincount(labelled.seeds.array[truth == 0])[1:].tolist() == [0, 60]
        tested = [record.case for record in study.records if record.split == split]
        assert len(pool) == 3
        assert sorted([labelled.name, *(case.name for case in pool), *tested]) == sorted(cases)
    assert len({frozenset(case.name for case in pool) for _, pool in trainings}) > 1


def test_the_protocol_uses_no_strokes_and_follows_its_seed(cases):
    def dice(cohort, seed):
        study = lst.compare(cohort, ["bayes", "fuzzy-c-means"], protocol=True, splits=2, seed=seed)
        return [record.measures["dice"] for record in study.records]

    bare = {name: replace(case, seeds=None) for name, case in cases.items()}
    assert dice(cases, 0) == dice(bare, 0) != dice(cases, 1)


def test_the_error_curve_runs_from_no_self_training_to_the_result(cases):
    one = {"faint": cases["case 0"]}
    study, untrained = (lst.compare(one, ["impst-paper", "bayes"], max_rounds=most) for most in (400, 0))
    errors = study.mean_errors("impst-paper")
    assert errors[0] == pytest.approx(1 - untrained.values("impst-paper", "accuracy")["faint"])
    assert errors[-1] == pytest.approx(1 - study.values("impst-paper", "accuracy")["faint"])
    assert errors[0] != errors[-1]
    assert study.mean_errors("bayes") is None


def test_a_bad_case_is_recorded_and_the_rest_go_on(cases):
    def unreadable():
        raise lst.InputError("It is damaged; copy it again.")

    good = cases["case 3"]
    cohort = cases | {
        "damaged": unreadable,
        "no truth": replace(good, truth=None),
        "flat": replace(good, images=good.images * 0),
        "two channels": replace(good, images=[good.images] * 2),
    }
    study = lst.compare(cohort, ["bayes", "otsu-network"])
    assert {record.case for record in study.records if record.problem} == {"damaged", "no truth", "flat"}
    assert [len(study.values(method, "dice")) for method in study.methods] == [7, 7]


def test_a_design_that_cannot_work_is_refused(cases):
    one = {"only": cases["case 0"]}
    for message, cohort, options in (
        ("no case to compare", {}, {}),
        ("give two or more cases", one, {"methods": "mtann"}),
        ("needs 5 cases", one, {"protocol": True}),
        ("density cannot learn", cases, {"protocol": True, "methods": "density"}),
        ("splits cannot be 1", cases, {"splits": 1}),
    ):
        with pytest.raises(lst.InputError, match=message):
            lst.compare(cohort, **options)


def test_statistics_count_a_case_once_and_correct_for_the_number_of_methods():
    steps = {
        "first": np.zeros(8),
        "better": np.arange(1, 9) / 100,
        "mixed": np.arange(-2.5, 5) / 90,
        "same": np.zeros(8),
    }
    base = np.linspace(0.3, 0.8, 8)
    records = [
        Record(str(case), method, split, {"dice": base[case] + step[case] + wobble})
        for method, step in steps.items()
        for case in range(8)
        for split, wobble in enumerate((-0.125, 0.125))
    ]
    study = Study(list(steps), records, lst.Settings())
    assert study.mean_and_sd("first", "dice") == pytest.approx((0.55, base.std(ddof=1)))
    better, mixed, same = study.differences("dice").values()
    assert (better.mean, better.cases, better.p) == pytest.approx((0.045, 8, 3 * 2 / 2**8))
    assert mixed.p == pytest.approx(2 * wilcoxon(steps["mixed"]).pvalue, abs=0.1)
    assert same.p == 1
