"""Work that is spread over threads."""

from threading import Event, get_ident

from lesion_self_train.progress import silent
from lesion_self_train.threads import for_each


def test_many_cores_do_not_each_hold_a_tile():
    def worker(item):
        Event().wait(0.01)  # so that no thread is free for the next item
        return get_ident()

    assert 1 < len(set(for_each(worker, range(64), 64, silent, ""))) <= 8
