"""Work that is spread over threads."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event, get_ident

import numpy as np
import pytest

import lesion_self_train as lst
from lesion_self_train import threads
from lesion_self_train.progress import silent
from lesion_self_train.threads import for_each


def test_many_cores_do_not_each_hold_a_tile():
    def worker(item):
        Event().wait(0.01)  # so that no thread is free for the next item
        return get_ident()

    assert 1 < len(set(for_each(worker, range(64), 64, silent, ""))) <= 8


@pytest.mark.parametrize("options", [{"method": "bayes"}, {"scope": "all"}], ids=str)
def test_a_result_is_the_same_on_any_number_of_threads(make, monkeypatch, options):
    pools, case = [], make.case(contrast=20, zoom=8)
    monkeypatch.setattr(threads, "ThreadPoolExecutor", lambda count: pools.append(count) or ThreadPoolExecutor(count))
    serial = lst.segment(case.images, case.seeds, case.roi, threads=1, **options)
    assert not pools
    parallel = lst.segment(case.images, case.seeds, case.roi, threads=3, **options)
    assert max(pools) > 1
    np.testing.assert_array_equal(serial.crop_probability.array, parallel.crop_probability.array)
